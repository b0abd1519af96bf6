/* `cltwin check` on Oclgrind's .sim files. */
#include "tests/unit/api/cli/fixture.h"

#include <sys/stat.h>

static void set_up(void)
{
    cli_set_up();
    cli_use_no_driver();
}

TestSuite(sim, .init = set_up, .fini = cli_tear_down);

Test(sim, each_form_of_argument_becomes_the_same_bytes)
{
    cr_assert_eq(mkdir("my sims", 0777), 0);
    cli_write("my sims/all.cl",
              "typedef struct { short a, b; } pair;\n"
              "kernel void all(global int2 *out, global float *tenths, global float *halves,\n"
              "    global uint *mask, global pair *pairs, global void *raw, global int *none,\n"
              "    local float4 *room, pair one, float2 scale, ulong top, global char *text) {\n"
              "    out[get_global_id(0)].x += one.b;\n"
              "}\n");
    cli_write("my sims/forms.sim",
              "\xEF\xBB\xBF# caf\xE9\r\nall.cl all  # both\r\n4 1 1\r\n2 1 1\r\n"
              "<size=32 range=7:-1:0 dump>\r\n"
              "<size=32 range=0:0.1:0.7 ro>\n"
              "<size=12 range=1:0.5:2>\n"
              "<size=12 hex>ff 0x10\n  -1 # the last\n"
              "<size=8 short fill=258>\n"
              "<size=8 float fill=1.5>\n"
              "<null>\n<size=64>\n"
              "< size=4 uchar > 1 0 2 0\n"
              "<size=8> 0.5 -2\n"
              "<size=8> 18446744073709551615\n"
              "<size=3 noinit wo>");
    ASSERT_EXITS(CLI_CHECK("my sims/forms.sim", "--save-case", "cases"), 0);
    ASSERT_FIELD(0, "case", "forms");
    ASSERT_FIELD(0, "verdict", "match");
    const char *saved = cli_read("cases/forms.json");
    const char *const lines[] = {
        "\"source\": \"../my sims/all.cl\"",
        "\"global\": [4, 1, 1]",
        "\"local\": [2, 1, 1]",
        "\"out\": {\"count\": 4, \"range\": [7, -1]}",
        /* Seven additions of 0.1f give one ULP more than 7 * 0.1f does. */
        "0.6, 0.70000005]}",
        "\"halves\": {\"count\": 3, \"range\": [1, 0.5]}",
        "\"mask\": {\"values\": [255, 16, 4294967295]}",
        "\"pairs\": {\"bytes\": \"0201020102010201\"}",
        "\"raw\": {\"type\": \"float\", \"count\": 2, \"fill\": 1.5}",
        "\"none\": null",
        "\"room\": {\"count\": 4}",
        "\"one\": {\"bytes\": \"01000200\"}",
        "\"scale\": [0.5, -2]",
        "\"top\": \"18446744073709551615\"",
        "\"text\": {\"count\": 3, \"unset\": true}",
    };
    for (size_t i = 0; i < TWIN_COUNT(lines); i++) {
        cr_expect(strstr(saved, lines[i]), "no %s in:\n%s", lines[i], saved);
    }
    ASSERT_EXITS(CLI_CHECK("cases"), 0);
}

Test(sim, the_first_line_gives_build_options)
{
    cli_write("sims/include/step.h", "#define STEP (2 * FACTOR)\n");
    cli_write("sims/k.cl", "#include <step.h>\nglobal int base = 1;\n"
                           "kernel void k(global int *x) { x[0] = STEP; }\n");
    cli_write("sims/k.sim", "# ARGS: -i --max-errors 3 --build-options \"-cl-std=CL2.0 -DFACTOR=3 "
                            "-Iinclude\"\r\nk.cl k 1 1 1 1 1 1 <size=4 fill=0>");
    ASSERT_EXITS(CLI_CHECK("sims/k.sim", "--save-case", "cases"), 0);
    cr_assert(strstr(cli_read("cases/k.json"), "\"-cl-std=CL2.0 -DFACTOR=3 -I ../sims/include\""));
}

Test(sim, memory_of_no_size_may_be_passed_but_not_used)
{
    cli_write("k.cl", "kernel void k(global int *g, local int *l, global int *x) { x[0] = V; }");
    cli_write("k.sim", "k.cl k 1 1 1 1 1 1 <size=0 fill=0> <size=0> <size=4 fill=0>");
    ASSERT_EXITS(CLI_CHECK("k.sim", "-DV=1"), 0);
    ASSERT_EXITS(CLI_CHECK("k.sim", "-DV=g[0]"), 1);
    ASSERT_FIELD(0, "kind", "out-of-bounds");
    ASSERT_EXITS(CLI_CHECK("k.sim", "-DV=l[0]=1"), 1);
    ASSERT_FIELD(0, "kind", "out-of-bounds");
}

#define HEAD "k.cl\nk\n4 1 1\n1 1 1\n"

Test(sim, a_bad_file_is_refused_with_its_line)
{
    cli_write("k.cl", "kernel void k(global uchar *x, int n) {}");
    const char *const bad[][2] = {
        {"", "1: expected the program's file, and the file ends"},
        {"\nlost.cl k", "2: the program lost.cl is neither beside"},
        {"k.cl\nq\n1 1 1\n1 1 1", "2: the source has no kernel \"q\""},
        {"k.cl k\n4 0 1\n", "2: expected three global sizes of at least 1, not \"0\""},
        {"k.cl k\n4 1 1\n1 1\n<size=4>", "4: expected three local sizes"},
        {"# ARGS: --build-options -DA -DB\n" HEAD, "1: -DB is no option of oclgrind-kernel"},
        {HEAD "7", "5: expected an argument's header"},
        {HEAD "<size=4 fill=0\n<size=4> 1", "5: the header lacks its >"},
        {HEAD "<size=4 fil=0>", "5: expected size=, fill="},
        {HEAD "<fill=0>", "5: an argument needs either size=BYTES or null"},
        {HEAD "<size=4 int uint>", "5: the argument has two types"},
        {HEAD "<size=1 fill=0> 3", "5: an argument has only one of"},
        {HEAD "<size=4 fill=0>\n", "5: kernel k has 2 parameters, and the file gives 1"},
        {HEAD "<size=2>\n1\n256\n<size=4> 1", "7: argument x: \"256\" is no uchar"},
        {HEAD "<size=2> 1\n<size=4> 1",
         "5: argument x: expected 2 values of type uchar, and there are 1"},
        {HEAD "<size=4 range=0:1:4>\n<size=4> 1", "5: argument x: range=0:1:4 does not give the 4"},
        {HEAD "<size=4 range=0:0:0>\n<size=4> 1", "5: argument x: range=0:0:0 does not give"},
        {HEAD "<size=4 range=0:3>\n<size=4> 1", "5: argument x: expected range=START:STEP:END"},
        {HEAD "<size=6 int fill=0>\n<size=4> 1", "5: argument x: 6 bytes do not make whole values"},
        {HEAD "<null>\n<null>", "6: argument n: only a buffer can be null"},
        {HEAD "<null>\n<size=8> 1 2", "6: argument n: int takes 4 bytes, not 8"},
    };
    for (size_t i = 0; i < TWIN_COUNT(bad); i++) {
        cli_write("bad.sim", bad[i][0]);
        ASSERT_EXITS(CLI_CHECK("bad.sim"), 2);
        char message[200];
        snprintf(message, sizeof message, "bad.sim:%s", bad[i][1]);
        ASSERT_SAYS(message);
    }
}
