/* What a command leaves when a signal, or a limit of the system, cuts it short. */
#include "tests/unit/api/cli/fixture.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static void set_up(void)
{
    cli_set_up();
    cli_use_no_driver();
    cli_write("k.cl", "kernel void k(global ulong *x, ulong n) {\n"
                      "    for (ulong i = 0; i < n; i++) x[0] = x[0] * x[0] + i;\n}\n");
    cli_write("a.json", "{'source': 'k.cl', 'kernel': 'k', 'global': [1],"
                        " 'args': {'x': {'count': 65536}, 'n': 3}}");
    cli_write("long.json", "{'source': 'k.cl', 'kernel': 'k', 'global': [1],"
                           " 'args': {'x': {'count': 1}, 'n': 1e18}}");
    cr_assert_eq(twin_folder_create("temporary", 0777), TWIN_OK);
}

TestSuite(interrupt, .init = set_up, .fini = cli_tear_down);

static size_t count_files(const char *folder, const char *suffix)
{
    twin_arena arena = {0};
    const char **paths = NULL;
    size_t count = 0;
    twin_folder_list(&arena, folder, suffix, &paths, &count);
    twin_arena_release(&arena);
    return count;
}

/* Signals the command once a case has its record in "done". Gives its exit status, after every
 * process that shares its output has ended. */
static int interrupt(int number, const char *const *argv)
{
    int status = 0, output[2];
    char folder[4096], bytes[4096];
    cr_assert(realpath("temporary", folder) && pipe2(output, O_CLOEXEC) == 0);
    const pid_t child = fork();
    if (child == 0) {
        alarm(300); /* so that a command which ignores the signal fails the test */
        setenv("TMPDIR", folder, 1);
        dup2(output[1], STDOUT_FILENO);
        dup2(output[1], STDERR_FILENO);
        execv(TWIN_PROGRAM, (char *const *)argv);
        _exit(EXIT_FAILURE);
    }
    close(output[1]);
    while (count_files("done", ".stamp") == 0) {
        cr_assert_eq(waitpid(child, &status, WNOHANG), 0);
        usleep(2000);
    }
    kill(child, number);
    while (read(output[0], bytes, sizeof bytes) > 0) {
    }
    close(output[0]);
    cr_assert(waitpid(child, &status, 0) == child && WIFEXITED(status));
    cr_assert_eq(count_files("temporary", ""), 0);
    return WEXITSTATUS(status);
}

#define INTERRUPT(number, ...)                                                                     \
    interrupt(number, (const char *[]){TWIN_PROGRAM, __VA_ARGS__, "--resume", "done", "--json",    \
                                       "so-far.json", NULL})

/* Leaves the report that the command wrote for cli_result(). */
static void assert_report_says_interrupted(void)
{
    ASSERT_EXITS(CLI_RUN("merge", "so-far.json", "--json", "report.out"), 2);
    ASSERT_SAYS("interrupted");
    ASSERT_FIELD(0, "verdict", "match");
}

Test(interrupt, check_reports_what_was_done_and_nothing_of_the_case_in_hand)
{
    cr_assert_eq(INTERRUPT(SIGINT, "check", "a.json", "long.json", "--timeout", "9999"), 130);
    assert_report_says_interrupted();
    cr_assert_null(cli_result(1));
    cr_assert_eq(count_files("done", ".stamp"), 1);
}

Test(interrupt, jobs_end_with_the_command_and_their_results_are_kept)
{
    cr_assert_eq(INTERRUPT(SIGTERM, "check", "long.json", "a.json", "long.json", "--timeout",
                           "9999", "--jobs", "2"),
                 143);
    assert_report_says_interrupted();
    ASSERT_FIELD(0, "case", "a");
    cr_assert_null(cli_result(1));
}

Test(interrupt, fuzz_stops_early)
{
    cr_assert_eq(INTERRUPT(SIGINT, "fuzz", "--count", "1000000000"), 130);
    assert_report_says_interrupted();
}

Test(interrupt, a_limit_on_file_sizes_stops_only_a_larger_file_and_is_named)
{
    const char *script = "ulimit -f 64; \"$0\" check a.json \"$@\"";
    ASSERT_EXITS(cli_spawn((const char *[]){"sh", "-c", script, TWIN_PROGRAM, NULL}), 0);
    ASSERT_EXITS(cli_spawn((const char *[]){"sh", "-c", script, TWIN_PROGRAM, "--save-outputs",
                                            "out", NULL}),
                 2);
    ASSERT_SAYS("ulimit -f");
}
