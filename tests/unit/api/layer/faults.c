/* Simulated faults of a device: what is reported and saved, and what --repair makes of them. */
#include "tests/unit/api/layer/running.h"

#include <signal.h>

TestSuite(faults, .init = run_set_up, .fini = cli_tear_down);

Test(faults, a_wrong_launch_is_named_and_its_case_reproduces_it)
{
    run_plant_fault();
    ASSERT_EXITS(RUN("--save", "my cases", "--html", "page", "--junit", "xml", "--sarif", "sarif",
                     APP, "thrice"),
                 APP_IS_WRONG);
    ASSERT_COUNT("bump", "device-bug", "first_launch", 2);
    ASSERT_COUNT("bump", "device-bug", "launches", 1);
    ASSERT_COUNT("bump", "match", "launches", 2);
    ASSERT_SAYS("out[0] is 12 on the device, 11 on the twin");
    ASSERT_SAYS("run again: the same wrong result");
    ASSERT_SAYS("the device first departs here");
    cr_assert(strstr(cli_read("page"), "1 launch, number 2"));
    cr_assert(strstr(cli_read("xml"), "1 launch, number 2"));
    cr_assert(strstr(cli_read("sarif"), "wrong-result"));
    ASSERT_EXITS(CLI_CHECK("my cases"), 1);
    ASSERT_FIELD(0, "case", "bump-2");
    ASSERT_FIELD(0, "verdict", "device-bug");
    cr_assert_null(cli_result(1));
}

Test(faults, a_wrong_result_is_repaired)
{
    run_plant_fault();
    ASSERT_EXITS(
        RUN("--repair", APP, "thrice", "thrice", "memory", "user_events", "queues", "callbacks"),
        0);
    ASSERT_COUNT("bump", "device-bug", "first_launch", 2);
    ASSERT_COUNT("bump", "device-bug", "repaired", 1);
    ASSERT_COUNT("bump", "device-bug", "launches", 1);
    ASSERT_COUNT("bump", "skipped", "repaired", 1);
    ASSERT_COUNT("bump", "match", "launches", 3 * 2 + 6 + 101 + 8 + 10 - 2);
}

Test(faults, earlier_rounding_does_not_excuse_a_larger_error)
{
    /* One step up is within what 200 divisions allow. One part in a thousand is not. */
    cli_alter_source("= x;", "= turn == 5 ? x * 1.001f : as_float(as_int(x) + 1);");
    ASSERT_EXITS(RUN(APP, "rounding"), 1);
    ASSERT_COUNT("grow", "match", "launches", 4);
    ASSERT_FIELD(run_row("grow", "match"), "outputs", "close");
    ASSERT_COUNT("grow", "device-bug", "first_launch", 5);
    ASSERT_COUNT("grow", "match", "examined", 4);
}

Test(faults, rounding_in_one_buffer_does_not_excuse_another)
{
    cli_alter_source(
        "x; ones[get_global_id(0)] = 1;",
        "as_float(as_int(x) + 1); ones[get_global_id(0)] = turn == 5 ? 0x1.000002p0f : 1;");
    ASSERT_EXITS(RUN(APP, "rounding"), 1);
    ASSERT_COUNT("grow", "match", "launches", 4);
    ASSERT_COUNT("grow", "device-bug", "first_launch", 5);
}

Test(faults, an_image_is_repaired)
{
    cli_alter_source("+ 7);", "+ 8);");
    ASSERT_EXITS(RUN("--repair", APP, "images"), 0);
    ASSERT_COUNT("shift", "device-bug", "repaired", 1);
}

Test(faults, the_environment_alone_repairs_and_remembers)
{
    run_plant_fault();
    setenv("OPENCL_LAYERS", TWIN_ALTERING_LAYER ":" TWIN_LAYER, 1);
    setenv("CLTWIN_RUN_REPAIR", "1", 1);
    setenv("CLTWIN_TRUST_DIR", "trust", 1);
    setenv("CLTWIN_VERDICT_SECONDS", "600", 1);
    ASSERT_EXITS(cli_spawn((const char *[]){TWIN_APP, "thrice", NULL}), 0);
    cr_assert_str_eq(cli_output(), "right\n");
    setenv("CLTWIN_LOG", "1", 1);
    ASSERT_EXITS(cli_spawn((const char *[]){TWIN_APP, "thrice", NULL}), 0);
    ASSERT_SAYS("cltwin: distrusted: bump");
}

Test(faults, the_twin_stands_in_for_a_failed_build)
{
    run_sabotage("build");
    ASSERT_EXITS(RUN(APP, "thrice"), APP_IS_WRONG);
    ASSERT_EXITS(RUN("--repair", APP, "thrice", "printf", "linked", "clones"), 0);
    ASSERT_SAYS("hello 71\n");
    ASSERT_SAYS("the device is unusable");
    ASSERT_COUNT("bump", "skipped", "repaired", 5);
    ASSERT_COUNT("linked", "skipped", "repaired", 1);
}

Test(faults, the_twin_stands_in_for_a_refused_launch)
{
    run_sabotage("refuse");
    ASSERT_EXITS(RUN("--repair", APP, "thrice"), 0);
    ASSERT_COUNT("bump", "device-bug", "repaired", 1);
    ASSERT_COUNT("bump", "skipped", "repaired", 2);
    ASSERT_SAYS("CL_OUT_OF_RESOURCES");
}

Test(faults, a_crash_of_the_driver_is_repaired)
{
    run_sabotage("crash");
    ASSERT_EXITS(RUN("--repair", APP, "thrice"), 0);
    ASSERT_FIELD(run_row("bump", "device-bug"), "kind", "crash");
    ASSERT_COUNT("bump", "device-bug", "repaired", 1);
    ASSERT_COUNT("bump", "skipped", "repaired", 2);
}

Test(faults, a_program_on_the_guarded_driver_survives_its_death)
{
    run_sabotage("kill");
    setenv("SABOTAGE_LOG", "launches", 1);
    setenv("SABOTAGE_AT", "9", 1);
    setenv("CLTWIN_TRUST", "0", 1);
    setenv("CLTWIN_VENDORS", "libpocl.so.2", 1);
    setenv("OCL_ICD_VENDORS", TWIN_BINARY_DIR "/guarded/", 1);
    ASSERT_EXITS(cli_spawn((const char *[]){TWIN_APP, "linked", "memory", "threads", "images",
                                            "unseen", NULL}),
                 0);
    cr_assert(strstr(cli_read("launches"), "K."), "%s", cli_read("launches"));
}

Test(faults, the_twin_stands_in_for_a_missing_device)
{
    cli_use_no_driver();
    ASSERT_EXITS(RUN("--repair", APP, "thrice"), 0);
    ASSERT_SAYS("right\n");
}

Test(faults, the_launch_in_flight_survives_a_crash)
{
    run_sabotage("crash");
    ASSERT_EXITS(RUN("--save", "cases", APP, "thrice"), 128 + SIGSEGV);
    ASSERT_FIELD(run_row("bump", "device-bug"), "kind", "crash");
    cr_assert(twin_file_exists("cases/bump-1.json"));
}

Test(faults, a_crash_that_does_not_repeat_blames_nobody)
{
    run_sabotage("crash-once");
    ASSERT_EXITS(RUN("--save", "cases", APP, "thrice"), 128 + SIGSEGV);
    ASSERT_COUNT("bump", "mismatch", "first_launch", 3);
    cr_assert(twin_file_exists("cases/bump-3.json"));
}

Test(faults, a_signal_ends_the_program_and_leaves_a_report)
{
    /* It is passed on to the shell, and `wait` then returns. */
    ASSERT_EXITS(RUN("--", "sh", "-c",
                     "trap 'kill $!; exit 7' TERM; \"$0\" thrice; sleep 100 & kill $PPID; wait",
                     TWIN_APP),
                 7);
    ASSERT_COUNT("bump", "match", "launches", 3);
}

Test(faults, the_launch_in_flight_survives_a_hang)
{
    run_sabotage("hang");
    ASSERT_EXITS(RUN("--timeout", "0.2", "--save", "cases", APP, "thrice"), 128 + SIGKILL);
    ASSERT_SAYS("launch 1, of bump, has run for 0.2 s");
    ASSERT_SAYS("device-bug: hang: ");
    cr_assert(twin_file_exists("cases/bump-1.json"));
}
