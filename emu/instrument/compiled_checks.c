/* Compiles an instrumented kernel, gives it its shadow memory, and reads what its runs have shown.
 */
#include "emu/instrument/compiled_checks.h"

#include "core/os/machine.h"
#include "core/os/memory.h"
#include "emu/instrument/instrument.h"
#include "emu/instrument/team.h"
#include "emu/module/module.h"
#include "emu/run/engine.h"
#include "emu/run/launch.h"

typedef struct job {
    twin_emu_program program; /* first, so that its hook can cast it */
    twin_compiled_checks *out;
    twin_vm *vm;
    twin_instrumented kernel;
    twin_call call;
    twin_emu_buffer *buffers; /* the launch's memories, and then the owners of each */
    twin_backend_buffer **handles;
    twin_team_run run;
    double launched; /* the time from here until the groups run is the compiler's */
} job;

static twin_emu_buffer *owners_of(const job *j, size_t memory)
{
    return &j->buffers[j->vm->launch->memory_count + memory];
}

static twin_arg added_argument(job *j, size_t index, const twin_added_param *param)
{
    const twin_vm_region *region = param->region;
    if (param->kind == TWIN_ADDED_SIZE) {
        return (twin_arg){TWIN_PARAM_VALUE,
                          twin_arena_copy(&j->program.arena, &(uint32_t){(uint32_t)region->size},
                                          sizeof(uint32_t)),
                          .size = sizeof(uint32_t)};
    }
    if (param->kind == TWIN_ADDED_OWNERS) {
        size_t memory = region->memory->id;
        owners_of(j, memory)->size = param->bytes;
        return (twin_arg){TWIN_PARAM_BUFFER, .memory = j->vm->launch->memory_count + memory,
                          .offset =
                              region->offset / j->kernel.uses[memory].granule * sizeof(uint32_t)};
    }
    j->run.first_zeroed = index < j->run.first_zeroed ? index : j->run.first_zeroed;
    j->run.rival = param->kind == TWIN_ADDED_RIVAL ? index : j->run.rival;
    return (twin_arg){TWIN_PARAM_LOCAL, .size = param->bytes};
}

static void prepare(twin_arena *arena, void *context)
{
    job *j = context;
    const twin_launch *launch = j->vm->launch;
    twin_instrument(&j->kernel, arena, j->vm);
    twin_emu_program_prepare_ir(&j->program, &j->kernel.module);
    j->program.input.is_monitored = true;

    size_t own = launch->call.arg_count, count = own + j->kernel.added_count;
    twin_arg *args = TWIN_NEW_ARRAY(arena, twin_arg, count);
    j->handles = TWIN_NEW_ARRAY(arena, twin_backend_buffer *, 2 * launch->memory_count);
    j->buffers = TWIN_NEW_ARRAY(arena, twin_emu_buffer, 2 * launch->memory_count);
    j->call = (twin_call){launch->call.kernel, j->vm->range, args, count};
    for (size_t i = 0; i < count; i++) {
        args[i] = i < own ? launch->call.args[i] : added_argument(j, i, &j->kernel.added[i - own]);
    }
    for (size_t i = 0; i < 2 * launch->memory_count; i++) {
        j->handles[i] = (twin_backend_buffer *)&j->buffers[i];
    }
}

/* The bits of a granule in a twin_memory's `unset`. */
static uint8_t granule_bits(uint64_t index, unsigned granule)
{
    return (uint8_t)(((1u << granule) - 1) << index * granule % 8);
}

static bool make_owners(const job *j, size_t memory)
{
    twin_emu_buffer *buffer = owners_of(j, memory);
    const uint8_t *unset = j->vm->memories[memory].unset;
    unsigned granule = j->kernel.uses[memory].granule;
    uint32_t *owners = buffer->owned = calloc(buffer->size, 1);
    buffer->bytes = buffer->owned;
    twin_memory_advise_large(owners, owners ? buffer->size : 0);
    for (uint64_t i = 0; owners && unset && i < buffer->size / sizeof *owners; i++) {
        owners[i] = unset[i * granule / 8] & granule_bits(i, granule) ? TWIN_OWNER_NONE_UNSET
                                                                      : TWIN_OWNER_NONE;
    }
    return owners != NULL;
}

static uint64_t count_owned(const job *j)
{
    uint64_t count = 0;
    for (size_t memory = 0; memory < j->vm->launch->memory_count; memory++) {
        const uint32_t *owners = owners_of(j, memory)->owned;
        for (uint64_t i = 0; i < owners_of(j, memory)->size / sizeof *owners; i++) {
            count += owners[i] >= TWIN_OWNER_ATOMICS;
        }
    }
    return count;
}

static twin_status run_groups(twin_emu_program *program, const tw_launch *launch,
                              const tw_code *code)
{
    job *j = (job *)program;
    j->out->seconds -= twin_clock_now() - j->launched;
    twin_team_run_groups(&j->run, launch, code);
    return j->run.stop == TWIN_STOP_MEMORY ? twin_fail_memory() : TWIN_OK;
}

static twin_status run_once(job *j)
{
    twin_vm_reset(j->vm);
    for (size_t i = 0; i < j->vm->launch->memory_count; i++) {
        twin_vm_memory *memory = &j->vm->memories[i];
        if ((j->kernel.uses[i].is_written && !twin_vm_memory_own(memory)) ||
            (owners_of(j, i)->size && !owners_of(j, i)->owned && !make_owners(j, i))) {
            return twin_fail_memory();
        }
        j->buffers[i] = (twin_emu_buffer){memory->data, memory->size, NULL};
    }
    j->launched = twin_clock_now();
    return twin_emu_launch(&j->program, &j->call, j->handles, NULL);
}

/* Two claims of one granule at one time leave one owner, whom the other meets in a second run. */
static twin_status run(job *j)
{
    twin_status status = run_once(j);
    bool is_settled = true;
    for (size_t i = 0; i < j->vm->launch->memory_count; i++) {
        is_settled &= !j->kernel.uses[i].needs_second_run;
    }
    if (status != TWIN_OK || j->run.stop || (is_settled && j->run.tally == count_owned(j))) {
        return status;
    }
    status = run_once(j);
    return status == TWIN_OK && !j->run.stop && j->run.tally
               ? twin_fail(TWIN_ERR_UNSUPPORTED, "two runs of it wrote to different places")
               : status;
}

static void list_unset(twin_arena *arena, const job *j, size_t memory)
{
    const twin_vm_memory *own = &j->vm->memories[memory];
    const uint32_t *owners = owners_of(j, memory)->owned;
    unsigned granule = j->kernel.uses[memory].granule;
    uint8_t *left = twin_arena_copy(arena, own->unset, (own->size + 7) / 8), any = 0;
    for (uint64_t i = 0; i < owners_of(j, memory)->size / sizeof *owners; i++) {
        left[i * granule / 8] &=
            (uint8_t) ~(owners[i] >= TWIN_OWNER_ATOMICS ? granule_bits(i, granule) : 0);
    }
    for (uint64_t at = 0; at < own->size && !any; at += 8) {
        any = own->size - at < 8 ? left[at / 8] & granule_bits(0, (unsigned)(own->size - at))
                                 : left[at / 8];
    }
    j->out->left_unset[memory] = any ? left : NULL;
}

static void add_groups(twin_arena *arena, twin_group_list *list, const twin_vm *vm,
                       twin_item_box box)
{
    uint64_t first[3], last[3];
    for (int d = 0; d < 3; d++) {
        first[d] = box.first[d] / vm->range.local[d];
        last[d] = (box.first[d] + box.size[d] - 1) / vm->range.local[d];
    }
    for (uint64_t z = first[2]; z <= last[2]; z++) {
        for (uint64_t y = first[1]; y <= last[1]; y++) {
            for (uint64_t x = first[0]; x <= last[0]; x++) {
                TWIN_PUSH(arena, list->groups, list->count,
                          (z * vm->groups[1] + y) * vm->groups[0] + x);
            }
        }
    }
}

static void list_suspects(twin_arena *arena, const job *j)
{
    const uint64_t *global = j->vm->range.global;
    add_groups(arena, &j->out->suspects, j->vm, j->run.suspect);
    if (j->run.rival_owner >= TWIN_OWNER_ITEM) {
        uint64_t id = j->run.rival_owner - TWIN_OWNER_ITEM, row = id / global[0];
        add_groups(arena, &j->out->suspects, j->vm,
                   (twin_item_box){{id % global[0], row % global[1], row / global[1]}, {1, 1, 1}});
    }
    twin_group_list_sort(&j->out->suspects);
}

static void conclude(twin_arena *arena, void *context)
{
    const job *j = context;
    twin_compiled_checks *out = j->out;
    const twin_ir_inst *sum = j->kernel.float_sum;
    out->groups_done = j->run.groups_done;
    out->is_order_dependent = sum != NULL;
    out->order_place = sum && sum->site ? sum->site->place : j->vm->signature->place;
    out->left_unset = TWIN_NEW_ARRAY(arena, uint8_t *, j->vm->launch->memory_count);
    for (size_t i = 0; !j->run.stop && i < j->vm->launch->memory_count; i++) {
        if (j->vm->memories[i].unset) {
            list_unset(arena, j, i);
        }
    }
    if (j->run.stop == TWIN_STOP_FAULT) {
        list_suspects(arena, j);
    }
    out->outcome = !j->run.stop                     ? TWIN_COMPILED_CLEAN
                   : j->run.stop == TWIN_STOP_FAULT ? TWIN_COMPILED_SUSPECT
                                                    : TWIN_COMPILED_LATE;
}

/* The interpreter always fuses, and the checks' results must not depend on which of them ran. */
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

void twin_compiled_checks_run(twin_compiled_checks *out, twin_vm *vm, const twin_module *module,
                              twin_vm_limits limits)
{
    job j = {{(twin_module *)module,
              {.profile = *twin_module_target(module)},
              .lock = PTHREAD_MUTEX_INITIALIZER},
             out,
             vm,
             .run = {limits, vm->group_count, .first_zeroed = SIZE_MAX}};
    j.program.run_groups = run_groups;
    twin_status status = choose_compiler(&j.program);
    status = status == TWIN_OK ? twin_emit_guarded(&j.program.arena, vm->ir, prepare, &j) : status;
    /* On one thread a sum of floats comes out the same each time. */
    j.program.options.threads = j.kernel.float_sum ? 1 : 0;
    double start = twin_clock_now();
    status = status == TWIN_OK ? run(&j) : status;
    if (status == TWIN_OK) {
        twin_emit_guarded(&out->arena, vm->ir, conclude, &j);
    }
    for (size_t i = 0; j.buffers && i < vm->launch->memory_count; i++) {
        free(owners_of(&j, i)->owned);
    }
    out->seconds += twin_clock_now() - start;
    twin_emu_program_release(&j.program);
}

void twin_compiled_checks_release(twin_compiled_checks *checks)
{
    twin_arena_release(&checks->arena);
    *checks = (twin_compiled_checks){0};
}

typedef struct pair {
    const twin_vm *checked, *other;
    bool covers;
} pair;

static void compare(twin_arena *arena, void *context)
{
    pair *p = context;
    twin_instrumented checked, other;
    twin_instrument(&checked, arena, p->checked);
    twin_instrument(&other, arena, p->other);
    p->covers = twin_instrumented_covers(arena, &checked, &other);
}

bool twin_compiled_checks_cover(const twin_vm *checked, const twin_vm *other)
{
    twin_arena arena = {0};
    pair p = {checked, other, false};
    twin_emit_guarded(&arena, checked->ir, compare, &p);
    twin_arena_release(&arena);
    return p.covers;
}
