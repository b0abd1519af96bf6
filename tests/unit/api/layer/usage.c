/* The command line of `cltwin run`: filters, statuses and mistakes. */
#include "tests/unit/api/layer/running.h"

TestSuite(usage, .init = run_set_up, .fini = cli_tear_down);

Test(usage, filters_choose_the_launches_to_check_and_to_save)
{
    ASSERT_EXITS(RUN("--kernel", "b*p,other", "--launch", "2-3,5-", "--sample", "2", "--save",
                     "cases", "--save-all", APP, "thrice", "printf", "thrice"),
                 0);
    ASSERT_COUNT("bump", "match", "launches", 3);
    ASSERT_COUNT("bump", "skipped", "launches", 3);
    ASSERT_FIELD(run_row("greet", "skipped"), "reason", "left out by --kernel");
    ASSERT_EXITS(CLI_CHECK("--quick", "cases"), 0);
    ASSERT_FIELD(0, "case", "bump-2");
    ASSERT_FIELD(1, "case", "bump-5");
    ASSERT_FIELD(2, "case", "bump-7");
}

Test(usage, the_report_says_how_many_launches_had_their_kernel_examined)
{
    ASSERT_EXITS(RUN("--thorough", APP, "thrice"), 0);
    ASSERT_COUNT("bump", "match", "examined", 3);
    ASSERT_EXITS(RUN("--quick", APP, "thrice", "unset"), 0);
    ASSERT_COUNT("bump", "match", "examined", 0);
}

Test(usage, a_suppressed_finding_is_no_failure)
{
    ASSERT_EXITS(RUN("--suppress", "uninitialized", APP, "unset", "unset"), 0);
    ASSERT_COUNT("bump", "match", "launches", 2);
}

Test(usage, the_programs_own_status_comes_first)
{
    ASSERT_EXITS(RUN("--", "sh", "-c", "exit 42"), 42);
    ASSERT_EXITS(RUN("--", "sh", "-c", "kill -TERM $$"), 143);
    ASSERT_EXITS(RUN("--", "true"), 3);
    ASSERT_SAYS("no launch was seen");
}

Test(usage, the_program_keeps_its_cores_and_its_openmp_variables)
{
    ASSERT_EXITS(cli_spawn((const char *[]){"sh", "-c", "nproc >alone; echo close >>alone", NULL}),
                 0);
    ASSERT_EXITS(
        cli_spawn((const char *[]){"env", "OMP_PROC_BIND=close", TWIN_PROGRAM, "run", "--", "sh",
                                   "-c", "nproc >under; echo $OMP_PROC_BIND >>under", NULL}),
        3);
    cr_assert_str_eq(cli_read("under"), cli_read("alone"));
}

Test(usage, snapshots_take_only_the_addresses_that_they_need, .disabled = TWIN_SANITIZED)
{
    ASSERT_EXITS(
        cli_spawn((const char *[]){"prlimit", "--as=8000000000", TWIN_PROGRAM, "run", "--json",
                                   "report.out", "--memory", "64000", APP, "thrice", NULL}),
        0);
    ASSERT_COUNT("bump", "match", "launches", 3);
}

Test(usage, snapshots_and_workers_are_not_held_to_the_limit_on_a_files_size)
{
    ASSERT_EXITS(cli_spawn((const char *[]){"prlimit", "--fsize=4000000", TWIN_PROGRAM, "run",
                                            "--json", "report.out", APP, "thrice", NULL}),
                 0);
    ASSERT_COUNT("bump", "match", "launches", 3);
}

Test(usage, mistakes_are_refused_before_the_program_starts)
{
    static const char *const mistakes[][3] = {
        {"--launch", "5-2", "--launch (CLTWIN_RUN_LAUNCH) needs"},
        {"--launch", "1,,2", "not \"1,,2\""},
        {"--sample", "0", "a whole number from 1 up"},
        {"--memory", "-1", "a whole number from 1 to"},
        {"--kernel", "", "--kernel needs a value"},
        {"--quick", "--thorough", "exclude each other"},
        {"--quick", "--save-all", "needs a folder"},
        {"--save", "pocl.icd/cases", "pocl.icd"},
        {"--suppress", "nonsense", "nonsense"},
    };
    for (size_t i = 0; i < TWIN_COUNT(mistakes); i++) {
        ASSERT_EXITS(RUN(mistakes[i][0], mistakes[i][1], "--", "touch", "started"), 2);
        ASSERT_SAYS(mistakes[i][2]);
    }
    cr_assert_not(twin_file_exists("started"));
    ASSERT_EXITS(CLI_RUN("run"), 2);
    ASSERT_EXITS(RUN("--", "./absent"), 2);
    ASSERT_SAYS("cannot run ./absent");
}

Test(usage, a_checker_that_cannot_work_is_not_passed_over)
{
    setenv("CLTWIN_WORKER", "absent", 1);
    ASSERT_EXITS(RUN("--repair", APP, "thrice"), 2);
    ASSERT_SAYS("right\n");
    ASSERT_SAYS("no worker program absent");
}
