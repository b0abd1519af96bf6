/* `cltwin reduce`, on simulated devices and on PoCL. */
#include "tests/unit/api/cli/fixture.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* A simulated device then needs no compiler for each candidate. */
static void set_up(void)
{
    cli_set_up();
    setenv("CLTWIN_ENGINE", "interpreted", 1);
}

TestSuite(reduce, .init = set_up, .fini = cli_tear_down);

static size_t count_lines(const char *path)
{
    size_t lines = 0;
    for (const char *at = cli_read(path); (at = strchr(at, '\n')); at++) {
        lines++;
    }
    return lines;
}

static size_t count_files(const char *folder, const char *suffix)
{
    twin_arena arena = {0};
    const char **paths = NULL;
    size_t count = 0;
    cr_assert_eq(twin_folder_list(&arena, folder, suffix, &paths, &count), TWIN_OK);
    twin_arena_release(&arena);
    return count;
}

static void write_wide_sum(void)
{
    cli_write("lib/wide.h", "typedef struct { int bias; long scale; int spare; } Job;\n"
                            "#define WIDEN(x) ((long)(x) * job.scale)\n"
                            "long combine(long a, long b);\n");
    cli_write("lib/combine.cl", "#include \"wide.h\"\n"
                                "long combine(long a, long b) { return a ^ (b & 1); }\n");
    cli_write("lib/sum.cl",
              "#include \"wide.h\"\n"
              "kernel void sum(global long *out, global const int *in, global const int *again,\n"
              "                read_only image2d_t mask, Job job) {\n"
              "    size_t i = get_global_id(0);\n"
              "    long extra = read_imageui(mask, (int2)(i % 8, 1)).x + again[i];\n"
              "    if (in[i] > LIMIT) extra += job.bias;\n"
              "    out[i] = combine(WIDEN(in[i]), extra);\n"
              "}\n");
    cli_write("a `b`.json",
              "{'source': 'lib/sum.cl', 'link': [{'source': 'lib/combine.cl'}], 'kernel': 'sum',"
              " 'options': '-DLIMIT=3 -cl-mad-enable', 'global': [256], 'args': {"
              " 'out': {'count': 256}, 'in': {'count': 100000, 'range': [1, 1]},"
              " 'again': {'same': 'in'}, 'job': {'fields': {'bias': 2, 'scale': 5000000000}},"
              " 'mask': {'image': {'size': [8, 8], 'type': 'UNSIGNED_INT8'}, 'fill': 1}}}");
}

Test(reduce, a_launch_with_units_headers_images_and_structs_becomes_one_small_file)
{
    write_wide_sum();
    ASSERT_EXITS(CLI_RUN("reduce", "a `b`.json", "-o", "out", "--simulate", "narrow-long"), 1);
    ASSERT_SAYS(" lines, 256 work-items  0 tries  the first check\n");
    cr_assert_eq(count_files("out", ""), 4);
    const char *source = cli_read("out/a `b`-reduced.cl"),
               *made = cli_read("out/a `b`-reduced.json");
    cr_assert(count_lines("out/a `b`-reduced.cl") <= 5 && !strstr(source, "mask"), "%s", source);
    cr_assert(strstr(made, "\"global\": [1]") && !strstr(made, "options"), "%s", made);
    ASSERT_EXITS(CLI_CHECK("out", "--simulate", "narrow-long"), 1);
    ASSERT_FIELD(0, "verdict", "device-bug");
    ASSERT_FIELD(0, "kind", "wrong-result");

    const char *report = cli_read("out/a `b`-reduced.md");
    cr_assert(strstr(report, "| Driver version | " TWIN_VERSION_TEXT " |"), "%s", report);
    cr_assert(strstr(report, "cc 'a `b`-reduced'.c") && strstr(report, source), "%s", report);

    cli_build("out/a `b`-reduced.c");
    cli_use_twin_driver("narrow-long");
    ASSERT_EXITS(CLI_REPRO("simulated"), 1);
    ASSERT_SAYS("]: expected 5000000000, actual 705032704");
    cli_use_twin_driver(NULL);
    ASSERT_EXITS(CLI_REPRO("0"), 0);
}

static void write_mirror(const char *barrier)
{
    char source[400];
    snprintf(source, sizeof source,
             "kernel void k(global int *out, global int *log) {\n"
             "    local int row[4];\n"
             "    int me = get_local_id(0);\n"
             "    log[me] = 3 * me;\n"
             "    row[me] = me + 1;\n"
             "    %s\n"
             "    out[me] = row[3 - me];\n"
             "}\n",
             barrier);
    cli_write("k.cl", source);
    cli_write("k.json", "{'source': 'k.cl', 'kernel': 'k', 'global': [4], 'local': [4],"
                        " 'args': {'out': {'count': 4}, 'log': {'count': 4}}}");
}

static const char barrier[] = "barrier(CLK_LOCAL_MEM_FENCE);";

/* Without the barrier the device would differ just as well, but the kernel would have a race. */
Test(reduce, the_kernel_stays_clean)
{
    write_mirror(barrier);
    ASSERT_EXITS(CLI_RUN("reduce", "k.json", "-o", ".", "--simulate", "dropped-barrier"), 1);
    const char *source = cli_read("k-reduced.cl");
    cr_assert(strstr(source, barrier) && !strstr(source, "log"), "%s", source);
    cr_assert(strstr(cli_read("k.cl"), "log[me]"), "the input is left alone");
    ASSERT_EXITS(CLI_CHECK("k-reduced.json", "--profile", "gpu32"), 0);
}

Test(reduce, a_fault_of_the_kernel_is_kept_with_its_variable)
{
    write_mirror("");
    cli_use_no_driver();
    ASSERT_EXITS(CLI_RUN("reduce", "k.json", "-o", "out"), 1);
    cr_assert_leq(count_lines("out/k-reduced.cl"), 6);
    ASSERT_EXITS(CLI_CHECK("out"), 1);
    ASSERT_FIELD(0, "kind", "data-race");
    ASSERT_SAYS("`row[");
}

Test(reduce, an_endless_loop_is_kept)
{
    cli_write("k.cl", "kernel void k(global int *out) {\n    out[1] = 5;\n"
                      "    for (uchar i = 0; i < 300; i++) out[0] += i;\n}\n");
    cli_write("k.json",
              "{'source': 'k.cl', 'kernel': 'k', 'global': [1], 'args': {'out': {'count': 2}}}");
    cli_use_no_driver();
    ASSERT_EXITS(CLI_RUN("reduce", "k.json", "-o", "out", "--threads", "1"), 1);
    cr_assert_not(strstr(cli_read("out/k-reduced.cl"), "= 5"));
    ASSERT_EXITS(CLI_CHECK("out"), 1);
    ASSERT_FIELD(0, "kind", "hang");
}

Test(reduce, a_kernel_that_was_not_examined_is_inconclusive_and_left_alone)
{
    write_mirror(barrier);
    ASSERT_EXITS(
        CLI_RUN("reduce", "k.json", "-o", "out", "--simulate", "dropped-barrier", "--budget", "1"),
        4);
    ASSERT_SAYS("is not known to fail");
    cr_assert_not(twin_folder_exists("out"));
}

Test(reduce, a_kernel_with_a_suppressed_race_is_not_called_well_defined)
{
    cli_write("k.cl", "kernel void k(global long *out, global int *last) {\n"
                      "    *last = get_global_id(0);\n"
                      "    out[get_global_id(0)] += 1;\n}\n");
    cli_write(
        "k.json",
        "{'source': 'k.cl', 'kernel': 'k', 'global': [2], 'suppress': ['data-race variable=last'],"
        " 'args': {'out': {'count': 2, 'fill': 4294967295}, 'last': {'count': 1}}}");
    ASSERT_EXITS(
        CLI_RUN("reduce", "k.json", "-o", "out", "--simulate", "narrow-long", "--time", "0.001"),
        1);
    cr_assert(strstr(cli_read("out/k-reduced.md"), "findings of its own that were suppressed"),
              "%s", cli_read("out/k-reduced.md"));
}

Test(reduce, crashes_and_failed_builds_are_kept)
{
    static const char *const faults[][2] = {{"crash", "crash"}, {"failed-build", "build-failure"}};
    write_mirror(barrier);
    for (size_t i = 0; i < TWIN_COUNT(faults); i++) {
        ASSERT_EXITS(CLI_RUN("reduce", "k.json", "-o", "out", "--simulate", faults[i][0]), 1);
        cr_assert_str_eq(cli_read("out/k-reduced.cl"), "kernel void k()\n{\n}\n");
        ASSERT_EXITS(CLI_CHECK("out", "--simulate", faults[i][0]), 1);
        ASSERT_FIELD(0, "kind", faults[i][1]);
    }
}

/* The layer's fault is simulated, and is there on any processor. */
Test(reduce, a_wrong_result_on_pocl_leaves_the_users_caches_alone)
{
    cli_write("k.cl", "kernel void k(global int *out) { out[1] = 5; out[0] = 77; }");
    cli_write("k.json",
              "{'source': 'k.cl', 'kernel': 'k', 'global': [1], 'args': {'out': {'count': 2}}}");
    cli_alter_source("77", "78");
    cr_assert_eq(twin_folder_create("cache", 0777), TWIN_OK);
    setenv("POCL_CACHE_DIR", "cache", 1);
    setenv("TMPDIR", "cache", 1);
    ASSERT_EXITS(CLI_RUN("reduce", "k.json", "-o", "out", "--threads", "1"), 1);
    cr_assert_str_eq(cli_read("out/k-reduced.cl"),
                     "kernel void k(global int *out)\n{\n    out[0] = 77;\n}\n");
    cr_assert_eq(count_files("cache", ""), 0);
}

/* Gives the wait status of a reduction that gets a signal once it has a case on disk. */
static int signal_reduction(int number)
{
    static const char moments[] = TWIN_SOURCE_DIR "/kernels/moments_atomic.json";
    int status = 0;
    const pid_t child = fork();
    if (child == 0) {
        setenv("TMPDIR", ".", 1);
        if (freopen("printed", "w", stdout)) {
            execl(TWIN_PROGRAM, TWIN_PROGRAM, "reduce", moments, "-o", "out", "--simulate",
                  "local-cas", (char *)NULL);
        }
        _exit(EXIT_FAILURE);
    }
    while (!twin_file_exists("out/moments_atomic-reduced.json")) {
        cr_assert_eq(waitpid(child, &status, WNOHANG), 0);
        usleep(2000);
    }
    kill(child, number);
    cr_assert_eq(waitpid(child, &status, 0), child);
    return status;
}

Test(reduce, an_interrupt_finishes_with_the_best_so_far)
{
    const int status = signal_reduction(SIGTERM);
    cr_assert(WIFEXITED(status) && WEXITSTATUS(status) == 128 + SIGTERM);
    cr_assert(strstr(cli_read("printed"), "It was interrupted"));
    cr_assert(twin_file_exists("out/moments_atomic-reduced.c"));
}

Test(reduce, a_kill_leaves_one_whole_case_that_fails)
{
    const int status = signal_reduction(SIGKILL);
    cr_assert(WIFSIGNALED(status));
    ASSERT_EXITS(CLI_CHECK("out", "--simulate", "local-cas"), 1);
    ASSERT_FIELD(0, "verdict", "device-bug");
    cr_assert_null(cli_result(1));
}

Test(reduce, a_case_that_passes_and_bad_usage_write_nothing)
{
    write_mirror(barrier);
    ASSERT_EXITS(CLI_RUN("reduce", "k.json", "-o", "out", "--simulate", "narrow-long"), 0);
    ASSERT_SAYS("k.json does not fail, so there is nothing to reduce");
    ASSERT_EXITS(CLI_RUN("reduce", "k.json"), 2);
    ASSERT_EXITS(CLI_RUN("reduce", "k.json", "-o", "k.cl"), 2);
    ASSERT_EXITS(CLI_RUN("reduce", "k.json", "-o", "out", "--threads", "0"), 2);
    cr_assert_not(twin_folder_exists("out"));

    cr_assert_eq(rename("k.cl", "k-reduced.cl"), 0);
    cli_write("k.json", "{'source': 'k-reduced.cl', 'kernel': 'k', 'global': [4], 'args': {}}");
    ASSERT_EXITS(CLI_RUN("reduce", "k.json", "-o", "."), 2);
    ASSERT_SAYS("k-reduced.cl is an input");
}
