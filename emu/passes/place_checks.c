/* Settles which CHECKs a kernel needs, now that its calls are inlined and its copies propagated.
 * An access by a pointer that comes from a PART gets one. A narrowing conversion keeps its own only
 * if the result goes into an address, and a variable's events stay only if they are wanted. */
#include "emu/passes/passes.h"

#include "emu/passes/rewrite.h"

typedef struct placer {
    twin_ir_rewriter base;
    bool *indexes, *var_indexes; /* by id and by variable: it is added to some pointer */
    bool grew, follows_lifetimes;

    /* By variable: the one PART that all its pointers come from, and where that began. */
    const twin_ir_check **parts;
    twin_ir_var **start_vars;
    twin_ir_inst **starts; /* by the id of a GET of such a variable */
} placer;

/* For a pointer that may come from anywhere. */
static const twin_ir_check NO_PART;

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

static twin_ir_inst *base_of(twin_ir_inst *pointer)
{
    while (pointer->op == TWIN_IR_PTRADD) {
        pointer = pointer->args[0];
    }
    return pointer;
}

/* NULL while nothing is known of it. */
static const twin_ir_check *part_of(const placer *p, const twin_ir_inst *base)
{
    if (base->op == TWIN_IR_GET) {
        return p->parts[base->var->id];
    }
    return base->op == TWIN_IR_PART ? base->check : base->op == TWIN_IR_UNSET ? NULL : &NO_PART;
}

static void follow_part(twin_ir_inst *inst, void *context)
{
    placer *p = context;
    if (inst->op == TWIN_IR_SET && inst->var->type == TWIN_IR_PTR) {
        const twin_ir_check **known = &p->parts[inst->var->id];
        const twin_ir_check *part = part_of(p, base_of(inst->args[0]));
        if (part && part != *known && *known != &NO_PART) {
            *known = *known ? &NO_PART : part;
            p->grew = true;
        }
    }
}

/* The start of the array that a pointer comes from, or NULL. */
static twin_ir_inst *start_of(const placer *p, twin_ir_inst *pointer)
{
    twin_ir_inst *base = base_of(pointer);
    return base->op == TWIN_IR_PART ? base : base->op == TWIN_IR_GET ? p->starts[base->id] : NULL;
}

static void check_part(placer *p, const twin_ir_inst *access)
{
    twin_ir_inst *address = access->args[0];
    twin_ir_inst *start = start_of(p, address);
    const twin_ir_check *part = part_of(p, base_of(address));
    /* Any object may be copied by its bytes, from the address of its first. */
    bool is_byte = twin_inst_is_access(access) && twin_access_size(access) == 1;
    if (start && (!is_byte || part->of_bytes)) {
        twin_ir_build2(&p->base.b, TWIN_IR_CHECK, TWIN_IR_VOID, address, start)->check = part;
    }
}

static twin_ir_inst *place(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    placer *p = (placer *)rewriter;
    if (inst->op == TWIN_IR_CHECK && !is_needed(p, inst)) {
        return NULL;
    }
    if (twin_inst_is_access(inst) || twin_ir_op_is(inst->op, TWIN_OP_ATOMIC)) {
        check_part(p, inst);
    }
    twin_rewrite_keep(rewriter, inst);
    bool has_var = inst->op == TWIN_IR_GET || inst->op == TWIN_IR_SET;
    twin_ir_var *start = has_var ? p->start_vars[inst->var->id] : NULL;
    if (start && inst->op == TWIN_IR_GET) {
        p->starts[inst->id] = twin_ir_get(&rewriter->b, start);
    } else if (start && start_of(p, inst->args[0])) {
        twin_ir_set(&rewriter->b, start, start_of(p, inst->args[0]));
    }
    return NULL;
}

void twin_pass_place_checks(twin_arena *arena, twin_ir_func *func, bool follows_lifetimes)
{
    placer p = {.indexes = TWIN_NEW_ARRAY(arena, bool, func->inst_count),
                .var_indexes = TWIN_NEW_ARRAY(arena, bool, func->var_count),
                .parts = TWIN_NEW_ARRAY(arena, const twin_ir_check *, func->var_count),
                .start_vars = TWIN_NEW_ARRAY(arena, twin_ir_var *, func->var_count),
                .starts = TWIN_NEW_ARRAY(arena, twin_ir_inst *, func->inst_count),
                .grew = true,
                .follows_lifetimes = follows_lifetimes};
    /* Each round goes one operation further back from the addresses. */
    for (int round = 0; p.grew && round < 16; round++) {
        p.grew = false;
        twin_ir_walk(&func->body, follow_index, &p);
    }
    do {
        p.grew = false;
        twin_ir_walk(&func->body, follow_part, &p);
    } while (p.grew);
    twin_ir_builder b = {.arena = arena, .func = func};
    for (size_t i = 0, count = func->var_count; i < count; i++) {
        if (p.parts[i] && p.parts[i] != &NO_PART) {
            p.start_vars[i] = twin_ir_var_add(&b, TWIN_IR_PTR, NULL);
        }
    }
    twin_rewrite(&p.base, arena, func, place, __func__);
    twin_pass_remove_dead_code(arena, func, TWIN_KEEP_LOADS);
}
