/* The program with no driver at all, and given bad input. */
#include "tests/unit/api/cli/fixture.h"

static void set_up(void)
{
    cli_set_up();
    cli_use_no_driver();
    cli_write("k.cl", "kernel void k(global int *out, int n) { out[get_global_id(0)] = n; }\n");
    cli_write("k.json", "{'source': 'k.cl', 'kernel': 'k', 'global': [8],"
                        " 'args': {'out': {'count': 8, 'fill': 0}, 'n': 3}}");
}

TestSuite(no_driver, .init = set_up, .fini = cli_tear_down);
TestSuite(usage, .init = set_up, .fini = cli_tear_down);

Test(no_driver, the_variants_are_compared_under_a_name_that_says_so)
{
    ASSERT_EXITS(CLI_CHECK("k.json", "--seed", "71"), 0);
    ASSERT_FIELD(0, "case", "k");
    ASSERT_FIELD(0, "verdict", "match");
    cr_assert(strstr(cli_field(0, "device"), "no OpenCL device"));
    cr_assert_null(cli_result(1));
    ASSERT_SAYS("seed 71");
}

Test(no_driver, a_result_that_depends_on_the_address_width_is_found)
{
    ASSERT_EXITS(CLI_CHECK((TWIN_SOURCE_DIR "/tests/corpus/cases/scatter_key.json")), 1);
    ASSERT_SAYS("32-bit");
}

Test(no_driver, arguments_are_made_up_and_can_be_saved_as_a_case)
{
    cli_write("src/blur.cl",
              "kernel void blur(global float *out, global const float *in, int width, int height,\n"
              "                 float gain) {\n"
              "  int x = get_global_id(0), y = get_global_id(1);\n"
              "  out[y * width + x] = gain * in[min(y + R, height - 1) * width + x];\n}\n");
    ASSERT_EXITS(
        CLI_CHECK("src/blur.cl", "-DR=2", "--arg", "gain=2", "--save-case", "cases/b.json"), 0);
    ASSERT_SAYS("\"global\": [64, 64]");
    ASSERT_SAYS("\"height\": 64");
    const char *saved = cli_read("cases/b.json");
    cr_assert(strstr(saved, "\"../src/blur.cl\"") && strstr(saved, "\"gain\": 2\n"), "%s", saved);
    ASSERT_EXITS(CLI_CHECK("cases"), 0);
    ASSERT_FIELD(0, "kernel", "blur");
}

Test(no_driver, the_twins_own_driver_is_no_independent_device)
{
    setenv("OCL_ICD_VENDORS", TWIN_BINARY_DIR "/cltwin.icd", 1);
    ASSERT_EXITS(CLI_RUN("devices"), 0);
    ASSERT_SAYS("the twin itself");
    ASSERT_EXITS(CLI_CHECK("k.json"), 0);
    cr_assert(strstr(cli_field(0, "device"), "no OpenCL device"));
}

Test(no_driver, an_image_gets_the_type_that_its_own_kernel_reads)
{
    cli_write("i.cl",
              "kernel void f(global float4 *out, image1d_t in) { *out = read_imagef(in, 0); }\n"
              "kernel void u(global uint4 *out, image1d_t in) { *out = read_imageui(in, 0); }\n");
    ASSERT_EXITS(
        CLI_CHECK("i.cl", "--global", "1", "--arg", "out={\"count\": 1}", "--save-case", "c"), 0);
    cr_assert(strstr(cli_read("c/f.json"), "\"FLOAT\""));
    cr_assert(strstr(cli_read("c/u.json"), "\"UNSIGNED_INT32\""));
}

Test(no_driver, a_profile_sets_the_limits)
{
    cli_write("d.cl", "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
                      "kernel void k(global double *out) { out[0] = 1; }");
    ASSERT_EXITS(CLI_CHECK("d.cl", "--profile", "embedded32"), 3);
    ASSERT_FIELD(0, "verdict", "skipped");
}

Test(usage, a_bad_case_does_not_stop_the_others)
{
    cli_write("a.json", "{'source': 'k.cl',\n 'kernel' 'k'}");
    ASSERT_EXITS(CLI_CHECK("."), 2);
    ASSERT_SAYS("a.json:2:");
    ASSERT_FIELD(0, "verdict", "match");
}

Test(usage, bad_cases_name_the_cause)
{
    static const char *const mistakes[][2] = {
        {"'source': 'gone.cl', 'kernel': 'k', 'global': [8]", "gone.cl"},
        {"'source': 'broken.cl', 'kernel': 'k', 'global': [8]", "broken.cl:2:"},
        {"'source': 'k.cl', 'kernel': 'K', 'global': [8]", "did you mean \"k\"?"},
        {"'source': 'k.cl', 'kernel': 'k', 'globl': [8]", "did you mean \"global\"?"},
        {"'source': 'k.cl', 'kernel': 'k', 'global': [0]", "bad.json: global[0]"},
        {"'source': 'k.cl', 'kernel': 'k', 'global': [2, 2, 2, 2]", "1 to 3 dimensions"},
        {"'source': 'k.cl', 'kernel': 'k', 'global': [8], 'local': [3]", "bad.json: "},
        {"'source': 'k.cl', 'kernel': 'k', 'global': [1e18, 1e18]", "bad.json: "},
        {"'source': 'k.cl', 'kernel': 'k', 'global': [8], 'options': '-cl-fats'", "-cl-fats"},
    };
    cli_write("broken.cl",
              "kernel void k(global int *out, int n) {\n  out[0] = m; // caf\xE9\n}\n");
    for (size_t i = 0; i < TWIN_COUNT(mistakes); i++) {
        char text[256];
        snprintf(text, sizeof text, "{%s, 'args': {'out': {'count': 8}, 'n': 3}}", mistakes[i][0]);
        cli_write("bad.json", text);
        ASSERT_EXITS(CLI_CHECK("bad.json"), 2);
        ASSERT_SAYS(mistakes[i][1]);
        cr_assert_null(cli_result(0));
    }
}

Test(usage, bad_command_lines_name_the_cause)
{
    static const char *const lines[][5] = {
        {"did you mean \"check\"?", "chekc"},
        {"needs a case file", "check"},
        {"gone.json", "check", "gone.json"},
        {"holds no case file", "check", "no drivers"},
        {"did you mean \"--seed\"?", "check", "k.json", "--sed=1"},
        {"--seed needs a value", "check", "k.json", "--seed"},
        {"whole number", "check", "k.json", "--seed", "-1"},
        {"seconds above 0", "check", "k.json", "--timeout", "0"},
        {"no name contains \"gpu\"", "check", "k.json", "--device", "gpu"},
        {"only for .cl and .sim files", "check", "k.json", "--global", "4"},
        {"1 to 3 sizes", "check", "k.cl", "--global", "4,0"},
        {"no parameter \"outt\"; did you mean \"out\"?", "check", "k.cl", "--arg", "outt=1"},
        {"args.n: 1.5 is not an integer", "check", "k.cl", "--arg", "n=1.5"},
        {"./k.json is the input k.json", "check", "k.json", "--json", "./k.json"},
        {"folder does not exist", "check", "k.json", "--json", "gone/r.json"},
        {"did you mean \"reduce\"?", "selftest", "redcue"},
        {"needs a source and an output", "translate", "k.cl"},
    };
    for (size_t i = 0; i < TWIN_COUNT(lines); i++) {
        ASSERT_EXITS(CLI_RUN(lines[i][1], lines[i][2], lines[i][3], lines[i][4]), 2);
        ASSERT_SAYS(lines[i][0]);
    }
}

Test(usage, a_file_in_utf16_is_refused_with_that_cause)
{
    static const char *const lines[][4] = {{"check", "wide.json"},
                                           {"check", "wide.sim"},
                                           {"check", "k.json", "--suppressions", "wide.json"},
                                           {"check", "k.json", "--profile", "wide.json"},
                                           {"merge", "wide.json"},
                                           {"import", "k.json", "wide.json"}};
    cr_assert_eq(twin_file_write("wide.json", "\xFF\xFE{\0}\0", 6), TWIN_OK);
    cr_assert_eq(twin_file_write("wide.sim", "k\0.\0c\0l\0", 8), TWIN_OK);
    for (size_t i = 0; i < TWIN_COUNT(lines); i++) {
        ASSERT_EXITS(CLI_RUN(lines[i][0], lines[i][1], lines[i][2], lines[i][3]), 2);
        ASSERT_SAYS("is encoded as UTF-16: save it as UTF-8");
    }
}

Test(usage, the_page_of_settings_is_current)
{
    ASSERT_EXITS(CLI_RUN("manual", "--markdown"), 0);
    cr_assert_str_eq(cli_read(TWIN_SOURCE_DIR "/docs/settings.md"), cli_output(),
                     "run `cltwin manual --markdown -o docs/settings.md`");
}

Test(usage, every_command_has_help)
{
    static const char *const commands[] = {"check", "selftest", "devices", "translate"};
    for (size_t i = 0; i < TWIN_COUNT(commands); i++) {
        ASSERT_EXITS(CLI_RUN("--help"), 0);
        ASSERT_SAYS(commands[i]);
        ASSERT_EXITS(CLI_RUN(commands[i], "--help"), 0);
        ASSERT_SAYS("usage: cltwin");
    }
    ASSERT_EXITS(CLI_RUN("--version"), 0);
    ASSERT_SAYS("cltwin " TWIN_VERSION_TEXT);
}

Test(usage, a_translated_file_compiles_on_its_own)
{
    cli_write("inc/n.h", "#define N (M + 1)\n");
    cli_write("t.cl", "#include <n.h>\nkernel void fill(global int *out) { out[0] = N; }\n");
    ASSERT_EXITS(CLI_RUN("translate", "t.cl", "-o", "t.c", "-Iinc"), 2);
    cr_assert_not(twin_file_exists("t.c"));
    ASSERT_EXITS(CLI_RUN("translate", "t.cl", "-o", "t.c", "-DM=2", "-Iinc"), 0);
    ASSERT_EXITS(cli_spawn((const char *[]){"cc", "-fopenmp", "-c", "t.c", NULL}), 0);
}

Test(usage, translate_explains_what_is_not_vectorised)
{
    cli_write("t.cl",
              "kernel void fine(global int *out) { out[get_global_id(0)] = 1; }\n"
              "kernel void pick(global int *out, global int *at) {\n"
              "    for (int k = 0; k < 2; k++)\n"
              "        out[get_global_id(0)] += out[at[get_global_id(0) + k]]; }\n"
              "void lock(global int *flag) {\n"
              "    while (atomic_xchg(flag, 1)) {} }\n"
              "kernel void wait(global int *flag) { lock(flag); }\n"
              "kernel void sparse(global int *out, global int *at) { int i = get_global_id(0);\n"
              "    for (int k = at[i], end = at[i + 1]; k < end; k++) out[i] += at[at[k]]; }\n");
    ASSERT_EXITS(CLI_RUN("translate", "--explain", "t.cl"), 0);
    ASSERT_SAYS("kernel fine is vectorised throughout\n"
                "kernel pick is vectorised, but\n"
                "  t.cl:4:37: a load is a gather: its address does not rise by a constant from one "
                "work-item to the next\n"
                "kernel wait is not vectorised\n"
                "  t.cl:6:12: it polls memory in a loop");
    ASSERT_SAYS("kernel sparse is not vectorised\n  it does little but walk");
}
