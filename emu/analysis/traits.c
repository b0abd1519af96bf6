/* Sums up what each function does, for the decisions on inlining and on lanes. */
#include "emu/analysis/traits.h"

#include "emu/ir/query.h"

typedef struct survey {
    twin_traits *all;
    bool *known;
} survey;

static const twin_traits *traits_of(survey *s, const twin_ir_func *func);

bool twin_traits_serial(const twin_traits *traits, const twin_ir_func *func)
{
    return !traits[func->id].grouped && (func->outline || traits[func->id].jumps);
}

/* OpenCL C 1.2 has no atomic load: kernels add 0, or the like. */
static bool reads_by_updating(survey *s, const twin_ir_inst *call)
{
    return call->callee->builtin && call->arg_count >= 2 && call->args[1]->op == TWIN_IR_CONST &&
           call->args[1]->bits == 0 && call->args[0]->type == TWIN_IR_PTR &&
           traits_of(s, call->callee)->signals;
}

static bool polls(survey *s, const twin_ir_inst *inst)
{
    return inst->op == TWIN_IR_CALL ? reads_by_updating(s, inst) : twin_inst_polls(inst);
}

static void add_call(survey *s, twin_traits *sum, const twin_ir_func *callee, bool in_loop)
{
    const twin_traits *called = traits_of(s, callee);
    if (!twin_traits_serial(s->all, callee) && sum->size < UINT32_MAX) {
        sum->size += called->size;
        sum->private_bytes += called->private_bytes;
    }
    sum->grouped |= called->grouped;
    sum->jumps |= called->grouped && called->jumps;
    sum->polls |= called->polls;
    sum->spins |= called->spins || (in_loop && called->polls);
    sum->signals |= called->signals;
    sum->swaps |= called->swaps;
    sum->writes |= called->writes;
    sum->loops |= called->loops;
    if (!sum->obstacle_site && (called->spins || (called->grouped && called->jumps))) {
        sum->obstacle_site = called->obstacle_site;
    }
}

static void add_block(survey *s, twin_traits *sum, const twin_ir_block *block, bool in_loop)
{
    for (const twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        sum->size += inst->op != TWIN_IR_CHECK && inst->op != TWIN_IR_PART;
        sum->grouped |= inst->op == TWIN_IR_BARRIER || inst->op == TWIN_IR_SUB_GROUP_BARRIER ||
                        twin_ir_op_is(inst->op, TWIN_OP_MEETS) ||
                        (inst->op == TWIN_IR_ADDR && inst->object->space == TWIN_SPACE_LOCAL);
        sum->jumps |= inst->op == TWIN_IR_GOTO || inst->op == TWIN_IR_LABEL;
        sum->loops |= inst->op == TWIN_IR_LOOP || inst->op == TWIN_IR_GOTO;
        sum->polls |= polls(s, inst);
        sum->signals |=
            twin_ir_op_is(inst->op, TWIN_OP_ATOMIC) || twin_inst_is_shared_volatile(inst);
        sum->swaps |= inst->op == TWIN_IR_ATOMIC_CMPXCHG;
        sum->writes |= sum->signals || sum->grouped || inst->op == TWIN_IR_PRINTF ||
                       inst->op == TWIN_IR_FENCE ||
                       (inst->op == TWIN_IR_STORE && inst->space != TWIN_SPACE_PRIVATE);
        sum->spins |= in_loop && polls(s, inst);
        if (inst->op == TWIN_IR_CALL) {
            add_call(s, sum, inst->callee, in_loop);
        }
        if (!sum->obstacle_site && (sum->jumps || sum->spins)) {
            sum->obstacle_site = inst->site;
        }
        add_block(s, sum, &inst->body, in_loop || inst->op == TWIN_IR_LOOP);
        add_block(s, sum, &inst->otherwise, in_loop);
    }
}

static const twin_traits *traits_of(survey *s, const twin_ir_func *func)
{
    twin_traits *traits = &s->all[func->id];
    if (!s->known[func->id]) {
        s->known[func->id] = true;
        for (size_t i = 0; i < func->object_count; i++) {
            traits->private_bytes += func->objects[i]->size;
        }
        add_block(s, traits, &func->body, false);
        traits->spins |= traits->jumps && traits->polls;
    }
    return traits;
}

const twin_traits *twin_traits_find(twin_arena *arena, const twin_ir_module *module)
{
    survey s = {.all = TWIN_NEW_ARRAY(arena, twin_traits, module->func_count),
                .known = TWIN_NEW_ARRAY(arena, bool, module->func_count)};
    for (size_t i = 0; i < module->func_count; i++) {
        traits_of(&s, module->funcs[i]);
    }
    return s.all;
}
