/* A context on a simulated faulty device. */
#include "tests/unit/api/runtime/fixture.h"

TestSuite(api_simulated, .fini = fixture_release);

Test(api_simulated, comparing_keeps_the_right_result)
{
    twin_context_options options = TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_BOTH);
    options.simulate = "narrow-long";
    twin_context *context = fixture_context_with(&options);
    cr_assert(strstr(twin_context_device_name(context), "simulated"));
    twin_kernel *kernel =
        fixture_kernel(context, "kernel void k(global long *x) { *x *= 3; }", "k");
    twin_buffer *x = fixture_buffer(context, &(int64_t){0x100000001}, sizeof(int64_t));
    TWIN_ASSERT_OK(FIXTURE_SET(kernel, twin_arg_buffer(x)));

    TWIN_ASSERT_OK(fixture_launch(kernel, TWIN_MODE_BOTH, 1));
    cr_assert_neq(twin_kernel_last_run(kernel)->verdict, TWIN_VERDICT_MATCH);
    FIXTURE_EXPECT(x, int64_t, 0x300000003);
    TWIN_ASSERT_OK(fixture_launch(kernel, TWIN_MODE_DEVICE, 1));
    FIXTURE_EXPECT(x, int64_t, 9);
}

Test(api_simulated, a_context_that_would_ignore_it_is_refused)
{
    twin_context *context;
    twin_context_options options = TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_HOST);
    options.simulate = "crash";
    TWIN_ASSERT_FAILS(twin_context_create(&context, &options), TWIN_ERR_ARGUMENT, "TWIN_MODE_HOST");
}
