/* `cltwin export`, the program that it writes, and `cltwin import`. */
#include "tests/unit/api/cli/fixture.h"

static void set_up(void)
{
    cli_set_up();
    setenv("CLTWIN_ENGINE", "interpreted", 1);
}

TestSuite(export, .init = set_up, .fini = cli_tear_down);

static void export_case(const char *path)
{
    ASSERT_EXITS(CLI_RUN("export", path, "-o", "repro.c"), 0);
    cli_build("repro.c");
}

/* Rounding, the order of atomics and padding are the device's to choose. */
static void write_everything(void)
{
    cli_write("k.cl",
              "\xEF\xBB\xBF// \"quotes\" \\ *\xE9/ ?\?! %s\r\n"
              "typedef struct { char tag; long total; } Item;\r\n"
              "kernel void k(global float *wave, global uint *count, global uint *list,\n"
              "              global Item *items, global const Item *part, global int *none,\n"
              "              local int *room, Item seed, read_only image2d_t from,\n"
              "              write_only image2d_t to, sampler_t how) {\n"
              "    int i = get_global_id(0);\n"
              "    wave[i] = sin(wave[i]) * 3.1f + 0.7f;\n"
              "    list[atomic_inc(count)] = 100 + i;\n"
              "    room[i] = none ? 0 : part->tag;\n"
              "    Item made = {room[i], seed.total + 1};\n"
              "    items[i] = made;\n"
              "    write_imagei(to, (int2)(i, 0), read_imagei(from, how, (int2)(i, 1)) - 1);\n"
              "}\n");
    cli_write(
        "k.json",
        "{'source': 'k.cl', 'kernel': 'k', 'global': [4], 'local': [4], 'args': {"
        " 'wave': {'count': 4, 'random': [0, 9]}, 'count': {'count': 1}, 'list': {'count': 8},"
        " 'items': {'count': 40, 'fill': {'tag': -3}}, 'none': null, 'room': {'count': 4},"
        " 'part': {'same': 'items', 'offset': 512, 'count': 1},"
        " 'seed': {'fields': {'total': -9000000000}}, 'how': {'sampler': {}},"
        " 'from': {'image': {'size': [4, 2], 'type': 'SIGNED_INT16', 'row_pitch': 40}, 'fill': 7},"
        " 'to': {'image': {'size': [4, 1], 'type': 'SIGNED_INT32'}, 'fill': 0}}}");
}

Test(export, a_correct_device_passes_with_every_kind_of_argument)
{
    write_everything();
    export_case("k.json");
    ASSERT_EXITS(CLI_REPRO("--save", "saved"), 0);
    ASSERT_SAYS("to: 0 of 16 values are not as expected");
    ASSERT_SAYS("list: 0 of ");
    ASSERT_EXITS(CLI_RUN("import", "k.json", "saved", "--json", "report.out"), 0);
    ASSERT_FIELD(0, "verdict", "match");
    cr_assert(strstr(cli_field(0, "device"), "pthread"));
    ASSERT_EXITS(CLI_REPRO("no such device"), 2);

    cli_use_twin_driver("inaccurate-builtin");
    ASSERT_EXITS(CLI_REPRO("0"), 1);
    ASSERT_SAYS("wave: 4 of 4 values are not as expected");
    ASSERT_SAYS(" (allowed: ");
    cli_use_twin_driver("narrow-long");
    ASSERT_EXITS(CLI_REPRO("0"), 1);
    ASSERT_SAYS("items[0] at byte 8: expected -8999999999, actual ");
}

Test(export, a_value_that_may_come_anywhere_must_come_somewhere)
{
    cli_write("k.cl", "kernel void k(global uint *count, global long *list, long base) {\n"
                      "    list[atomic_inc(count)] = base + get_global_id(0); }");
    cli_write("k.json", "{'source': 'k.cl', 'kernel': 'k', 'global': [2], 'args': {"
                        " 'count': {'count': 1}, 'list': {'count': 2}, 'base': 4294967295}}");
    export_case("k.json");
    cli_use_twin_driver("narrow-long");
    ASSERT_EXITS(CLI_REPRO("0"), 1);
    ASSERT_SAYS("list: expected somewhere 4294967296, actual nowhere");
}

/* Both loops widen the bound on the sine until it takes in the simulated fault. */
Test(export, a_difference_that_no_bound_decides_is_inconclusive)
{
    static const char *const bodies[] = {
        "float x = sin(*out); for (int i = 0; i < 40; i++) x = 3.9f * x * (1 - x); *out = x;",
        "float x = sin(*out); for (int i = 0; i < 16; i++) x = (x + x * 0.999f) - x; *out = x;"};
    for (size_t i = 0; i < TWIN_COUNT(bodies); i++) {
        char source[256];
        snprintf(source, sizeof source, "kernel void k(global float *out) { %s }", bodies[i]);
        cli_write("k.cl", source);
        cli_write("k.json", "{'source': 'k.cl', 'kernel': 'k', 'global': [1],"
                            " 'args': {'out': {'values': [0.5]}}}");
        export_case("k.json");
        cli_use_twin_driver(NULL);
        ASSERT_EXITS(CLI_REPRO("0"), 0);
        cli_use_twin_driver("inaccurate-builtin");
        ASSERT_EXITS(CLI_REPRO("0", "--save", "saved"), 4);
        ASSERT_SAYS("out: 1 values differ where too much is allowed");
        /* `import` also has the spread of rounding errors, which decides the second. */
        ASSERT_EXITS(CLI_RUN("import", "k.json", "saved"), i == 0 ? 4 : 1);
    }
}

static void assert_refused(const char *saved, const char *words)
{
    cli_write("changed", saved);
    ASSERT_EXITS(CLI_RUN("import", TWIN_SOURCE_DIR "/kernels/moments_atomic.json", "changed"), 2);
    ASSERT_SAYS(words);
}

Test(export, saved_outputs_convict_a_device_and_damaged_ones_are_refused)
{
    static const char moments[] = TWIN_SOURCE_DIR "/kernels/moments_atomic.json";
    export_case(moments);
    cli_use_twin_driver("local-cas");
    ASSERT_EXITS(CLI_REPRO("--save", "saved"), 1);
    ASSERT_SAYS("moments[1]: expected 55577, actual 0");
    cli_use_no_driver();
    ASSERT_EXITS(CLI_RUN("import", moments, "saved", "--json", "report.out"), 1);
    ASSERT_FIELD(0, "verdict", "device-bug");
    ASSERT_FIELD(0, "device", "cltwin (simulated fault: local-cas)");

    twin_text mailed = {0};
    for (const char *at = cli_read("saved"); *at; at++) {
        twin_text_format(&mailed, "%s%c", *at == '\n' ? "\r" : "", *at);
    }
    cr_assert_not_null(mailed.data);
    cli_write("mailed", twin_text_string(&mailed));
    ASSERT_EXITS(CLI_RUN("import", moments, "mailed"), 1);
    ASSERT_EXITS(CLI_RUN("import", TWIN_SOURCE_DIR "/kernels/moments_tree.json", "saved"), 2);
    ASSERT_SAYS("these outputs are of another case");

    strstr(twin_text_string(&mailed), "\nmemory 0 ")[strlen("\nmemory 0 ")] ^= 1;
    assert_refused(mailed.data, "it has been altered");
    strstr(twin_text_string(&mailed), "\nend ")[strlen("\nend 1234")] = '\0';
    assert_refused(mailed.data, "it is cut short");
    assert_refused("cltwin-outputs 2\n", "it is of format 2");
    assert_refused("{}", "these are not the outputs");
    twin_text_release(&mailed);
}

Test(export, failures_of_the_device_are_faults_and_of_the_kernel_are_not)
{
    cli_write("k.h", "#ifdef WIDE\n#define T long\n#endif\n");
    cli_write("k.cl",
              "#include \"k.h\"\nkernel void k(global T *out) { *out = get_global_id(0); }");
    cli_write("k.json", "{'source': 'k.cl', 'kernel': 'k', 'options': '-DWIDE', 'global': [2],"
                        " 'args': {'out': {'count': 1}}}");
    ASSERT_EXITS(CLI_RUN("export", "k.json", "-o", "k.cl"), 2);
    ASSERT_EXITS(CLI_RUN("export", "k.json", "-o", "repro.c"), 0);
    ASSERT_SAYS("will call no result wrong, since the kernel has a fault of its own: data race");
    cli_build("repro.c");
    cli_use_twin_driver("failed-build");
    ASSERT_EXITS(CLI_REPRO("0"), 1);
    ASSERT_SAYS("internal compiler error");
    cli_use_twin_driver("hang");
    ASSERT_EXITS(CLI_REPRO("--seconds", "1"), 1);
    ASSERT_SAYS("has not finished in its time");
    cli_use_twin_driver(NULL);
    ASSERT_EXITS(CLI_REPRO("--save", "saved"), 4);
    ASSERT_EXITS(CLI_RUN("import", "k.json", "saved", "--json", "report.out"), 1);
    ASSERT_FIELD(0, "kind", "data-race");
    ASSERT_FIELD(0, "file", "k.cl");
}

/* The import library has just the functions that the program needs. */
Test(export, the_program_builds_for_windows)
{
    static const char script[] =
        "set -e; tool=x86_64-w64-mingw32; mkdir include; ln -s /usr/include/CL include/CL\n"
        "$tool-gcc -std=c99 -pedantic -Wall -Wextra -Wvla -Werror -Iinclude -c repro.c\n"
        "{ echo EXPORTS; $tool-nm -u repro.o | grep -o ' cl[A-Z].*'; } > OpenCL.def\n"
        "$tool-dlltool -d OpenCL.def -D OpenCL.dll -l libOpenCL.a\n"
        "$tool-gcc repro.o -o repro.exe -L. -lOpenCL\n";
    if (cli_spawn((const char *[]){"sh", "-c", "command -v x86_64-w64-mingw32-gcc", NULL}) != 0) {
        cr_skip_test("MinGW is not installed (gcc-mingw-w64-x86-64-win32)");
    }
    write_everything();
    ASSERT_EXITS(CLI_RUN("export", "k.json", "-o", "repro.c"), 0);
    ASSERT_EXITS(cli_spawn((const char *[]){"sh", "-c", script, NULL}), 0);
    cr_assert(strncmp(cli_read("repro.exe"), "MZ", 2) == 0);
}
