/* Keeps a module, its inspection and what that left together. */
#include "diffcheck/check/verdict/view.h"

#include <stdlib.h>
#include <string.h>

twin_status twin_view_open(twin_view *out, const twin_launch *launch, const twin_profile *target,
                           const twin_module *module)
{
    *out = (twin_view){.launch = launch, .target = *target};
    twin_status status =
        module ? TWIN_OK : twin_module_create(&out->own_module, &launch->source, target, NULL);
    if (status != TWIN_OK) {
        return status;
    }
    out->module = module ? module : out->own_module;
    size_t kernel = 0;
    if (!twin_module_find(out->module, launch->call.kernel, &kernel)) {
        return twin_fail(TWIN_ERR_UNSUPPORTED, "the kernel does not exist there");
    }
    out->signature = twin_module_signature(out->module, kernel);
    out->facts = twin_module_facts(out->module, kernel);
    return TWIN_OK;
}

twin_status twin_view_open_briefly(twin_view *out, twin_runner *runner, const twin_launch *launch,
                                   const twin_profile *target)
{
    const twin_module *module = NULL;
    *out = (twin_view){.launch = launch, .target = *target};
    twin_status status = twin_runner_parse(runner, &launch->source, target, &module);
    return status == TWIN_OK ? twin_view_open(out, launch, target, module) : status;
}

static void forget_inspection(twin_view *view)
{
    twin_inspection_destroy(view->inspection);
    twin_outcome_release(&view->outcome);
    view->inspection = NULL;
    view->report = NULL;
    view->has_bound = false;
}

void twin_view_release(twin_view *view)
{
    forget_inspection(view);
    twin_module_destroy(view->own_module);
    view->own_module = NULL;
}

twin_status twin_view_inspect(twin_view *view, twin_inspect_options options)
{
    forget_inspection(view);
    view->options = options;
    if (view->facts->unsupported) {
        return twin_fail(TWIN_ERR_UNSUPPORTED, "%s", view->facts->unsupported);
    }
    twin_status status =
        twin_inspection_create(&view->inspection, view->module, view->launch, &view->options);
    view->report = status == TWIN_OK ? twin_inspection_report(view->inspection) : NULL;
    return status;
}

bool twin_view_is_complete(const twin_view *view)
{
    return view->report && view->report->complete;
}

bool twin_view_is_clean(const twin_view *view)
{
    return twin_view_is_complete(view) && view->report->fault_count == 0;
}

twin_outcome *twin_view_outcome(twin_view *view)
{
    twin_outcome *outcome = &view->outcome;
    if (outcome->step == TWIN_STEP_DONE) {
        return outcome;
    }
    bool copied = twin_outcome_create(outcome, view->launch) == TWIN_OK;
    for (size_t i = 0; copied && i < outcome->memory_count; i++) {
        const twin_memory *memory = &view->launch->memories[i];
        const void *bytes = twin_inspection_memory(view->inspection, i);
        if (memcmp(bytes, memory->bytes, memory->size) != 0) {
            copied = twin_outcome_set(outcome, view->launch, i, bytes) != NULL;
        }
    }
    if (!copied) {
        twin_outcome_release(outcome);
        return NULL;
    }
    outcome->seconds = view->report->seconds;
    return outcome;
}

twin_status twin_view_bound(twin_view *view)
{
    /* The run for the bounds overwrites what the first one left. */
    if (!twin_view_outcome(view)) {
        return twin_fail_memory();
    }
    twin_status status = view->has_bound ? TWIN_OK : twin_inspection_bound(view->inspection);
    view->has_bound = status == TWIN_OK;
    view->report = twin_inspection_report(view->inspection);
    return status;
}
