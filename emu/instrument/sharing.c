/* Lists the accesses to each shared memory, and decides which need shadow words. */
#include "emu/instrument/sharing.h"

enum {
    LARGEST_GRANULE = 4
};

typedef struct finder {
    twin_sharing *out;
    twin_arena *arena;
    twin_intervals *at_end; /* by id: where a BLOCK or LOOP is left */
    bool grew;
} finder;

/* Gives the intervals in which control may fall out of the block. */
static twin_intervals follow(finder *f, const twin_ir_block *block, twin_intervals now)
{
    for (const twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        twin_intervals *own = &f->out->intervals[inst->id];
        *own |= now;
        if (twin_barrier_orders_local(inst)) {
            now = UINT64_C(2) << inst->id % 63;
        } else if (inst->op == TWIN_IR_BREAK) {
            f->at_end[inst->target->id] |= now;
            now = 0;
        } else if (inst->op == TWIN_IR_IF) {
            now = follow(f, &inst->body, now) | follow(f, &inst->otherwise, now);
        } else if (inst->op == TWIN_IR_BLOCK) {
            now = follow(f, &inst->body, now);
            now |= f->at_end[inst->id];
        } else if (inst->op == TWIN_IR_LOOP) {
            twin_intervals again = follow(f, &inst->body, *own);
            f->grew |= (again & ~*own) != 0;
            *own |= again;
            now = f->at_end[inst->id];
        }
    }
    return now;
}

static void list_access(twin_ir_inst *inst, void *context)
{
    const finder *f = context;
    const twin_vm *vm = f->out->out->vm;
    const twin_vm_region *region =
        twin_inst_touches_memory(inst) ? twin_root_region(vm, twin_address_of(inst).root) : NULL;
    twin_shared_memory *memory = region ? f->out->memories[region - vm->regions] : NULL;
    if (memory) {
        TWIN_PUSH(f->arena, memory->accesses, memory->access_count, inst);
        *(inst->op == TWIN_IR_LOAD ? &memory->read_in : &memory->written_in) |=
            f->out->intervals[inst->id];
        memory->use->is_read |= inst->op != TWIN_IR_STORE;
        memory->use->is_written |= inst->op != TWIN_IR_LOAD;
    }
}

/* Whether two accesses may come in either order: atomics of one kind, or stores of one constant. */
static bool commute(const twin_ir_inst *x, const twin_ir_inst *y)
{
    if (x->op != y->op || x->op != TWIN_IR_STORE) {
        return x->op == y->op;
    }
    const twin_ir_inst *first = x->args[1], *second = y->args[1];
    return first->op == TWIN_IR_CONST && second->op == TWIN_IR_CONST &&
           first->bits == second->bits &&
           (!first->bits || (first->type == second->type && y->bits >= twin_touched_bytes(y)));
}

static void settle(const twin_vm *vm, twin_shared_memory *memory, bool is_local)
{
    bool all_commute = true;
    unsigned granule = LARGEST_GRANULE;
    for (size_t i = 0; i < memory->access_count; i++) {
        unsigned size = twin_touched_bytes(memory->accesses[i]);
        all_commute &= commute(memory->accesses[0], memory->accesses[i]);
        granule = size < granule ? size : granule;
    }
    memory->use->is_disjoint =
        !is_local && memory->access_count && twin_accesses_are_disjoint(vm, memory);
    bool is_proved = !is_local && !memory->has_unset && (all_commute || memory->use->is_disjoint);
    memory->use->granule = granule;
    memory->use->needs_shadow = !is_proved;
}

void twin_sharing_find(twin_sharing *out, twin_instrumented *kernel, twin_arena *arena,
                       const twin_ir_func *func)
{
    const twin_vm *vm = kernel->vm;
    size_t buffer_count = vm->launch->memory_count;
    *out = (twin_sharing){kernel, TWIN_NEW_ARRAY(arena, twin_shared_memory *, vm->region_count),
                          TWIN_NEW_ARRAY(arena, twin_intervals, func->inst_count),
                          TWIN_NEW_ARRAY(arena, twin_ir_inst *, vm->region_count),
                          .readers = TWIN_NEW_ARRAY(arena, twin_ir_inst *, vm->region_count)};
    size_t count = buffer_count + vm->region_count;
    twin_shared_memory *all = TWIN_NEW_ARRAY(arena, twin_shared_memory, count);
    kernel->uses = TWIN_NEW_ARRAY(arena, twin_memory_use, count);
    for (size_t i = 0; i < vm->region_count; i++) {
        const twin_vm_memory *memory = vm->regions[i].memory;
        bool is_buffer = memory && memory->id < buffer_count;
        size_t index = is_buffer ? memory->id : buffer_count + i;
        if (is_buffer || vm->regions[i].space == TWIN_SPACE_LOCAL) {
            all[index] = (twin_shared_memory){.use = &kernel->uses[index],
                                              .has_unset = is_buffer && memory->unset};
            out->memories[i] = &all[index];
        }
    }
    finder f = {out, arena, .at_end = TWIN_NEW_ARRAY(arena, twin_intervals, func->inst_count)};
    do {
        f.grew = false;
        follow(&f, &func->body, 1);
    } while (f.grew);
    twin_ir_walk(&func->body, list_access, &f);
    for (size_t i = 0; i < count; i++) {
        if (all[i].use) {
            settle(vm, &all[i], i >= buffer_count);
        }
    }
}
