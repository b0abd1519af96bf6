/* Asserts that no barrier diverges. Before it, each work-item leaves in local memory which barrier
 * it is at and in which iteration. After it, each compares that with what its neighbour in a ring
 * left. Two sets of places take turns, since the neighbour may have run on to the next barrier. */
#include "emu/instrument/passes.h"

enum {
    WORD = 4,
    FIELDS = 1 + TWIN_MOST_COUNTED_LOOPS,
    NUMBER_BITS = 12
};

typedef struct checker {
    twin_ir_rewriter base;
    twin_ir_inst *places;
    twin_ir_var *passed;
    twin_ir_var *iterations[TWIN_MOST_COUNTED_LOOPS]; /* of the loops around, the outermost first */
    uint32_t depth, barriers;
} checker;

static twin_ir_inst *count_up(twin_ir_builder *b, twin_ir_var *counter)
{
    twin_ir_inst *next = twin_ir_with_const(b, TWIN_IR_ADD, twin_ir_get(b, counter), 1);
    twin_ir_set(b, counter, next);
    return next;
}

static twin_ir_var *start_counter(twin_ir_builder *b)
{
    twin_ir_var *counter = twin_ir_var_add(b, TWIN_IR_I32, NULL);
    twin_ir_set(b, counter, twin_ir_const(b, TWIN_IR_I32, 0));
    return counter;
}

static twin_ir_inst *group_size(twin_ir_builder *b)
{
    twin_ir_inst *size = twin_build_query(b, TWIN_IR_LOCAL_SIZE, 0);
    for (uint32_t d = 1; d < 3; d++) {
        size = twin_ir_build2(b, TWIN_IR_MUL, TWIN_IR_I32, size,
                              twin_build_query(b, TWIN_IR_LOCAL_SIZE, d));
    }
    return size;
}

static twin_ir_inst *field(checker *c, uint32_t index)
{
    twin_ir_builder *b = &c->base.b;
    if (index) {
        return twin_ir_get(b, c->iterations[index - 1]);
    }
    twin_ir_inst *passed =
        twin_ir_with_const(b, TWIN_IR_SHL, twin_ir_get(b, c->passed), NUMBER_BITS);
    return twin_ir_with_const(b, TWIN_IR_ADD, passed, c->barriers);
}

/* Each field has a row, with a place for each work-item and one more that repeats the first. */
static twin_ir_inst *access_place(checker *c, uint32_t index, twin_ir_inst *place,
                                  twin_ir_inst *value)
{
    twin_ir_builder *b = &c->base.b;
    twin_ir_inst *turn = twin_ir_with_const(b, TWIN_IR_AND, twin_ir_get(b, c->passed), 1);
    twin_ir_inst *row = twin_ir_with_const(b, TWIN_IR_ADD, turn, UINT64_C(2) * index);
    twin_ir_inst *start = twin_ir_build2(b, TWIN_IR_MUL, TWIN_IR_I32, row,
                                         twin_ir_with_const(b, TWIN_IR_ADD, group_size(b), 1));
    twin_ir_inst *at = twin_ir_build2(b, TWIN_IR_ADD, TWIN_IR_I32, start, place);
    return twin_build_word_access(b, c->places, twin_ir_with_const(b, TWIN_IR_MUL, at, WORD),
                                  TWIN_SPACE_LOCAL, value);
}

static void leave_fields(checker *c, twin_ir_inst *place)
{
    for (uint32_t i = 0; i <= c->depth; i++) {
        access_place(c, i, place, field(c, i));
    }
}

static void check_barrier(checker *c, twin_ir_inst *barrier)
{
    twin_ir_builder *b = &c->base.b;
    twin_ir_block *outer = b->block;
    if (++c->barriers >> NUMBER_BITS) {
        twin_build_abandon(b, TWIN_IR_VOID);
    }
    count_up(b, c->passed);
    twin_ir_inst *id = twin_ir_build0(b, TWIN_IR_LOCAL_LINEAR_ID, TWIN_IR_I32);
    leave_fields(c, id);
    b->block =
        &twin_ir_build1(b, TWIN_IR_IF, TWIN_IR_VOID, twin_build_test_const(b, TWIN_IR_EQ, id, 0))
             ->body;
    leave_fields(c, group_size(b));
    b->block = outer;
    twin_ir_append(outer, barrier);
    twin_ir_inst *next = twin_ir_with_const(b, TWIN_IR_ADD, id, 1), *agrees = NULL;
    for (uint32_t i = 0; i <= c->depth; i++) {
        twin_ir_inst *theirs = access_place(c, i, next, NULL);
        agrees = twin_build_both(b, agrees, twin_build_test(b, TWIN_IR_EQ, theirs, field(c, i)));
    }
    twin_build_assert(b, agrees);
}

static void count_iterations(checker *c, twin_ir_inst *loop)
{
    twin_ir_builder *b = &c->base.b;
    twin_ir_block *outer = b->block, body = loop->body;
    twin_ir_var *counter = c->iterations[c->depth++] = start_counter(b);
    loop->body = (twin_ir_block){0};
    twin_ir_append(outer, loop);
    b->block = &loop->body;
    count_up(b, counter);
    twin_rewrite_splice(&c->base, body);
    b->block = outer;
    c->depth--;
}

static twin_ir_inst *rule(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    checker *c = (checker *)rewriter;
    c->passed = c->passed ? c->passed : start_counter(&rewriter->b);
    if (inst->op == TWIN_IR_BARRIER) {
        check_barrier(c, inst);
    } else if (inst->op == TWIN_IR_LOOP && c->depth < TWIN_MOST_COUNTED_LOOPS &&
               twin_block_has(&inst->body, TWIN_IR_BARRIER)) {
        count_iterations(c, inst);
    } else {
        twin_rewrite_keep(rewriter, inst);
    }
    return NULL;
}

void twin_instrument_barriers(twin_instrumented *out, twin_arena *arena, twin_ir_func *func)
{
    if (!twin_block_has(&func->body, TWIN_IR_BARRIER)) {
        return;
    }
    uint64_t bytes = (out->vm->group_items + UINT64_C(1)) * 2 * FIELDS * WORD;
    checker c = {.places = twin_build_param(out, &(twin_ir_builder){.arena = arena, .func = func},
                                            (twin_added_param){TWIN_ADDED_ZEROS, .bytes = bytes})};
    twin_rewrite(&c.base, arena, func, rule, __func__);
}
