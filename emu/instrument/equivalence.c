/* Proves that one instrumented kernel does just what another does, and asserts no more. Most
 * kernels come to the same for both address widths, once what needs no 64 bits is computed in 32.
 */
#include "emu/instrument/passes.h"

enum {
    DEEPEST_EXPRESSION = 200
};

typedef struct matcher {
    const twin_ir_inst **partners; /* by the id of the other's instruction: ours */
} matcher;

/* Private objects are numbered alike only if the kernels have the same ones. */
static bool is_same_object(const twin_ir_object *x, const twin_ir_object *y)
{
    return x->id == y->id && x->space == y->space && x->size == y->size && !x->reloc_count &&
           !y->reloc_count && !x->bytes == !y->bytes &&
           (!x->bytes || memcmp(x->bytes, y->bytes, x->size) == 0);
}

static bool has_same_subject(const matcher *m, const twin_ir_inst *ours, const twin_ir_inst *other)
{
    switch (ours->op) {
    case TWIN_IR_ADDR:
        return is_same_object(ours->object, other->object);
    case TWIN_IR_BREAK:
        return m->partners[other->target->id] == ours->target;
    case TWIN_IR_GET:
    case TWIN_IR_SET:
        return ours->var->id == other->var->id;
    case TWIN_IR_MATH:
    case TWIN_IR_IMAGE_INFO:
        return strcmp(ours->text, other->text) == 0;
    default:
        return true;
    }
}

static bool is_same(const matcher *m, const twin_ir_inst *ours, const twin_ir_inst *other,
                    int depth)
{
    bool same = depth && ours->op == other->op && ours->type == other->type &&
                ours->space == other->space && ours->bits == other->bits &&
                ours->arg_count == other->arg_count && has_same_subject(m, ours, other);
    for (uint32_t i = 0; same && i < ours->arg_count; i++) {
        const twin_ir_inst *x = ours->args[i], *y = other->args[i];
        same = m->partners[y->id] == x ||
               (twin_ir_op_is(y->op, TWIN_OP_PURE) && is_same(m, x, y, depth - 1));
    }
    m->partners[other->id] = same ? ours : m->partners[other->id];
    return same;
}

static const twin_ir_inst *skip_pure(const twin_ir_inst *inst)
{
    while (inst && twin_ir_op_is(inst->op, TWIN_OP_PURE)) {
        inst = inst->next;
    }
    return inst;
}

static bool covers(const matcher *m, const twin_ir_block *our_block,
                   const twin_ir_block *other_block)
{
    const twin_ir_inst *other = skip_pure(other_block->first);
    for (const twin_ir_inst *ours = skip_pure(our_block->first); ours;
         ours = skip_pure(ours->next)) {
        if (other && is_same(m, ours, other, DEEPEST_EXPRESSION)) {
            if (!covers(m, &ours->body, &other->body) ||
                !covers(m, &ours->otherwise, &other->otherwise)) {
                return false;
            }
            other = skip_pure(other->next);
        } else if (ours->op != TWIN_IR_ASSERT) {
            return false;
        }
    }
    return !other;
}

static const twin_ir_func *narrowed(twin_arena *arena, const twin_instrumented *kernel)
{
    return twin_passes_for_lanes(arena, kernel->module.funcs[0],
                                 twin_traits_find(arena, &kernel->module),
                                 &(twin_warp){.lanes = 1, .columns = 1, .rows = 1}, TWIN_STRIP_ALL);
}

static size_t region_number(const twin_instrumented *kernel, const twin_added_param *param)
{
    return param->region ? (size_t)(param->region - kernel->vm->regions) : 0;
}

bool twin_instrumented_covers(twin_arena *arena, const twin_instrumented *ours,
                              const twin_instrumented *other)
{
    bool same = ours->added_count == other->added_count;
    for (size_t i = 0; same && i < ours->added_count; i++) {
        const twin_added_param *x = &ours->added[i], *y = &other->added[i];
        same = x->kind == y->kind && x->bytes == y->bytes &&
               region_number(ours, x) == region_number(other, y);
    }
    const twin_ir_func *second = narrowed(arena, other);
    matcher m = {TWIN_NEW_ARRAY(arena, const twin_ir_inst *, second->inst_count)};
    return same && covers(&m, &narrowed(arena, ours)->body, &second->body);
}
