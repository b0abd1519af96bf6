/* Turns a GOTO into a BREAK where its label stands in a block that holds it.
 *   before:  again: A; if (c) goto again; B;
 *   after:   loop { block { A; if (c) break block; B; break loop; } }
 * A jump into a block first becomes one to a label before it, with a flag that leads back in.
 *   before:  goto in; if (c) { A; in: B; }
 *   after:   f = 1; goto out; t = c; out: if (f || t) { if (f) { f = 0; goto in; } A; in: B; } */
#include "emu/passes/passes.h"

#include "emu/passes/rewrite.h"

/* A loop that is made for one label may enclose another, which takes a further round. */
enum {
    MOST_ROUNDS = 8
};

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

/* A label inside a construct, and what takes its place for the GOTOs from outside its block. */
typedef struct entrance {
    const twin_ir_block *inside;
    twin_ir_inst *label, *outer_label;
    twin_ir_var *flag;
} entrance;

static void set_flag(twin_ir_builder *b, twin_ir_var *flag, bool value)
{
    twin_ir_set(b, flag, twin_ir_const(b, TWIN_IR_BOOL, value));
}

static twin_ir_inst *add_goto(twin_ir_builder *b, twin_ir_inst *label)
{
    twin_ir_inst *jump = twin_ir_build0(b, TWIN_IR_GOTO, TWIN_IR_VOID);
    jump->target = label;
    return jump;
}

/* Each such GOTO becomes a BLOCK in place, so that no list changes while it is being walked. */
static void divert(twin_ir_builder *b, const twin_ir_block *block, entrance *e)
{
    for (twin_ir_inst *inst = block->first; inst && block != e->inside; inst = inst->next) {
        if (inst->op != TWIN_IR_GOTO || inst->target != e->label) {
            divert(b, &inst->body, e);
            divert(b, &inst->otherwise, e);
            continue;
        }
        if (!e->flag) {
            twin_ir_block nowhere = {0};
            b->block = &nowhere;
            e->outer_label = twin_ir_build0(b, TWIN_IR_LABEL, TWIN_IR_VOID);
            e->flag = twin_ir_var_add(b, TWIN_IR_BOOL, NULL);
        }
        inst->op = TWIN_IR_BLOCK;
        inst->target = NULL;
        b->block = &inst->body;
        set_flag(b, e->flag, true);
        add_goto(b, e->outer_label);
    }
}

/* Adds to `before`, which is to precede the construct, the outer label of one in its `arm`. */
static void add_entrance(twin_ir_builder *b, twin_ir_block *before, twin_ir_inst *construct,
                         twin_ir_block *arm, const entrance *e)
{
    b->block = before;
    twin_ir_var *taken =
        construct->op == TWIN_IR_IF ? twin_ir_var_add(b, TWIN_IR_BOOL, NULL) : NULL;
    if (taken) {
        twin_ir_set(b, taken, construct->args[0]);
    }
    twin_ir_append(before, e->outer_label);
    if (taken) {
        twin_ir_inst *flag = twin_ir_get(b, e->flag);
        twin_ir_inst *entered = twin_ir_const(b, TWIN_IR_BOOL, arm == &construct->body);
        construct->args[0] =
            twin_ir_build3(b, TWIN_IR_SELECT, TWIN_IR_BOOL, flag, entered, twin_ir_get(b, taken));
    }
    twin_ir_block rest = *arm;
    *arm = (twin_ir_block){0};
    b->block = arm;
    b->block = &twin_ir_build1(b, TWIN_IR_IF, TWIN_IR_VOID, twin_ir_get(b, e->flag))->body;
    set_flag(b, e->flag, false);
    add_goto(b, e->label);
    twin_block_move(arm, &rest);
}

/* From the inside out, so that a label is passed on until it stands beside its GOTOs. */
static void add_entrances(twin_ir_builder *b, twin_ir_block *block)
{
    twin_ir_inst *previous = NULL;
    for (twin_ir_inst *inst = block->first; inst; previous = inst, inst = inst->next) {
        twin_ir_block before = {0};
        for (int side = 0; side < 2; side++) {
            twin_ir_block *arm = side ? &inst->otherwise : &inst->body;
            add_entrances(b, arm);
            for (twin_ir_inst *label = arm->first; label; label = label->next) {
                entrance e = {.inside = arm, .label = label};
                if (label->op == TWIN_IR_LABEL) {
                    divert(b, &b->func->body, &e);
                }
                if (e.flag) {
                    add_entrance(b, &before, inst, arm, &e);
                }
            }
        }
        if (before.first) {
            before.last->next = inst;
            *(previous ? &previous->next : &block->first) = before.first;
        }
    }
}

/* By id: the block of each value, and the variable that takes it into other blocks. */
typedef struct demotion {
    const twin_ir_block *home;
    twin_ir_var *var;
} demotion;

static void demote_uses(twin_ir_builder *b, twin_ir_block *block, demotion *values)
{
    twin_ir_inst *inst = block->first;
    *block = (twin_ir_block){0};
    for (twin_ir_inst *next; inst; inst = next) {
        next = inst->next;
        values[inst->id].home = block;
        b->block = block;
        for (uint32_t i = 0; i < inst->arg_count; i++) {
            demotion *arg = &values[inst->args[i]->id];
            if (arg->home && arg->home != block) {
                arg->var = arg->var ? arg->var : twin_ir_var_add(b, inst->args[i]->type, NULL);
                inst->args[i] = twin_ir_get(b, arg->var);
            }
        }
        twin_ir_append(block, inst);
        demote_uses(b, &inst->body, values);
        demote_uses(b, &inst->otherwise, values);
    }
}

/* A call's RESULTs must stay together, so their SETs come after the last. */
static void set_demoted(twin_ir_builder *b, twin_ir_block *block, const demotion *values,
                        uint32_t count)
{
    twin_ir_block sets = {0};
    twin_ir_inst *inst = block->first;
    *block = (twin_ir_block){0};
    for (twin_ir_inst *next; inst; inst = next) {
        next = inst->next;
        twin_ir_append(block, inst);
        set_demoted(b, &inst->body, values, count);
        set_demoted(b, &inst->otherwise, values, count);
        if (inst->id < count && values[inst->id].var) {
            b->block = &sets;
            twin_ir_set(b, values[inst->id].var, inst);
        }
        if (!next || next->op != TWIN_IR_RESULT) {
            twin_block_move(block, &sets);
        }
    }
}

/* A new label may come between a value and a construct that uses it, so such values first go into
 * variables. The flags and conditions that add_entrances() adds start false. */
static void enter_blocks(twin_ir_builder *b)
{
    twin_ir_func *func = b->func;
    uint32_t count = func->inst_count;
    demotion *values = TWIN_NEW_ARRAY(b->arena, demotion, count);
    demote_uses(b, &func->body, values);
    set_demoted(b, &func->body, values, count);
    size_t first = func->var_count;
    add_entrances(b, &func->body);
    twin_ir_block rest = func->body;
    func->body = (twin_ir_block){0};
    b->block = &func->body;
    for (size_t i = first; i < func->var_count; i++) {
        set_flag(b, func->vars[i], false);
    }
    twin_block_move(&func->body, &rest);
}

void twin_pass_structure_gotos(twin_arena *arena, twin_ir_func *func)
{
    for (int round = 0; func->has_labels && round < MOST_ROUNDS; round++) {
        structurer s = {.b = {.arena = arena, .func = func}};
        if (round) {
            enter_blocks(&s.b);
        }
        s.gotos = TWIN_NEW_ARRAY(arena, uint32_t, func->inst_count);
        twin_ir_walk(&func->body, count_goto, s.gotos);
        structure(&s, &func->body);
        drop_labels(&s, &func->body);
        func->has_labels = twin_block_has(&func->body, TWIN_IR_LABEL);
        twin_pass_verify(arena, func, __func__);
    }
}
