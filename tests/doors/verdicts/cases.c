/* Each case of tests/corpus/cases gets a verdict, kind and line that its EXPECTED allows. */
#include "tests/doors/verdicts/fixture.h"

TestSuite(cases, .init = cli_set_up, .fini = cli_tear_down);

static bool allows(json_t *expected, json_t *object, const char *key)
{
    json_t *list = json_object_get(expected, key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (json_equal(json_array_get(list, i), json_object_get(object, key))) {
            return true;
        }
    }
    return !list;
}

static void check_all(void)
{
    json_t *all = json_load_file(TWIN_SOURCE_DIR "/tests/corpus/cases/EXPECTED", 0, NULL);
    ASSERT_EXITS(CLI_CHECK(TWIN_SOURCE_DIR "/tests/corpus/cases"), 1);
    size_t count = 0;
    for (json_t *result; (result = cli_result(count)); count++) {
        const char *name = cli_field(count, "case");
        json_t *expected = json_object_get(all, name);
        json_t *first = json_array_get(json_object_get(result, "findings"), 0);
        cr_expect(expected && allows(expected, result, "verdict") &&
                      allows(expected, first, "kind") && allows(expected, first, "line"),
                  "%s is %s: %s", name, cli_field(count, "verdict"), cli_field(count, "message"));
    }
    cr_assert_eq(count, json_object_size(all));
    json_decref(all);
}

Test(cases, are_as_expected_on_pocl)
{
    check_all();
}

Test(cases, are_as_expected_with_no_driver)
{
    cli_use_no_driver();
    check_all();
}

Test(cases, a_race_is_shown_with_both_statements_and_its_variable)
{
    cli_use_no_driver();
    ASSERT_EXITS(CLI_CHECK(CASE("mirror")), 1);
    json_t *findings = json_object_get(cli_result(0), "findings");
    json_t *sites = json_object_get(json_array_get(findings, 0), "sites");
    cr_assert_eq(json_array_size(sites), 2);
    cr_assert_str_eq(json_string_value(json_object_get(json_array_get(sites, 0), "function")),
                     "mirror");
    ASSERT_FIELD(0, "variable", "slice");
    ASSERT_SAYS("^ written by work-item");
    ASSERT_SAYS("^ read by work-item");
    cr_assert_null(strstr(cli_output(), "uninitialized"), "that follows from the race");
}

Test(cases, a_statement_over_several_lines_is_shown_whole)
{
    cli_use_no_driver();
    write_case("kernel void k(global int *out) {\n  out[4] =\n    12345;\n}",
               "'global': [1], 'args': {'out': {'count': 4}}");
    ASSERT_EXITS(CLI_CHECK("k.json"), 1);
    ASSERT_SAYS("statement: out[4] = 12345");
}

Test(cases, quick_checks_the_kernel_only_after_a_difference_or_a_crash)
{
    write_case("kernel void k(global int *out) { *out = get_global_id(0); out[1] = 100; }",
               "'global': [8], 'args': {'out': {'count': 2}}");
    cli_alter_source("= 100;", "= 200;");
    ASSERT_EXITS(CLI_CHECK("--quick", CASE("pad"), "k.json"), 1);
    ASSERT_FIELD(0, "verdict", "match");
    ASSERT_FINDS(1, "kernel-bug", "data-race");
    write_case("kernel void k(global int *out, long far) { out[far] = 1; }",
               "'global': [1], 'args': {'out': {'count': 4}, 'far': '0x100000000000'}");
    ASSERT_EXITS(CLI_CHECK("--quick", "k.json"), 1);
    ASSERT_FINDS(0, "kernel-bug", "out-of-bounds");
}

Test(cases, an_endless_loop_is_the_kernels_fault)
{
    write_case("kernel void k(global volatile uint *out) { for (uint i = 0; i != 3; i = (i + 2) % "
               "8) *out = 1; }",
               "'global': [1], 'args': {'out': {'count': 1}}");
    ASSERT_EXITS(CLI_CHECK("--timeout", "0.3", "k.json"), 1);
    ASSERT_FINDS(0, "kernel-bug", "hang");
}

Test(cases, so_is_a_loop_that_never_repeats_itself_and_outlasts_the_twin)
{
    cli_use_no_driver();
    write_case("kernel void k(global ulong *out) { ulong i = 1, x = 0; for (ulong n = *out; i != "
               "n; i = 5 * i + 2) x ^= i; *out = x; }",
               "'global': [1], 'args': {'out': {'count': 1, 'fill': 0}}");
    ASSERT_EXITS(CLI_CHECK("--timeout", "0.3", "k.json"), 1);
    ASSERT_FINDS(0, "kernel-bug", "hang");
}

Test(cases, a_group_that_waits_for_a_later_one_is_not_portable)
{
    cli_use_no_driver();
    write_case("kernel void k(global int *flag) {\n"
               "  if (get_group_id(0) == 63) atomic_inc(flag);\n"
               "  while (!atomic_or(flag, 0)) {}\n"
               "}",
               "'global': [64], 'local': [1], 'args': {'flag': {'count': 1, 'fill': 0}}");
    ASSERT_EXITS(CLI_CHECK("--timeout", "0.3", "k.json"), 1);
    ASSERT_FINDS(0, "non-portable", "forward-progress");
}
