/* The layer follows what programs do, and leaves them as they were. */
#include "tests/unit/api/layer/running.h"

TestSuite(following, .init = run_set_up, .fini = cli_tear_down);

Test(following, the_program_sees_nothing_of_the_layer)
{
    ASSERT_EXITS(RUN("--", "sh", "-c", "\"$0\" unseen printf > out 2> errors", TWIN_APP), 0);
    cr_assert_str_eq(cli_read("out"), "hello 71\nright\n");
    cr_assert_str_eq(cli_read("errors"), "");
    ASSERT_COUNT("bump", "match", "launches", 1);
    ASSERT_COUNT("greet", "match", "first_launch", 3);
    cr_assert(strstr(cli_field(run_row("bump", "skipped"), "reason"), "INVALID_WORK_GROUP_SIZE"));
}

Test(following, sub_buffers_aliases_host_memory_images_clones_and_tasks_are_checked)
{
    ASSERT_EXITS(RUN(APP, "memory", "images", "clones"), 0);
    ASSERT_COUNT("bump", "match", "launches", 8);
    ASSERT_COUNT("shift", "match", "launches", 1);
    ASSERT_SAYS("9 of 9 launches checked");
}

Test(following, user_events_queues_threads_and_callbacks_neither_deadlock_nor_mislead)
{
    ASSERT_EXITS(RUN(APP, "user_events", "queues", "threads", "callbacks"), 0);
    ASSERT_COUNT("bump", "match", "launches", 101 + 8 + 403 + 10);
    cr_assert_null(cli_result(1));
}

Test(following, a_launch_that_cannot_be_checked_is_counted_and_explained)
{
    ASSERT_EXITS(RUN(APP, "shared", "cancelled"), 4);
    ASSERT_COUNT("bump", "skipped", "launches", 1);
    ASSERT_FIELD(run_row("bump", "inconclusive"), "gap", "unsupported");
    ASSERT_SAYS("shared virtual memory");
    ASSERT_EXITS(RUN("--allow-inconclusive", APP, "shared"), 3);
    ASSERT_EXITS(RUN("--allow-inconclusive", APP, "shared", "thrice"), 0);
    ASSERT_SAYS("3 of 4 launches checked");
}

Test(following, a_device_is_not_blamed_for_two_buffers_over_one_array)
{
    ASSERT_EXITS(RUN(APP, "twofold"), 4);
    ASSERT_SAYS("run again by itself, it is right");
}

Test(following, a_write_to_a_read_only_buffer_is_found_and_its_saved_case_shows_it)
{
    ASSERT_EXITS(RUN("--save", "saved", APP, "flags"), 1);
    ASSERT_SAYS("CL_MEM_READ_ONLY");
    ASSERT_EXITS(CLI_CHECK("saved/bump-1.json"), 1);
    ASSERT_SAYS("CL_MEM_READ_ONLY");
}

Test(following, the_local_size_that_the_driver_chooses_is_probed)
{
    ASSERT_EXITS(RUN(APP, "grouping"), 0);
    ASSERT_FIELD(run_row("sizes", "match"), "outputs", "identical");
}

Test(following, linked_programs_and_headers_that_have_gone_are_checked)
{
    ASSERT_EXITS(RUN(APP, "linked", "included"), 0);
    ASSERT_COUNT("linked", "match", "launches", 1);
    ASSERT_COUNT("included", "match", "launches", 1);
}

Test(following, a_cached_binary_is_checked_once_its_source_has_been_seen)
{
    setenv("CLTWIN_CACHE_DIR", "own cache", 1);
    ASSERT_EXITS(cli_spawn((const char *[]){TWIN_APP, "cached", NULL}), 0);
    ASSERT_EXITS(RUN(APP, "cached"), 4);
    ASSERT_SAYS("made from a binary");
    ASSERT_EXITS(RUN("--rebuild", APP, "cached"), 0);
    ASSERT_EXITS(RUN(APP, "cached"), 0);
    ASSERT_SAYS("from the binary\n");
    ASSERT_COUNT("included", "match", "launches", 1);
}

Test(following, child_processes_and_a_sudden_exit_lose_no_launch)
{
    ASSERT_EXITS(RUN(APP, "children"), 0);
    ASSERT_COUNT("bump", "match", "launches", 9);
}

Test(following, a_byte_that_nobody_set_is_found_through_kernels_and_copies)
{
    ASSERT_EXITS(RUN(APP, "all_set"), 0);
    ASSERT_EXITS(RUN("--save", "cases", APP, "unset"), 1);
    ASSERT_FIELD(run_row("bump", "kernel-bug"), "kind", "uninitialized");
    ASSERT_SAYS("in[63]");
    ASSERT_EXITS(CLI_CHECK("cases/bump-2.json"), 1);
    ASSERT_FIELD(0, "kind", "uninitialized");
}

Test(following, a_warning_is_shown_though_the_launch_matches)
{
    ASSERT_EXITS(RUN(APP, "warning"), 0);
    ASSERT_SAYS("warning: aliasing: type punning");
}

Test(following, a_wild_kernel_is_reported_and_the_program_goes_on)
{
    ASSERT_EXITS(RUN(APP, "wild", "thrice"), 1);
    ASSERT_SAYS("right\n");
    ASSERT_FIELD(run_row("wild", "kernel-bug"), "kind", "out-of-bounds");
    ASSERT_COUNT("wild", "kernel-bug", "launches", 2);
    ASSERT_COUNT("bump", "match", "launches", 3);
}
