/* The policy `sample`: what earns and loses trust, the schedule of checks, and queued launches. */
#include "api/runtime/runtime.h"
#include "tests/unit/api/runtime/fallback/fixture.h"

#include <math.h>

TestSuite(sampling, .init = policy_set_up, .fini = policy_tear_down);

/* A kernel `k` with this body, on a simulated device that gets nothing in it wrong. */
static twin_kernel *kernel_with(const char *body, twin_buffer **x)
{
    twin_context *context = policy_context("device-lost:100000");
    const char *source = twin_arena_format(
        &policy_scratch.arena,
        "typedef struct { int on; float level; } knobs;\n"
        "int twice(int v, int limit) { return v > limit ? v : 2 * v; }\n"
        "kernel void k(global int *x, int n, knobs knob) { int i = get_global_id(0); x[i]++; %s }",
        body);
    twin_kernel *kernel = fixture_kernel(context, source, "k");
    *x = fixture_buffer(context, NULL, sizeof(int32_t[ITEMS]));
    TWIN_ASSERT_OK(FIXTURE_SET(kernel, twin_arg_buffer(*x), twin_arg_int(0),
                               twin_arg_bytes((int32_t[2]){0}, 8)));
    return kernel;
}

static const char *launch_with(twin_kernel *kernel, int n)
{
    TWIN_ASSERT_OK(twin_kernel_set(kernel, "n", twin_arg_int(n)));
    return policy_launches(kernel, 1);
}

Test(sampling, an_argument_that_steers_nothing_keeps_its_trust)
{
    twin_buffer *x;
    twin_kernel *kernel = kernel_with("if (i & 1) x[i] += n;", &x);
    ASSERT_LAUNCHES(kernel, "vvvd");
    cr_assert_str_eq(launch_with(kernel, 1000), "d");
}

Test(sampling, an_argument_that_may_open_a_branch_loses_it_until_that_is_covered)
{
    twin_buffer *x;
    twin_kernel *kernel = kernel_with("x[i] += twice(i, n - 5);", &x);
    ASSERT_LAUNCHES(kernel, "vvvd");
    cr_assert_str_eq(launch_with(kernel, 1), "v");
    cr_assert_str_eq(launch_with(kernel, 0), "d");
    cr_assert_str_eq(launch_with(kernel, 6), "v");
    cr_assert_str_eq(launch_with(kernel, 7), "d");
}

Test(sampling, a_counter_is_verified_when_it_turns_a_comparison)
{
    twin_buffer *x;
    twin_kernel *kernel = kernel_with("if (n % 100 == 99) x[i] = 0;", &x);
    for (int n = 0; n < 300; n++) {
        const char *went = launch_with(kernel, n);
        cr_assert(n < 70 || n == 100 || *went == (n == 99 ? 'v' : 'd'), "launch %d: %s", n, went);
    }
}

Test(sampling, the_members_of_a_struct_steer_too)
{
    twin_buffer *x;
    twin_kernel *kernel = kernel_with("if (knob.level * 2 > 3) x[i] = 0;", &x);
    for (int step = 0; step < 180; step++) {
        const float knob[] = {0, (float)step / 100 + 0.005F};
        TWIN_ASSERT_OK(twin_kernel_set(kernel, "knob", twin_arg_bytes(knob, sizeof knob)));
        const char *went = policy_launches(kernel, 1);
        cr_assert(step < 40 || step > 150 || *went == (step == 150 ? 'v' : 'd'), "step %d", step);
    }
}

Test(sampling, a_branch_on_data_is_waited_for)
{
    twin_buffer *x;
    twin_kernel *never = kernel_with("if (x[i] < 0) x[i] = 0;", &x);
    ASSERT_LAUNCHES(never, "vvvvvvvvvvvvvvvvvd");
    twin_kernel *sixth = kernel_with("if (x[i] > 5) x[i] = 0;", &x);
    ASSERT_LAUNCHES(sixth, "vvvvvvd");
    sixth = kernel_with("if (x[i] > 5) x[i] = 0;", &x);
    ASSERT_LAUNCHES(sixth, "vd");
}

/* Of 200 s of launches of 1 ms, with checks of 10 ms, 0.2% pays for 40. */
Test(sampling, checks_back_off_until_their_cost_spaces_them)
{
    twin_policy_settings settings = twin_policy_defaults();
    settings.policy = TWIN_POLICY_SAMPLE;
    const twin_launch_class class = {0};
    twin_sampling sampling = {0};
    twin_sampling_start(&sampling, 1);
    char first[24] = "";
    int late_checks = 0;
    for (size_t launch = 0; launch < 204000; launch++) {
        twin_advice advice = twin_sampling_advise(&sampling, &settings, class, false);
        if (advice == TWIN_ADVICE_RUN) {
            twin_sampling_ran(&sampling, &settings, 0.001);
        } else {
            twin_sampling_compared(&sampling, &settings, class, advice, 0.01);
            twin_sampling_passed(&sampling, &settings, class, &(twin_branch_coverage){0},
                                 &(twin_verification){0});
            late_checks += launch >= 4000;
        }
        if (launch + 1 < sizeof first) {
            first[launch] = advice == TWIN_ADVICE_RUN ? 'd' : 'v';
        }
    }
    cr_assert_str_eq(first, "vvvdvddvddddvddddddddvd");
    cr_assert(late_checks >= 28 && late_checks <= 52, "%d checks", late_checks);
}

/* From the eighteenth launch on, the simulated device gets every element wrong. */
Test(sampling, a_spot_check_finds_a_fault_and_the_journal_undoes_it)
{
    enum {
        MANY = 1 << 14
    };
    twin_context_options options = policy_options("narrow-long");
    options.sample_percent = 1e-9;
    twin_context *context = fixture_context_with(&options);
    context->settings.slow_check_seconds = INFINITY;
    twin_kernel *kernel =
        fixture_kernel(context, "kernel void k(global long *x) { x[get_global_id(0)] *= 3; }", "k");
    twin_buffer *x = fixture_buffer(context, NULL, sizeof(int64_t[MANY]));
    TWIN_ASSERT_OK(twin_buffer_fill(x, 0, sizeof(int64_t[MANY]), &(int64_t){8}, 8));
    TWIN_ASSERT_OK(FIXTURE_SET(kernel, twin_arg_buffer(x)));
    int64_t expected = 8;
    int spot_checks = 0;
    for (int launch = 0; launch < 25; launch++, expected *= 3) {
        TWIN_ASSERT_OK(fixture_launch(kernel, TWIN_MODE_DEFAULT, MANY));
        kernel->trust->record.sampling.twin_seconds = INFINITY; /* so that spot checks pay */
        const char *reason = twin_kernel_last_run(kernel)->reason;
        spot_checks += reason && strstr(reason, "a few of its groups");
    }
    cr_assert_eq(spot_checks, 3);
    policy_expect(x, expected);
    ASSERT_HEARD("k has run unverified, so the twin ran the last 18 launches again");
}

Test(sampling, trusted_launches_are_queued_and_a_read_sees_them)
{
    for (uint32_t flags = 0; flags <= TWIN_IN_PROCESS; flags += TWIN_IN_PROCESS) {
        twin_context_options options = policy_options(NULL);
        options.flags = flags;
        twin_context *context = fixture_context_with(&options);
        twin_buffer *x;
        twin_kernel *kernel = policy_kernel(context, "add", &x);
        uint64_t most = 0;
        for (int i = 0; i < 3000; i++) {
            TWIN_ASSERT_OK(fixture_launch(kernel, TWIN_MODE_DEFAULT, ITEMS));
            most = twin_max(most, context->queue.launches);
        }
        cr_assert(most > 0 && most <= 1024);
        policy_expect(x, 0x100000001 + 6000);
    }
    cr_assert_str_empty(policy_heard());
}
