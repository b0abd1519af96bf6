/* What was not checked does not pass: in the exit status, the reports and a resumed run. */
#include "tests/doors/verdicts/fixture.h"

TestSuite(inconclusive, .init = cli_set_up, .fini = cli_tear_down);

/* Rounding decides the whole result, and unsafe maths leaves no step that is certainly wrong. */
static void write_chaos_with_a_simulated_fault(void)
{
    write_case("kernel void k(global float *out) {\n"
               "    float x = out[get_global_id(0)];\n"
               "    for (int i = 0; i < 100; i++) x = 3.9f * x * (1 - x);\n"
               "    out[get_global_id(0)] = x;\n}\n",
               "'options': '-cl-unsafe-math-optimizations', 'global': [16], "
               "'args': {'out': {'count': 16, 'random': [0.1, 0.9]}}");
    cli_alter_source("3.9f", "3.89f");
}

Test(inconclusive, values_that_nothing_decides_fail_in_every_format)
{
    write_chaos_with_a_simulated_fault();
    ASSERT_EXITS(CLI_CHECK("k.json", "--junit", "j.xml", "--sarif", "r.sarif", "--html", "r.html"),
                 4);
    ASSERT_FIELD(0, "verdict", "inconclusive");
    ASSERT_FIELD(0, "gap", "loose-bound");
    ASSERT_FIELD(0, "evidence", "none");
    ASSERT_FIELD(0, "outputs", "different");
    cr_assert_eq(json_integer_value(json_object_get(cli_result(0), "unchecked")), 16);
    ASSERT_SAYS("state a tolerance");
    cr_assert(strstr(cli_read("j.xml"), "<failure type=\"inconclusive\""));
    cr_assert(strstr(cli_read("r.sarif"), "\"ruleId\": \"inconclusive\""));
    cr_assert(strstr(cli_read("r.html"), "badge inconclusive"));
    cr_assert_eq(rename("report.out", "kept.json"), 0);
    ASSERT_EXITS(CLI_RUN("merge", "kept.json"), 4);
    ASSERT_EXITS(CLI_RUN("merge", "kept.json", "--allow-inconclusive", "--junit", "j.xml"), 0);
    cr_assert(strstr(cli_read("j.xml"), "failures=\"0\" errors=\"0\" skipped=\"1\""));
}

Test(inconclusive, a_fault_elsewhere_takes_precedence_in_the_exit_status)
{
    ASSERT_EXITS(CLI_CHECK(CASE("ids3d"), "--budget", "10"), 4);
    ASSERT_FIELD(0, "gap", "budget");
    ASSERT_FIELD(0, "outputs", "identical");
    write_chaos_with_a_simulated_fault();
    ASSERT_EXITS(CLI_CHECK("k.json", CASE("mirror")), 1);
}

Test(inconclusive, quick_says_that_it_did_not_examine_the_kernel)
{
    ASSERT_EXITS(CLI_CHECK(CASE("ids3d"), "--quick"), 0);
    ASSERT_SAYS("the kernel was not examined");
    ASSERT_FIELD(0, "evidence", "bits");
    cr_assert_eq(json_integer_value(json_object_get(cli_result(0), "examined")), 0);
}

Test(inconclusive, a_resumed_run_tries_again_what_the_machine_got_in_the_way_of)
{
    write_case("kernel void k(global int *out) { *out = 1; }",
               "'global': [1], 'args': {'out': {'count': 1}}");
    cli_alter_source("kernel void", "no such type");
    ASSERT_EXITS(CLI_CHECK("k.json", "--resume", "done"), 3);
    ASSERT_SAYS("the device is unusable");
    unsetenv("OPENCL_LAYERS");
    ASSERT_EXITS(CLI_CHECK("k.json", "--resume", "done"), 0);
    ASSERT_FIELD(0, "verdict", "match");
}

Test(inconclusive, a_resumed_run_does_not_keep_a_match_from_under_other_layers)
{
    write_case("kernel void k(global int *out) { *out = 1; }",
               "'global': [1], 'args': {'out': {'count': 1}}");
    ASSERT_EXITS(CLI_CHECK("k.json", "--resume", "done"), 0);
    cli_alter_source("= 1", "= 2");
    ASSERT_EXITS(CLI_CHECK("k.json", "--resume", "done"), 1);
}
