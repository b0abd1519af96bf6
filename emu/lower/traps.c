/* Makes a trap end its work-item, from any depth of calls.
 *
 * A function that can reach the library's __end_work_item() gets one more result, which says
 * whether it did. Each caller tests that result, and returns at once. */
#include "emu/lower/state.h"

#include <string.h>

typedef struct unwinder {
    twin_ir_builder b;
    const twin_lower *program;
    twin_ir_inst *whole; /* a BLOCK round the function's body */
} unwinder;

/* Inserts the test after a call and its results. */
static void test_after(unwinder *u, twin_ir_inst *call)
{
    twin_ir_block added = {0};
    u->b.block = &added;
    u->b.site = call->site;
    twin_ir_inst *flag = twin_ir_build1(&u->b, TWIN_IR_RESULT, TWIN_IR_BOOL, call);
    flag->bits = call->callee->result_count - 1;
    twin_ir_inst *test = twin_ir_build1(&u->b, TWIN_IR_IF, TWIN_IR_VOID, flag);
    u->b.block = &test->body;
    twin_ir_break(&u->b, u->whole);

    twin_ir_inst *last = call;
    while (last->next && last->next->op == TWIN_IR_RESULT) {
        last = last->next;
    }
    test->next = last->next;
    last->next = flag;
}

static void add_tests(unwinder *u, twin_ir_block *block)
{
    for (twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        if (inst->op == TWIN_IR_CALL && u->program->routines[inst->callee->id]->traps) {
            test_after(u, inst);
        }
        block->last = inst;
        add_tests(u, &inst->body);
        add_tests(u, &inst->otherwise);
    }
}

void twin_lower_unwind_traps(const twin_lower *program, twin_lower_function *routine)
{
    twin_ir_func *func = routine->func;
    const bool is_trap = func->builtin && strcmp(func->name, "__end_work_item") == 0;
    routine->traps = is_trap;
    for (size_t i = 0; i < routine->call_count; i++) {
        routine->traps |= routine->calls[i].callee->traps;
    }
    if (!routine->traps) {
        return;
    }
    const twin_ir_block body = func->body;
    func->body = (twin_ir_block){0};
    twin_ir_builder b = {.arena = program->arena, .func = func, .block = &func->body};
    twin_ir_var *trapped = twin_ir_var_add(&b, TWIN_IR_BOOL, "trapped");
    for (size_t i = 0; i < func->result_count; i++) {
        twin_ir_set(&b, func->results[i], twin_ir_const(&b, func->results[i]->type, 0));
    }
    twin_ir_set(&b, trapped, twin_ir_const(&b, TWIN_IR_BOOL, 1));
    unwinder u = {b, program, twin_ir_build0(&b, TWIN_IR_BLOCK, TWIN_IR_VOID)};
    u.whole->body = body;
    add_tests(&u, &u.whole->body);
    b.block = &u.whole->body;
    twin_ir_set(&b, trapped, twin_ir_const(&b, TWIN_IR_BOOL, is_trap));
    if (!routine->is_entry) {
        TWIN_PUSH(b.arena, func->results, func->result_count, trapped);
    }
}
