/* cltwin-bench itself: what it verifies and refuses. Nothing here depends on a time. */
#include "core/os/process.h"
#include "tests/tools/support/harness.h"

#include <criterion/criterion.h>
#include <string.h>

#define BENCH TWIN_BINARY_DIR "/cltwin-bench"

static void expect(const char *const *argv, int status, const char *const *phrases)
{
    twin_text output = {0};
    int exit_code;
    TWIN_ASSERT_OK(twin_process_run(argv, 120, &output, &exit_code));
    cr_assert_eq(exit_code, status, "%s", twin_text_string(&output));
    for (; *phrases; phrases++) {
        cr_assert_not_null(strstr(twin_text_string(&output), *phrases), "no `%s` in:\n%s", *phrases,
                           twin_text_string(&output));
    }
    twin_text_release(&output);
}

Test(bench_command, verifies_a_kernel_that_accumulates_over_repeated_launches)
{
    const char *path = TWIN_SOURCE_DIR "/kernels/histogram.json", *bench = BENCH;
    expect((const char *[]){bench, "--plain", "--runs=2", "--device=Portable", path, NULL}, 0,
           (const char *[]){"median of 2", "Plain |", "PoCL", "| histogram", "Mean ratio", NULL});
}

Test(bench_command, gives_no_time_for_a_different_output)
{
    const char *path = TWIN_SOURCE_DIR "/tests/unit/bench/who.json", *bench = BENCH;
    expect((const char *[]){bench, "--runs=1", "--device=Portable", path, NULL}, 1,
           (const char *[]){"differs |", "out[0] is 2, not 1", NULL});
}

Test(bench_command, times_a_first_launch_and_an_empty_one)
{
    const char *path = TWIN_SOURCE_DIR "/tests/tools/bench/empty/one_item.json", *bench = BENCH;
    expect((const char *[]){bench, "--mode=cold", "--twin-only", path, NULL}, 0,
           (const char *[]){"with no cache", "| one_item", NULL});
    expect((const char *[]){bench, "--mode=empty", "--twin-only", "--runs=1", path, NULL}, 0,
           (const char *[]){"Microseconds", "| one_item", NULL});
}

Test(bench_command, refuses_bad_input_by_name)
{
    const char *bench = BENCH;
    expect((const char *[]){bench, "--mode=hot", NULL}, 2, (const char *[]){"`hot`", NULL});
    expect((const char *[]){bench, "--runs=0", NULL}, 2, (const char *[]){"--runs takes", NULL});
    expect((const char *[]){bench, "--twin-only", "absent.json", NULL}, 2,
           (const char *[]){"absent.json", NULL});
}
