/* A translated file, compiled into a program of the user's, computes what its source says. */
#include "core/os/process.h"
#include "tests/tools/support/scratch.h"
#include "tests/unit/emu/emit/fixture.h"

/* Two groups of six: out[i] is 2 * 2^in[mirrored i], plus the weight of its local id, plus 1000. */
static const char host[] =
    "int printf(const char *, ...);\n"
    "int main(void)\n"
    "{\n"
    "    float out[12], in[12] = {0, 1, 2, 3, 4, 5, 5, 4, 3, 2, 1, 0};\n"
    "    tw_arg args[] = {{.ptr = (ptr)out}, {.ptr = (ptr)in}, {.u64 = 0}, {.f32 = 2}};\n"
    "    tw_launch launch = {.dims = 1, .global = {12, 1, 1}, .local = {6, 1, 1}, .args = args,\n"
    "                        .local_bytes = 24};\n"
    "    int failed = cltwin_mirror(&launch);\n"
    "    for (int i = 0; i < 12; i++) {\n"
    "        printf(\"%g \", out[i]);\n"
    "    }\n"
    "    return failed;\n"
    "}\n";
static const char expected[] = "1065 1042 1116 2008 1005 1012 1003 1014 1108 2016 1033 1074 ";

static void run(const char *const *argv, twin_text *output)
{
    int code;
    TWIN_ASSERT_OK(twin_process_run(argv, 120, output, &code));
    cr_assert_eq(code, 0, "%s: %s", argv[0], twin_text_string(output));
}

static void compile_and_run(const char *compiler, const char *optimisation, twin_translation kind)
{
    twin_scratch scratch = twin_scratch_create();
    twin_text source = {0};
    twin_text text = {0};
    twin_text output = {0};
    TWIN_ASSERT_OK(
        twin_file_read(&source, TWIN_SOURCE_DIR "/tests/unit/emu/emit/host/program.cl", 1 << 20));
    twin_module *module = module_of(twin_text_string(&source));
    TWIN_ASSERT_OK(twin_module_translate(module, kind, &text));
    cr_assert_null(strstr(twin_text_string(&text), "cltwin_refused"));
    twin_text_add(&text, host);

    const char *file = twin_scratch_write(&scratch, "twin.c", twin_text_string(&text));
    const char *program = twin_scratch_path(&scratch, "twin");
    run((const char *[]){compiler, optimisation, "-fopenmp", file, "-o", program, "-lsleef", "-lm",
                         NULL},
        &output);
    cr_expect_str_eq(twin_text_string(&output), "");
    twin_text_release(&output);
    run((const char *[]){program, NULL}, &output);
    cr_expect_str_eq(twin_text_string(&output), expected);

    twin_text_release(&output);
    twin_text_release(&text);
    twin_text_release(&source);
    twin_module_destroy(module);
    twin_scratch_destroy(&scratch);
}

Test(translated, runs_when_gcc_compiles_it_without_optimising)
{
    compile_and_run("gcc", "-O0", TWIN_TRANSLATE_READABLE);
}

Test(translated, runs_when_clang_optimises_it)
{
    compile_and_run("clang", "-O2", TWIN_TRANSLATE_READABLE);
}

Test(translated, runs_with_each_instruction_set_in_one_file_for_gcc)
{
    compile_and_run("gcc", "-O1", TWIN_TRANSLATE_FAST);
}

Test(translated, runs_with_each_instruction_set_in_one_file_for_clang)
{
    compile_and_run("clang", "-O0", TWIN_TRANSLATE_FAST);
}

/* Tiles of several shapes, one of them ragged, and a size that the kernel requires. */
Test(translated, the_fast_form_picks_code_that_suits_the_groups)
{
    static const char tiled_host[] =
        "int main(void) {\n"
        "    static int out[4096];\n"
        "    const int sizes[][2] = {{16, 4}, {64, 16}, {8, 8}, {64, 1}, {5, 3}, {16, 4}};\n"
        "    for (int k = 0; k < 6; k++) {\n"
        "        tw_launch launch = {.dims = 2, .global = {64, 64, 1}, .args = &(tw_arg){.ptr = "
        "(ptr)out},\n"
        "                            .local = {sizes[k][0], sizes[k][1], 1}};\n"
        "        (k < 5 ? cltwin_any_size : cltwin_fixed)(&launch);\n"
        "        for (int i = 0; i < 4096; i++)\n"
        "            if (out[i] != i % 64 % sizes[k][0] + 100 * (i / 64 % sizes[k][1])) return 1 + "
        "k;\n"
        "    }\n"
        "}\n";
    twin_scratch scratch = twin_scratch_create();
    twin_text text = {0}, output = {0};
    twin_module *module = module_of(
        "#define BODY (global int *out) { out[get_global_id(1) * 64 + get_global_id(0)] = \\\n"
        "    get_local_id(0) + 100 * get_local_id(1); }\n"
        "kernel void any_size BODY\n"
        "kernel __attribute__((reqd_work_group_size(16, 4, 1))) void fixed BODY\n");
    TWIN_ASSERT_OK(twin_module_translate(module, TWIN_TRANSLATE_FAST, &text));
    cr_assert(strstr(text.data, "tw_groups_are(launch, 16, 4, 1)"));
    twin_text_add(&text, tiled_host);
    const char *program = twin_scratch_path(&scratch, "twin");
    run((const char *[]){"gcc", "-fopenmp", twin_scratch_write(&scratch, "twin.c", text.data), "-o",
                         program, "-lsleef", "-lm", NULL},
        &output);
    run((const char *[]){program, NULL}, &output);
    twin_text_release(&output);
    twin_text_release(&text);
    twin_module_destroy(module);
    twin_scratch_destroy(&scratch);
}
