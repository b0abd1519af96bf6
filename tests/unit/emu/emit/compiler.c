/* Faults of the host's C compiler that generated code must stay clear of. */
#include "tests/unit/emu/emit/fixture.h"

Test(compiler, a_pair_of_doubles_is_rounded_on_its_way_through_float)
{
    static const char source[] = "kernel void k(global double2 *x)"
                                 "{ x[0] = convert_double2(convert_float2(x[0])); }";
    for (int target = 0; target < 2; target++) {
        double x[2] = {1 + 0x1p-30, 3 + 0x1p-40};
        twin_test_program *program;
        TWIN_ASSERT_OK(twin_test_build(&program, twin_test_targets[target], source, ""));
        TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "k", twin_test_range(1, 1), TWIN_TEST_ARRAY(x)));
        cr_expect(x[0] == 1 && x[1] == 3, "%s: %a %a", twin_test_targets[target].name, x[0], x[1]);
        twin_test_destroy(program);
    }
}

/* A function's name in C ends in its number, and the support headers have such as any_f32. */
Test(compiler, no_function_of_a_kernel_takes_a_name_of_the_twins_own)
{
    enum {
        OVERLOADS = 70
    };
    twin_text source = {0}, calls = {0};
    for (int i = 0; i < OVERLOADS; i++) {
        twin_text_format(&source,
                         "struct s%d { int x; };"
                         "__attribute__((overloadable)) int any(struct s%d s) { return s.x; }\n",
                         i, i);
        twin_text_format(&calls, " + any((struct s%d){%d})", i, i);
    }
    twin_text_format(&source, "kernel void k(global int *sum) { *sum = 0%s; }", calls.data);
    int sum[1] = {0};
    twin_test_program *program;
    TWIN_ASSERT_OK(twin_test_build(&program, twin_test_targets[0], source.data, ""));
    TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "k", twin_test_range(1, 1), TWIN_TEST_ARRAY(sum)));
    cr_expect_eq(sum[0], OVERLOADS * (OVERLOADS - 1) / 2);
    twin_test_destroy(program);
    twin_text_release(&source);
    twin_text_release(&calls);
}
