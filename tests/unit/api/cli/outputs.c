/* No command destroys a user's file: see core/output.h. */
#include "tests/unit/api/cli/fixture.h"

#include <sys/stat.h>
#include <unistd.h>

#define CASE(source, data)                                                                         \
    "{'source': '" source "', 'kernel': 'k', 'global': [4], 'args': {'out': " data "}}"

static void set_up(void)
{
    cli_set_up();
    cli_use_no_driver();
    cli_write("k.cl", "#include \"empty.h\"\n#include \"step.h\"\n"
                      "kernel void k(global int *out) { out[get_global_id(0)] += STEP; }\n");
    cli_write("empty.h", "");
    cli_write("step.h", "#define STEP 2\n");
    cli_write("k.json", CASE("k.cl", "{'count': 4}"));
}

TestSuite(outputs, .init = set_up, .fini = cli_tear_down);

static unsigned mode_of(const char *path)
{
    struct stat facts;
    cr_assert_eq(stat(path, &facts), 0, "there is no %s", path);
    return facts.st_mode & ACCESSPERMS;
}

/* The program is $0. */
static int shell(const char *script)
{
    return cli_spawn((const char *[]){"sh", "-c", script, TWIN_PROGRAM, NULL});
}

Test(outputs, a_slip_is_refused_before_any_work_and_changes_nothing)
{
    cli_write("other.json", CASE("k.cl", "{'count': 4}"));
    cli_write("main.c", "int main(void) { return 0; }\n");
    cli_write("Makefile", "k.o: \\\n  k.cl\n\tcltwin embed\n");
    cli_write("rules", "");
    cli_write("k-reduced.md", "# My notes\n");
    cli_write("fuzz-1-1.cl", "/* mine */\n");
    cr_assert_eq(symlink("empty.h", "soft"), 0);
    cr_assert_eq(link("empty.h", "hard"), 0);

    /* The file at risk, what is said, and the command. */
    static const char *const slips[][10] = {
        {"other.json", "after --json left out?", "check", "--json", "other.json", "k.json"},
        {"k.cl", "k.cl is not an HTML report", "check", "--html", "k.cl", "k.json"},
        {"step.h", "step.h is not a JUnit report", "selftest", "--junit", "step.h"},
        {"other.json", "not a SARIF report", "fuzz", "--sarif", "other.json"},
        {"empty.h", "soft is the input empty.h", "check", "k.json", "--json", "soft"},
        {"empty.h", "hard is the input empty.h", "check", ".", "--json", "hard"},
        {"rules", "is an input", "check", "k.json", "--suppressions", "rules", "--json", "rules"},
        {"step.h", "step.h is not a twin", "translate", "k.cl", "-o", "step.h"},
        {"empty.h", "is an input", "translate", "k.cl", "-o", "empty.h"},
        {"empty.h", "is an input", "embed", "k.cl", "--name", "k", "-o", "empty.h"},
        {"Makefile", "not a list", "embed", "k.cl", "--name=k", "-ok.o", "--depfile", "Makefile"},
        {"main.c", "not a standalone program", "export", "k.json", "-o", "main.c"},
        {"empty.h", "is an input", "export", "k.json", "-o", "empty.h"},
        {"k.json", "not a JSON report", "import", "other.json", "rules", "--json", "k.json"},
        {"k.json", "not a JSON report", "run", "--json", "k.json", "--", "true"},
        {"k.json", "not a list of idioms", "scan", "k.cl", "--json", "k.json"},
        {"k.json", "not a saved profile", "devices", "--save-profile", "k.json"},
        {"main.c", "not a man page", "manual", "-o", "main.c"},
        {"k.json", "may be your own work", "check", "k.cl", "--save-case", "k.json"},
        {"k-reduced.md", "may be your own work", "reduce", "k.json", "-o", "."},
        {"k.json", "need a folder of their own", "check", ".", "--resume", "./"},
        {"k.json", "are one file", "check", "k.json", "--json", "r", "--html", "./r"},
        {"k.json", "are one file", "check", "k.json", "--json", "-", "--html", "/dev/stdout"},
        {"k.json", "are one file", "check", "k.cl", "./k.cl", "--save-case", "new"},
        {"k.json", "looks like an option", "check", "k.json", "--json", "--quick"},
    };
    for (size_t i = 0; i < TWIN_COUNT(slips); i++) {
        const char *const *slip = slips[i];
        const char *before = cli_read(slip[0]);
        ASSERT_EXITS(CLI_RUN(slip[2], slip[3], slip[4], slip[5], slip[6], slip[7], slip[8]), 2);
        ASSERT_SAYS(slip[1]);
        cr_assert_null(strstr(cli_output(), "match"), "%s", cli_output());
        cr_assert_str_eq(cli_read(slip[0]), before);
    }
    ASSERT_EXITS(CLI_RUN("fuzz", "--count", "1", "--save", ".", "--save-all"), 2);
    cr_assert_str_eq(cli_read("fuzz-1-1.cl"), "/* mine */\n");
    cr_assert_not(twin_file_exists("fuzz-1-1.json"));
}

Test(outputs, an_earlier_output_of_the_same_kind_is_replaced)
{
    cr_assert_eq(twin_file_write("r.json", "", 0), TWIN_OK);
    for (int round = 0; round < 2; round++) {
        const char *seed = round ? "8" : "7";
        ASSERT_EXITS(CLI_RUN("check", "k.json", "--seed", seed, "--json", "r.json", "--junit",
                             "r.xml", "--html", "r.html", "--sarif", "r.sarif", "--save-outputs",
                             "arrays"),
                     0);
        ASSERT_EXITS(CLI_RUN("translate", "k.cl", "-o", "k.c", round ? "--fast" : "-DX"), 0);
        ASSERT_EXITS(CLI_RUN("export", "k.json", "--seed", seed, "-o", "repro.c"), 0);
        ASSERT_EXITS(CLI_RUN("scan", "k.cl", "--json", "scan.json"), 0);
        ASSERT_EXITS(CLI_RUN("check", "k.cl", "--save-case", "made.json"), 0);
        ASSERT_EXITS(CLI_RUN("fuzz", "k.json", "--count", "1", "--save", "f", "--save-all"), 0);
    }
    cr_assert(strstr(cli_read("r.json"), "--seed 8"));
    cli_write("old.out", cli_read(TWIN_SOURCE_DIR "/tests/formats/samples/1/report.json"));
    ASSERT_EXITS(CLI_RUN("merge", "r.json", "--json", "old.out"), 0);
    cr_assert_null(strstr(cli_read("old.out"), "blur_rows"));

    ASSERT_EXITS(CLI_RUN("check", "k.json", "--html", "r.json"), 2);
    ASSERT_EXITS(CLI_RUN("merge", ".", "--json", "r.json"), 2);
    ASSERT_SAYS("r.json is an input");
}

Test(outputs, an_array_that_cltwin_did_not_write_is_kept)
{
    cli_write("big.json", CASE("k.cl", "{'count': 8}"));
    ASSERT_EXITS(CLI_RUN("check", "big.json", "--save-outputs", "others"), 0);
    ASSERT_EXITS(CLI_RUN("check", "k.json", "--save-outputs", "arrays"), 0);
    cr_assert_eq(rename("others/big.k.twin.out.npy", "arrays/k.twin.out.npy"), 0);
    const uint64_t size = twin_file_stat("arrays/k.twin.out.npy").size;
    ASSERT_EXITS(CLI_RUN("check", "k.json", "--save-outputs", "arrays"), 2);
    ASSERT_SAYS("arrays/k.twin.out.npy exists with other contents");
    cr_assert_eq(twin_file_stat("arrays/k.twin.out.npy").size, size);
}

Test(outputs, a_reduction_is_replaced_only_while_it_is_unedited)
{
    cli_write("k.json", CASE("k.cl", "{'count': 3}"));
    ASSERT_EXITS(CLI_RUN("reduce", "k.json", "-o", "out"), 1);
    ASSERT_EXITS(CLI_RUN("reduce", "k.json", "-o", "out"), 1);
    static const char *const files[] = {"out/k-reduced.cl", "out/k-reduced.json", "out/k-reduced.c",
                                        "out/k-reduced.md"};
    for (size_t i = 0; i < TWIN_COUNT(files); i++) {
        const char *before = cli_read(files[i]);
        cr_assert_eq(twin_file_append(files[i], "\t\n"), TWIN_OK);
        ASSERT_EXITS(CLI_RUN("reduce", "k.json", "-o", "out"), 2);
        ASSERT_SAYS(files[i]);
        cr_assert_eq(strlen(cli_read(files[i])), strlen(before) + 2);
        cr_assert_eq(twin_file_write(files[i], before, strlen(before)), TWIN_OK);
    }
}

Test(outputs, streams_are_written_in_place)
{
    ASSERT_EXITS(CLI_RUN("check", "k.json", "--json", "/dev/null", "--html", "/dev/null"), 0);
    ASSERT_EXITS(shell("\"$0\" check k.json --json /dev/stdout | cat >report.out"), 0);
    ASSERT_FIELD(0, "verdict", "match");
    ASSERT_EXITS(shell("mkfifo p; cat p >report.out & \"$0\" check k.json --json p; wait"), 0);
    ASSERT_FIELD(0, "verdict", "match");
    ASSERT_EXITS(shell("echo first >log; \"$0\" manual -o /dev/stdout >>log"), 0);
    cr_assert(strstr(cli_read("log"), "first\n.TH CLTWIN"));
}

Test(outputs, a_failed_write_leaves_the_old_file_whole)
{
    ASSERT_EXITS(CLI_RUN("translate", "k.cl", "-o", "k.c"), 0);
    const char *before = cli_read("k.c");
    cr_assert_eq(symlink("k.c", "link.c"), 0);
    ASSERT_EXITS(shell("ulimit -f 1; \"$0\" translate k.cl --fast -o link.c"), 2);
    ASSERT_SAYS("ulimit -f");
    cr_assert_str_eq(cli_read("k.c"), before);
}

Test(outputs, saved_arrays_are_private_and_spare_each_other_and_the_inputs)
{
    umask(022);
    cli_write("b/k.json", CASE("../k.cl", "{'count': 8}"));
    ASSERT_EXITS(CLI_RUN("check", "k.json", "b", "--save-outputs", "arrays", "--jobs", "2"), 0);
    cr_assert_eq(twin_file_stat("arrays/k_2.twin.out.npy").size,
                 twin_file_stat("arrays/k.twin.out.npy").size + 4 * sizeof(int));
    cr_assert_eq(mode_of("arrays"), 0700);
    cr_assert_eq(mode_of("arrays/k.twin.out.npy"), 0600);

    cli_write("next.json", CASE("k.cl", "{'file': 'arrays/k.twin.out.npy'}"));
    ASSERT_EXITS(CLI_RUN("check", "k.json", "next.json", "--save-outputs", "arrays"), 2);
    ASSERT_SAYS("arrays/k.twin.out.npy is an input");
    cr_assert_null(strstr(cli_output(), "match"));

    ASSERT_EXITS(CLI_RUN("fuzz", "k.json", "b", "--count", "1", "--save", "f", "--save-all"), 0);
    cr_assert_eq(mode_of("f"), 0700);
    cr_assert_eq(mode_of("f/k-1-1.json"), 0600);
    cr_assert_eq(mode_of("f/k_2-1-1.cl"), 0600);
}
