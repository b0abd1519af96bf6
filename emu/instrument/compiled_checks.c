/* Runs a kernel that checks itself, and reads what its shadow memory has shown. */
#include "emu/instrument/compiled_checks.h"

#include "core/os/machine.h"
#include "emu/instrument/launch.h"

typedef struct job {
    twin_instrumented_launch launch;
    twin_compiled_checks *out;
    twin_vm *vm;
} job;

static twin_emu_buffer *owners_of(const job *j, size_t memory)
{
    return twin_instrumented_table(&j->launch, memory, TWIN_TABLE_OWNERS);
}

/* The bits of a granule in a twin_memory's `unset`. */
static uint8_t granule_bits(uint64_t index, unsigned granule)
{
    return (uint8_t)(((1u << granule) - 1) << index * granule % 8);
}

static void mark_unset(const job *j, size_t memory)
{
    const uint8_t *unset = j->vm->memories[memory].unset;
    unsigned granule = j->launch.kernel.uses[memory].granule;
    uint32_t *owners = owners_of(j, memory)->owned;
    for (uint64_t i = 0; unset && i < owners_of(j, memory)->size / sizeof *owners; i++) {
        owners[i] = unset[i * granule / 8] & granule_bits(i, granule) ? TWIN_OWNER_NONE_UNSET
                                                                      : TWIN_OWNER_NONE;
    }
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

/* Two claims of one granule at one time leave one owner, whom the other meets in a second run. */
static twin_status run(job *j)
{
    bool is_settled = true;
    for (size_t i = 0; i < j->vm->launch->memory_count; i++) {
        is_settled &= !j->launch.kernel.uses[i].needs_second_run;
        mark_unset(j, i);
    }
    twin_status status = twin_instrumented_run(&j->launch);
    if (status != TWIN_OK || j->launch.run.stop ||
        (is_settled && j->launch.run.tally == count_owned(j))) {
        return status;
    }
    status = twin_instrumented_run(&j->launch);
    return status == TWIN_OK && !j->launch.run.stop && j->launch.run.tally
               ? twin_fail(TWIN_ERR_UNSUPPORTED, "two runs of it wrote to different places")
               : status;
}

static void list_unset(twin_arena *arena, const job *j, size_t memory)
{
    const twin_vm_memory *own = &j->vm->memories[memory];
    const uint32_t *owners = owners_of(j, memory)->owned;
    unsigned granule = j->launch.kernel.uses[memory].granule;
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
    twin_group_list *list = &j->out->suspects;
    add_groups(arena, list, j->vm, j->launch.run.suspect);
    if (j->launch.run.rival_owner >= TWIN_OWNER_ITEM) {
        TWIN_PUSH(arena, list->groups, list->count,
                  twin_owner_group(j->vm, j->launch.run.rival_owner));
    }
    twin_group_list_sort(list);
}

static void conclude(twin_arena *arena, void *context)
{
    const job *j = context;
    twin_compiled_checks *out = j->out;
    const twin_ir_inst *sum = j->launch.kernel.float_sum;
    out->iterations = j->launch.run.iterations;
    out->groups_done = j->launch.run.groups_done;
    out->is_order_dependent = sum != NULL;
    out->order_place = sum && sum->site ? sum->site->place : j->vm->signature->place;
    out->left_unset = TWIN_NEW_ARRAY(arena, uint8_t *, j->vm->launch->memory_count);
    for (size_t i = 0; !j->launch.run.stop && i < j->vm->launch->memory_count; i++) {
        if (j->vm->memories[i].unset) {
            list_unset(arena, j, i);
        }
    }
    if (j->launch.run.stop == TWIN_STOP_FAULT) {
        list_suspects(arena, j);
    }
    out->outcome = !j->launch.run.stop                     ? TWIN_COMPILED_CLEAN
                   : j->launch.run.stop == TWIN_STOP_FAULT ? TWIN_COMPILED_SUSPECT
                                                           : TWIN_COMPILED_LATE;
}

void twin_compiled_checks_run(twin_compiled_checks *out, twin_vm *vm, const twin_module *module,
                              twin_vm_limits limits)
{
    job j = {.out = out, .vm = vm};
    double start = twin_clock_now();
    if (twin_instrumented_open(&j.launch, twin_instrument_checks, vm, module, limits) == TWIN_OK &&
        run(&j) == TWIN_OK) {
        twin_emit_guarded(&out->arena, vm->ir, conclude, &j);
    }
    out->seconds = twin_clock_now() - start - j.launch.compile_seconds;
    twin_instrumented_close(&j.launch);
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
    twin_instrument_checks(&checked, arena, p->checked);
    twin_instrument_checks(&other, arena, p->other);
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
