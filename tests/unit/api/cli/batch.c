/* Many cases over jobs, shards and runs, and their reports merged. */
#include "core/os/machine.h"
#include "core/os/process.h"
#include "tests/unit/api/cli/fixture.h"

#include <signal.h>
#include <unistd.h>

#define CAMPAIGN TWIN_SOURCE_DIR "/api/examples/campaign/"

enum {
    CASES = 5
};

static void write_case(int number, int count)
{
    char name[32], text[256];
    snprintf(name, sizeof name, "my cases/c%d.json", number);
    snprintf(text, sizeof text,
             "{'source': 'k.cl', 'kernel': 'k', 'global': [4], 'args': {'out': {'count': %d}}}",
             count);
    cli_write(name, text);
}

/* All are clean but the third, whose buffer is too short. */
static void set_up(void)
{
    cli_set_up();
    cli_use_no_driver();
    cli_write("my cases/value.h", "#define VALUE 7\n");
    cli_write("my cases/k.cl", "#include \"value.h\"\n"
                               "kernel void k(global int *out) { out[get_global_id(0)] = VALUE; }");
    for (int i = 1; i <= CASES; i++) {
        write_case(i, i == 3 ? 2 : 4);
    }
    twin_text path = {0};
    twin_text_format(&path, TWIN_BINARY_DIR ":%s", getenv("PATH"));
    setenv("PATH", path.data, 1);
    twin_text_release(&path);
}

TestSuite(batch, .init = set_up, .fini = cli_tear_down);

static size_t times_said(const char *words)
{
    size_t count = 0;
    for (const char *at = cli_output(); (at = strstr(at, words)); at++) {
        count++;
    }
    return count;
}

Test(batch, jobs_show_each_result_once_and_report_them_in_order)
{
    ASSERT_EXITS(CLI_CHECK("--jobs", "3", "--html", "r.html", "my cases", "absent.json"), 2);
    for (size_t i = 0; i < CASES; i++) {
        ASSERT_FIELD(i, "case", ((char[]){'c', (char)('1' + i), '\0'}));
        ASSERT_FIELD(i, "verdict", i == 2 ? "kernel-bug" : "match");
    }
    cr_assert_null(cli_result(CASES));
    cr_assert_eq(times_said(": k on twin variants"), CASES, "%s", cli_output());
    cr_assert_eq(times_said("absent.json"), 1, "%s", cli_output());
    cr_assert(strstr(cli_read("r.html"), "#include &quot;value.h&quot;"), "the source is quoted");
}

Test(batch, shards_counted_from_0_or_1_merge_into_every_case_once)
{
    ASSERT_EXITS(CLI_RUN("check", "--shard", "0/2", "--json", "even.json", "my cases"), 0);
    ASSERT_EXITS(CLI_RUN("check", "--shard", "1/2", "--json", "odd.json", "my cases"), 1);
    ASSERT_EXITS(CLI_CHECK("--shard", "2/2", "--profile", "gpu32", "my cases"), 0);
    ASSERT_FIELD(0, "case", "c2");
    cr_assert_eq(rename("report.out", "other.json"), 0);
    ASSERT_EXITS(CLI_RUN("merge", "odd.json", "even.json", "other.json"), 1);
    ASSERT_SAYS("c3: k  kernel-bug    -\n");
    ASSERT_SAYS("c4: k  match         match\n");
    ASSERT_SAYS("7 results: 6 match, 1 kernel-bug");
    ASSERT_EXITS(CLI_RUN("merge", "even.json", "my cases/c1.json"), 2);
    ASSERT_SAYS("c1.json: this is no report");
    ASSERT_EXITS(CLI_CHECK("--shard", "3/2", "my cases"), 2);
    ASSERT_SAYS("--shard needs I/N");
}

Test(batch, a_resumed_run_repeats_only_what_is_missing_or_changed)
{
    ASSERT_EXITS(CLI_CHECK("--resume", "kept", "--shard", "1/2", "my cases"), 1);
    ASSERT_EXITS(CLI_CHECK("--resume", "kept", "--jobs", "2", "my cases"), 1);
    ASSERT_SAYS("3 cases were done by an earlier run");
    cr_assert_eq(times_said("kernel-bug   c3"), 1, "%s", cli_output());
    write_case(3, 4);
    ASSERT_EXITS(CLI_CHECK("--resume", "kept", "my cases"), 0);
    ASSERT_SAYS("4 cases were done");
    ASSERT_EXITS(CLI_RUN("merge", "kept"), 0);
    ASSERT_SAYS("5 results: 5 match");
    cli_write("my cases/value.h", "#define VALUE out[9]\n");
    ASSERT_EXITS(CLI_CHECK("--resume", "kept", "my cases/c1.json"), 1);
}

Test(batch, a_campaign_under_gnu_parallel_is_killed_and_resumes)
{
    const char *const command[] = {CAMPAIGN "parallel.sh", "kept", "3", "check", "my cases", NULL};
    twin_child *first = NULL;
    cr_assert_eq(twin_child_start(&first, command, NULL), TWIN_OK, "%s", twin_last_error());
    twin_arena arena = {0};
    const char **stamps = NULL;
    size_t count = 0;
    for (double deadline = twin_clock_deadline(600); !count && twin_clock_now() < deadline;) {
        usleep(2000);
        twin_folder_list(&arena, "kept", ".stamp", &stamps, &count);
    }
    twin_child_destroy(first);
    twin_arena_release(&arena);
    cr_assert_gt(count, 0);
    ASSERT_EXITS(cli_spawn(command), 1);
    ASSERT_SAYS("5 results: 4 match, 1 kernel-bug");
}

/* Slurm is simulated by the variables that it sets. */
Test(batch, the_tasks_of_a_job_array_cover_every_case)
{
    setenv("SLURM_ARRAY_TASK_COUNT", "2", 1);
    for (const char *const *task = (const char *const[]){"1", "2", NULL}; *task; task++) {
        setenv("SLURM_ARRAY_TASK_ID", *task, 1);
        const char *const command[] = {CAMPAIGN "slurm.sh", "kept", "check", "my cases", NULL};
        ASSERT_EXITS(cli_spawn(command), 0);
    }
    ASSERT_EXITS(CLI_RUN("merge", "kept"), 1);
    ASSERT_SAYS("5 results: 4 match, 1 kernel-bug");
}
