/* Simplifies the work-item functions, for launches below TWIN_LANES_LIMIT.
 *   before:  u64 get_local_size(d)
 *   after:   zext(d == 0 ? 16 : d == 1 ? 8 : 1)
 * A warp holds whole sub-groups and runs in lock-step, so sub-group barriers are removed too. */
#include "emu/passes/passes.h"

#include "emu/passes/rewrite.h"

typedef struct simplifier {
    twin_ir_rewriter base;
    const twin_warp *warp;
} simplifier;

static twin_ir_inst *query(simplifier *r, twin_ir_op op, uint32_t dimension);

static twin_ir_inst *number(simplifier *r, uint32_t value)
{
    return twin_ir_const(&r->base.b, TWIN_IR_I32, value);
}

static twin_ir_inst *combine(simplifier *r, twin_ir_op op, twin_ir_inst *a, twin_ir_inst *b)
{
    return twin_ir_build2(&r->base.b, op, TWIN_IR_I32, a, b);
}

static twin_ir_inst *flat_local_id(simplifier *r, uint32_t dimension)
{
    twin_ir_inst *id = twin_ir_build0(&r->base.b, TWIN_IR_LOCAL_LINEAR_ID, TWIN_IR_I32);
    id->bits = (uint64_t)r->warp->local[0] * r->warp->local[1] * r->warp->local[2];
    for (uint32_t d = 0; d < dimension; d++) {
        id = combine(r, TWIN_IR_UDIV, id, query(r, TWIN_IR_LOCAL_SIZE, d));
    }
    bool outermost = dimension == 2 || (dimension == 1 && r->warp->local[2] == 1);
    return outermost ? id : combine(r, TWIN_IR_UREM, id, query(r, TWIN_IR_LOCAL_SIZE, dimension));
}

static twin_ir_inst *flat_global_id(simplifier *r, uint32_t dimension)
{
    twin_ir_inst *group = query(r, TWIN_IR_GROUP_ID, dimension);
    twin_ir_inst *size = query(r, TWIN_IR_ENQUEUED_LOCAL_SIZE, dimension);
    twin_ir_inst *first = combine(r, TWIN_IR_MUL, group, size);
    first = combine(r, TWIN_IR_ADD, first, query(r, TWIN_IR_GLOBAL_OFFSET, dimension));
    return combine(r, TWIN_IR_ADD, first, query(r, TWIN_IR_LOCAL_ID, dimension));
}

static twin_ir_inst *query(simplifier *r, twin_ir_op op, uint32_t dimension)
{
    uint32_t fixed = r->warp->local[dimension];
    if (fixed && (op == TWIN_IR_LOCAL_SIZE || op == TWIN_IR_ENQUEUED_LOCAL_SIZE)) {
        return number(r, fixed);
    }
    if (op == TWIN_IR_LOCAL_ID && fixed == 1) {
        return number(r, 0);
    }
    if (op == TWIN_IR_LOCAL_ID && r->warp->flat) {
        return flat_local_id(r, dimension);
    }
    if (op == TWIN_IR_GLOBAL_ID && r->warp->flat) {
        return flat_global_id(r, dimension);
    }
    twin_ir_inst *asked = twin_ir_build1(&r->base.b, op, TWIN_IR_I32, number(r, dimension));
    asked->bits = op == TWIN_IR_LOCAL_ID ? fixed : 0;
    return asked;
}

/* The launch's number for one of the kernel's dimensions. */
static uint32_t in_launch(const simplifier *r, uint32_t dimension)
{
    return r->warp->transposed && dimension < 2 ? 1 - dimension : dimension;
}

static twin_ir_inst *transposed_linear_id(simplifier *r)
{
    twin_ir_inst *id = query(r, TWIN_IR_LOCAL_ID, 2);
    for (uint32_t d = 2; d-- > 0;) {
        id = combine(r, TWIN_IR_MUL, id, query(r, TWIN_IR_LOCAL_SIZE, in_launch(r, d)));
        id = combine(r, TWIN_IR_ADD, id, query(r, TWIN_IR_LOCAL_ID, in_launch(r, d)));
    }
    return id;
}

static twin_ir_inst *query_any(simplifier *r, twin_ir_inst *inst, uint32_t beyond)
{
    twin_ir_builder *b = &r->base.b;
    twin_ir_inst *asked = inst->args[0];
    twin_ir_inst *answer = number(r, beyond);
    for (uint32_t d = 0; d < 3; d++) {
        twin_ir_inst *is = twin_ir_build2(b, TWIN_IR_EQ, TWIN_IR_BOOL, asked, number(r, d));
        answer = twin_ir_build3(b, TWIN_IR_SELECT, TWIN_IR_I32, is,
                                query(r, inst->op, in_launch(r, d)), answer);
    }
    return inst->type == TWIN_IR_I32 ? answer : twin_ir_build1(b, TWIN_IR_ZEXT, inst->type, answer);
}

static twin_ir_inst *rule(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    simplifier *r = (simplifier *)rewriter;
    switch (inst->op) {
    case TWIN_IR_GLOBAL_ID:
    case TWIN_IR_GLOBAL_OFFSET:
    case TWIN_IR_LOCAL_ID:
    case TWIN_IR_GROUP_ID:
        return query_any(r, inst, 0);
    case TWIN_IR_GLOBAL_SIZE:
    case TWIN_IR_LOCAL_SIZE:
    case TWIN_IR_ENQUEUED_LOCAL_SIZE:
    case TWIN_IR_NUM_GROUPS:
        return query_any(r, inst, 1);
    case TWIN_IR_LOCAL_LINEAR_ID:
        return r->warp->transposed ? transposed_linear_id(r) : twin_rewrite_keep(rewriter, inst);
    case TWIN_IR_MAX_SUB_GROUP_SIZE:
        return r->warp->sub_group_size ? number(r, r->warp->sub_group_size)
                                       : twin_rewrite_keep(rewriter, inst);
    case TWIN_IR_SUB_GROUP_BARRIER:
        return NULL;
    default:
        return twin_rewrite_keep(rewriter, inst);
    }
}

void twin_pass_ndrange(twin_arena *arena, twin_ir_func *func, const twin_warp *warp)
{
    simplifier r = {.warp = warp};
    for (size_t i = 0; warp->no_alias && i < func->param_count; i++) {
        func->params[i]->flags |= TWIN_IR_NO_ALIAS;
    }
    twin_rewrite(&r.base, arena, func, rule, __func__);
}
