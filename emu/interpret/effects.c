/* The interpreter's operations that reach beyond a work-item's registers: questions about the
 * launch, printf and atomics. They use the support code of compiled twins. */
#include "emu/interpret/program.h"

#include "emu/vm/compute.h"

static uint64_t of_image(const tw_image *image, const char *field)
{
    twin_image_layout layout = {.kind = (twin_image_kind)image->kind,
                                .channel_order = image->channel_order,
                                .channel_type = image->channel_type,
                                .width = image->width,
                                .height = image->height,
                                .depth = image->depth,
                                .layers = image->layers,
                                .row_pitch = image->row_pitch,
                                .slice_pitch = image->slice_pitch};
    return twin_image_field(&layout, field);
}

static uint64_t of_range(const tw_item *item, twin_ir_op op, u32 d)
{
    const tw_group *group = item->group;
    switch (op) {
    case TWIN_IR_GLOBAL_ID:
        return tw_global_id(item, d);
    case TWIN_IR_GLOBAL_SIZE:
        return tw_query(u64, d, group->launch->global, 1);
    case TWIN_IR_GLOBAL_OFFSET:
        return tw_query(u64, d, group->launch->offset, 0);
    case TWIN_IR_LOCAL_ID:
        return tw_query(u64, d, item->id, 0);
    case TWIN_IR_LOCAL_SIZE:
        return tw_query(u64, d, group->size, 1);
    case TWIN_IR_ENQUEUED_LOCAL_SIZE:
        return tw_query(u64, d, group->launch->local, 1);
    case TWIN_IR_GROUP_ID:
        return tw_query(u64, d, group->id, 0);
    case TWIN_IR_NUM_GROUPS:
        return tw_query(u64, d, group->launch->groups, 1);
    case TWIN_IR_WORK_DIM:
        return group->launch->dims;
    case TWIN_IR_LOCAL_LINEAR_ID:
        return tw_linear_id(item);
    default:
        return group->launch->sub_group_size;
    }
}

uint64_t twin_interpreter_query(const tw_item *item, const twin_op *op, const twin_word *r)
{
    const twin_ir_inst *inst = op->inst;
    const uint64_t a = r[op->a].bits;
    ptr pointer = twin_word_pointer(a);
    switch (inst->op) {
    case TWIN_IR_PTRTOINT:
        return inst->type == TWIN_IR_I32 ? tw_pointer_narrow(item->group, pointer) : a;
    case TWIN_IR_INTTOPTR:
        return inst->args[0]->type == TWIN_IR_I32 ? (uintptr_t)tw_pointer_widen(item->group, (u32)a)
                                                  : a;
    case TWIN_IR_SPACE_OF:
        return tw_space_of(item->group, pointer);
    case TWIN_IR_IMAGE_DATA:
        return (uintptr_t)((const tw_image *)pointer)->data;
    case TWIN_IR_IMAGE_INFO:
        return of_image((const tw_image *)pointer, inst->text);
    case TWIN_IR_PRINTF:
        return tw_print(item->group->launch, pointer, twin_word_pointer(r[op->b].bits),
                        (u32)r[op->c].bits);
    default:
        return of_range(item, inst->op, (u32)a);
    }
}

static bool swap(ptr slot, unsigned size, uint64_t *old, uint64_t wanted)
{
    if (size == sizeof(u64)) {
        return __atomic_compare_exchange_n((u64 *)slot, old, wanted, false, __ATOMIC_SEQ_CST,
                                           __ATOMIC_SEQ_CST);
    }
    u32 narrow = (u32)*old;
    bool done = __atomic_compare_exchange_n((u32 *)slot, &narrow, (u32)wanted, false,
                                            __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    *old = narrow;
    return done;
}

uint64_t twin_interpreter_atomic(const twin_op *op, const twin_word *r)
{
    ptr slot = twin_word_pointer(r[op->a].bits);
    uint64_t old = op->shift == sizeof(u64) ? __atomic_load_n((u64 *)slot, __ATOMIC_SEQ_CST)
                                            : __atomic_load_n((u32 *)slot, __ATOMIC_SEQ_CST);
    bool done = op->inst->op == TWIN_IR_ATOMIC_LOAD;
    while (!done) {
        done = swap(slot, op->shift, &old,
                    twin_atomic_result(op->inst, old, r[op->b].bits, r[op->c].bits));
    }
    return old;
}
