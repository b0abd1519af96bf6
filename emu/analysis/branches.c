/* Finds what steers each branch, by a taint analysis that is flow- and context-insensitive and
 * follows control dependence. It errs towards naming too much. */
#include "emu/analysis/branches.h"

enum {
    MOST_PARAMS = 62 /* later ones count as data */
};

typedef struct function_taints {
    uint64_t *values, *vars; /* by id. That of a BLOCK or LOOP is what steers its BREAKs */
    uint64_t control;        /* what steers its calls */
} function_taints;

typedef struct analysis {
    twin_arena *arena;
    function_taints *functions; /* by id */
    uint64_t scratch;           /* of all private and local memory */
    bool has_changed;
    twin_branches *out; /* only in the last round */
} analysis;

static void taint(analysis *self, uint64_t *place, uint64_t more)
{
    self->has_changed |= (more & ~*place) != 0;
    *place |= more;
}

static uint64_t taint_of(const function_taints *own, const twin_ir_inst *value)
{
    return value->op == TWIN_IR_CONST ? 0 : own->values[value->id];
}

/* Passes the arguments in, and gives the taint of the results. */
static uint64_t follow_call(analysis *self, const function_taints *own, const twin_ir_inst *call,
                            uint64_t control)
{
    const twin_ir_func *callee = call->callee;
    function_taints *called = &self->functions[callee->id];
    uint64_t results = 0;
    taint(self, &called->control, control);
    for (uint32_t i = 0; i < call->arg_count; i++) {
        taint(self, &called->values[callee->params[i]->id], taint_of(own, call->args[i]));
    }
    for (size_t i = 0; i < callee->result_count; i++) {
        results |= called->vars[callee->results[i]->id];
    }
    return results;
}

/* What an instruction's value depends on, given the taint of its operands. */
static uint64_t follow(analysis *self, function_taints *own, const twin_ir_inst *inst,
                       uint64_t operands, uint64_t control)
{
    bool is_call = inst->op == TWIN_IR_CALL, has_pointer = false;
    if (is_call && !inst->callee->builtin) {
        return follow_call(self, own, inst, control);
    }
    if (inst->op == TWIN_IR_GET) {
        return own->vars[inst->var->id];
    }
    if (inst->op == TWIN_IR_SET) {
        taint(self, &own->vars[inst->var->id], operands | control);
    } else if (inst->op == TWIN_IR_BREAK) {
        taint(self, &own->values[inst->target->id], control);
    } else if (inst->op == TWIN_IR_GOTO) {
        taint(self, &own->control, control);
    }
    if ((inst->op >= TWIN_IR_GLOBAL_ID && inst->op <= TWIN_IR_LANE) ||
        (is_call && !inst->arg_count)) {
        return TWIN_STEERED_BY_RANGE;
    }
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        has_pointer |= inst->args[i]->type == TWIN_IR_PTR;
    }
    bool is_buffer = inst->space == TWIN_SPACE_GLOBAL || inst->space == TWIN_SPACE_CONSTANT;
    if (!has_pointer || twin_ir_op_is(inst->op, TWIN_OP_PURE) || inst->op == TWIN_IR_SET ||
        (!is_call && is_buffer)) {
        return operands;
    }
    if (inst->op != TWIN_IR_LOAD) {
        taint(self, &self->scratch, operands | control);
    }
    return operands | self->scratch;
}

static void visit(analysis *self, function_taints *own, const twin_ir_block *block,
                  uint64_t control)
{
    for (const twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        uint64_t operands = 0;
        for (uint32_t i = 0; i < inst->arg_count; i++) {
            operands |= taint_of(own, inst->args[i]);
        }
        taint(self, &own->values[inst->id], follow(self, own, inst, operands, control));
        bool branches = inst->op == TWIN_IR_IF || inst->op == TWIN_IR_SELECT;
        twin_branches *out = self->out;
        if (out && branches && taint_of(own, inst->args[0])) {
            size_t count = out->count;
            TWIN_PUSH(self->arena, out->insts, count, inst);
            TWIN_PUSH(self->arena, out->steering, out->count,
                      taint_of(own, inst->args[0]) | control);
        }
        visit(self, own, &inst->body, control | own->values[inst->id]);
        visit(self, own, &inst->otherwise, control | own->values[inst->id]);
    }
}

static void visit_all(analysis *self, const twin_reach *reach)
{
    self->has_changed = false;
    for (size_t i = reach->func_count; i > 0; i--) {
        const twin_ir_func *func = reach->funcs[i - 1];
        function_taints *own = &self->functions[func->id];
        if (!func->builtin) {
            visit(self, own, &func->body, own->control);
        }
    }
}

twin_branches *twin_branches_find(twin_arena *arena, const twin_ir_kernel *kernel,
                                  const twin_reach *reach, const twin_ir_func *ssa)
{
    uint32_t last_id = 0;
    for (size_t i = 0; i < reach->func_count; i++) {
        last_id = reach->funcs[i]->id > last_id ? reach->funcs[i]->id : last_id;
    }
    analysis self = {arena, .functions = TWIN_NEW_ARRAY(arena, function_taints, last_id + 1)};
    for (size_t i = 0; i < reach->func_count; i++) {
        const twin_ir_func *func = reach->funcs[i];
        self.functions[func->id] =
            (function_taints){TWIN_NEW_ARRAY(arena, uint64_t, func->inst_count),
                              TWIN_NEW_ARRAY(arena, uint64_t, func->var_count), 0};
    }
    const twin_ir_func *entry = kernel->entry;
    for (size_t i = 0; i < entry->param_count; i++) {
        twin_param_kind kind = kernel->signature->params[i].kind;
        bool is_data = kind == TWIN_PARAM_BUFFER || kind == TWIN_PARAM_IMAGE || i >= MOST_PARAMS;
        self.functions[entry->id].values[entry->params[i]->id] =
            is_data ? TWIN_STEERED_BY_DATA : UINT64_C(1) << i;
    }
    do {
        visit_all(&self, reach);
    } while (self.has_changed);
    self.out = TWIN_NEW(arena, twin_branches);
    self.out->signature = kernel->signature;
    visit_all(&self, reach);
    if (ssa) {
        twin_branches_slice(self.out, arena, ssa);
    }
    return self.out;
}

uint64_t twin_branches_open(const twin_branches *branches, const twin_branch_coverage *coverage)
{
    uint64_t open = 0, all = 0;
    bool is_reached = false;
    for (size_t i = 0; i < branches->count; i++) {
        unsigned ways = i < TWIN_MOST_BRANCHES ? coverage->ways[i] : 1;
        is_reached |= ways && i < TWIN_MOST_BRANCHES;
        open |= ways == 1 || ways == 2 ? branches->steering[i] : 0;
        all |= branches->steering[i];
    }
    return is_reached ? open : all;
}
