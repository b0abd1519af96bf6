/* Turns a GOTO into a BREAK where its label stands in a block that holds it.
 *   before:  again: A; if (c) goto again; B;
 *   after:   loop { block { A; if (c) break block; B; break loop; } }
 * A jump into a block stays, and so does its label. */
#include "emu/passes/passes.h"

#include "emu/passes/rewrite.h"

typedef struct structurer {
    twin_ir_builder b;
    uint32_t *gotos; /* by the label's id: how many are left */
} structurer;

static bool jumps_to(const twin_ir_inst *inst, const twin_ir_inst *label)
{
    bool jumps = inst->op == TWIN_IR_GOTO && inst->target == label;
    for (int arm = 0; arm < 2; arm++) {
        const twin_ir_inst *inner = arm ? inst->otherwise.first : inst->body.first;
        for (; inner && !jumps; inner = inner->next) {
            jumps = jumps_to(inner, label);
        }
    }
    return jumps;
}

static void redirect(structurer *s, const twin_ir_block *block, const twin_ir_inst *label,
                     twin_ir_inst *target)
{
    for (twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        if (inst->op == TWIN_IR_GOTO && inst->target == label) {
            inst->op = TWIN_IR_BREAK;
            inst->target = target;
            s->gotos[label->id]--;
        }
        redirect(s, &inst->body, label, target);
        redirect(s, &inst->otherwise, label, target);
    }
}

/* Appends a BLOCK of the instructions from `first` up to `end`, which the label's GOTOs now leave.
 */
static twin_ir_inst *enclose(structurer *s, twin_ir_inst *first, const twin_ir_inst *end,
                             const twin_ir_inst *label)
{
    twin_ir_inst *block = twin_ir_build0(&s->b, TWIN_IR_BLOCK, TWIN_IR_VOID);
    for (twin_ir_inst *next; first != end; first = next) {
        next = first->next;
        twin_ir_append(&block->body, first);
    }
    redirect(s, &block->body, label, block);
    return block;
}

static void structure_forward_jumps(structurer *s, twin_ir_block *block, twin_ir_inst *label)
{
    twin_ir_inst *inst = block->first;
    twin_ir_block rest = {label, block->last};
    *block = (twin_ir_block){0};
    for (twin_ir_inst *next; inst != label && !jumps_to(inst, label); inst = next) {
        next = inst->next;
        twin_ir_append(block, inst);
    }
    if (inst != label) {
        s->b.block = block;
        enclose(s, inst, label, label);
    }
    twin_block_move(block, &rest);
}

/* The loop takes all the rest of the block, so that no value is used outside its scope. */
static void structure_backward_jumps(structurer *s, twin_ir_block *block, twin_ir_inst *label)
{
    twin_ir_inst *first = label->next;
    const twin_ir_inst *jump = first;
    while (jump && !jumps_to(jump, label)) {
        jump = jump->next;
    }
    if (jump) {
        block->last = label;
        s->b.block = block;
        twin_ir_inst *loop = twin_ir_build0(&s->b, TWIN_IR_LOOP, TWIN_IR_VOID);
        s->b.block = &loop->body;
        s->b.block = &enclose(s, first, NULL, label)->body;
        twin_ir_break(&s->b, loop);
    }
}

static void structure(structurer *s, twin_ir_block *block)
{
    for (twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        if (inst->op == TWIN_IR_LABEL) {
            structure_forward_jumps(s, block, inst);
        }
    }
    for (twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        if (inst->op == TWIN_IR_LABEL) {
            structure_backward_jumps(s, block, inst);
        }
        structure(s, &inst->body);
        structure(s, &inst->otherwise);
    }
}

static void count_goto(twin_ir_inst *inst, void *gotos)
{
    if (inst->op == TWIN_IR_GOTO) {
        ((uint32_t *)gotos)[inst->target->id]++;
    }
}

static void drop_labels(const structurer *s, twin_ir_block *block)
{
    twin_ir_inst *inst = block->first;
    *block = (twin_ir_block){0};
    for (twin_ir_inst *next; inst; inst = next) {
        next = inst->next;
        if (inst->op != TWIN_IR_LABEL || s->gotos[inst->id]) {
            twin_ir_append(block, inst);
        }
        drop_labels(s, &inst->body);
        drop_labels(s, &inst->otherwise);
    }
}

void twin_pass_structure_gotos(twin_arena *arena, twin_ir_func *func)
{
    structurer s = {.b = {.arena = arena, .func = func},
                    .gotos = TWIN_NEW_ARRAY(arena, uint32_t, func->inst_count)};
    twin_ir_walk(&func->body, count_goto, s.gotos);
    structure(&s, &func->body);
    drop_labels(&s, &func->body);
    func->has_labels = twin_block_has(&func->body, TWIN_IR_LABEL);
    twin_pass_verify(arena, func, __func__);
}
