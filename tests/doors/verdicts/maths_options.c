/* Who is blamed for floating point. Each fault is simulated: PoCL compiles an altered source. */
#include "tests/doors/verdicts/fixture.h"

TestSuite(maths_options, .init = cli_set_up, .fini = cli_tear_down);

#define IF_RELAXED(relaxed, strict)                                                                \
    "\n#ifdef __FAST_RELAXED_MATH__\n" relaxed "\n#else\n" strict "\n#endif\n"

Test(maths_options, an_infinity_is_named_with_the_option_that_promises_none)
{
    write_case("kernel void k(global float *x) {\n  *x = fmin(1.0f, 2.0f / *x);\n}",
               "'options': '-cl-finite-math-only', 'global': [1], 'args': {'x': {'count': 1}}");
    ASSERT_EXITS(CLI_CHECK("k.json"), 1);
    ASSERT_FINDS(0, "non-portable", "implementation-defined");
    ASSERT_SAYS("k.cl:2:");
    ASSERT_SAYS("-cl-finite-math-only promises none");
}

Test(maths_options, a_regrouped_sum_that_ruins_the_result_is_the_options_fault)
{
    write_case("kernel void k(global float *x) { *x = 1 / (0.01f + fabs(*x - ((*x + 0x1.8p23f) - "
               "0x1.8p23f))); }",
               "'options': '-cl-fast-relaxed-math -cl-unsafe-math-optimizations', 'global': [1], "
               "'args': {'x': {'values': [2.25]}}");
    ASSERT_EXITS(CLI_CHECK("k.json"), 1);
    ASSERT_FINDS(0, "non-portable", "implementation-defined");
    ASSERT_SAYS("ruined by -cl-fast-relaxed-math -cl-unsafe-math-optimizations");
}

Test(maths_options, a_derived_formula_is_excused_only_where_it_overflows)
{
    write_case(
        "kernel void k(global float *x) { *x = tanh(*x); }",
        "'options': '-cl-fast-relaxed-math', 'global': [1], 'args': {'x': {'values': [99]}}");
    cli_alter_source("tanh(*x)", IF_RELAXED("0", "tanh(*x)"));
    ASSERT_EXITS(CLI_CHECK("k.json"), 1);
    ASSERT_FINDS(0, "non-portable", "implementation-defined");
    write_case("kernel void k(global float *x) { *x = tanh(*x); }",
               "'options': '-cl-fast-relaxed-math', 'global': [1], 'args': {'x': {'values': [9]}}");
    ASSERT_EXITS(CLI_CHECK("k.json"), 1);
    ASSERT_FINDS(0, "device-bug", "wrong-result");
}

Test(maths_options, a_printed_float_may_be_off_in_its_last_digit_only)
{
    write_case("kernel void k(global float *x) { printf(\"%.2f %.1e %d\\n\", *x, *x, 7); }",
               "'global': [1], 'args': {'x': {'values': [9.994]}}");
    cli_alter_source("*x, *x, 7", "*x + 0.002f, *x - 0.05f, 7");
    ASSERT_EXITS(CLI_CHECK("k.json"), 0);
    cli_alter_source("*x, *x, 7", "*x - 0.02f, *x, 7");
    ASSERT_EXITS(CLI_CHECK("k.json"), 1);
    ASSERT_FINDS(0, "device-bug", "wrong-result");
    cli_alter_source("*x, *x, 7", "*x, *x, 8");
    ASSERT_EXITS(CLI_CHECK("k.json"), 1);
}
