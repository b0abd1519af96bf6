/* A launch as the instrumented twin sees it for one target. A check has one for its device, and
 * makes others to learn what the result depends on. */
#ifndef TWIN_DIFFCHECK_VERDICT_VIEW_H
#define TWIN_DIFFCHECK_VERDICT_VIEW_H

#include "diffcheck/check/runner.h"
#include "emu/inspect.h"

typedef struct twin_view {
    const twin_launch *launch;
    twin_profile target;
    const twin_module *module;
    const twin_signature *signature;
    const twin_kernel_facts *facts;
    twin_module *own_module;

    /* The latest inspection. */
    twin_inspect_options options;
    twin_inspection *inspection;
    const twin_inspect_report *report; /* NULL if there is none */
    twin_outcome outcome;
    bool has_bound;
} twin_view;

/* Parses the launch's source for `target`, unless `module` has that already. The launch and the
 * module must outlive the view, which the caller releases whatever the status. */
twin_status twin_view_open(twin_view *out, const twin_launch *launch, const twin_profile *target,
                           const twin_module *module);
void twin_view_release(twin_view *view);

/* The same with a module that the runner keeps, for a view that is soon released. */
twin_status twin_view_open_briefly(twin_view *out, twin_runner *runner, const twin_launch *launch,
                                   const twin_profile *target);

/* Takes the place of the latest inspection. */
twin_status twin_view_inspect(twin_view *view, twin_inspect_options options);

/* Whether the latest inspection ran the whole launch; and also found nothing wrong. */
bool twin_view_is_complete(const twin_view *view);
bool twin_view_is_clean(const twin_view *view);

/* What a complete inspection left in memory, until the next one. NULL for want of memory. */
twin_outcome *twin_view_outcome(twin_view *view);

/* twin_inspection_bound(), unless that has been done. */
twin_status twin_view_bound(twin_view *view);

#endif
