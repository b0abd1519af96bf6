/* Keeps a module, its inspection and what that left together. */
#include "diffcheck/check/examination.h"

#include <stdlib.h>
#include <string.h>

twin_status twin_examination_open(twin_examination *out, const twin_launch *launch,
                                  const twin_profile *target, const twin_module *module)
{
    *out = (twin_examination){.launch = launch, .target = *target};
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

twin_status twin_examination_open_cached(twin_examination *out, twin_runner *runner,
                                         const twin_launch *launch, const twin_profile *target)
{
    const twin_module *module = NULL;
    *out = (twin_examination){.launch = launch, .target = *target};
    twin_status status = twin_runner_parse(runner, &launch->source, target, &module);
    return status == TWIN_OK ? twin_examination_open(out, launch, target, module) : status;
}

static void forget_inspection(twin_examination *exam)
{
    twin_inspection_destroy(exam->inspection);
    twin_outcome_release(&exam->outcome);
    exam->inspection = NULL;
    exam->report = NULL;
    exam->has_bound = false;
}

void twin_examination_release(twin_examination *exam)
{
    forget_inspection(exam);
    twin_module_destroy(exam->own_module);
    exam->own_module = NULL;
}

twin_status twin_examination_run(twin_examination *exam, twin_inspect_options options)
{
    forget_inspection(exam);
    exam->options = options;
    if (exam->facts->unsupported) {
        return twin_fail(TWIN_ERR_UNSUPPORTED, "%s", exam->facts->unsupported);
    }
    twin_status status =
        twin_inspection_create(&exam->inspection, exam->module, exam->launch, &exam->options);
    exam->report = status == TWIN_OK ? twin_inspection_report(exam->inspection) : NULL;
    return status;
}

bool twin_examination_is_complete(const twin_examination *exam)
{
    return exam->report && exam->report->complete;
}

bool twin_examination_is_clean(const twin_examination *exam)
{
    return twin_examination_is_complete(exam) && exam->report->fault_count == 0;
}

twin_outcome *twin_examination_outcome(twin_examination *exam)
{
    twin_outcome *outcome = &exam->outcome;
    if (outcome->step == TWIN_STEP_DONE) {
        return outcome;
    }
    bool copied = twin_outcome_create(outcome, exam->launch) == TWIN_OK;
    for (size_t i = 0; copied && i < outcome->memory_count; i++) {
        const twin_memory *memory = &exam->launch->memories[i];
        const void *bytes = twin_inspection_memory(exam->inspection, i);
        if (memcmp(bytes, memory->bytes, memory->size) != 0) {
            copied = twin_outcome_set(outcome, exam->launch, i, bytes) != NULL;
        }
    }
    if (!copied) {
        twin_outcome_release(outcome);
        return NULL;
    }
    outcome->seconds = exam->report->seconds;
    return outcome;
}

twin_status twin_examination_bound(twin_examination *exam, const twin_outcome *actual)
{
    size_t count = exam->launch->memory_count;
    const void **memories = (const void **)calloc(count + 1, sizeof(void *));
    for (size_t i = 0; memories && actual && i < count; i++) {
        memories[i] = twin_outcome_bytes(actual, exam->launch, i);
    }
    /* The run for the bounds overwrites what the first one left. */
    twin_status status = memories && twin_examination_outcome(exam)
                             ? twin_inspection_bound(exam->inspection, actual ? memories : NULL)
                             : twin_fail_memory();
    free((void *)memories);
    exam->has_bound = status == TWIN_OK;
    return status;
}
