/* Settles which CHECKs a kernel needs, now that its calls are inlined and its copies propagated.
 * An access by a pointer that comes from a PART gets one. A narrowing conversion keeps its own only
 * if the result goes into an address, and a variable's events stay only if they are wanted. */
#include "emu/passes/passes.h"

#include "emu/passes/rewrite.h"

typedef struct placer {
    twin_ir_rewriter base;
    bool *indexes, *var_indexes; /* by id and by variable: it is added to some pointer */
    bool grew, follows_lifetimes;
} placer;

static void mark(placer *p, bool *flag)
{
    p->grew |= !*flag;
    *flag = true;
}

static void follow_index(twin_ir_inst *inst, void *context)
{
    placer *p = context;
    switch (inst->op) {
    case TWIN_IR_PTRADD:
        mark(p, &p->indexes[inst->args[1]->id]);
        break;
    case TWIN_IR_GET:
        if (p->indexes[inst->id]) {
            mark(p, &p->var_indexes[inst->var->id]);
        }
        break;
    case TWIN_IR_SET:
        if (p->var_indexes[inst->var->id]) {
            mark(p, &p->indexes[inst->args[0]->id]);
        }
        break;
    case TWIN_IR_ADD:
    case TWIN_IR_SUB:
    case TWIN_IR_MUL:
    case TWIN_IR_SHL:
    case TWIN_IR_TRUNC:
    case TWIN_IR_ZEXT:
    case TWIN_IR_SEXT:
        for (uint32_t i = 0; p->indexes[inst->id] && i < inst->arg_count; i++) {
            mark(p, &p->indexes[inst->args[i]->id]);
        }
        break;
    default:
        break;
    }
}

static bool is_needed(const placer *p, const twin_ir_inst *check)
{
    twin_ir_op source = check->args[0]->op;
    switch (check->check->rule) {
    case TWIN_RULE_NARROWING:
        /* No launch that can be checked has so many work-items that an int cannot number them. */
        return p->indexes[check->args[1]->id] &&
               !(check->args[1]->type == TWIN_IR_I32 &&
                 (source == TWIN_IR_GLOBAL_ID || twin_ir_op_is(source, TWIN_OP_GROUPING)));
    case TWIN_RULE_LIVES:
    case TWIN_RULE_DIES:
        return p->follows_lifetimes;
    default:
        return true;
    }
}

static void check_part(twin_ir_builder *b, const twin_ir_inst *access)
{
    twin_ir_inst *part = access->args[0];
    while (part->op == TWIN_IR_PTRADD) {
        part = part->args[0];
    }
    /* Any object may be copied by its bytes, from the address of its first. */
    bool is_byte = twin_inst_is_access(access) && twin_access_size(access) == 1;
    if (part->op == TWIN_IR_PART && (!is_byte || part->check->of_bytes)) {
        twin_ir_build2(b, TWIN_IR_CHECK, TWIN_IR_VOID, access->args[0], part)->check = part->check;
    }
}

static twin_ir_inst *place(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    if (twin_inst_is_access(inst) || twin_ir_op_is(inst->op, TWIN_OP_ATOMIC)) {
        check_part(&rewriter->b, inst);
    }
    bool is_dropped = inst->op == TWIN_IR_CHECK && !is_needed((placer *)rewriter, inst);
    return is_dropped ? NULL : twin_rewrite_keep(rewriter, inst);
}

void twin_pass_place_checks(twin_arena *arena, twin_ir_func *func, bool follows_lifetimes)
{
    placer p = {.indexes = TWIN_NEW_ARRAY(arena, bool, func->inst_count),
                .var_indexes = TWIN_NEW_ARRAY(arena, bool, func->var_count),
                .grew = true,
                .follows_lifetimes = follows_lifetimes};
    /* Each round goes one operation further back from the addresses. */
    for (int round = 0; p.grew && round < 16; round++) {
        p.grew = false;
        twin_ir_walk(&func->body, follow_index, &p);
    }
    twin_rewrite(&p.base, arena, func, place, __func__);
    twin_pass_remove_dead_code(arena, func, TWIN_KEEP_LOADS);
}
