/* Kernels that are right only where work-items run in lock-step get that on the twin. */
#include "tests/unit/api/runtime/fallback/fixture.h"

TestSuite(lockstep, .init = policy_set_up, .fini = policy_tear_down);

enum {
    GROUP = 64
};

/* Each leaves the sum of a group's 1s in every element that it is asked for. */
static const char source[] =
    "kernel void loop(global int *x, int on) {\n"
    "    volatile local int v[64]; int i = get_local_id(0);\n"
    "    v[i] = 1; barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    if (on) for (int s = 32; s; s /= 2) if (i < s) v[i] += v[i + s];\n"
    "    if (!i) x[get_group_id(0)] = v[0];\n"
    "}\n"
    "kernel void fenced(global int *x, int on) {\n"
    "    local int v[64]; int i = get_local_id(0);\n"
    "    v[i] = on; mem_fence(CLK_LOCAL_MEM_FENCE);\n"
    "    for (int s = 1; s < 64; s *= 2) {\n"
    "        int other = v[i ^ s]; mem_fence(CLK_LOCAL_MEM_FENCE);\n"
    "        v[i] += other; mem_fence(CLK_LOCAL_MEM_FENCE);\n"
    "    }\n"
    "    if (!i) x[get_group_id(0)] = v[0];\n"
    "}\n";

static void expect_sum(twin_kernel *kernel, twin_buffer *x, int on, int32_t sum)
{
    TWIN_ASSERT_OK(FIXTURE_SET(kernel, twin_arg_buffer(x), twin_arg_int(on)));
    TWIN_ASSERT_OK(
        twin_kernel_launch(kernel, &(twin_range){1, {GROUP + GROUP}, {GROUP}, {0}}, NULL));
    FIXTURE_EXPECT(x, int32_t, sum, sum);
}

Test(lockstep, with_no_device)
{
    twin_context *context = fixture_context(TWIN_MODE_HOST);
    twin_buffer *x = fixture_buffer(context, NULL, 8);
    expect_sum(fixture_kernel(context, source, "loop"), x, 1, GROUP);
    expect_sum(fixture_kernel(context, source, "fenced"), x, 1, GROUP);
}

Test(lockstep, when_only_a_later_launch_needs_it)
{
    twin_context_options options = policy_options(NULL);
    options.policy = TWIN_POLICY_DEFAULT;
    setenv("CLTWIN_VERDICT_SECONDS", "0", 1);
    twin_context *context = fixture_context_with(&options);
    twin_buffer *x = fixture_buffer(context, NULL, 8);
    twin_kernel *kernel = fixture_kernel(context, source, "loop");
    expect_sum(kernel, x, 0, 1);
    expect_sum(kernel, x, 1, GROUP);
}
