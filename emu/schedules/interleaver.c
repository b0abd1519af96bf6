/* Keeps the resident groups, the queue of ready work-items and the undo log. */
#include "emu/schedules/interleaver.h"

#include "emu/bounds/bounds.h"
#include "emu/emit/emit.h"
#include "emu/module/module.h"

enum {
    MOST_RESIDENT_BYTES = 128 << 20,
    MACHINE_BYTES = 64 << 10 /* of a machine's arena, however small its group */
};

/* Follows the bytes that it describes in the undo log. */
typedef struct undo_entry {
    void *bytes;
    size_t size;
} undo_entry;

static uint64_t resident_bytes(const twin_interleaver *in)
{
    const twin_vm *vm = &in->vm;
    uint64_t item = in->code.register_count * sizeof(twin_register) + vm->private_bytes;
    uint64_t bytes = MACHINE_BYTES + vm->group_items * (item + sizeof(twin_item));
    for (size_t i = 0; i < vm->region_count; i++) {
        bytes += vm->regions[i].space == TWIN_SPACE_LOCAL ? vm->regions[i].size : 0;
    }
    return bytes;
}

static void prepare(twin_arena *arena, void *context)
{
    twin_interleaver *in = context;
    const twin_vm *vm = &in->vm;
    twin_bytecode_assemble(&in->code, arena, vm->ir, vm->kernel,
                           (twin_bytecode_options){.bounded = true, .has_shared = vm->has_shared});
    in->code.pauses = true;
    for (twin_op *op = in->code.ops; op < in->code.ops + in->code.op_count; op++) {
        const twin_ir_inst *inst = op->inst;
        bool computes =
            op->code < TWIN_BC_LOAD && op->code != TWIN_BC_MOVE && op->code != TWIN_BC_SELECT;
        op->is_free = computes && (inst->op == TWIN_IR_EITHER ||
                                   (twin_ir_type_is_float(inst->type) && inst->arg_count &&
                                    twin_ir_type_is_float(inst->args[0]->type) &&
                                    !twin_bound_stays_exact(inst, &in->freedom)));
        in->has_rounding |= op->is_free;
    }
    in->capacity = MOST_RESIDENT_BYTES / resident_bytes(in) + 2;
    in->capacity = in->capacity < vm->group_count ? in->capacity : vm->group_count;
    in->residents = TWIN_NEW_ARRAY(arena, twin_resident, in->capacity);
    in->ready_mask = UINT64_MAX >> __builtin_clzll(in->capacity * vm->group_items | 1);
    in->ready = TWIN_NEW_ARRAY(arena, twin_task, in->ready_mask + 1);
}

twin_status twin_interleaver_load(twin_interleaver *out, const twin_module *module,
                                  const twin_launch *launch, double deadline)
{
    *out = (twin_interleaver){.run = {&out->vm, &out->code, .limits.deadline = deadline}};
    twin_status status = twin_vm_load(&out->vm, module, launch, 0);
    if (status != TWIN_OK) {
        return status;
    }
    out->freedom = twin_freedom_of(twin_module_target(module), out->vm.ir->math);
    return twin_emit_guarded(&out->arena, out->vm.ir, prepare, out);
}

void twin_interleaver_release(twin_interleaver *in)
{
    for (uint64_t i = 0; i < in->started; i++) {
        twin_machine_release(&in->residents[i].m);
    }
    free(in->undo);
    twin_arena_release(&in->arena);
    twin_vm_release(&in->vm);
}

void twin_interleaver_reset(twin_interleaver *in, uint64_t operations)
{
    twin_vm_reset(&in->vm);
    in->run.limits.operations = in->operations + operations;
    in->ready_count = 0;
    in->stop = TWIN_RUNNING;
}

void twin_interleaver_push(twin_interleaver *in, twin_task task)
{
    in->ready[(in->ready_first + in->ready_count++) & in->ready_mask] = task;
}

twin_task twin_interleaver_take(twin_interleaver *in, uint64_t place)
{
    twin_task *taken = &in->ready[(in->ready_first + place) & in->ready_mask];
    twin_task task = *taken;
    *taken = in->ready[in->ready_first++ & in->ready_mask];
    in->ready_count--;
    return task;
}

static void push_ready(twin_resident *group, twin_item *items, uint32_t count)
{
    uint32_t mask = UINT32_MAX >> __builtin_clz((count - 1) | 1);
    for (uint32_t i = 0; i <= mask; i++) {
        uint32_t at = (i ^ group->owner->item_order) & mask;
        if (at < count && items[at].state == TWIN_ITEM_READY) {
            twin_interleaver_push(group->owner, (twin_task){group, &items[at], false});
            group->ready_count++;
        }
    }
}

static void ignore_event(twin_machine *m)
{
    (void)m;
}

static void ignore_barrier(twin_machine *m, const twin_item *first, uint64_t fence_flags)
{
    (void)m, (void)first, (void)fence_flags;
}

void twin_interleaver_start(twin_interleaver *in, uint64_t place, uint64_t group)
{
    static const twin_vm_observer hooks = {ignore_event, ignore_event, twin_interleaver_run_item,
                                           .barrier = ignore_barrier};
    twin_resident *resident = &in->residents[place];
    twin_machine *m = &resident->m;
    if (place == in->started) {
        twin_machine_start(m, &in->run, &hooks, 0, 1);
        in->started++;
    }
    if (m->stop == TWIN_STOP_MEMORY) {
        in->stop = m->stop;
        return;
    }
    resident->owner = in;
    resident->ready_count = 0;
    m->operations = in->operations;
    twin_machine_begin_group(m, group);
    in->operations = m->operations;
    push_ready(resident, m->items, m->count);
}

/* A work-item has come to a barrier or to its end, and may be the last that others wait for. */
static void release_others(twin_interleaver *in, twin_resident *group, const twin_item *item)
{
    twin_machine *m = &group->m;
    twin_interleaver_save(in, &group->ready_count, sizeof group->ready_count);
    group->ready_count--;
    twin_item *team = m->items + item->team;
    uint32_t count = m->count - item->team < m->team_size ? m->count - item->team : m->team_size;
    bool is_last = in->vm.uses_sub_groups;
    for (uint32_t i = count; is_last && i--;) {
        is_last = team[i].state != TWIN_ITEM_READY;
    }
    if (is_last) {
        twin_interleaver_save(in, team, count * sizeof *team);
        twin_machine_release_team(m, team, count);
        push_ready(group, team, count);
    }
    if (!group->ready_count) {
        twin_interleaver_save(in, m->items, m->count * sizeof *m->items);
        twin_machine_release_group(m);
        push_ready(group, m->items, m->count);
    }
}

void twin_interleaver_step(twin_interleaver *in, twin_task *task)
{
    twin_machine *m = &task->group->m;
    twin_item *item = task->item;
    twin_interleaver_save(in, item, sizeof *item);
    twin_interleaver_save(in, item->regs, in->code.register_count * sizeof *item->regs);
    m->stop = TWIN_RUNNING;
    m->operations = in->operations + 1;
    m->item_loop = (twin_loop_counter){.next_look = 1024};
    in->is_resuming = task->has_paused;
    in->is_spinning = false;
    in->atomics = in->polls = 0;
    twin_interleaver_run_item(m, item);
    task->has_paused = item->state == TWIN_ITEM_READY;
    if (!task->has_paused && !m->stop) {
        release_others(in, task->group, item);
    }
    twin_machine_check_limits(m);
    in->operations = m->operations;
    in->stop = m->stop > in->stop ? m->stop : in->stop;
}

void twin_interleaver_save(twin_interleaver *in, void *bytes, size_t size)
{
    if (!in->keeps_undo) {
        return;
    }
    size_t needed = in->undo_size + size + sizeof(undo_entry);
    if (needed > in->undo_capacity) {
        uint8_t *larger = realloc(in->undo, 2 * needed);
        if (!larger) {
            in->stop = TWIN_STOP_MEMORY;
            return;
        }
        in->undo = larger;
        in->undo_capacity = 2 * needed;
    }
    memcpy(in->undo + in->undo_size, bytes, size);
    memcpy(in->undo + in->undo_size + size, &(undo_entry){bytes, size}, sizeof(undo_entry));
    in->undo_size = needed;
}

void twin_interleaver_undo(twin_interleaver *in)
{
    while (in->undo_size) {
        undo_entry entry;
        memcpy(&entry, in->undo + in->undo_size - sizeof entry, sizeof entry);
        in->undo_size -= sizeof entry + entry.size;
        memcpy(entry.bytes, in->undo + in->undo_size, entry.size);
    }
}
