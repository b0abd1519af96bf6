/* A launch on the instrumented twin, for one target. A check has one examination for its device,
 * and makes others to learn what the result depends on. */
#ifndef TWIN_DIFFCHECK_CHECK_EXAMINATION_H
#define TWIN_DIFFCHECK_CHECK_EXAMINATION_H

#include "diffcheck/check/runner.h"
#include "emu/inspect.h"

typedef struct twin_examination {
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
} twin_examination;

/* Parses the launch's source for `target`, unless `module` has that already. The launch and the
 * module must outlive the examination, which the caller releases whatever the status. */
twin_status twin_examination_open(twin_examination *out, const twin_launch *launch,
                                  const twin_profile *target, const twin_module *module);
void twin_examination_release(twin_examination *exam);

/* The same with a module that the runner keeps, for an examination that is soon released. */
twin_status twin_examination_open_cached(twin_examination *out, twin_runner *runner,
                                         const twin_launch *launch, const twin_profile *target);

/* Takes the place of the latest inspection. */
twin_status twin_examination_run(twin_examination *exam, twin_inspect_options options);

/* Whether the latest inspection ran the whole launch; and also found nothing wrong. */
bool twin_examination_is_complete(const twin_examination *exam);
bool twin_examination_is_clean(const twin_examination *exam);

/* What a complete inspection left in memory, until the next one. NULL for want of memory. */
twin_outcome *twin_examination_outcome(twin_examination *exam);

/* twin_inspection_bound(), for one outcome or, with NULL, for any. */
twin_status twin_examination_bound(twin_examination *exam, const twin_outcome *actual);

#endif
