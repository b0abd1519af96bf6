/* Programs that load binaries, with and without --rebuild. */
#include "tests/unit/api/layer/running.h"

static void set_up(void)
{
    run_set_up();
    setenv("CLTWIN_CACHE_DIR", "own cache", 1);
}

TestSuite(binaries, .init = set_up, .fini = cli_tear_down);

static void fill_the_programs_cache(void)
{
    ASSERT_EXITS(cli_spawn((const char *[]){TWIN_APP, "cached", NULL}), 0);
}

Test(binaries, an_unknown_binary_is_named_as_the_cause_with_the_programs_cache)
{
    cli_write("caches/layer_app/kernels", "");
    setenv("XDG_CACHE_HOME", "caches", 1);
    fill_the_programs_cache();
    cr_assert_neq(RUN(APP, "cached"), 0);
    ASSERT_SAYS("Delete the program's cached binaries (look in caches/layer_app)");
}

Test(binaries, a_binary_of_the_twins_driver_holds_its_source)
{
    cli_use_twin_driver(NULL);
    fill_the_programs_cache();
    ASSERT_EXITS(RUN(APP, "cached"), 0);
    ASSERT_SAYS("from the binary\n");
    ASSERT_COUNT("included", "match", "launches", 1);
}

Test(binaries, a_program_that_cannot_rebuild_is_started_again_with_its_binary)
{
    fill_the_programs_cache();
    cr_assert_neq(RUN("--rebuild", APP, "only_binary"), APP_IS_WRONG, "%s", cli_output());
    ASSERT_SAYS("starting it again with its binaries\nright\n");
    ASSERT_SAYS("made from a binary");
}

Test(binaries, a_program_that_has_launched_is_not_refused_unless_it_has_rebuilt)
{
    fill_the_programs_cache();
    cr_assert_neq(RUN("--rebuild", APP, "thrice", "only_binary"), APP_IS_WRONG, "%s", cli_output());
    ASSERT_COUNT("bump", "match", "launches", 3);
    cr_assert_null(strstr(cli_output(), "refused"), "%s", cli_output());
}

Test(binaries, a_program_that_reads_a_pipe_is_not_started_again)
{
    fill_the_programs_cache();
    const char *script = "echo | \"$0\" run --rebuild -- \"$1\" only_binary";
    ASSERT_EXITS(cli_spawn((const char *[]){"sh", "-c", script, TWIN_PROGRAM, TWIN_APP, NULL}),
                 APP_IS_WRONG);
    ASSERT_SAYS("run it without --rebuild");
    ASSERT_SAYS("no launch was seen: --rebuild refused a binary");
}

Test(binaries, a_binary_that_the_process_has_just_fetched_is_known_without_a_cache)
{
    setenv("CLTWIN_CACHE_DIR", "pocl.icd/no folder", 1);
    ASSERT_EXITS(RUN("--rebuild", APP, "cached", "only_binary"), 0);
    ASSERT_COUNT("included", "match", "launches", 2);
}

Test(binaries, the_known_caches_are_turned_off_unless_the_user_has_chosen)
{
    setenv("PYOPENCL_NO_CACHE", "0", 1);
    RUN("--", "sh", "-c", "echo $CACHELEVEL $CLESPERANTO_NO_CACHE $PYOPENCL_NO_CACHE");
    ASSERT_SAYS("0 1 0\n");
}
