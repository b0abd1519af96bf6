/* `cltwin fuzz`, on PoCL, on simulated faulty devices and with no device. */
#include "tests/unit/api/cli/fixture.h"

#include <sys/stat.h>
#include <unistd.h>

TestSuite(fuzz, .init = cli_set_up, .fini = cli_tear_down);

#define CLI_FUZZ(...) CLI_RUN("fuzz", "--json", "report.out", __VA_ARGS__)

/* Without these, a kernel is quick to compile, and PoCL has no known fault to meet. */
#define SIMPLE "--without", "barriers,vectors,floats,structs,helpers,loops,builtins,conversions"

static void write_case(const char *statement)
{
    char source[256];
    snprintf(source, sizeof source,
             "kernel void k(global int *out) { int i = get_global_id(0); %s }", statement);
    cli_write("k.cl", source);
    cli_write("k.json",
              "{'source': 'k.cl', 'kernel': 'k', 'global': [8], 'args': {'out': {'count': 8}}}");
}

Test(fuzz, each_kernel_is_a_case_that_check_can_run_again)
{
    ASSERT_EXITS(CLI_FUZZ("--seed", "5", "--count", "4", "--shard", "2/2", "--save", "kept",
                          "--save-all", SIMPLE),
                 0);
    ASSERT_FIELD(0, "case", "fuzz-5-2");
    ASSERT_FIELD(1, "case", "fuzz-5-4");
    ASSERT_FIELD(1, "verdict", "match");
    cr_assert_null(cli_result(2));
    cr_assert_neq(access("kept/fuzz-5-1.json", F_OK), 0);
    ASSERT_EXITS(CLI_CHECK("kept/fuzz-5-4.json"), 0);
}

Test(fuzz, a_budget_leaves_a_kernel_inconclusive)
{
    cli_use_no_driver();
    write_case("for (int n = 0; n < 100000; n++) out[i] += n ^ out[i];");
    ASSERT_EXITS(CLI_FUZZ("k.json", "--count", "0", "--budget", "1000"), 4);
    ASSERT_FIELD(0, "gap", "budget");
    ASSERT_SAYS("--budget 1000");
}

Test(fuzz, a_finding_is_reduced_saved_and_grouped)
{
    cli_use_no_driver();
    ASSERT_EXITS(CLI_FUZZ("--simulate", "crash", "--count", "1", "--reduce", "0.5", "--save",
                          "kept", SIMPLE),
                 1);
    ASSERT_FIELD(0, "verdict", "device-bug");
    ASSERT_FIELD(0, "kind", "crash");
    cr_assert(strstr(cli_field(0, "cause"), "crash"));
    ASSERT_SAYS("reduced from");
    ASSERT_SAYS("again: cltwin fuzz --first 1 --count 1 --seed 1 --simulate crash --without");
    ASSERT_SAYS("by likely cause:\n  crash");
    cr_assert_eq(access("kept/fuzz-1-1.json", F_OK), 0);
    cr_assert_eq(access("kept/reduced/fuzz-1-1.json", F_OK), 0);
}

Test(fuzz, a_difference_that_no_bound_decides_is_counted_apart)
{
    cli_use_no_driver();
    write_case("");
    /* No record shows the sine, and the bound of its statement has a division by zero. */
    cli_write(
        "k.cl",
        "kernel void k(global float *out) {\n"
        "    out[get_global_id(0)] = 1 / fmod(3e6f * sin(0.5f + out[get_global_id(0)]), 1); }");
    ASSERT_EXITS(CLI_FUZZ("k.json", "--simulate", "inaccurate-builtin", "--count", "1"), 4);
    ASSERT_FIELD(0, "verdict", "inconclusive");
    ASSERT_SAYS("2 inconclusive");
}

/* A compiler that spoils the first twin that it is given stands in for a fault of the emitters. */
Test(fuzz, a_fault_of_the_twin_is_not_the_devices)
{
    cli_write("cc", "#!/bin/sh\n"
                    "for word; do case $word in *.c)\n"
                    "  if mkdir \"$0.first\" 2>/dev/null; then sed -i 's/ ^ / | /g' \"$word\"; fi\n"
                    "esac; done\n"
                    "exec cc \"$@\"\n");
    cr_assert_eq(chmod("cc", 0700), 0);
    setenv("CLTWIN_CC", "./cc", 1);
    ASSERT_EXITS(CLI_FUZZ("--count", "1", SIMPLE), 1);
    cr_assert(strstr(cli_field(0, "device"), "twin variants"), "%s", cli_output());
    ASSERT_FIELD(0, "verdict", "mismatch");
    ASSERT_SAYS("this is a bug in cltwin itself");
    ASSERT_FIELD(1, "verdict", "skipped");
}

Test(fuzz, a_users_kernel_is_checked_and_then_varied)
{
    cli_use_no_driver();
    write_case("out[i] = 3 * i + 1;");
    ASSERT_EXITS(CLI_FUZZ("k.json", "--count", "1", "--save", "kept", "--save-all"), 0);
    ASSERT_FIELD(0, "case", "k");
    ASSERT_FIELD(1, "case", "k-1-1");
    ASSERT_FIELD(1, "verdict", "match");
    cr_assert_eq(access("kept/k-1-1.json", F_OK), 0);

    write_case("out[0] = i;");
    ASSERT_EXITS(CLI_FUZZ("k.json", "--count", "1"), 1);
    ASSERT_FIELD(0, "kind", "data-race");
    ASSERT_FIELD(1, "verdict", "skipped");
    cr_assert_null(strstr(cli_output(), "bug in cltwin"));
}

Test(fuzz, bad_usage_is_refused)
{
    cli_use_no_driver();
    ASSERT_EXITS(CLI_RUN("fuzz", "--without", "loops,barrier"), 2);
    ASSERT_SAYS("--without: there is no feature \"barrier\"");
    ASSERT_EXITS(CLI_RUN("fuzz", "--save-all"), 2);
    ASSERT_EXITS(CLI_RUN("fuzz", "--count", "many"), 2);
    ASSERT_EXITS(CLI_RUN("fuzz", "missing.json"), 2);
    ASSERT_EXITS(CLI_RUN("fuzz", "--count", "0"), 3);
    ASSERT_EXITS(CLI_RUN("fuzz", "--list-features"), 0);
    ASSERT_SAYS("float-atomics");
}
