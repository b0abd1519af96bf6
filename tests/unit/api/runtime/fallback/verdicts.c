/* Launches whose results differ: the twin's stands at once, and the verdict comes later. */
#include "api/runtime/runtime.h"
#include "tests/unit/api/runtime/fallback/fixture.h"

#include <math.h>

TestSuite(verdicts, .init = policy_set_up, .fini = policy_tear_down);

static twin_context *by_default(const char *fault)
{
    twin_context_options options = policy_options(fault);
    options.policy = TWIN_POLICY_DEFAULT;
    return fixture_context_with(&options);
}

static void expect_counts(twin_context *context, twin_counts expected)
{
    const twin_counts *counts = twin_context_counts(context);
    cr_assert(memcmp(counts, &expected, sizeof expected) == 0,
              "verified %d, unverified %d, fallen back %d, unjudged %d\n%s", (int)counts->verified,
              (int)counts->unverified, (int)counts->fallen_back, (int)counts->unjudged,
              policy_heard());
}

/* The worker program, and so the judge, never answers. */
Test(verdicts, a_judge_holds_nobody_up_and_its_silence_earns_no_trust)
{
    const char *path = twin_scratch_write(&policy_scratch, "worker", "#!/bin/sh\nexec sleep 900\n");
    cr_assert_eq(chmod(path, S_IRWXU), 0);
    setenv("CLTWIN_WORKER", path, 1);
    setenv("CLTWIN_VERDICT_SECONDS", "0", 1);
    twin_context *context = policy_context("narrow-long");
    twin_buffer *x;
    twin_kernel *kernel = policy_kernel(context, "triple", &x);
    for (int i = 0; i < 5; i++) {
        TWIN_ASSERT_OK(fixture_launch(kernel, TWIN_MODE_DEFAULT, ITEMS));
        cr_assert_eq(twin_kernel_last_run(kernel)->verdict, TWIN_VERDICT_INCONCLUSIVE);
    }
    policy_expect(x, 243 * 0x100000001);
    expect_counts(context, (twin_counts){.unjudged = 5});
    cr_assert(context->pending && !context->pending->next);
    cr_assert_str_empty(policy_heard());
    fixture_release();
    ASSERT_HEARD("unverified triple: the results differ, and the context ended before");
}

Test(verdicts, a_conviction_reaches_the_counts_and_the_callback)
{
    twin_context *context = by_default("narrow-long");
    twin_buffer *x, *y;
    twin_kernel *triple = policy_kernel(context, "triple", &x);
    twin_kernel *add = policy_kernel(context, "add", &y);
    ASSERT_LAUNCHES(triple, "ttt");
    ASSERT_LAUNCHES(add, "vvvvv");
    expect_counts(context, (twin_counts){.verified = 5, .fallen_back = 3});
    ASSERT_HEARD("wrong-result triple: program.cl:1: device-bug");
}

Test(verdicts, one_launch_can_be_verified_on_demand)
{
    twin_context_options options = policy_options("narrow-long");
    options.policy = TWIN_POLICY_FALLBACK;
    twin_context *context = fixture_context_with(&options);
    twin_buffer *x;
    twin_kernel *kernel = policy_kernel(context, "triple", &x);
    ASSERT_LAUNCHES(kernel, "d");
    TWIN_ASSERT_OK(twin_buffer_fill(x, 0, 32, &(int64_t){0x100000001}, 8));
    twin_launch_options now = TWIN_LAUNCH_OPTIONS_INIT(TWIN_MODE_DEFAULT);
    now.verify = 1;
    TWIN_ASSERT_OK(twin_kernel_launch(kernel, &(twin_range){.dims = 1, .global = {ITEMS}}, &now));
    const twin_run *run = twin_kernel_last_run(kernel);
    cr_assert(run->verdict == TWIN_VERDICT_DEVICE_BUG && run->kept == TWIN_MODE_HOST);
    cr_assert_eq(twin_run_sample_at(twin_run_finding_at(run, 0)->difference, 1)->offset, 8);
    policy_expect(x, 0x300000003);
    expect_counts(context, (twin_counts){.unverified = 1, .fallen_back = 1});
}

/* The simulated device's cos() is inexact, but within the tolerance.
 */
Test(verdicts, an_acquittal_earns_trust)
{
    twin_context *context = policy_context("inaccurate-builtin");
    twin_kernel *kernel =
        fixture_kernel(context, "kernel void k(global float *x) { *x = cos(*x); }", "k");
    TWIN_ASSERT_OK(FIXTURE_SET(kernel, twin_arg_buffer(fixture_buffer(context, NULL, 4))));
    twin_launch_options rough = TWIN_LAUNCH_OPTIONS_INIT(TWIN_MODE_DEFAULT);
    rough.tolerance.relative = 0.01;
    for (int i = 0; i < 5; i++) {
        TWIN_ASSERT_OK(twin_kernel_launch(kernel, &(twin_range){.dims = 1, .global = {1}}, &rough));
        cr_assert_eq(twin_kernel_last_run(kernel)->kept, i < 3 ? TWIN_MODE_HOST : TWIN_MODE_DEVICE);
        twin_context_collect_verdicts(context, INFINITY);
    }
    expect_counts(context, (twin_counts){.verified = 3, .unverified = 2});
    cr_assert_str_empty(policy_heard());
}

Test(verdicts, a_header_that_has_changed_gets_no_device_blamed)
{
    twin_scratch_write(&policy_scratch, "n.h", "#define N 3");
    const char *path = twin_scratch_write(
        &policy_scratch, "k.cl", "#include \"n.h\"\nkernel void k(global long *x) { *x *= N; }");
    twin_context *context = by_default("narrow-long");
    twin_program *program;
    twin_kernel *kernel;
    TWIN_ASSERT_OK(twin_program_load(&program, context, &path, 1, NULL));
    TWIN_ASSERT_OK(twin_kernel_create(&kernel, program, "k"));
    twin_scratch_write(&policy_scratch, "n.h", "#define N 5");
    twin_buffer *x = fixture_buffer(context, &(int64_t){1}, 8);
    TWIN_ASSERT_OK(FIXTURE_SET(kernel, twin_arg_buffer(x)));
    TWIN_ASSERT_OK(fixture_launch(kernel, TWIN_MODE_DEFAULT, 1));
    twin_context_collect_verdicts(context, INFINITY);
    FIXTURE_EXPECT(x, int64_t, 3);
    ASSERT_HEARD("unverified k: the results differ, and were not judged: a header has changed");
    twin_kernel_destroy(kernel);
    twin_program_destroy(program);
}

/* The payload of a NaN is the device's to choose. */
Test(verdicts, a_difference_that_does_not_count_earns_trust_too)
{
    twin_context *context = policy_context("narrow-long");
    twin_kernel *kernel = fixture_kernel(
        context,
        "kernel void k(global float *x, long n) { x[0]++; x[1] = nan((uint)(n * n >> 32)); }", "k");
    twin_buffer *x = fixture_buffer(context, NULL, 8);
    TWIN_ASSERT_OK(FIXTURE_SET(kernel, twin_arg_buffer(x), twin_arg_int(1 << 20)));
    ASSERT_LAUNCHES(kernel, "tttdd");
    cr_assert_str_empty(policy_heard());
}
