/* `cltwin check` against a real driver: where it is right, where it is made wrong, and where it is
 * wrong by itself. */
#include "tests/unit/api/cli/fixture.h"

#define BENCH(name) (TWIN_SOURCE_DIR "/tests/tools/bench/cases/" name ".json")
#define DRIVER_BUG(name) (TWIN_SOURCE_DIR "/kernels/faults/" name ".json")

TestSuite(bench, .init = cli_set_up, .fini = cli_tear_down);
TestSuite(pocl, .init = cli_set_up, .fini = cli_tear_down);

static void assert_all_identical(size_t count)
{
    for (size_t i = 0; i < count; i++) {
        ASSERT_FIELD(i, "verdict", "match");
        ASSERT_FIELD(i, "outputs", "identical");
    }
    cr_assert_null(cli_result(count));
}

Test(bench, a_sample_matches_bit_for_bit)
{
    ASSERT_EXITS(CLI_CHECK(BENCH("gemm_tiled"), BENCH("histogram")), 0);
    assert_all_identical(2);
    cr_assert(strstr(cli_field(0, "device_version"), "PoCL"));
}

Test(bench, thirteen_match_bit_for_bit_and_three_within_what_is_allowed)
{
    if (!getenv("CLTWIN_LONG_TESTS")) {
        cr_skip_test("the target check_bench runs this");
    }
    ASSERT_EXITS(CLI_CHECK(BENCH("conv2d"), BENCH("gemm_naive"), BENCH("gemm_tiled"), BENCH("hash"),
                           BENCH("histogram"), BENCH("lattice3d"), BENCH("mandelbrot"),
                           BENCH("reduce"), BENCH("saxpy"), BENCH("scan"), BENCH("spmv"),
                           BENCH("stencil"), BENCH("transpose")),
                 0);
    assert_all_identical(13);
    ASSERT_EXITS(CLI_CHECK(BENCH("nbody"), BENCH("moments"), BENCH("options")), 0);
}

Test(pocl, moments_with_the_later_slots_zero_are_named)
{
    cli_alter_source("add_local(&sums[m], terms[m]);", "if (m < 2) add_local(&sums[m], terms[m]);");
    ASSERT_EXITS(CLI_RUN("selftest", "moments_atomic", "--json", "report.out"), 1);
    ASSERT_FIELD(0, "kind", "wrong-result");
    ASSERT_SAYS("moments[2] is 0 on the device, 13667 on the twin");
    ASSERT_SAYS("4 of 6 elements of `moments` differ: the tail from 2 on, all zero on the device");
    ASSERT_SAYS("again: cltwin selftest moments_atomic --seed 1");
}

Test(pocl, one_ulp_in_one_field_is_found_and_the_command_repeats_it)
{
    cli_write("it's.cl", "typedef struct { char tag; float mass; } Body;\n"
                         "kernel void k(global Body *b) { b[get_global_id(0)].mass = 1.0f; }\n");
    cli_alter_source("1.0f", "get_global_id(0) == 70 ? 0x1.000002p0f : 1.0f");
    ASSERT_EXITS(
        CLI_CHECK("it's.cl", "--global", "96", "--save-outputs", "out", "--junit", "junit.xml"), 1);
    ASSERT_SAYS("b[70].mass is 1.0000001 on the device, 1 on the twin (1 ULP)");
    ASSERT_FIELD(0, "again", "cltwin check 'it'\\''s.cl' --kernel k --seed 1 --global 96");
    cr_assert(strstr(cli_read("junit.xml"), "failures=\"1\""));
    cr_assert(twin_file_exists("out/it's.k.twin.b.npy") &&
              twin_file_exists("out/it's.k.device.b.npy"));
    ASSERT_EXITS(CLI_CHECK("it's.cl", "--global", "96", "--ulps", "1"), 0);
    ASSERT_FIELD(0, "outputs", "close");
}

Test(pocl, a_simulated_crash_hang_or_failed_build_does_not_stop_the_other_cases)
{
    static const char *const faults[][2] = {
        {"out[1L << 44] = 1;", "crash"},
        {"while (((volatile global int *)out)[1] == 0) {}", "hang"},
        {"caf\xE9 <&> \x01", "build-failure"},
    };
    cli_write("a.cl", "kernel void k(global int *out) { out[0] = 1; /* here */ }");
    cli_write("b.cl", "kernel void k(global int *out) { out[0] = 1; }");
    cli_write("a.json",
              "{'source': 'a.cl', 'kernel': 'k', 'global': [1], 'args': {'out': {'count': 2}}}");
    cli_write("b.json",
              "{'source': 'b.cl', 'kernel': 'k', 'global': [1], 'args': {'out': {'count': 2}}}");
    ASSERT_EXITS(CLI_CHECK("b.json"), 0); /* fills the driver's cache, for the short limit below */
    for (size_t i = 0; i < TWIN_COUNT(faults); i++) {
        cli_alter_source("/* here */", faults[i][0]);
        bool hangs = strcmp(faults[i][1], "hang") == 0;
        ASSERT_EXITS(CLI_CHECK("--timeout", hangs ? "1" : "60", "."), 1);
        ASSERT_FIELD(0, "kind", faults[i][1]);
        ASSERT_FIELD(1, "verdict", "match");
    }
}

/* The delay is simulated, and longer than a running kernel would get before it is convicted. */
Test(pocl, a_driver_that_is_slow_to_start_a_kernel_has_not_hung)
{
    cli_write("a.cl", "kernel void k(global int *out) { out[0] = 1; /* here */ }");
    cli_alter_source("/* here */", "");
    setenv("ALTER_START_SECONDS", "10", 1);
    ASSERT_EXITS(CLI_CHECK("--timeout", "0.1", "--global", "1", "a.cl"), 0);
    ASSERT_FIELD(0, "verdict", "match");
}

/* Whether these bugs show depends on the driver's version and on the processor. So where the device
 * is right, this can only check that cltwin says so, and it logs which those were. */
Test(pocl, the_drivers_own_miscompiles_are_caught)
{
    ASSERT_EXITS(CLI_CHECK("--timeout", "2", DRIVER_BUG("padded_collatz"),
                           DRIVER_BUG("padded_lookup"), DRIVER_BUG("pairwise_total"),
                           DRIVER_BUG("rank_search")) <= 1,
                 true);
    size_t caught = 0;
    for (size_t i = 0; i < 4; i++) {
        if (strcmp(cli_field(i, "verdict"), "match") == 0) {
            ASSERT_FIELD(i, "outputs", "identical");
            cr_log_warn("%s: this driver gets it right here", cli_field(i, "case"));
            continue;
        }
        ASSERT_FIELD(i, "verdict", "device-bug");
        cr_assert(strstr(cli_field(i, "message"), "the device"), "%s", cli_output());
        caught++;
    }
    if (strstr(cli_field(0, "device_version"), "PoCL") &&
        strstr(cli_field(0, "driver_version"), "3.1")) {
        cr_assert_gt(caught, 0, "%s", cli_output());
    }
}

Test(pocl, the_kernels_that_other_drivers_miscompile_match)
{
    ASSERT_EXITS(CLI_CHECK(DRIVER_BUG("record_edit"), DRIVER_BUG("share_or_zero"),
                           DRIVER_BUG("twiddle_twice"), DRIVER_BUG("two_exchanges")),
                 0);
}

Test(pocl, the_twin_sees_the_source_as_the_device_does_in_any_folder)
{
    cli_write("my case/inc dir/far.h", "#define FAR 100\r\n");
    cli_write("my case/near.h", "#define NEAR 20\n");
    cli_write("my case/first.cl",
              "\xEF\xBB\xBF// caf\xE9\r\n#include \"near.h\"\r\n#include <far.h>\r\n");
    cli_write("my case/k.cl", "\xEF\xBB\xBFkernel void k(global int *out) {\r\n"
                              "#if POCL_DEVICE_ADDRESS_BITS == 64\r\n"
                              "  out[0] = FAR + NEAR + N;\r\n#endif\r\n}\r\n");
    cli_write(
        "my case/k.json",
        "\xEF\xBB\xBF{'source': ['first.cl', 'k.cl'], 'options': '-DN=3 -I \\'inc dir\\'',\r\n"
        "'kernel': 'k', 'global': [1], 'args': {'out': {'count': 1}},\r\n"
        "'expect': {'out': {'values': [123]}}}\r\n");
    ASSERT_EXITS(CLI_CHECK("my case"), 0);
}

Test(pocl, a_kernel_that_needs_what_the_device_lacks_is_skipped)
{
    cli_write("k.cl", "kernel void k(global int *out) { out[0] = sub_group_reduce_add(1); }");
    ASSERT_EXITS(CLI_CHECK("k.cl", "--options", "-cl-std=CL3.0"), 3);
    ASSERT_FIELD(0, "verdict", "skipped");
    cr_assert(strstr(cli_field(0, "reason"), "sub_group_reduce_add"), "%s", cli_output());
}

Test(pocl, a_saved_profile_stands_in_for_the_device)
{
    ASSERT_EXITS(CLI_RUN("devices"), 0);
    ASSERT_SAYS("PoCL");
    ASSERT_SAYS("embedded32");
    ASSERT_EXITS(CLI_RUN("devices", "--save-profile", "pocl.profile"), 0);
    cli_use_no_driver();
    ASSERT_EXITS(
        CLI_RUN("selftest", "probe_size_t", "--profile", "pocl.profile", "--json", "report.out"),
        0);
    cr_assert(strstr(cli_field(0, "device_version"), "PoCL"));
}
