/* The checker's decisions, with simulated back ends that write chosen values or fail. */
#include "tests/unit/diffcheck/fixture.h"

/* What a simulated back end does in a launch. */
typedef struct behaviour {
    twin_status build, launch;
    twin_status once; /* in place of `launch`, for the next one alone */
    int value;        /* written to the first element of `memory` */
    size_t memory;
    bool is_unusable;   /* a trivial kernel fails as any other does */
    const char *prints; /* as a twin gives it, with | for the mark after a record */
    uint64_t max_group_size;
    unsigned opened;
    twin_range range;
} behaviour;

typedef struct simulated {
    twin_backend base;
    behaviour *does;
} simulated;

static behaviour device, lanes, plain;
static bound b;
static twin_check_options given;
static twin_result result;
static twin_check_outputs outputs;

static void close_backend(twin_backend *backend)
{
    free(backend);
}

static bool is_spared(twin_backend *backend, const char *name)
{
    return strcmp(name, TWIN_TRIVIAL_KERNEL) == 0 && !((simulated *)backend)->does->is_unusable;
}

static twin_status program_build(twin_backend *backend, twin_backend_program **out,
                                 const twin_source *source, twin_text *log)
{
    *out = (twin_backend_program *)backend;
    if (is_spared(backend, source->units[0].files[0].name)) {
        return TWIN_OK;
    }
    twin_text_add(log, "the simulated log");
    return twin_fail(((simulated *)backend)->does->build, "simulated");
}

static void program_destroy(twin_backend *backend, twin_backend_program *program)
{
    cr_assert_eq((void *)backend, (void *)program);
}

static twin_status kernel_limits(twin_backend *backend, twin_backend_program *program,
                                 const char *kernel, twin_kernel_limits *out)
{
    (void)program, (void)kernel;
    out->max_group_size = ((simulated *)backend)->does->max_group_size;
    return TWIN_OK;
}

static twin_status launch(twin_backend *backend, twin_backend_program *program,
                          const twin_call *call, twin_backend_buffer *const *buffers,
                          twin_launch_output *output)
{
    (void)program;
    behaviour *does = ((simulated *)backend)->does;
    if (is_spared(backend, call->kernel)) {
        return TWIN_OK;
    }
    for (const char *at = does->prints; at && *at; at++) {
        twin_text_append(&output->printed, *at == '|' ? "" : at, 1);
    }
    does->range = call->range;
    memcpy(twin_emu_buffer_bytes(buffers[does->memory]), &does->value, sizeof does->value);
    twin_status status = does->once != TWIN_OK ? does->once : does->launch;
    does->once = TWIN_OK;
    return twin_fail(status, "simulated");
}

static twin_status open_simulated(twin_backend **out, behaviour *does)
{
    static twin_backend_ops ops;
    twin_emu_options options = {0};
    twin_backend *twin;
    twin_emu_profile(&options.profile);
    cr_assert_eq(twin_emu_open(&twin, &options), TWIN_OK);
    ops = *twin->ops; /* for its buffers */
    twin->ops->close(twin);
    ops.close = close_backend;
    ops.program_build = program_build;
    ops.program_destroy = program_destroy;
    ops.kernel_limits = kernel_limits;
    ops.launch = launch;
    simulated *self = calloc(1, sizeof *self);
    self->base.ops = &ops;
    self->does = does;
    does->opened++;
    *out = &self->base;
    return TWIN_OK;
}

static twin_status open_twin(void *context, twin_backend **out, const twin_emu_options *options)
{
    (void)context;
    return open_simulated(out, options->emitter == TWIN_EMITTER_PLAIN ? &plain : &lanes);
}

static twin_status open_device(void *context, twin_backend **out)
{
    (void)context;
    return open_simulated(out, &device);
}

static twin_runner *runner;

static void start(bool has_device, const char *source, const char *keys)
{
    device = lanes = plain = (behaviour){.value = 1, .max_group_size = 1024};
    twin_supplier supplier = {.open_twin = open_twin,
                              .open_device = has_device ? open_device : NULL};
    cr_assert_eq(twin_runner_create(&runner, &supplier), TWIN_OK);
    cr_assert_eq(bound_load(&b, source, keys), TWIN_OK, "%s", twin_last_error());
}

static void start_usual(bool has_device)
{
    start(has_device, "kernel void k(global int *out, global const int *in) { *out = 1; }",
          "'global': [6000], 'args': {'out': {'count': 4}, 'in': {'count': 4}}");
}

static void tear_down(void)
{
    twin_runner_destroy(runner);
    bound_release(&b);
    twin_result_release(&result);
    twin_check_outputs_release(&outputs);
}

TestSuite(checker, .fini = tear_down);

static twin_verdict check(void)
{
    twin_result_release(&result);
    twin_check_outputs_release(&outputs);
    twin_check_request request = {&b.binding.launch,
                                  &b.profile,
                                  b.module,
                                  twin_module_signature(b.module, 0),
                                  twin_module_facts(b.module, 0),
                                  .args = b.binding.args,
                                  .options = given};
    cr_assert_eq(twin_check(runner, &request, &result, &outputs), TWIN_OK, "%s", twin_last_error());
    return twin_result_verdict(&result);
}

static void assert_finding(size_t index, twin_finding_kind kind, const char *words)
{
    cr_assert_gt(result.finding_count, index);
    cr_assert_eq(result.findings[index].kind, kind);
    cr_assert(strstr(result.findings[index].message, words), "%s", result.findings[index].message);
}

Test(checker, the_caller_learns_which_bytes_stay_unset_and_those_are_not_compared)
{
    static const uint8_t all[] = {0xff, 0xff};
    start_usual(true);
    twin_memory memories[] = {b.binding.launch.memories[0], b.binding.launch.memories[1]};
    memories[0].unset = memories[1].unset = all;
    b.binding.launch.memories = memories;
    cr_assert_eq(check(), TWIN_VERDICT_MATCH);
    cr_assert_arr_eq(outputs.unset[0], ((uint8_t[]){0xf0, 0xff}), 2);
    cr_assert_arr_eq(outputs.unset[1], all, 2);

    device.memory = lanes.memory = plain.memory = 1;
    device.value = 7;
    cr_assert_eq(check(), TWIN_VERDICT_MATCH);
    cr_assert_null(outputs.unset[1], "the device wrote there, so it counts as set");
}

Test(checker, both_sides_get_one_local_size_that_the_device_allows)
{
    start_usual(true);
    device.max_group_size = 20;
    cr_assert_eq(check(), TWIN_VERDICT_MATCH);
    cr_assert(device.range.local[0] > 1 && device.range.local[0] <= 20);
    cr_assert_eq(device.range.local[0], lanes.range.local[0]);
    cr_assert_eq(plain.opened, 0, "plain runs only after a difference");
}

Test(checker, a_difference_is_confirmed_by_plain)
{
    start_usual(true);
    device.value = 2;
    cr_assert_eq(check(), TWIN_VERDICT_DEVICE_BUG);
    cr_assert(plain.opened == 1 && result.finding_count == 1);
    assert_finding(0, TWIN_FINDING_WRONG_RESULT, "out[0] is 2 on the device, 1 on the twin");
}

Test(checker, no_device_is_blamed_where_plain_is_outside_the_bound_too)
{
    start_usual(true);
    device.value = 2;
    plain.value = 3;
    cr_assert_eq(check(), TWIN_VERDICT_MISMATCH);
    cr_assert(strstr(result.findings[0].detail, "a bug in cltwin"), "%s",
              result.findings[0].detail);
}

Test(checker, a_device_is_not_accused_of_what_lanes_got_wrong)
{
    start_usual(true);
    lanes.value = 2;
    cr_assert_eq(check(), TWIN_VERDICT_MATCH);
    assert_finding(0, TWIN_FINDING_NOTE, "variants disagree");
    lanes.launch = TWIN_ERR_CRASH;
    cr_assert_eq(check(), TWIN_VERDICT_MATCH);
    assert_finding(0, TWIN_FINDING_NOTE, "the compiled one failed");
}

Test(checker, a_write_to_an_input_is_a_difference)
{
    start_usual(true);
    device.memory = 1;
    cr_assert_eq(check(), TWIN_VERDICT_DEVICE_BUG);
    assert_finding(1, TWIN_FINDING_WRONG_RESULT,
                   "`in` differs: only element 0, changed only on the device");
}

Test(checker, a_device_with_no_infinities_is_not_blamed_for_an_overflow)
{
    start(true, "kernel void k(global float *out) { *out = 1 / *out; }",
          "'global': [1], 'args': {'out': {'count': 1, 'fill': 0}}");
    lanes.value = plain.value = 0x7f800000;
    device.value = 0x7f7fffff;
    cr_assert_eq(check(), TWIN_VERDICT_DEVICE_BUG);
    b.profile.lacks_infinities = true;
    cr_assert_eq(check(), TWIN_VERDICT_MISMATCH);
}

Test(checker, a_lost_device_is_a_finding_and_is_reopened)
{
    start_usual(true);
    device.launch = TWIN_ERR_CRASH;
    cr_assert_eq(check(), TWIN_VERDICT_DEVICE_BUG);
    assert_finding(0, TWIN_FINDING_CRASH, "the device crashed: simulated");
    device.launch = TWIN_ERR_TIMEOUT;
    cr_assert_eq(check(), TWIN_VERDICT_DEVICE_BUG);
    assert_finding(0, TWIN_FINDING_HANG, "the device");
    device.launch = TWIN_OK;
    cr_assert_eq(check(), TWIN_VERDICT_MATCH);
    cr_assert(device.opened > 2 && lanes.opened == 1);
}

Test(checker, a_device_that_finishes_when_given_longer_has_not_hung)
{
    start_usual(true);
    device.once = TWIN_ERR_TIMEOUT;
    cr_assert_eq(check(), TWIN_VERDICT_MATCH);
    assert_finding(0, TWIN_FINDING_NOTE, "finished when it was given longer");
}

Test(checker, a_crash_that_does_not_repeat_blames_nobody)
{
    start_usual(true);
    device.once = TWIN_ERR_CRASH;
    cr_assert_eq(check(), TWIN_VERDICT_MISMATCH);
    assert_finding(0, TWIN_FINDING_CRASH, "the device crashed");
}

Test(checker, a_failed_build_is_a_finding_only_on_the_device)
{
    start_usual(true);
    lanes.build = plain.build = TWIN_ERR_BUILD;
    cr_assert_eq(check(), TWIN_VERDICT_MATCH, "the instrumented twin needs no compiler");
    device.build = TWIN_ERR_BUILD;
    twin_runner_close_device(runner);
    cr_assert_eq(check(), TWIN_VERDICT_NON_PORTABLE);
    assert_finding(0, TWIN_FINDING_BUILD_FAILURE, "cannot build");
    cr_assert_str_eq(result.findings[0].detail, "the simulated log");
}

Test(checker, a_device_that_cannot_run_a_trivial_kernel_is_unusable_and_not_buggy)
{
    start_usual(true);
    device.is_unusable = true;
    const twin_status failures[] = {TWIN_ERR_CRASH, TWIN_ERR_DEVICE, TWIN_ERR_TIMEOUT};
    for (size_t i = 0; i <= TWIN_COUNT(failures); i++) {
        device.launch = i < TWIN_COUNT(failures) ? failures[i] : TWIN_OK;
        device.build = i < TWIN_COUNT(failures) ? TWIN_OK : TWIN_ERR_BUILD;
        cr_assert_eq(check(), TWIN_VERDICT_SKIPPED);
        cr_assert(result.is_device_unusable && !result.finding_count);
        cr_assert_eq(outputs.decision.kept, TWIN_KEEP_TWIN);
    }
}

Test(checker, a_result_that_nothing_has_filled_in_does_not_pass)
{
    cr_assert_eq(twin_result_verdict(&result), TWIN_VERDICT_INCONCLUSIVE);
    cr_assert_eq(twin_result_decide(&result, true, true).kept, TWIN_KEEP_TWIN);
    result.evidence = TWIN_EVIDENCE_BITS;
    cr_assert_eq(twin_result_verdict(&result), TWIN_VERDICT_INCONCLUSIVE, "it was not examined");
}

Test(checker, a_kernel_that_is_examined_in_part_neither_passes_nor_gets_a_device_blamed)
{
    start_usual(true);
    given.budget = 100;
    cr_assert_eq(check(), TWIN_VERDICT_INCONCLUSIVE);
    cr_assert(result.gap == TWIN_GAP_BUDGET && result.agreement == TWIN_OUTPUTS_IDENTICAL);
    cr_assert(result.coverage.groups_examined < result.coverage.groups, "%s", result.reason);
    cr_assert_eq(outputs.decision.kept, TWIN_KEEP_DEVICE);
    device.value = 2;
    cr_assert_eq(check(), TWIN_VERDICT_INCONCLUSIVE);
    cr_assert(result.agreement == TWIN_OUTPUTS_DIFFERENT &&
              outputs.decision.kept == TWIN_KEEP_TWIN);
}

Test(checker, a_lack_of_time_or_memory_is_inconclusive)
{
    start_usual(true);
    device.value = 2;
    plain.launch = TWIN_ERR_TIMEOUT;
    cr_assert(check() == TWIN_VERDICT_INCONCLUSIVE && result.gap == TWIN_GAP_TIME_LIMIT);
    device.launch = TWIN_ERR_MEMORY;
    cr_assert(check() == TWIN_VERDICT_INCONCLUSIVE && result.gap == TWIN_GAP_RESOURCES);
    device.build = TWIN_ERR_TIMEOUT;
    twin_runner_close_device(runner);
    cr_assert(check() == TWIN_VERDICT_INCONCLUSIVE && result.gap == TWIN_GAP_TIME_LIMIT);
}

Test(checker, printed_records_are_a_multiset)
{
    start(true, "kernel void k(global int *out) { *out = 1; printf(\"x\"); }",
          "'global': [1], 'args': {'out': {'count': 1}}");
    static const struct {
        const char *twin, *device;
        twin_verdict verdict;
    } rows[] = {{"a\n|b\n|a\n|", "b\na\na\n", TWIN_VERDICT_MATCH},
                {"1 |12 |2\n3\n|", "2\n3\n12 1 ", TWIN_VERDICT_MATCH},
                {"a\n|b\n|a\n|", "b\na\n", TWIN_VERDICT_DEVICE_BUG},
                {"a\n|b\n|a\n|", "b\na\nb\n", TWIN_VERDICT_DEVICE_BUG},
                {"12\n|", "21\n", TWIN_VERDICT_DEVICE_BUG},
                {"", "a", TWIN_VERDICT_DEVICE_BUG},
                {"ab|c|", "acb", TWIN_VERDICT_INCONCLUSIVE},
                {"0x10\n|", "0x20\n", TWIN_VERDICT_INCONCLUSIVE}};
    for (size_t i = 0; i < TWIN_COUNT(rows); i++) {
        lanes.prints = plain.prints = rows[i].twin;
        device.prints = rows[i].device;
        cr_expect_eq(check(), rows[i].verdict, "row %zu", i);
        cr_expect_eq(strlen(twin_text_string(&outputs.twin.printed)), outputs.twin.printed.length);
    }
}

Test(checker, what_a_device_lacks_is_the_reason_for_skipping)
{
    start(true,
          "kernel void k(global double *out, local int *room) { out[get_global_id(0) % 4] = 2; }",
          "'global': [64], 'local': [64], 'args': {'out': {'count': 4}, 'room': {'count': 100}}");
    device.max_group_size = 32;
    cr_assert_neq(check(), TWIN_VERDICT_SKIPPED, "the device took the launch all the same");
    device.launch = TWIN_ERR_DEVICE;
    cr_assert_eq(check(), TWIN_VERDICT_SKIPPED);
    cr_assert(strstr(result.reason, "this kernel may have 32"), "%s", result.reason);
    b.profile.local_bytes = 399;
    cr_assert_eq(check(), TWIN_VERDICT_SKIPPED);
    cr_assert(strstr(result.reason, "400 bytes of local memory"), "%s", result.reason);
    b.profile.extensions[0] = '\0';
    cr_assert_eq(check(), TWIN_VERDICT_SKIPPED);
    cr_assert(strstr(result.reason, "double"), "%s", result.reason);
}

Test(checker, two_sides_that_agree_can_both_miss_the_expected_values)
{
    start(true, "kernel void k(global int *out) { *out = 1; }",
          "'global': [1], 'args': {'out': {'count': 4}}, 'expect': {'out': {'at': 2, 'values': [0, "
          "5]}}");
    cr_assert_eq(check(), TWIN_VERDICT_MISMATCH);
    cr_assert_eq(result.agreement, TWIN_OUTPUTS_IDENTICAL);
    assert_finding(0, TWIN_FINDING_WRONG_RESULT, "out[3] is 0 on the twin, 5 expected");
    assert_finding(1, TWIN_FINDING_WRONG_RESULT, "out[3] is 0 on the device, 5 expected");
}

Test(checker, a_struct_of_the_wrong_size_is_never_launched)
{
    start(true, "typedef struct { char a; int b; } S;\nkernel void k(global int *out, S s) {}",
          "'global': [1], 'args': {'out': {'count': 1}, 's': {'bytes': '0102000000'}}");
    cr_assert_eq(check(), TWIN_VERDICT_KERNEL_BUG);
    assert_finding(0, TWIN_FINDING_LAYOUT_MISMATCH, "5 bytes for `s`, but S takes 8");
    cr_assert(result.findings[0].place.line == 2 && lanes.opened == 0);
}

Test(checker, with_no_device_each_variant_is_compared)
{
    start_usual(false);
    cr_assert_eq(check(), TWIN_VERDICT_MATCH);
    cr_assert(strstr(result.device, "no OpenCL device"));
    lanes.value = 2;
    cr_assert_eq(check(), TWIN_VERDICT_MISMATCH);
    assert_finding(0, TWIN_FINDING_WRONG_RESULT, "2 in lanes, 1 on the twin");
}

Test(checker, a_shared_layout_that_depends_on_the_address_width_is_not_portable)
{
    start(false, "struct S { size_t n; }; kernel void k(global struct S *s) {}",
          "'global': [1], 'args': {'s': {'count': 1}}");
    cr_assert_eq(check(), TWIN_VERDICT_NON_PORTABLE);
    assert_finding(0, TWIN_FINDING_ADDRESS_WIDTH, "layout depends on the address width");
}

Test(checker, a_match_by_statistics_leaves_the_twins_result_standing)
{
    result.evidence = TWIN_EVIDENCE_SPREAD;
    result.coverage.examined = 1;
    cr_assert_eq(twin_result_verdict(&result), TWIN_VERDICT_MATCH);
    cr_assert_eq(twin_result_decide(&result, true, true).kept, TWIN_KEEP_TWIN);
    result.evidence = TWIN_EVIDENCE_BOUND;
    cr_assert_eq(twin_result_decide(&result, true, true).kept, TWIN_KEEP_DEVICE);
}
