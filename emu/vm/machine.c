/* Gives one thread what it needs to run groups: registers, private memory and local memory. */
#include "emu/vm/batch.h"

static uint64_t argument_value(const twin_vm *vm, size_t index)
{
    const twin_arg *arg = &vm->launch->call.args[index];
    const twin_vm_region *region = &vm->regions[TWIN_REGION_FIRST_ARGUMENT + index];
    twin_ir_type type = vm->ir->kernels[vm->kernel].entry->params[index]->type;
    if (arg->kind == TWIN_PARAM_SAMPLER) {
        return arg->sampler;
    }
    if (type != TWIN_IR_PTR) {
        return twin_bytes_read(arg->value, twin_ir_type_size(type));
    }
    return region->memory || arg->kind == TWIN_PARAM_LOCAL ? region->address : 0;
}

static twin_vm_memory *add_own(twin_machine *m, twin_space space, uint64_t size)
{
    twin_vm_memory *memory = &m->own[m->own_count];
    *memory = (twin_vm_memory){m->vm->memory_count + m->own_count++, size, .space = space};
    if (!twin_vm_memory_own(memory)) {
        twin_arena_escape(&m->arena, twin_fail_memory());
    }
    return memory;
}

static uint64_t private_slots(const twin_machine *m)
{
    uint64_t items = m->vm->group_items;
    if (m->run->in_batches) {
        return m->code->pauses || items < TWIN_BATCH_LANES ? items : TWIN_BATCH_LANES;
    }
    return m->slots;
}

static void add_memories(twin_machine *m)
{
    const twin_vm *vm = m->vm;
    m->region_count = vm->region_count;
    m->regions = twin_arena_copy(&m->arena, vm->regions, vm->region_count * sizeof(twin_vm_region));
    m->own = TWIN_NEW_ARRAY(&m->arena, twin_vm_memory, vm->region_count + 1);
    twin_vm_memory *privates = add_own(m, TWIN_SPACE_PRIVATE, vm->private_bytes * private_slots(m));
    for (size_t i = 0; i < m->region_count; i++) {
        twin_vm_region *region = &m->regions[i];
        if (region->space == TWIN_SPACE_PRIVATE) {
            region->memory = privates;
        } else if (region->space == TWIN_SPACE_LOCAL) {
            region->memory = add_own(m, TWIN_SPACE_LOCAL, region->size);
        }
    }
}

static void add_items(twin_machine *m)
{
    const twin_bytecode *code = m->code;
    size_t count = code->register_count;
    twin_register *regs = TWIN_NEW_ARRAY(&m->arena, twin_register, count * m->slots);
    for (size_t i = 0; i < code->constant_count; i++) {
        regs[code->constants[i].reg].bits = code->constants[i].bits;
    }
    for (size_t i = 0; i < m->vm->launch->call.arg_count; i++) {
        regs[code->arguments[i]].bits = argument_value(m->vm, i);
    }
    m->items = TWIN_NEW_ARRAY(&m->arena, twin_item, m->slots);
    for (uint32_t slot = 0; slot < m->slots; slot++) {
        twin_item *item = &m->items[slot];
        item->regs = memmove(regs + slot * count, regs, count * sizeof *regs);
        item->private_offset = slot * m->vm->private_bytes;
        item->slot = slot;
    }
}

static void prepare(twin_machine *m)
{
    const twin_vm *vm = m->vm;
    uint32_t sub_group = vm->uses_sub_groups ? vm->sub_group_size : 1;
    m->slots = (m->code->pauses || vm->lockstep) && !m->run->in_batches ? vm->group_items : 1;
    m->team_size = vm->lockstep > sub_group ? vm->lockstep : sub_group;
    add_memories(m);
    add_items(m);
    if (m->run->in_batches) {
        twin_batches_make(m);
    }
    m->observer->start(m);
}

void twin_machine_start(twin_machine *m, twin_vm_run *run, const twin_vm_observer *observer,
                        uint32_t thread, uint32_t threads)
{
    jmp_buf escape;
    *m = (twin_machine){observer,         run,    run->vm, run->code,
                        run->is_parallel, thread, threads, .arena.escape = &escape};
    if (setjmp(escape)) {
        m->stop = TWIN_STOP_MEMORY;
    } else {
        prepare(m);
    }
    m->arena.escape = NULL;
}

void twin_machine_release(twin_machine *m)
{
    for (size_t i = 0; i < m->own_count; i++) {
        twin_vm_memory_reset(&m->own[i]);
    }
    twin_arena_release(&m->arena);
}
