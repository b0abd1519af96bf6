/* Devices that are wrong: simulated ones, and PoCL compiling a source that a layer has altered. */
#include "tests/doors/verdicts/fixture.h"

TestSuite(blame, .init = cli_set_up, .fini = cli_tear_down);

Test(blame, each_simulated_miscompile_is_a_device_bug)
{
    write_case("typedef struct { int a, b; } Pair;\n"
               "kernel void k(global long *wide, global float *real, Pair pair) {\n"
               "  local long slot[8];\n"
               "  int i = get_local_id(0);\n"
               "  slot[i] = (long)pair.a * pair.b + pair.a + i;\n"
               "  barrier(CLK_LOCAL_MEM_FENCE);\n"
               "  wide[i] = slot[7 - i];\n"
               "  real[i] = exp(real[i]);\n"
               "}",
               "'global': [8], 'local': [8], 'args': {'wide': {'count': 8}, 'real': {'count': 8, "
               "'range': [1, 1]}, 'pair': {'bytes': '0000100000003000'}}");
    ASSERT_EXITS(CLI_CHECK("--simulate", "dropped-barrier", "--simulate", "narrow-long",
                           "--simulate", "shifted-fields", "--simulate", "inaccurate-builtin",
                           "--simulate", "local-cas", "k.json"),
                 1);
    for (size_t i = 0; i < 4; i++) {
        ASSERT_FINDS(i, "device-bug", "wrong-result");
    }
    ASSERT_FIELD(4, "verdict", "match");
    ASSERT_SAYS("[allowed: 2.71828");
    ASSERT_SAYS("run again: the same wrong result");
}

Test(blame, the_evidence_names_the_option_that_causes_it)
{
    write_case("kernel void k(global int *out) { out[0] = 5; }",
               "'options': '-cl-mad-enable -cl-fast-relaxed-math', 'global': [1], 'args': {'out': "
               "{'count': 1}}");
    cli_alter_source("5", "\n#ifdef __FAST_RELAXED_MATH__\n1 +\n#endif\n5");
    ASSERT_EXITS(CLI_CHECK("k.json"), 1);
    ASSERT_FINDS(0, "device-bug", "wrong-result");
    ASSERT_SAYS("with -cl-opt-disable: the same wrong result");
    ASSERT_SAYS("without -cl-fast-relaxed-math: the result is right");
    ASSERT_SAYS("without -cl-mad-enable: the same wrong result");
    ASSERT_SAYS("; driver: ");
}

Test(blame, another_rounding_is_allowed_and_a_small_error_is_not)
{
    write_case(
        "kernel void k(global float *x) { int i = get_global_id(0); x[i] = x[i] * 1.7f + 0.3f; }",
        "'global': [256], 'args': {'x': {'count': 256, 'random': [1, 2]}}");
    cli_alter_source("kernel", "#pragma OPENCL FP_CONTRACT OFF\nkernel");
    ASSERT_EXITS(CLI_CHECK("k.json"), 0);
    cli_alter_source("0.3f", "0.30001f");
    ASSERT_EXITS(CLI_CHECK("k.json"), 1);
    ASSERT_FINDS(0, "device-bug", "wrong-result");
    ASSERT_EXITS(CLI_CHECK("--rtol", "1e-4", "k.json"), 0);
    ASSERT_FIELD(0, "outputs", "close");
}

Test(blame, appended_output_may_come_in_any_order_but_must_hold_each_item_once)
{
    cli_alter_source("in[get_global_id(0)]", "in[4095 - get_global_id(0)]");
    ASSERT_EXITS(CLI_CHECK(CASE("keep_odd")), 0);
    ASSERT_FIELD(0, "outputs", "close");
    cli_alter_source("] = v;", "] = v == 77 ? 79 : v;");
    ASSERT_EXITS(CLI_CHECK(CASE("keep_odd")), 1);
    ASSERT_FIELD(0, "verdict", "device-bug");
    cli_alter_source("(v & 1)", "(v & 1 && v != 77)");
    ASSERT_EXITS(CLI_CHECK(CASE("keep_odd")), 1);
    ASSERT_FIELD(0, "verdict", "device-bug");
}

Test(blame, a_device_that_lays_a_struct_out_wrongly_is_shown_both_layouts)
{
    write_case("typedef struct { char tag; struct { int low, high; } span; } Item;\n"
               "kernel void k(global int *out, global const Item *item) { *out = item->tag; }",
               "'global': [1], 'args': {'out': {'count': 1}, 'item': {'bytes': "
               "'070000000100000002000000'}}");
    ASSERT_EXITS(CLI_CHECK("k.json"), 0);
    cli_alter_source("} Item", "} __attribute__((packed)) Item");
    ASSERT_EXITS(CLI_CHECK("k.json"), 1);
    ASSERT_FIELD(0, "verdict", "device-bug");
    ASSERT_SAYS("! span.high            at 5, size 4         at 8, size 4");
}

Test(blame, source_that_a_device_refuses_is_not_portable)
{
    write_case("kernel void k(global int *out) { *out = 1; }",
               "'global': [1], 'args': {'out': {'count': 1}}");
    cli_alter_source("*out = 1", "*out = unknown");
    ASSERT_EXITS(CLI_CHECK("k.json"), 1);
    ASSERT_FINDS(0, "non-portable", "build-failure");
}

Test(blame, a_device_whose_macros_are_unknown_is_not_blamed)
{
    write_case(
        "kernel void k(global int *out) {\n#ifdef POCL_DEVICE_ADDRESS_BITS\n  *out = 1;\n#endif\n}",
        "'global': [1], 'args': {'out': {'count': 1}}");
    cli_alter_source("twin_to[0] = 1", "unknown");
    ASSERT_EXITS(CLI_CHECK("k.json"), 4);
    ASSERT_FIELD(0, "gap", "device-choice");
    ASSERT_SAYS("the device may define macros");
}

Test(blame, the_twin_takes_the_version_of_opencl_c_that_the_device_takes_unasked)
{
    write_case("kernel void k(global int *out) { *out = __OPENCL_C_VERSION__; }",
               "'global': [1], 'args': {'out': {'count': 1}}");
    ASSERT_EXITS(CLI_CHECK("k.json"), 0);
}

Test(blame, none_for_comparing_two_parameters_that_share_a_buffer)
{
    write_case("kernel void k(global int *a, global int *b, global int *c, global int *out) {\n"
               "    int i = get_global_id(0);\n"
               "    if (a != b || c - a != 32 || !(b + i < c) || a + 32 + i != c + i || a == out)\n"
               "        a[64] = 1;\n"
               "    if ((size_t)a != (size_t)b || (size_t)c - (size_t)a != 128 || (uint)b + 128 != "
               "(uint)c)\n"
               "        a[64] = 1;\n"
               "    *(global int *)((size_t)b + 4 * i) += *(global int *)((size_t)c + 4 * i);\n"
               "    out[i] = (a == b) + 2 * (int)(c + i - b);\n"
               "}\n",
               "'global': [32], 'args': {'a': {'count': 64}, 'b': {'same': 'a'}, "
               "'c': {'same': 'a', 'offset': 128, 'count': 32}, 'out': {'count': 32}}");
    ASSERT_EXITS(CLI_CHECK("k.json"), 0);
    ASSERT_FIELD(0, "outputs", "identical");
}

Test(blame, none_for_a_device_that_defines_as_type_in_another_order)
{
    write_case("kernel void k(global uint *x) { x[0] = as_uchar4(x[0]).x + 5; }",
               "'global': [1], 'args': {'x': {'count': 1, 'fill': 258}}");
    cli_alter_source("+ 5", "+ 6");
    ASSERT_EXITS(CLI_CHECK("k.json"), 1);
    ASSERT_FINDS(0, "device-bug", "wrong-result");

    /* The first line of the kernel and of the probe. */
    write_case("#define UNUSED\nkernel void k(global uint *x) { x[0] = as_uchar4(x[0]).x; }",
               "'global': [1], 'args': {'x': {'count': 1, 'fill': 258}}");
    cli_alter_source("#define",
                     "#undef as_uchar4\n#undef as_uchar8\n"
                     "#define as_uchar4(x) __builtin_astype(x, uchar4).s3210\n"
                     "#define as_uchar8(x) __builtin_astype(x, uchar8).s76543210\n#define");
    ASSERT_EXITS(CLI_CHECK("k.json"), 1);
    ASSERT_FIELD(0, "verdict", "mismatch");
    ASSERT_SAYS("no blame: `as_` between different numbers of components");
}

Test(blame, none_for_intermixing_what_work_items_print)
{
    write_case(
        "kernel void k(global int *out) { int i = get_global_id(0); printf(\"%d,%d\\n\", i, 7); }",
        "'global': [2], 'local': [2], 'args': {'out': {'count': 1}}");
    cli_alter_source("printf(\"%d,%d\\n\", i, 7)", "if (i) printf(\"0,1,7\\n7\\n\")");
    ASSERT_EXITS(CLI_CHECK("k.json"), 4);
    cli_alter_source("i, 7", "7, i");
    ASSERT_EXITS(CLI_CHECK("k.json"), 1);
    ASSERT_FINDS(0, "device-bug", "wrong-result");
}
