/* Launches on both sides, and hand-written twins. */
#include "tests/unit/api/runtime/fixture.h"

TestSuite(compare, .fini = fixture_release);

static const char squares[] = "kernel void squares(global float *out, float first)\n"
                              "{\n"
                              "    float x = first + get_global_id(0);\n"
                              "    out[get_global_id(0)] = x * x;\n"
                              "}\n";

/* Adds *user to the last two. */
static twin_status squares_by_hand(const twin_host_call *call, void *user)
{
    float *out = twin_host_arg(call, 0), first = *(float *)twin_host_arg(call, 1);
    uint64_t count = twin_host_arg_size(call, 0) / sizeof *out;
    if (!user || count != twin_host_range(call)->global[0] || !twin_host_range(call)->local[0] ||
        twin_host_arg(call, 2) || twin_host_arg_image(call, 0)) {
        return TWIN_ERR_UNSUPPORTED;
    }
    for (uint64_t i = 0; i < count; i++) {
        out[i] = (first + (float)i) * (first + (float)i) + (i + 2 >= count ? *(float *)user : 0);
    }
    return TWIN_OK;
}

static twin_kernel *squares_prepare(twin_mode mode, twin_buffer **out)
{
    twin_context *context = fixture_context(mode);
    twin_kernel *kernel = fixture_kernel(context, squares, "squares");
    *out = fixture_buffer(context, NULL, 4 * sizeof(float));
    TWIN_ASSERT_OK(FIXTURE_SET(kernel, twin_arg_buffer(*out), twin_arg_int(1)));
    return kernel;
}

static const twin_run_finding *finding_of(const twin_run *run, twin_finding_kind kind)
{
    for (size_t i = 0; i < run->finding_count; i++) {
        if (twin_run_finding_at(run, i)->kind == kind) {
            return twin_run_finding_at(run, i);
        }
    }
    cr_assert_fail("no finding is a %s", twin_finding_kind_name(kind));
    return NULL;
}

Test(compare, a_match_keeps_the_results_of_the_device)
{
    twin_buffer *out;
    twin_kernel *kernel = squares_prepare(TWIN_MODE_BOTH, &out);
    cr_assert_null(twin_kernel_last_run(kernel));
    TWIN_ASSERT_OK(fixture_launch(kernel, TWIN_MODE_DEFAULT, 4));
    const twin_run *run = twin_kernel_last_run(kernel);
    cr_assert(run->verdict == TWIN_VERDICT_MATCH && run->kept == TWIN_MODE_DEVICE);
    cr_assert(run->compared == 4 && run->host_seconds > 0 && run->device_seconds > 0);
    cr_assert_null(twin_run_finding_at(run, run->finding_count));
    FIXTURE_EXPECT(out, float, 1, 4, 9, 16);

    TWIN_ASSERT_OK(fixture_launch(kernel, TWIN_MODE_HOST, 4));
    cr_assert_eq(twin_kernel_last_run(kernel)->verdict, TWIN_VERDICT_SKIPPED);
}

Test(compare, what_neither_side_ran_is_an_error)
{
    twin_buffer *out;
    twin_kernel *kernel = squares_prepare(TWIN_MODE_BOTH, &out);
    twin_range range = {1, {1 << 20}, {1 << 20}, {0}};
    TWIN_ASSERT_FAILS(twin_kernel_launch(kernel, &range, NULL), TWIN_ERR_UNSUPPORTED,
                      "allows at most");
    cr_assert_eq(twin_kernel_last_run(kernel)->verdict, TWIN_VERDICT_SKIPPED);
    cr_assert_eq(twin_kernel_last_run(kernel)->kept, TWIN_MODE_DEFAULT);
    FIXTURE_EXPECT(out, float, 0, 0, 0, 0);
}

Test(compare, a_real_miscompile_is_reported_and_the_twin_stands_in)
{
    twin_context *context = fixture_context(TWIN_MODE_BOTH);
    const char *path = TWIN_SOURCE_DIR "/kernels/faults/pairwise_total.cl";
    twin_program *program;
    twin_kernel *kernel;
    TWIN_ASSERT_OK(twin_program_load(&program, context, &path, 1, NULL));
    TWIN_ASSERT_OK(twin_kernel_create(&kernel, program, "pairwise_total"));
    int in[16], totals[16];
    for (int i = 0; i < 16; i++) {
        in[i] = i + 1;
        totals[i] = 136;
    }
    twin_buffer *out = fixture_buffer(context, NULL, sizeof totals);
    TWIN_ASSERT_OK(FIXTURE_SET(kernel, twin_arg_buffer(out),
                               twin_arg_buffer(fixture_buffer(context, in, sizeof in))));
    TWIN_ASSERT_OK(twin_kernel_launch(kernel, &(twin_range){1, {16}, {16}, {0}}, NULL));
    fixture_expect(out, totals, sizeof totals);
    const twin_run *run = twin_kernel_last_run(kernel);
    bool is_right = run->verdict == TWIN_VERDICT_MATCH;
    if (!is_right) {
        const twin_run_finding *finding = finding_of(run, TWIN_FINDING_WRONG_RESULT);
        cr_assert(run->verdict == TWIN_VERDICT_DEVICE_BUG && run->kept == TWIN_MODE_HOST);
        cr_assert_str_eq(finding->file, path);
        cr_assert_str_eq(twin_run_sample_at(finding->difference, 0)->reference, "136");
    }
    twin_kernel_destroy(kernel);
    twin_program_destroy(program);
    if (is_right) {
        cr_skip_test("this PoCL does not miscompile pairwise_total on this processor");
    }
}

Test(compare, the_twin_sees_the_macros_of_the_device)
{
    twin_context *context = fixture_context(TWIN_MODE_BOTH);
    twin_kernel *kernel = fixture_kernel(context,
                                         "kernel void k(global int *out)\n"
                                         "{\n"
                                         "#if POCL_DEVICE_ADDRESS_BITS == 64\n"
                                         "    *out = 2;\n"
                                         "#else\n"
                                         "    *out = 1;\n"
                                         "#endif\n"
                                         "}\n",
                                         "k");
    twin_buffer *out = fixture_buffer(context, NULL, sizeof(int));
    TWIN_ASSERT_OK(FIXTURE_SET(kernel, twin_arg_buffer(out)));
    TWIN_ASSERT_OK(fixture_launch(kernel, TWIN_MODE_BOTH, 1));
    cr_assert_eq(twin_kernel_last_run(kernel)->verdict, TWIN_VERDICT_MATCH);
    FIXTURE_EXPECT(out, int, 2);
}

Test(compare, a_hand_written_twin_runs_on_the_host_until_it_is_taken_away)
{
    twin_buffer *out;
    twin_kernel *kernel = squares_prepare(TWIN_MODE_HOST, &out);
    float error = 100;
    TWIN_ASSERT_OK(twin_kernel_set_twin(kernel, squares_by_hand, &error));
    TWIN_ASSERT_OK(fixture_launch(kernel, TWIN_MODE_HOST, 4));
    FIXTURE_EXPECT(out, float, 1, 4, 109, 116);
    TWIN_ASSERT_OK(twin_kernel_set_twin(kernel, squares_by_hand, NULL));
    TWIN_ASSERT_FAILS(fixture_launch(kernel, TWIN_MODE_HOST, 4), TWIN_ERR_UNSUPPORTED,
                      "hand-written twin of squares");
    TWIN_ASSERT_OK(twin_kernel_set_twin(kernel, NULL, NULL));
    TWIN_ASSERT_OK(fixture_launch(kernel, TWIN_MODE_HOST, 4));
    FIXTURE_EXPECT(out, float, 1, 4, 9, 16);
}

static void assert_hand_written_twin_is_compared(void)
{
    twin_buffer *out;
    twin_kernel *kernel = squares_prepare(TWIN_MODE_BOTH, &out);
    float error = 0x1p-19F;
    TWIN_ASSERT_OK(twin_kernel_set_twin(kernel, squares_by_hand, &error));
    TWIN_ASSERT_OK(fixture_launch(kernel, TWIN_MODE_BOTH, 4));
    const twin_run *run = twin_kernel_last_run(kernel);
    cr_assert_eq(run->verdict, TWIN_VERDICT_MISMATCH);
    const twin_run_difference *difference = finding_of(run, TWIN_FINDING_WRONG_RESULT)->difference;
    cr_assert_str_eq(difference->param, "out");
    cr_assert(difference->differing == 2 && difference->first == 2 && difference->last == 3);
    const twin_run_sample *sample = twin_run_sample_at(difference, 0);
    cr_assert_str_eq(sample->path, "out[2]");
    cr_assert_str_eq(sample->actual, "9");
    cr_assert_eq(sample->ulps, 2);
    cr_assert_null(twin_run_sample_at(difference, 2));

    twin_launch_options options = TWIN_LAUNCH_OPTIONS_INIT(TWIN_MODE_BOTH);
    options.tolerance.ulps = 2;
    TWIN_ASSERT_OK(twin_kernel_launch(kernel, &(twin_range){.dims = 1, .global = {4}}, &options));
    cr_assert_eq(twin_kernel_last_run(kernel)->verdict, TWIN_VERDICT_MATCH);
}

Test(compare, a_hand_written_twin_that_differs_from_the_device_is_a_mismatch)
{
    assert_hand_written_twin_is_compared();
}

Test(compare, with_no_device_a_hand_written_twin_is_held_against_the_translated_one)
{
    fixture_hide_devices();
    assert_hand_written_twin_is_compared();
}

Test(compare, the_twin_behind_its_own_driver_is_no_witness)
{
    setenv("OCL_ICD_VENDORS", TWIN_BINARY_DIR "/cltwin.icd", 1);
    twin_buffer *out;
    twin_kernel *kernel = squares_prepare(TWIN_MODE_BOTH, &out);
    TWIN_ASSERT_OK(fixture_launch(kernel, TWIN_MODE_DEVICE, 4));
    FIXTURE_EXPECT(out, float, 1, 4, 9, 16);
    TWIN_ASSERT_OK(fixture_launch(kernel, TWIN_MODE_BOTH, 4));
    const twin_run *run = twin_kernel_last_run(kernel);
    cr_assert(run->verdict == TWIN_VERDICT_MATCH && run->kept == TWIN_MODE_HOST);
    cr_assert_not_null(strstr(run->device, "variants"), "%s", run->device);
}
