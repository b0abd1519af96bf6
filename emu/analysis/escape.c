/* Escape analysis. It is flow-insensitive, with a summary for each function. */
#include "emu/analysis/escape.h"

/* A set of origins has a bit for each of the first parameters, one for all later ones, and one for
 * atomics. */
enum {
    LATER_PARAMS = 62
};
#define OLD_VALUE (UINT64_C(1) << 63)

typedef struct summary {
    uint64_t used;     /* for anything but a load or a copy */
    uint64_t returned; /* in any of the results */
} summary;

typedef struct tracer {
    summary *summaries;      /* by function */
    uint64_t *values, *vars; /* by id, in the function in hand */
    uint64_t used;
    bool grew;
} tracer;

static uint64_t param_origin(uint64_t index)
{
    return UINT64_C(1) << (index < LATER_PARAMS ? index : LATER_PARAMS);
}

static uint64_t origins_of(const tracer *t, const twin_ir_inst *value)
{
    if (value->op == TWIN_IR_PARAM) {
        return param_origin(value->bits);
    }
    return value->op == TWIN_IR_CONST ? 0 : t->values[value->id];
}

/* Translates a set of the callee's origins into the caller's. */
static uint64_t through_call(const tracer *t, const twin_ir_inst *call, uint64_t inner)
{
    uint64_t outer = inner & OLD_VALUE;
    for (uint32_t i = 0; i < call->arg_count; i++) {
        outer |= inner & param_origin(i) ? origins_of(t, call->args[i]) : 0;
    }
    return outer;
}

static void add(tracer *t, uint64_t *set, uint64_t origins)
{
    t->grew |= (origins & ~*set) != 0;
    *set |= origins;
}

/* Whether an operand is only copied to the result, compared or loaded from. */
static bool is_harmless(const twin_ir_inst *inst, uint32_t index)
{
    switch (inst->op) {
    case TWIN_IR_SET:
    case TWIN_IR_CALL:
    case TWIN_IR_RESULT:
    case TWIN_IR_CHECK:
    case TWIN_IR_PART:
        return true;
    case TWIN_IR_PTRADD:
    case TWIN_IR_SELECT:
    case TWIN_IR_LOAD:
    case TWIN_IR_EQ:
    case TWIN_IR_NE:
    case TWIN_IR_ULT:
    case TWIN_IR_ULE:
    case TWIN_IR_SPACE_OF:
    case TWIN_IR_ASYNC_FROM:
    case TWIN_IR_SAME_IN_SUB_GROUP:
        return inst->args[index]->type == TWIN_IR_PTR;
    default:
        return false;
    }
}

static void trace(twin_ir_inst *inst, void *context)
{
    tracer *t = context;
    uint64_t *own = &t->values[inst->id];
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        uint64_t origins = origins_of(t, inst->args[i]);
        t->used |= is_harmless(inst, i) ? 0 : origins;
        add(t, own, inst->type == TWIN_IR_PTR || inst->op == TWIN_IR_RESULT ? origins : 0);
    }
    if (inst->op == TWIN_IR_SET) {
        add(t, &t->vars[inst->var->id], origins_of(t, inst->args[0]));
    } else if (inst->op == TWIN_IR_GET) {
        add(t, own, t->vars[inst->var->id]);
    } else if (inst->op == TWIN_IR_CALL) {
        const summary *callee = &t->summaries[inst->callee->id];
        t->used |= through_call(t, inst, callee->used);
        add(t, own, through_call(t, inst, callee->returned));
    } else if (twin_ir_op_is(inst->op, TWIN_OP_ATOMIC)) {
        add(t, own, OLD_VALUE);
    }
}

static summary summarise(twin_arena *arena, summary *summaries, const twin_ir_func *func)
{
    tracer t = {.summaries = summaries,
                .values = TWIN_NEW_ARRAY(arena, uint64_t, func->inst_count),
                .vars = TWIN_NEW_ARRAY(arena, uint64_t, func->var_count)};
    do {
        t.grew = false;
        twin_ir_walk(&func->body, trace, &t);
    } while (t.grew);
    summary result = {.used = t.used};
    for (size_t i = 0; i < func->result_count; i++) {
        result.returned |= t.vars[func->results[i]->id];
    }
    return result;
}

twin_escapes twin_escapes_find(twin_arena *arena, const twin_reach *reach)
{
    if (reach->unsupported) {
        return (twin_escapes){.uses_old_values = true};
    }
    size_t ids = 0;
    for (size_t i = 0; i < reach->func_count; i++) {
        ids = reach->funcs[i]->id >= ids ? reach->funcs[i]->id + 1 : ids;
    }
    summary *summaries = TWIN_NEW_ARRAY(arena, summary, ids);
    summary last = {0};
    for (size_t i = 0; i < reach->func_count; i++) {
        last = summaries[reach->funcs[i]->id] = summarise(arena, summaries, reach->funcs[i]);
    }
    return (twin_escapes){~last.used & (param_origin(LATER_PARAMS) - 1),
                          (last.used & OLD_VALUE) != 0};
}
