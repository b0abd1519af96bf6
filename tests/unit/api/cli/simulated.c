/* `--simulate`: the checker meets a simulated faulty device as it would a real one. */
#include "tests/unit/api/cli/fixture.h"

TestSuite(simulate, .init = cli_set_up, .fini = cli_tear_down);

Test(simulate, selftest_catches_the_lost_moments_and_passes_the_tree)
{
    ASSERT_EXITS(CLI_RUN("selftest", "--json", "report.out", "--simulate", "local-cas",
                         "moments_atomic", "moments_tree"),
                 1);
    ASSERT_FIELD(0, "device", "cltwin (simulated fault: local-cas)");
    ASSERT_FIELD(0, "verdict", "device-bug");
    ASSERT_FIELD(0, "outputs", "different");
    ASSERT_FIELD(1, "verdict", "match");
    cr_assert_null(cli_result(2), "no real device was asked for");
    ASSERT_SAYS("moments[1] is 0 on the device");
    ASSERT_SAYS("again: cltwin selftest moments_atomic --seed 1 --simulate local-cas");
}

Test(simulate, selftest_catches_an_inaccurate_built_in)
{
    ASSERT_EXITS(
        CLI_RUN("selftest", "--json", "report.out", "--simulate", "inaccurate-builtin", "maths"),
        1);
    ASSERT_FIELD(0, "verdict", "device-bug");
}

Test(simulate, failures_of_the_driver_are_results)
{
    ASSERT_EXITS(CLI_RUN("selftest", "--json", "report.out", "--timeout", "1", "--simulate",
                         "failed-build", "--simulate", "crash", "--simulate", "hang", "--simulate",
                         "device-lost:0", "reduce"),
                 1);
    ASSERT_FIELD(0, "kind", "build-failure");
    ASSERT_FIELD(1, "kind", "crash");
    ASSERT_FIELD(2, "kind", "hang");
    ASSERT_FIELD(3, "kind", "crash");
    for (size_t i = 0; i < 4; i++) {
        ASSERT_FIELD(i, "verdict", "device-bug");
    }
    ASSERT_SAYS("the device is lost (simulated)");
}

Test(simulate, faults_are_listed_and_others_refused)
{
    cli_use_no_driver();
    ASSERT_EXITS(CLI_RUN("devices"), 0);
    ASSERT_SAYS("dropped-barrier");
    ASSERT_EXITS(CLI_RUN("selftest", "--simulate", "fire"), 2);
    ASSERT_SAYS("there is no simulated fault \"fire\"");
}

Test(simulate, selftest_names_the_known_fault_and_the_kernels_with_its_idiom)
{
    cli_write("my tree/add.h", "inline void add(volatile __local REAL *p, REAL v) {\n"
                               "  uint was;\n  do { was = as_uint(*p); }\n"
                               "  while (atomic_cmpxchg((volatile __local uint *)p, was,\n"
                               "                        as_uint(*p + v)) != was);\n}\n");
    cli_write("my tree/sub/k.cl", "#include \"add.h\"\n"
                                  "kernel void risky() { local REAL s[N]; add(s, 1); }\n"
                                  "kernel void share(int n) { select(9 / n, 0, !n); }\n");
    ASSERT_EXITS(CLI_RUN("selftest", "--json", "report.out", "--simulate", "local-cas", "--scan",
                         "my tree", "local_float_sum", "share_or_zero"),
                 1);
    ASSERT_FIELD(1, "verdict", "match");
    ASSERT_SAYS("Known faults of cltwin (simulated fault: local-cas):\n  local_float_sum");
    ASSERT_SAYS("my tree/sub/k.cl:2: local-float-cas: kernel `risky` has");
    ASSERT_SAYS("1 use of the idiom of a failed probe, in 2 kernels");
    cr_assert(strstr(cli_read("report.out"), "my tree/add.h:4"));

    ASSERT_EXITS(CLI_RUN("scan", "my tree"), 1);
    ASSERT_SAYS("kernel `share` has an integer division");
    ASSERT_EXITS(CLI_RUN("scan", "--idiom", "local-float-cas", "my tree/sub"), 0);
    ASSERT_EXITS(CLI_RUN("scan", "my tree/add.h"), 3);
    ASSERT_EXITS(CLI_RUN("scan", "no tree"), 2);
}
