/* Which launches are verified, and what the application gets and hears when a device will not do.
 */
#include "tests/unit/api/runtime/fallback/fixture.h"
#include "tests/unit/api/runtime/fallback/layer/failing.h"

TestSuite(policies, .init = policy_set_up, .fini = policy_tear_down);

Test(policies, each_verifies_what_it_says)
{
    static const char *const expected[] = {[TWIN_POLICY_DEFAULT] = "vvvvv",
                                           [TWIN_POLICY_SAMPLE] = "vvvdd",
                                           [TWIN_POLICY_HOST] = "ttttt",
                                           [TWIN_POLICY_FALLBACK] = "ddddd",
                                           [TWIN_POLICY_VERIFY] = "vvvvv"};
    for (twin_policy policy = 0; policy <= TWIN_POLICY_SAMPLE; policy++) {
        twin_context_options options = policy_options(NULL);
        options.policy = policy;
        options.flags |= TWIN_NO_TRUST_RECORDS;
        twin_buffer *x;
        twin_kernel *kernel = policy_kernel(fixture_context_with(&options), "triple", &x);
        ASSERT_LAUNCHES(kernel, expected[policy]);
        policy_expect(x, 243 * 0x100000001);
    }
    cr_assert_str_empty(policy_heard());
}

Test(policies, the_environment_overrides_the_code)
{
    twin_buffer *x;
    setenv("CLTWIN_VERIFY_FIRST", "1", 1);
    twin_kernel *kernel = policy_kernel(policy_context("narrow-long"), "add", &x);
    ASSERT_LAUNCHES(kernel, "vd");
    setenv("CLTWIN_POLICY", "host", 1);
    twin_context *context = policy_context("narrow-long");
    cr_assert_null(twin_context_device_name(context));
    kernel = policy_kernel(context, "add", &x);
    ASSERT_LAUNCHES(kernel, "t");
}

Test(policies, a_bad_setting_is_named)
{
    static const char *const bad[][2] = {
        {"CLTWIN_POLICY", "Verify"},     {"CLTWIN_ISOLATE", "2"},
        {"CLTWIN_VERIFY_FIRST", "0"},    {"CLTWIN_VERIFY_FIRST", "2.5"},
        {"CLTWIN_SAMPLE_PERCENT", "1%"}, {"CLTWIN_HANG_SECONDS", "nan"}};
    twin_context *context;
    twin_context_options options = policy_options(NULL);
    for (size_t i = 0; i < TWIN_COUNT(bad); i++) {
        setenv(bad[i][0], bad[i][1], 1);
        TWIN_ASSERT_FAILS(twin_context_create(&context, &options), TWIN_ERR_ARGUMENT, bad[i][0]);
        unsetenv(bad[i][0]);
    }
    options.mode = TWIN_MODE_DEVICE;
    options.flags = TWIN_ISOLATE;
    TWIN_ASSERT_FAILS(twin_context_create(&context, &options), TWIN_ERR_ARGUMENT, "MODE_DEFAULT");
}

Test(policies, another_local_size_is_verified_anew)
{
    twin_buffer *x;
    twin_kernel *kernel = policy_kernel(policy_context("narrow-long"), "add", &x);
    ASSERT_LAUNCHES(kernel, "vvvd");
    for (int i = 0; i < 2; i++) {
        TWIN_ASSERT_OK(twin_kernel_launch(kernel, &(twin_range){1, {ITEMS}, {2}, {0}}, NULL));
        cr_assert_eq(twin_kernel_last_run(kernel)->verdict,
                     i ? TWIN_VERDICT_SKIPPED : TWIN_VERDICT_MATCH);
    }
}

Test(policies, a_wrong_kernel_alone_leaves_the_device)
{
    twin_context *context = policy_context("narrow-long");
    twin_buffer *x, *y;
    twin_kernel *triple = policy_kernel(context, "triple", &x);
    twin_kernel *add = policy_kernel(context, "add", &y);
    ASSERT_LAUNCHES(triple, "t");
    ASSERT_LAUNCHES(triple, "t");
    ASSERT_LAUNCHES(add, "vvvd");
    policy_expect(x, 9 * 0x100000001);
    policy_expect(y, 0x100000009);
    ASSERT_HEARD("wrong-result triple: program.cl:1: device-bug: x[0] is 3 on the device");
    ASSERT_HEARD("distrusted triple");
}

Test(policies, a_race_does_not_let_the_devices_result_through)
{
    static const char source[] =
        "kernel void k(global long *x) { x[0] = x[1] * (3 + (get_global_id(0) & 1)); }";
    twin_context *context = policy_context("narrow-long");
    twin_kernel *kernel = fixture_kernel(context, source, "k");
    twin_buffer *x = fixture_buffer(context, (int64_t[]){0, 0x100000001}, 16);
    TWIN_ASSERT_OK(FIXTURE_SET(kernel, twin_arg_buffer(x)));
    ASSERT_LAUNCHES(kernel, "tttttt");
    int64_t value;
    TWIN_ASSERT_OK(twin_buffer_read(x, 0, sizeof value, &value));
    cr_assert_gt(value, INT32_MAX);
    ASSERT_HEARD("kernel-fault k: program.cl:1: kernel-bug: data race");
}

Test(policies, with_no_device_the_twin_runs_and_says_so)
{
    fixture_hide_devices();
    twin_buffer *x;
    twin_kernel *kernel = policy_kernel(policy_context(NULL), "triple", &x);
    ASSERT_LAUNCHES(kernel, "t");
    policy_expect(x, 0x300000003);
    ASSERT_HEARD("no-device triple: there is no OpenCL device");
}

/* The device is the twin's own driver with a profile that has no double, and small groups. */
Test(policies, what_the_device_lacks_runs_on_the_twin)
{
    setenv("OCL_ICD_VENDORS", TWIN_BINARY_DIR "/cltwin.icd", 1);
    setenv("CLTWIN_PROFILE", "embedded32", 1);
    static const char guarded[] = "#ifdef cl_khr_fp64\n"
                                  "kernel void halve(global double *x) { *x /= 2; }\n"
                                  "#endif\n"
                                  "kernel void tell(global int *x, local char *room) {\n"
                                  "#ifndef cl_khr_fp64\n"
                                  "    *x = 7;\n"
                                  "#endif\n"
                                  "}\n";
    twin_context *context = policy_context(NULL);
    twin_buffer *x = fixture_buffer(context, &(double){12}, sizeof(double));
    const char *sources[] = {guarded, "kernel void halve(global double *x) { *x /= 2; }"};
    for (size_t i = 0; i < TWIN_COUNT(sources); i++) {
        twin_kernel *halve = fixture_kernel(context, sources[i], "halve");
        TWIN_ASSERT_OK(FIXTURE_SET(halve, twin_arg_buffer(x)));
        TWIN_ASSERT_OK(fixture_launch(halve, TWIN_MODE_DEFAULT, 1));
        cr_assert_eq(twin_kernel_last_run(halve)->fallback, TWIN_REASON_UNSUPPORTED);
    }
    FIXTURE_EXPECT(x, double, 3);

    twin_kernel *tell = fixture_kernel(context, guarded, "tell");
    TWIN_ASSERT_OK(FIXTURE_SET(tell, twin_arg_buffer(x), twin_arg_local(200000)));
    ASSERT_LAUNCHES(tell, "t");
    ASSERT_HEARD("bytes of local memory");
    FIXTURE_EXPECT(x, int32_t, 7);
    TWIN_ASSERT_OK(FIXTURE_SET(tell, twin_arg_buffer(x), twin_arg_local(16)));
    TWIN_ASSERT_OK(twin_kernel_launch(tell, &(twin_range){1, {1024}, {1024}, {0}}, NULL));
    cr_assert_eq(twin_kernel_last_run(tell)->fallback, TWIN_REASON_UNSUPPORTED);
    ASSERT_LAUNCHES(tell, "v");
}

Test(policies, a_passing_failure_costs_one_launch)
{
    static const char *const calls[][2] = {{"clCreateBuffer", "no-memory triple: clCreateBuffer"},
                                           {"clCreateKernel", "build-failed triple"},
                                           {"clEnqueueNDRangeKernel", "launch-failed triple"}};
    failing_control *control = failing_attach();
    for (size_t i = 0; i < TWIN_COUNT(calls); i++) {
        *control = (failing_control){.fail_at = 1, .only = calls[i][0]};
        twin_context_options options = policy_options(NULL);
        options.policy = TWIN_POLICY_FALLBACK;
        twin_buffer *x;
        twin_kernel *kernel = policy_kernel(fixture_context_with(&options), "triple", &x);
        ASSERT_LAUNCHES(kernel, "td");
        policy_expect(x, 9 * 0x100000001);
        ASSERT_HEARD(calls[i][1]);
    }
}

Test(policies, a_kernel_with_no_twin_runs_unverified)
{
    static const char source[] = "kernel void k(global int *x) { __asm__(\"\"); *x += 5; }";
    twin_context *context = policy_context(NULL);
    twin_kernel *kernel = fixture_kernel(context, source, "k");
    twin_buffer *x = fixture_buffer(context, NULL, sizeof(int32_t));
    TWIN_ASSERT_OK(FIXTURE_SET(kernel, twin_arg_buffer(x)));
    TWIN_ASSERT_OK(fixture_launch(kernel, TWIN_MODE_DEFAULT, 1));
    cr_assert_eq(twin_kernel_last_run(kernel)->kept, TWIN_MODE_DEVICE);
    ASSERT_HEARD("unverified k: program.cl:1:");
    FIXTURE_EXPECT(x, int32_t, 5);
}

static twin_status triple_by_hand(const twin_host_call *call, void *user)
{
    int64_t *x = twin_host_arg(call, 0);
    for (uint64_t i = 0; i < twin_host_range(call)->global[0]; i++) {
        x[i] *= 3;
    }
    ++*(int *)user;
    return TWIN_OK;
}

Test(policies, a_hand_written_twin_verifies_and_stands_in)
{
    twin_buffer *x;
    int calls = 0;
    twin_kernel *kernel = policy_kernel(policy_context("narrow-long"), "triple", &x);
    TWIN_ASSERT_OK(twin_kernel_set_twin(kernel, triple_by_hand, &calls));
    ASSERT_LAUNCHES(kernel, "tt");
    cr_assert_geq(calls, 2);
    policy_expect(x, 9 * 0x100000001);
}

Test(policies, the_callers_mistakes_stay_errors)
{
    twin_context *context = policy_context("failed-build");
    twin_program *program;
    TWIN_ASSERT_FAILS(twin_program_create(&program, context, "kernel void k() { x; }", NULL),
                      TWIN_ERR_SOURCE, "program.cl:1:19");
    twin_kernel *kernel = fixture_kernel(context, policy_source, "add");
    TWIN_ASSERT_FAILS(fixture_launch(kernel, TWIN_MODE_DEFAULT, 1), TWIN_ERR_ARGUMENT,
                      "not been set");
    TWIN_ASSERT_FAILS(fixture_launch(kernel, TWIN_MODE_DEVICE, 1), TWIN_ERR_ARGUMENT, "policy");
    cr_assert_str_empty(policy_heard());
}
