/* The verifier refuses IR that breaks a rule, and the printer shows what was built. */
#include "emu/ir/ir.h"

#include <criterion/criterion.h>
#include <string.h>

static twin_arena arena;
static twin_ir_builder b;
static twin_ir_inst *n;

static void start(void)
{
    twin_ir_module module = {0};
    twin_ir_func *func = twin_ir_func_add(&arena, &module, "f");
    b = (twin_ir_builder){.arena = &arena, .func = func, .block = &func->body};
    n = twin_ir_param_add(&b, TWIN_IR_I32, "n");
}

static void finish(void)
{
    twin_arena_release(&arena);
}

TestSuite(verify, .init = start, .fini = finish);

static void expect_fault(const char *fault)
{
    cr_assert_eq(twin_ir_verify(b.func), TWIN_ERR_INTERNAL);
    cr_expect(strstr(twin_last_error(), fault), "%s", twin_last_error());
}

static twin_ir_inst *negate(twin_ir_inst *x)
{
    return twin_ir_build1(&b, TWIN_IR_NEG, TWIN_IR_I32, x);
}

Test(verify, a_sound_function_passes_and_is_printed)
{
    twin_text text = {0};
    twin_ir_inst *loop = twin_ir_build0(&b, TWIN_IR_LOOP, TWIN_IR_VOID);
    b.block = &loop->body;
    twin_ir_inst *sum = twin_ir_build2(&b, TWIN_IR_ADD, n->type, n, twin_ir_const(&b, n->type, 7));
    twin_ir_set(&b, twin_ir_var_add(&b, sum->type, "sum"), sum);
    twin_ir_break(&b, loop);
    cr_assert_eq(twin_ir_verify(b.func), TWIN_OK);
    twin_ir_print(b.func, &text);
    cr_expect_str_eq(twin_text_string(&text), "func f.0(%0 u32 n) {\n"
                                              "  %1 = loop {\n"
                                              "    %3 = add u32 %0, u32:7\n"
                                              "    set $sum.0 %3\n"
                                              "    break %1\n"
                                              "  }\n"
                                              "}\n");
    twin_text_release(&text);
}

Test(verify, operands_have_the_types_of_their_operation)
{
    twin_ir_build2(&b, TWIN_IR_ADD, TWIN_IR_I32, n, twin_ir_const(&b, TWIN_IR_I64, 1));
    expect_fault("(add) has an operand of the wrong type");
}

Test(verify, a_value_ends_with_its_block)
{
    b.block = &twin_ir_build0(&b, TWIN_IR_BLOCK, TWIN_IR_VOID)->body;
    twin_ir_inst *inner = negate(n);
    b.block = &b.func->body;
    negate(inner);
    expect_fault("outside its scope");
}

Test(verify, a_break_stands_inside_its_target)
{
    twin_ir_break(&b, twin_ir_build0(&b, TWIN_IR_BLOCK, TWIN_IR_VOID));
    expect_fault("not inside its target");
}
