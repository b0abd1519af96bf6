/* A kernel's derived twins, and finding out whether it needs the one that runs in lock-step. */
#include "api/runtime/runtime.h"

#include "core/range.h"
#include "diffcheck/case/trial.h"

#include <xxhash.h>

enum {
    FIRST_OCCASIONS = 8, /* are all examined, and after them those at powers of two */
    NARROWEST_WARP = 32, /* code for a narrower one is right on it too */
    OPERATIONS = 1 << 26 /* of an examination: about a tenth of a second */
};

twin_status twin_program_find_derived(twin_program *program, const char *kernel, twin_derived **out)
{
    const twin_module *module = program->views[TWIN_SIDE_HOST].module;
    size_t index = 0;
    twin_status status = twin_kernel_find(module, kernel, &index);
    if (status != TWIN_OK) {
        return status;
    }
    const twin_signature *signature = twin_module_signature(module, index);
    for (*out = program->derived; *out; *out = (*out)->next) {
        if ((*out)->signature == signature) {
            return TWIN_OK;
        }
    }
    *out = TWIN_NEW(&program->arena, twin_derived);
    if (!*out) {
        return twin_fail_memory();
    }
    **out = (twin_derived){program->derived, signature, .facts = twin_module_facts(module, index)};
    program->derived = *out;
    return TWIN_OK;
}

typedef enum progress {
    RACES, /* in a way that lock-step might cure */
    STALLS,
    RUNS
} progress;

static progress examine(const twin_module *module, const twin_launch *launch, uint32_t width)
{
    const twin_inspect_options options = {.operations = OPERATIONS, .lockstep = width};
    twin_inspection *inspection;
    if (twin_inspection_create(&inspection, module, launch, &options) != TWIN_OK) {
        return STALLS;
    }
    const twin_inspect_report *report = twin_inspection_report(inspection);
    progress found = report->stop == TWIN_INSPECT_FAULT ? STALLS : RUNS;
    for (size_t i = 0; i < report->fault_count; i++) {
        found = report->faults[i].is_volatile ? RACES : found;
    }
    twin_inspection_destroy(inspection);
    return found;
}

/* 0 if the launch needs no lock-step, or if none would cure it. */
static uint32_t width_needed(const twin_module *module, const twin_launch *launch)
{
    if (examine(module, launch, 0) != RACES) {
        return 0;
    }
    for (uint32_t width = NARROWEST_WARP; width <= TWIN_MOST_LANES; width *= 2) {
        if (examine(module, launch, width) == RUNS) {
            return width;
        }
    }
    return 0;
}

static bool is_due(twin_derived *derived, const twin_call *call, bool is_doubted)
{
    if (!derived->facts->may_need_lockstep || derived->facts->unsupported || derived->in_lockstep) {
        return false;
    }
    uint64_t hash = XXH3_64bits_withSeed(call->range.local, sizeof call->range.local,
                                         twin_range_items(&call->range));
    for (size_t i = 0; i < call->arg_count; i++) {
        const twin_arg *arg = &call->args[i];
        hash = arg->value ? XXH3_64bits_withSeed(arg->value, arg->size, hash) : hash;
    }
    if (!is_doubted && hash == derived->latest_call) {
        return false;
    }
    derived->latest_call = hash;
    const uint64_t earlier = derived->occasions++;
    return earlier < FIRST_OCCASIONS || !(earlier & derived->occasions);
}

twin_status twin_derived_examine(twin_derived *derived, const twin_program *program,
                                 const twin_call *call, twin_storage *const *storages, size_t count,
                                 bool is_doubted)
{
    if (!is_due(derived, call, is_doubted)) {
        return TWIN_OK;
    }
    const twin_program_view *view = &program->views[TWIN_SIDE_HOST];
    twin_arena arena = {0};
    twin_memory *memories = TWIN_NEW_ARRAY(&arena, twin_memory, count);
    if (!memories) {
        return twin_fail_memory();
    }
    for (size_t i = 0; i < count; i++) {
        memories[i] = (twin_memory){"", storages[i]->bytes, storages[i]->size, NULL};
    }
    twin_launch launch = {program->source, *call, memories, count};
    twin_range_choose_local(
        &launch.call.range,
        &(twin_range_rules){.profile = &view->target,
                            .required_local = derived->signature->required_local});
    const uint32_t width = width_needed(view->module, &launch);
    twin_arena_release(&arena);
    return width ? twin_emu_derive_lockstep(&derived->in_lockstep, view->built, width) : TWIN_OK;
}
