/* Where a launch goes. */
#include "api/runtime/runtime.h"

static twin_status launch(twin_kernel *kernel, const twin_range *range,
                          const twin_launch_options *given)
{
    twin_context *context = kernel->program->context;
    twin_launch_options options;
    twin_status status = twin_options_read(&options, sizeof options, given, "twin_launch_options");
    status = status == TWIN_OK ? twin_mode_check(options.mode) : status;
    if (status != TWIN_OK) {
        return status;
    }
    if (!(options.tolerance.relative >= 0 && options.tolerance.absolute >= 0)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "a tolerance must be 0 or more");
    }
    if (context->has_policy && options.mode != TWIN_MODE_DEFAULT &&
        options.mode != TWIN_MODE_HOST) {
        return twin_fail(TWIN_ERR_ARGUMENT, "in a context of TWIN_MODE_DEFAULT, a launch follows "
                                            "the policy or asks for TWIN_MODE_HOST");
    }
    context->hand_written.current = kernel->hand_written;
    switch (options.mode == TWIN_MODE_DEFAULT ? context->mode : options.mode) {
    case TWIN_MODE_HOST:
        return twin_kernel_launch_on(kernel, TWIN_SIDE_HOST, range);
    case TWIN_MODE_DEVICE:
        return twin_kernel_launch_on(kernel, TWIN_SIDE_DEVICE, range);
    case TWIN_MODE_BOTH:
        return twin_kernel_compare(kernel, range, &options);
    default:
        return twin_kernel_guard(kernel, range, &options);
    }
}

twin_status twin_kernel_launch(twin_kernel *kernel, const twin_range *range,
                               const twin_launch_options *options)
{
    if (!kernel) {
        return TWIN_REQUIRE(kernel);
    }
    twin_context *context = kernel->program->context;
    twin_run_record *record = &kernel->last;
    twin_run_release(record);
    record->run = (twin_run){.verdict = TWIN_VERDICT_SKIPPED, .reason = "the launch failed"};
    kernel->launched = true;
    context->moved = 0;
    twin_status status = range ? launch(kernel, range, options) : TWIN_REQUIRE(range);
    status = status == TWIN_OK ? twin_context_checkpoint_if_full(context, 0) : status;
    record->run.bytes_moved = context->moved;
    record->run.printed = twin_text_string(&record->printed);
    return status;
}
