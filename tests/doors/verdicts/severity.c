/* Warnings, baselines, what the host says of a buffer, and other values for guessed scalars. */
#include "tests/doors/verdicts/fixture.h"

static void set_up(void)
{
    cli_set_up();
    cli_use_no_driver();
}

TestSuite(severity, .init = set_up, .fini = cli_tear_down);

static const char one_item[] = "'global': [1], 'args': {'out': {'count': 1}}";

Test(severity, a_plain_inline_function_is_a_warning_unless_warnings_are_errors)
{
    write_case("static inline int one(void) { return 1; }\n"
               "inline int two(void) { return 2; }\n"
               "kernel void k(global int *out) { *out = one() + two(); }",
               one_item);
    ASSERT_EXITS(CLI_CHECK("k.json"), 0);
    ASSERT_FINDS(0, "match", "build-failure");
    ASSERT_FIELD(0, "severity", "warning");
    ASSERT_SAYS("k.cl:2:12: warning: build-failure: `two` is plain `inline`");
    ASSERT_EXITS(CLI_CHECK("k.json", "--warnings-as-errors"), 1);
    ASSERT_FINDS(0, "non-portable", "build-failure");
    write_case("inline int two(void) { return 2; }\nint two(void);\n"
               "inline int unused(void) { return 3; }\n"
               "kernel void k(global int *out) { *out = two(); }",
               one_item);
    ASSERT_EXITS(CLI_CHECK("k.json", "--warnings-as-errors"), 0);
}

Test(severity, a_baseline_lets_only_new_findings_fail)
{
    write_case("kernel void k(global int *out) {\nout[1] = 1;\n}", one_item);
    ASSERT_EXITS(CLI_RUN("check", "k.json", "--json", "known.out"), 1);
    write_case("// moved\nkernel void k(global int *out) {\n    out[1]  = 1;\n}", one_item);
    ASSERT_EXITS(CLI_CHECK("k.json", "--baseline", "known.out", "--junit", "j.xml"), 0);
    ASSERT_FIELD(0, "verdict", "kernel-bug");
    ASSERT_SAYS("1 in the baseline");
    cr_assert(strstr(cli_read("j.xml"), "failures=\"0\" errors=\"0\" skipped=\"1\""));
    write_case("kernel void k(global int *out) {\nout[1] = 1;\nout[2] = 2;\n}", one_item);
    ASSERT_EXITS(CLI_CHECK("k.json", "--baseline", "known.out"), 1);
    ASSERT_EXITS(CLI_CHECK("k.json", "--baseline", "k.json"), 2);
}

Test(severity, a_kernel_is_held_to_its_buffers_flags_and_alignment)
{
    static const struct {
        const char *out, *in, *says;
    } rows[] = {{"'flags': 'write_only'", "'flags': 'read_only', 'misalignment': 8", NULL},
                {"'flags': 'read_only'", "'fill': 1",
                 "write to global `out[0]`, whose buffer was created with CL_MEM_READ_ONLY"},
                {"'fill': 1", "'flags': 'write_only'",
                 "read of global `in[0]`, whose buffer was created with CL_MEM_WRITE_ONLY"},
                {"'misalignment': 4", "'fill': 1", "memory that is itself less aligned"}};
    for (size_t i = 0; i < TWIN_COUNT(rows); i++) {
        char keys[200];
        snprintf(keys, sizeof keys,
                 "'global': [64], 'args': {'out': {'count': 64, %s}, 'in': {'count': 64, %s}}",
                 rows[i].out, rows[i].in);
        write_case("kernel void k(global long *out, global long *in) {\n"
                   "  out[get_global_id(0)] = in[get_global_id(0)] + 1;\n}",
                   keys);
        ASSERT_EXITS(CLI_CHECK("k.json"), rows[i].says ? 1 : 0);
        ASSERT_SAYS(rows[i].says ? rows[i].says : "match");
    }
}

Test(severity, a_flag_that_was_guessed_is_also_tried_as_0_and_1)
{
    cli_write("flag.cl", "kernel void k(global int *out, int channels, int ratio, int mode) {\n"
                         "  int i = get_global_id(0);\n"
                         "  out[mode == 1 ? 0 : i * channels] = i / ratio;\n}");
    ASSERT_EXITS(CLI_CHECK("flag.cl"), 1);
    ASSERT_FINDS(0, "kernel-bug", "data-race");
    ASSERT_SAYS("\"mode\": 1");
    ASSERT_EXITS(CLI_CHECK("flag.cl", "--arg", "mode=2"), 0);
}
