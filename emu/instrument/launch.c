/* Gives an instrumented kernel the arguments that it has gained, and launches it as any twin. */
#include "emu/instrument/launch.h"

#include "core/os/machine.h"
#include "core/os/memory.h"
#include "emu/module/module.h"
#include "emu/run/engine.h"

typedef struct preparation {
    twin_instrumented_launch *launch;
    twin_instrumenter *instrument;
} preparation;

twin_emu_buffer *twin_instrumented_table(const twin_instrumented_launch *launch, size_t memory,
                                         twin_table table)
{
    return &launch->buffers[(1 + table) * launch->vm->launch->memory_count + memory];
}

static twin_arg table_argument(twin_instrumented_launch *l, const twin_added_param *param)
{
    const twin_vm_region *region = param->region;
    twin_emu_buffer *table = twin_instrumented_table(l, region->memory->id, param->table);
    if (!table->owned) {
        void *zeros = calloc(param->bytes + 1, 1);
        twin_arena_require(&l->program.arena, zeros ? TWIN_OK : twin_fail_memory());
        twin_memory_advise_large(zeros, param->bytes);
        *table = (twin_emu_buffer){zeros, param->bytes, zeros};
    }
    uint64_t offset =
        param->table == TWIN_TABLE_OWNERS
            ? region->offset / l->kernel.uses[region->memory->id].granule * sizeof(uint32_t)
            : region->offset;
    return (twin_arg){TWIN_PARAM_BUFFER, .memory = (size_t)(table - l->buffers), .offset = offset};
}

static twin_arg added_argument(twin_instrumented_launch *l, size_t index,
                               const twin_added_param *param)
{
    if (param->kind == TWIN_ADDED_SIZE) {
        uint32_t size = (uint32_t)param->region->size;
        return (twin_arg){TWIN_PARAM_VALUE, twin_arena_copy(&l->program.arena, &size, sizeof size),
                          .size = sizeof size};
    }
    if (param->kind == TWIN_ADDED_TABLE) {
        return table_argument(l, param);
    }
    l->run.first_zeroed = twin_min(index, l->run.first_zeroed);
    l->run.rival = param->kind == TWIN_ADDED_RIVAL ? index : l->run.rival;
    return (twin_arg){TWIN_PARAM_LOCAL, .size = param->bytes};
}

static size_t count_buffers(const twin_instrumented_launch *l)
{
    return (1 + TWIN_TABLE_COUNT) * l->vm->launch->memory_count;
}

static void prepare(twin_arena *arena, void *context)
{
    const preparation *p = context;
    twin_instrumented_launch *l = p->launch;
    const twin_call *call = &l->vm->launch->call;
    p->instrument(&l->kernel, arena, l->vm);
    twin_emu_program_prepare_ir(&l->program, &l->kernel.module);
    l->program.input.is_monitored = true;

    size_t count = call->arg_count + l->kernel.added_count;
    twin_arg *args = TWIN_NEW_ARRAY(arena, twin_arg, count);
    l->handles = TWIN_NEW_ARRAY(arena, twin_backend_buffer *, count_buffers(l));
    l->buffers = TWIN_NEW_ARRAY(arena, twin_emu_buffer, count_buffers(l));
    l->call = (twin_call){call->kernel, l->vm->range, args, count};
    for (size_t i = 0; i < count; i++) {
        args[i] = i < call->arg_count ? call->args[i]
                                      : added_argument(l, i, &l->kernel.added[i - call->arg_count]);
    }
    for (size_t i = 0; i < count_buffers(l); i++) {
        l->handles[i] = (twin_backend_buffer *)&l->buffers[i];
    }
}

static twin_status run_groups(twin_emu_program *program, const tw_launch *launch,
                              const tw_code *code)
{
    twin_instrumented_launch *l = (twin_instrumented_launch *)program;
    l->compile_seconds += twin_clock_now() - l->launched;
    twin_team_run_groups(&l->run, launch, code);
    return l->run.stop == TWIN_STOP_MEMORY ? twin_fail_memory() : TWIN_OK;
}

/* The interpreter always fuses, and results must not depend on which of the two ran. */
static twin_status choose_compiler(twin_emu_program *program)
{
    twin_status status = twin_engine_choose(&program->only_engine);
    status = status == TWIN_OK ? twin_isa_choose(&program->isa) : status;
    if (status == TWIN_OK &&
        (!program->isa->fuses || (program->only_engine != TWIN_ENGINE_NONE &&
                                  program->only_engine != TWIN_ENGINE_COMPILED))) {
        return twin_fail(TWIN_ERR_UNSUPPORTED, "twins are not compiled with a fused multiply-add");
    }
    program->only_engine = TWIN_ENGINE_COMPILED;
    return status;
}

twin_status twin_instrumented_open(twin_instrumented_launch *out, twin_instrumenter *instrument,
                                   twin_vm *vm, const twin_module *module, twin_vm_limits limits)
{
    *out = (twin_instrumented_launch){{(twin_module *)module,
                                       {.profile = *twin_module_target(module)},
                                       .lock = PTHREAD_MUTEX_INITIALIZER,
                                       .run_groups = run_groups},
                                      vm,
                                      .run = {limits, vm->group_count, .first_zeroed = SIZE_MAX}};
    double start = twin_clock_now();
    twin_status status = choose_compiler(&out->program);
    if (status == TWIN_OK) {
        status = twin_emit_guarded(&out->program.arena, vm->ir, prepare,
                                   &(preparation){out, instrument});
    }
    /* On one thread a sum of floats comes out the same each time. */
    out->program.options.threads = out->kernel.float_sum ? 1 : 0;
    out->compile_seconds = twin_clock_now() - start;
    return status;
}

void twin_instrumented_close(twin_instrumented_launch *launch)
{
    for (size_t i = 0; launch->buffers && i < count_buffers(launch); i++) {
        free(launch->buffers[i].owned);
    }
    twin_emu_program_release(&launch->program);
}

twin_status twin_instrumented_run(twin_instrumented_launch *launch)
{
    twin_vm *vm = launch->vm;
    twin_vm_reset(vm);
    for (size_t i = 0; i < vm->launch->memory_count; i++) {
        if (launch->kernel.uses[i].is_written && !twin_vm_memory_own(&vm->memories[i])) {
            return twin_fail_memory();
        }
        launch->buffers[i] = (twin_emu_buffer){vm->memories[i].data, vm->memories[i].size, NULL};
    }
    launch->launched = twin_clock_now();
    return twin_emu_launch(&launch->program, &launch->call, launch->handles, NULL);
}

uint64_t twin_owner_group(const twin_vm *vm, uint32_t owner)
{
    uint64_t rest = owner - TWIN_OWNER_ITEM, group = 0, step = 1;
    for (int d = 0; d < 3; d++) {
        group += rest % vm->range.global[d] / vm->range.local[d] * step;
        rest /= vm->range.global[d];
        step *= vm->groups[d];
    }
    return group;
}
