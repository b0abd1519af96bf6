/* Verdicts on the kernel itself, suppressions, declarations, and the host's structs. */
#include "tests/unit/api/runtime/fixture.h"

TestSuite(verdict, .init = fixture_hide_devices, .fini = fixture_release);

static twin_buffer *out;

static twin_kernel *prepare(twin_context *context, const char *source)
{
    twin_kernel *kernel = fixture_kernel(context, source, "k");
    out = fixture_buffer(context, NULL, 4 * sizeof(int));
    TWIN_ASSERT_OK(twin_kernel_set(kernel, "out", twin_arg_buffer(out)));
    return kernel;
}

static const twin_run *launch(twin_kernel *kernel, const twin_launch_options *options)
{
    TWIN_ASSERT_OK(twin_kernel_launch(kernel, &(twin_range){1, {4}, {4}, {0}}, options));
    return twin_kernel_last_run(kernel);
}

static twin_context *context_with_a_device_that_crashes(void)
{
    twin_context_options options = TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_BOTH);
    options.simulate = "crash";
    return fixture_context_with(&options);
}

Test(verdict, a_race_comes_with_its_sites_and_can_be_suppressed)
{
    twin_kernel *kernel =
        prepare(fixture_context(TWIN_MODE_BOTH),
                "kernel void k(global int *out)\n{\n    *out = get_global_id(0);\n}");
    const twin_run *run = launch(kernel, NULL);
    const twin_run_finding *finding = twin_run_finding_at(run, 0);
    cr_assert(run->verdict == TWIN_VERDICT_KERNEL_BUG && finding->kind == TWIN_FINDING_DATA_RACE);
    cr_assert_str_eq(finding->variable, "out");
    cr_assert(twin_run_site_at(finding, 1)->line == 3 && !twin_run_site_at(finding, 2));
    cr_assert_str_eq(twin_run_site_at(finding, 0)->function, "k");

    twin_launch_options options = TWIN_LAUNCH_OPTIONS_INIT(TWIN_MODE_BOTH);
    options.suppress = "data-race variable=out";
    run = launch(kernel, &options);
    cr_assert(run->verdict == TWIN_VERDICT_MATCH && run->suppressed == 1);
    options.suppress = "race";
    TWIN_ASSERT_FAILS(twin_kernel_launch(kernel, &(twin_range){.dims = 1, .global = {4}}, &options),
                      TWIN_ERR_ARGUMENT, "not a kind");
}

Test(verdict, a_wild_pointer_is_kept_from_the_twin_and_the_device)
{
    twin_kernel *kernel =
        prepare(context_with_a_device_that_crashes(),
                "kernel void k(global int *out) { out[get_global_id(0) << 40] = 5; }");
    const twin_run *run = launch(kernel, NULL);
    cr_assert_eq(twin_run_finding_at(run, 0)->kind, TWIN_FINDING_OUT_OF_BOUNDS);
    cr_assert(run->kept == TWIN_MODE_HOST && run->outputs == TWIN_OUTPUTS_UNKNOWN);
    FIXTURE_EXPECT(out, int, 5, 0, 0, 0);
}

Test(verdict, an_endless_loop_fails_the_launch_with_a_finding)
{
    twin_kernel *kernel = prepare(context_with_a_device_that_crashes(),
                                  "kernel void k(global int *out) { while (*out == 0) {} }");
    TWIN_ASSERT_FAILS(fixture_launch(kernel, TWIN_MODE_BOTH, 1), TWIN_ERR_ARGUMENT, "endless loop");
    cr_assert_eq(twin_kernel_last_run(kernel)->verdict, TWIN_VERDICT_KERNEL_BUG);
}

Test(verdict, a_declared_lockstep_gives_the_results_of_lockstep)
{
    twin_kernel *kernel =
        prepare(fixture_context(TWIN_MODE_BOTH), "kernel void k(global int *out)\n"
                                                 "{\n"
                                                 "    volatile local int slot[4];\n"
                                                 "    int i = get_local_id(0);\n"
                                                 "    slot[i] = i + 1;\n"
                                                 "    out[i] = slot[i ^ 1];\n"
                                                 "}\n");
    const twin_run *run = launch(kernel, NULL);
    cr_assert_eq(run->verdict, TWIN_VERDICT_NON_PORTABLE);
    cr_assert(strstr(twin_run_finding_at(run, 0)->message, "where 2 work-items"));
    TWIN_ASSERT_OK(twin_buffer_write(out, 0, 4 * sizeof(int), (int[4]){0}));
    twin_launch_options options = TWIN_LAUNCH_OPTIONS_INIT(TWIN_MODE_BOTH);
    options.assume_lockstep = 2;
    cr_assert_eq(launch(kernel, &options)->verdict, TWIN_VERDICT_MATCH);
    FIXTURE_EXPECT(out, int, 2, 1, 4, 3);
}

Test(verdict, a_struct_of_the_right_size_can_have_a_member_in_the_wrong_place)
{
    typedef struct {
        int32_t id, gap;
        struct {
            float low[2];
        } box;
    } Padded;
    typedef struct {
        int32_t id;
        struct {
            float low[2];
        } box;
        int32_t gap;
    } Tight;
    twin_kernel *kernel = prepare(fixture_context(TWIN_MODE_HOST),
                                  "typedef struct { int id; struct { float2 low; } box; } Item;\n"
                                  "kernel void k(global int *out, global Item *items) {}");
    const twin_struct_member padded[] = {TWIN_MEMBER(Padded, id), TWIN_MEMBER(Padded, gap),
                                         TWIN_MEMBER(Padded, box.low)};
    const twin_struct_member tight[] = {TWIN_MEMBER(Tight, id), TWIN_MEMBER(Tight, box.low)};
    TWIN_ASSERT_OK(twin_kernel_check_struct(kernel, "items", sizeof(Padded), padded, 3));
    cr_assert_eq(twin_kernel_last_run(kernel)->verdict, TWIN_VERDICT_MATCH);
    TWIN_ASSERT_FAILS(twin_kernel_check_struct(kernel, "items", sizeof(Tight), tight, 2),
                      TWIN_ERR_ARGUMENT,
                      "! box.low              at 4, size 8         at 8, size 8");
    const twin_run_finding *finding = twin_run_finding_at(twin_kernel_last_run(kernel), 0);
    cr_assert(finding->kind == TWIN_FINDING_LAYOUT_MISMATCH && finding->line == 1);
    TWIN_ASSERT_FAILS(twin_kernel_check_struct(kernel, "items", 12, padded, 1), TWIN_ERR_ARGUMENT,
                      "differ in its size");
    TWIN_ASSERT_FAILS(twin_kernel_check_struct(kernel, "out", 4, padded, 1), TWIN_ERR_ARGUMENT,
                      "is no struct");
}
