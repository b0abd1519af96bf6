/* Unrolls by 4 a loop in which each work-item has a unit stride through memory of its own, such as
 * its row of a matrix. twin_pass_merge_accesses() then makes one access of the four. before:  loop
 * { if (!(k < n)) break; use(a[id * n + k]); k = k + 1; } after:   loop { if (!(k < n && n - k >
 * 3)) break; the rest, four times } the loop as it was Assumes SSA form and hoisted invariants.
 * Promoting and simplifying folds the copies. */
#include "emu/passes/passes.h"

#include "emu/analysis/liveness.h"
#include "emu/analysis/uniformity.h"
#include "emu/passes/rewrite.h"

#include <stdlib.h>

enum {
    FACTOR = 4,
    LARGEST_LOOP = 64,  /* instructions */
    MOST_COPIED = 1000, /* in all */
    LONGEST_STEP = 64,
    LARGEST_RECORD = 16,
    DEEPEST_SEARCH = 8
};

#define NO_STRIDE INT64_MAX

typedef struct unroller {
    twin_ir_rewriter base;
    twin_uniformity uniformity;
    twin_liveness live;
    twin_copier copier;
    uint32_t copied;
    bool unrolls, found;
} unroller;

/* A loop that is left only once `counter` has reached `bound`. */
typedef struct counted_loop {
    const twin_ir_inst *loop, *exit, *test;
    twin_ir_inst *counter, *bound;
    int64_t step;
} counted_loop;

static bool is_outside(const unroller *w, const twin_ir_inst *loop, const twin_ir_inst *value)
{
    return w->live.extent[value->id].start < w->live.extent[loop->id].start;
}

/* What each iteration adds to the value, or NO_STRIDE. */
static int64_t stride_of(const unroller *w, const twin_ir_inst *loop, const twin_ir_inst *value,
                         int depth)
{
    if (is_outside(w, loop, value)) {
        return 0;
    }
    if (value->op == TWIN_IR_GET) {
        int64_t step;
        return twin_loop_step(loop, value, &step) && llabs(step) <= LONGEST_STEP ? step : NO_STRIDE;
    }
    bool sums = value->op == TWIN_IR_ADD || value->op == TWIN_IR_PTRADD;
    bool scales = value->op == TWIN_IR_MUL && value->args[1]->op == TWIN_IR_CONST &&
                  value->args[1]->bits <= LONGEST_STEP;
    if (!(sums || scales || value->op == TWIN_IR_TRUNC) || depth == DEEPEST_SEARCH) {
        return NO_STRIDE;
    }
    int64_t a = stride_of(w, loop, value->args[0], depth + 1);
    int64_t b = sums ? stride_of(w, loop, value->args[1], depth + 1) : 0;
    if (a == NO_STRIDE || b == NO_STRIDE) {
        return NO_STRIDE;
    }
    return scales ? a * (int64_t)value->args[1]->bits : a + b;
}

static bool has_unit_stride(const unroller *w, const twin_ir_inst *loop, const twin_ir_inst *access)
{
    twin_lane_shape shape = w->uniformity.value[access->args[0]->id];
    bool is_scattered =
        shape.kind == TWIN_LANES_VARYING || shape.guessed || llabs(shape.stride) >= LARGEST_RECORD;
    return is_scattered && access->space != TWIN_SPACE_PRIVATE &&
           stride_of(w, loop, access->args[0], 0) == twin_access_size(access);
}

static bool find_counter(const unroller *w, counted_loop *c)
{
    const twin_ir_inst *test = c->exit->args[0];
    if (test->op != TWIN_IR_NOT || !twin_block_breaks(&c->exit->body) || c->exit->otherwise.first) {
        return false;
    }
    c->test = test = test->args[0];
    if (test->op != TWIN_IR_SLT && test->op != TWIN_IR_SLE && test->op != TWIN_IR_ULT &&
        test->op != TWIN_IR_ULE) {
        return false;
    }
    c->counter = test->args[0];
    c->bound = test->args[1];
    return c->counter->op == TWIN_IR_GET && c->counter->type != TWIN_IR_PTR &&
           twin_ir_type_size(c->counter->type) >= 4 && is_outside(w, c->loop, c->bound) &&
           twin_loop_step(c->loop, c->counter, &c->step) && c->step > 0 && c->step <= LONGEST_STEP;
}

static bool recognise(const unroller *w, counted_loop *c)
{
    bool pays = false;
    for (const twin_ir_inst *inst = c->loop->body.first; inst; inst = inst->next) {
        if (twin_block_has(&inst->body, TWIN_IR_BREAK) ||
            twin_block_has(&inst->otherwise, TWIN_IR_BREAK)) {
            if (c->exit || inst->op != TWIN_IR_IF) {
                return false;
            }
            c->exit = inst;
        }
        pays |= twin_inst_is_access(inst) && has_unit_stride(w, c->loop, inst);
    }
    return pays && c->exit && !twin_block_has(&c->loop->body, TWIN_IR_BARRIER) &&
           find_counter(w, c);
}

/* The difference cannot wrap, since the counter is not beyond the bound. */
static void build_test(twin_ir_builder *b, const counted_loop *c, twin_ir_inst *loop)
{
    twin_ir_type type = c->counter->type;
    twin_ir_inst *counter = twin_ir_get(b, c->counter->var);
    twin_ir_inst *goes_on = twin_ir_build2(b, c->test->op, TWIN_IR_BOOL, counter, c->bound);
    twin_ir_inst *left = twin_ir_build2(b, TWIN_IR_SUB, type, c->bound, counter);
    twin_ir_inst *span = twin_ir_const(b, type, (uint64_t)((FACTOR - 1) * c->step));
    twin_ir_inst *enough = twin_ir_build2(b, TWIN_IR_ULT, TWIN_IR_BOOL, span, left);
    twin_ir_inst *both = twin_ir_build2(b, TWIN_IR_AND, TWIN_IR_BOOL, goes_on, enough);
    twin_ir_inst *stops = twin_ir_build1(b, TWIN_IR_NOT, TWIN_IR_BOOL, both);
    twin_ir_builder arm = *b;
    arm.block = &twin_ir_build1(b, TWIN_IR_IF, TWIN_IR_VOID, stops)->body;
    twin_ir_break(&arm, loop);
}

static twin_ir_inst *rule(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    unroller *w = (unroller *)rewriter;
    counted_loop c = {.loop = inst};
    uint32_t size = inst->op == TWIN_IR_LOOP ? twin_block_size(&inst->body) : 0;
    bool fits = size && size <= LARGEST_LOOP && recognise(w, &c);
    w->found |= fits;
    if (fits && w->unrolls && w->copied + FACTOR * size <= MOST_COPIED) {
        twin_ir_inst *loop = twin_ir_build0(&rewriter->b, TWIN_IR_LOOP, TWIN_IR_VOID);
        twin_ir_builder b = rewriter->b;
        b.block = &loop->body;
        build_test(&b, &c, loop);
        for (int copy = 0; copy < FACTOR; copy++) {
            twin_block_copy(&w->copier, b, &inst->body, c.exit);
        }
        w->copied += FACTOR * size;
    }
    return twin_rewrite_keep(rewriter, inst);
}

bool twin_pass_unroll_unit_stride(twin_arena *arena, twin_ir_func *func, const twin_warp *warp,
                                  bool unrolls)
{
    unroller w = {.unrolls = unrolls, .copier = twin_copier_make(arena, func)};
    twin_uniformity_find(&w.uniformity, arena, func, warp);
    twin_liveness_find(&w.live, arena, func);
    twin_rewrite(&w.base, arena, func, rule, __func__);
    return w.found;
}
