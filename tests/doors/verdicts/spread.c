/* The spread of perturbed runs judges what the bounds cannot. Every fault here is simulated. Unsafe
 * maths keeps a replay from deciding. */
#include "tests/doors/verdicts/fixture.h"

TestSuite(spread, .init = cli_set_up, .fini = cli_tear_down);

/* The filter is stable, but intervals blow up in it. */
static void write_filter(unsigned channels)
{
    twin_text keys = {0};
    twin_text_format(&keys,
                     "'options': '-cl-unsafe-math-optimizations', 'global': [%u], 'args': {"
                     "'out': {'count': %u}, 'in': {'count': 1024, 'random': [1, 2]}}",
                     channels, channels);
    write_case("kernel void k(global float *out, global const float *in) {\n"
               "    float y1 = 0, y2 = 0;\n"
               "    for (int t = 0; t < 200; t++) {\n"
               "        float y = 0.08f * in[get_global_id(0) + t] + 1.561f * y1 - 0.6414f * y2;\n"
               "        y2 = y1, y1 = y;\n"
               "    }\n"
               "    out[get_global_id(0)] = y1;\n}\n",
               keys.data);
    twin_text_release(&keys);
}

static void assert_far_outside(const char *from, const char *to)
{
    cli_alter_source(from, to);
    ASSERT_EXITS(CLI_CHECK("k.json"), 1);
    ASSERT_FINDS(0, "mismatch", "wrong-result");
    ASSERT_FIELD(0, "evidence", "spread");
    ASSERT_SAYS("no blame: the evidence is statistical");
}

Test(spread, a_small_error_in_a_stable_loop_is_a_mismatch)
{
    write_filter(4);
    assert_far_outside("0.08f", "0.0801f");
}

Test(spread, one_wrong_value_of_a_launch_that_is_compiled)
{
    write_filter(512);
    assert_far_outside("= y1;\n}", "= y1 * (get_global_id(0) == 77 ? 1.001f : 1);\n}");
    ASSERT_SAYS("1 of 512 elements of `out` differs");
}

Test(spread, it_needs_no_c_compiler)
{
    write_filter(128);
    setenv("CLTWIN_ENGINE", "interpreted", 1);
    assert_far_outside("t < 200", "t < 199");
}

/* The device regroups the sum, as it may, but not once the source has records. */
Test(spread, a_match_by_statistics_says_so)
{
    write_filter(4);
    cli_alter_source("0.08f * in[get_global_id(0) + t] + 1.561f * y1",
                     "\n#ifdef k\n0.08f * in[get_global_id(0) + t] + 1.561f * y1\n#else\n"
                     "1.561f * (y1 + in[get_global_id(0) + t] * (0.08f / 1.561f))\n#endif\n");
    ASSERT_EXITS(CLI_CHECK("k.json"), 0);
    ASSERT_FIELD(0, "evidence", "spread");
    ASSERT_SAYS("statistically like legal runs");
}

Test(spread, a_value_cut_to_float_beside_a_dot_product_of_doubles)
{
    write_case(
        "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
        "kernel void k(global double *out, global const double4 *in) {\n"
        "    double4 p = in[get_global_id(0)];\n"
        "    out[get_global_id(0)] = dot(p, p) + (p.x);\n}\n",
        "'global': [16], 'args': {'out': {'count': 16}, 'in': {'count': 16, 'random': [1, 2]}}");
    cli_alter_source("(p.x)", "(float)p.x");
    ASSERT_EXITS(CLI_CHECK("k.json"), 1);
    ASSERT_FINDS(0, "mismatch", "wrong-result");
    ASSERT_SAYS("cause: this was computed in 32 bits");
}

/* The twin appends nothing, and a device may append every record, but each must stay whole. */
Test(spread, mixed_up_records_that_only_the_device_appends_do_not_pass)
{
    write_case("kernel void k(global int *x, global int *y, global int *n, global float *f) {\n"
               "    int i = get_global_id(0) + 1;\n"
               "    if (f[0] / f[1] > 1) { int p = atomic_inc(n); x[p] = i; y[p] = 100 + i; }\n}\n",
               "'global': [2], 'args': {'x': {'count': 2, 'fill': 0}, 'y': {'count': 2, 'fill': 0},"
               " 'n': {'count': 1, 'fill': 0}, 'f': {'count': 2, 'fill': 3}}");
    cli_alter_source("> 1) { int p = atomic_inc(n); x[p] = i;",
                     ">= 1) { int p = atomic_inc(n); x[p] = 3 - i;");
    int status = CLI_CHECK("k.json");
    cr_assert(status == 1 || status == 4, "%s", cli_output());
}

Test(spread, only_the_values_that_it_cannot_judge_stay_unchecked)
{
    write_case(
        "kernel void k(global float *out) {\n"
        "    float x = out[get_global_id(0)], y = x, rate = get_global_id(0) == 5 ? 3.9f : 2.9f;\n"
        "    for (int i = 0; i < 200; i++) x = rate * x * (1 - x);\n"
        "    out[get_global_id(0)] = x + /**/ y;\n}\n",
        "'options': '-cl-unsafe-math-optimizations', 'global': [16], "
        "'args': {'out': {'count': 16, 'random': [0.2, 0.8]}}");
    cli_alter_source("/**/ y", "y + (get_global_id(0) == 5 ? 0.1f : 2e-7f)");
    ASSERT_EXITS(CLI_CHECK("k.json"), 4);
    cr_assert_eq(json_integer_value(json_object_get(cli_result(0), "unchecked")), 1);
    ASSERT_SAYS("for `out[5]`");
}

Test(spread, unsafe_maths_that_may_overflow_excuses_no_fault_that_stays_without_it)
{
    write_case("kernel void k(global float *out) {\n"
               "    float x = out[get_global_id(0)];\n"
               "    for (int i = 0; i < 200; i++) x = 2.9f * x * (1 - x);\n"
               "    out[get_global_id(0)] = x;\n}\n",
               "'options': '-cl-unsafe-math-optimizations', 'global': [16], "
               "'args': {'out': {'count': 16, 'random': [0.2, 0.8]}}");
    cli_alter_source("2.9f", "2.91f");
    ASSERT_EXITS(CLI_CHECK("k.json"), 1);
    ASSERT_FINDS(0, "mismatch", "wrong-result");
}

/* The specification allows this very formula. */
Test(spread, a_nan_that_unsafe_maths_may_give_is_no_mismatch)
{
    write_case(
        "kernel void k(global float *out) { float a = *out; *out = tanh(a); }",
        "'options': '-cl-fast-relaxed-math', 'global': [1], 'args': {'out': {'values': [100]}}");
    cli_alter_source("tanh(a)", "(exp(a) - exp(-a)) / (exp(a) + exp(-a))");
    ASSERT_EXITS(CLI_CHECK("k.json"), 4);
}
