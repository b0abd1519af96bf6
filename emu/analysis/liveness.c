/* Finds spans of liveness. A span covers every loop that holds a use but not the definition.
 * A variable is defined by its first mention if that is a SET whose block holds all the others, and
 * otherwise before the function's body. With labels, everything lives to the end. */
#include "emu/analysis/liveness.h"

typedef struct finder {
    twin_liveness *out;
    uint32_t *var_block_end; /* by variable: the last position of its first SET's block */
    twin_span *loops;        /* those around the instruction at hand, outermost first */
    size_t loop_count;
    bool has_labels;
} finder;

static void number(twin_liveness *out, const twin_ir_block *block)
{
    for (const twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        uint32_t at = out->end++;
        bool waits = inst->op == TWIN_IR_BARRIER || inst->op == TWIN_IR_SUB_GROUP_BARRIER ||
                     twin_ir_op_is(inst->op, TWIN_OP_MEETS);
        out->barriers_before[at + 1] = out->barriers_before[at] + waits;
        number(out, &inst->body);
        number(out, &inst->otherwise);
        if (inst->op == TWIN_IR_LOOP) {
            out->barriers_before[out->end + 1] = out->barriers_before[out->end];
            out->end++;
        }
        out->extent[inst->id] = (twin_span){at, out->end - 1};
        out->value[inst->id] = (twin_span){at, at};
    }
}

static void define_vars(finder *f, const twin_ir_block *block)
{
    for (const twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        if (inst->op == TWIN_IR_GET || inst->op == TWIN_IR_SET) {
            uint32_t at = f->out->extent[inst->id].start;
            twin_span *span = &f->out->var[inst->var->id];
            uint32_t *block_end = &f->var_block_end[inst->var->id];
            if (!span->end && inst->op == TWIN_IR_SET && !f->has_labels) {
                span->start = at;
                *block_end = f->out->extent[block->last->id].end;
            } else if (at > *block_end) {
                span->start = 0;
            }
            span->end = at;
        }
        define_vars(f, &inst->body);
        define_vars(f, &inst->otherwise);
    }
}

static void extend(const finder *f, twin_span *span, uint32_t at)
{
    for (size_t i = f->loop_count; i-- > 0 && f->loops[i].start > span->start;) {
        at = f->loops[i].end;
    }
    at = f->has_labels ? f->out->end - 1 : at;
    span->end = at > span->end ? at : span->end;
}

static void follow_uses(finder *f, const twin_ir_block *block)
{
    twin_liveness *out = f->out;
    for (const twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        twin_span extent = out->extent[inst->id];
        for (uint32_t i = 0; i < inst->arg_count; i++) {
            out->uses[inst->args[i]->id]++;
            extend(f, &out->value[inst->args[i]->id], extent.start);
        }
        if (inst->op == TWIN_IR_GET || inst->op == TWIN_IR_SET) {
            extend(f, &out->var[inst->var->id], extent.start);
        }
        if (inst->op == TWIN_IR_LOOP) {
            f->loops[f->loop_count++] = extent;
        }
        follow_uses(f, &inst->body);
        follow_uses(f, &inst->otherwise);
        f->loop_count -= inst->op == TWIN_IR_LOOP;
    }
}

void twin_liveness_find(twin_liveness *out, twin_arena *arena, const twin_ir_func *func)
{
    size_t count = func->inst_count;
    *out = (twin_liveness){.extent = TWIN_NEW_ARRAY(arena, twin_span, count),
                           .value = TWIN_NEW_ARRAY(arena, twin_span, count),
                           .var = TWIN_NEW_ARRAY(arena, twin_span, func->var_count),
                           .uses = TWIN_NEW_ARRAY(arena, uint32_t, count),
                           .barriers_before = TWIN_NEW_ARRAY(arena, uint32_t, 2 * count + 3),
                           .end = 1};
    finder f = {.out = out,
                .var_block_end = TWIN_NEW_ARRAY(arena, uint32_t, func->var_count),
                .loops = TWIN_NEW_ARRAY(arena, twin_span, count),
                .has_labels = func->has_labels};
    number(out, &func->body);
    define_vars(&f, &func->body);
    follow_uses(&f, &func->body);
    for (size_t i = 0; i < func->result_count; i++) {
        out->var[func->results[i]->id].end = out->end;
    }
    out->barriers_before[out->end + 1] = out->barriers_before[out->end];
}

bool twin_span_has_barrier(const twin_liveness *liveness, twin_span span)
{
    return liveness->barriers_before[span.end + 1] > liveness->barriers_before[span.start + 1];
}
