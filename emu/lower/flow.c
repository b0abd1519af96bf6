/* Building nested blocks and jumps, and tidying them once a function is complete.
 *
 * The other files open a BLOCK or place a LABEL wherever something might jump. Until the tidying,
 * `bits` marks those to which something did. */
#include "emu/lower/state.h"

twin_ir_block *twin_lower_enter(twin_lowering *f, twin_ir_block *block)
{
    twin_ir_block *outer = f->b.block;
    if (++f->block_depth > TWIN_MAX_IR_DEPTH) {
        twin_diag_token_error(&f->unit->parsed->diag, f->statement->first,
                              "control flow is nested deeper than the limit of %d",
                              TWIN_MAX_IR_DEPTH);
    }
    f->b.block = block;
    return outer;
}

void twin_lower_leave(twin_lowering *f, twin_ir_block *outer)
{
    f->block_depth--;
    f->b.block = outer;
}

void twin_lower_jump(twin_lowering *f, twin_ir_op op, twin_ir_inst *target)
{
    twin_ir_build0(&f->b, op, TWIN_IR_VOID)->target = target;
    target->bits = 1;
    f->reachable = false;
}

void twin_lower_jump_if(twin_lowering *f, twin_ir_inst *condition, twin_ir_op op,
                        twin_ir_inst *target)
{
    bool reachable = f->reachable;
    twin_ir_inst *test = twin_ir_build1(&f->b, TWIN_IR_IF, TWIN_IR_VOID, condition);
    twin_ir_block *outer = twin_lower_enter(f, &test->body);
    twin_lower_jump(f, op, target);
    twin_lower_leave(f, outer);
    f->reachable = reachable;
}

bool twin_lower_is_target(const twin_ir_inst *inst)
{
    return inst->bits != 0;
}

static void prune(twin_ir_block *block, bool *has_label);

/* Appends a list to `out`, without the BLOCKs and LABELs that nothing jumps to. */
static void prune_into(twin_ir_block *out, twin_ir_inst *inst, bool *has_label)
{
    for (twin_ir_inst *next; inst; inst = next) {
        next = inst->next;
        bool only_marks = inst->op == TWIN_IR_BLOCK || inst->op == TWIN_IR_LABEL;
        if (only_marks && !twin_lower_is_target(inst)) {
            prune_into(out, inst->body.first, has_label);
            continue;
        }
        if (only_marks || inst->op == TWIN_IR_LOOP) {
            inst->bits = 0;
        }
        *has_label |= inst->op == TWIN_IR_LABEL;
        prune(&inst->body, has_label);
        prune(&inst->otherwise, has_label);
        twin_ir_append(out, inst);
    }
}

static void prune(twin_ir_block *block, bool *has_label)
{
    twin_ir_inst *first = block->first;
    *block = (twin_ir_block){0};
    prune_into(block, first, has_label);
}

/* No value may be used across a LABEL, but a statement expression can put one between two operands.
 * Such a value goes through a variable. */
typedef struct carrier {
    twin_ir_builder b;
    uint32_t labels;
    uint32_t *labels_before; /* by the value's id */
    twin_ir_var **vars;      /* likewise, for those that cross a label */
} carrier;

static bool crosses(const carrier *c, const twin_ir_inst *value)
{
    return value->op != TWIN_IR_CONST && value->op != TWIN_IR_PARAM &&
           c->labels_before[value->id] != c->labels;
}

static void find_crossings(twin_ir_inst *inst, void *context)
{
    carrier *c = context;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        const twin_ir_inst *value = inst->args[i];
        if (crosses(c, value) && !c->vars[value->id]) {
            c->vars[value->id] = twin_ir_var_add(&c->b, value->type, NULL);
        }
    }
    c->labels += inst->op == TWIN_IR_LABEL;
    c->labels_before[inst->id] = c->labels;
}

static void carry(carrier *c, twin_ir_block *block)
{
    twin_ir_inst *inst = block->first;
    twin_ir_block saves = {0};
    *block = (twin_ir_block){0};
    for (twin_ir_inst *next; inst; inst = next) {
        next = inst->next;
        c->b.block = block;
        c->b.site = inst->site;
        for (uint32_t i = 0; i < inst->arg_count; i++) {
            if (crosses(c, inst->args[i])) {
                inst->args[i] = twin_ir_get(&c->b, c->vars[inst->args[i]->id]);
            }
        }
        twin_ir_append(block, inst);
        c->labels += inst->op == TWIN_IR_LABEL;
        if (c->vars[inst->id]) {
            c->b.block = &saves;
            twin_ir_set(&c->b, c->vars[inst->id], inst);
        }
        /* Nothing may stand between the results of one call. */
        if (saves.first && !(next && next->op == TWIN_IR_RESULT)) {
            inst->next = saves.first;
            block->last = saves.last;
            saves = (twin_ir_block){0};
        }
        carry(c, &inst->body);
        carry(c, &inst->otherwise);
    }
}

void twin_lower_tidy(twin_lowering *f)
{
    twin_ir_func *func = f->b.func;
    bool has_label = false;
    prune(&func->body, &has_label);
    if (has_label) {
        carrier c = {.b = f->b,
                     .labels_before = TWIN_NEW_ARRAY(f->b.arena, uint32_t, func->inst_count),
                     .vars = TWIN_NEW_ARRAY(f->b.arena, twin_ir_var *, func->inst_count)};
        twin_ir_walk(&func->body, find_crossings, &c);
        c.labels = 0;
        carry(&c, &func->body);
    }
}
