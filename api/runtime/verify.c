/* A launch under a policy whose results come to the host at once, for the checker to verify. */
#include "api/runtime/runtime.h"

#include "core/os/machine.h"

bool twin_guarded_launch_has_twin(const twin_guarded_launch *guarded)
{
    return !guarded->kernel->views[TWIN_SIDE_DEVICE].facts->unsupported ||
           guarded->kernel->hand_written.function;
}

void twin_guarded_launch_keep_device(twin_guarded_launch *guarded, twin_storage **results)
{
    const twin_bound_call *bound = &guarded->bound;
    for (size_t i = 0; i < bound->buffer_count; i++) {
        if (results[i] && bound->written[i]) {
            twin_buffer_adopt(bound->buffers[i], results[i], true);
            results[i] = NULL;
        }
    }
    guarded->kernel->last.run.kept = TWIN_MODE_DEVICE;
}

static void describe_cause(twin_guarded_launch *guarded, twin_reason reason)
{
    const twin_result *result = &guarded->kernel->last.result;
    twin_text *message = &guarded->cause.message;
    guarded->cause.reason = reason;
    if (!twin_result_is_failure(result)) {
        twin_text_add(message, result->reason ? result->reason : "");
        return;
    }
    const twin_finding *gravest = &result->findings[0];
    if (gravest->place.line) {
        twin_text_format(message, "%s:%u: ", gravest->place.file, gravest->place.line);
    }
    twin_text_format(message, "%s: %s", twin_verdict_name(gravest->verdict), gravest->message);
}

/* Results that could not be judged accuse nobody, but the kernel stays on the twin from then on. */
static void learn(twin_guarded_launch *guarded, twin_decision decision, double seconds)
{
    twin_kernel *kernel = guarded->kernel;
    twin_verification check = twin_result_verification(&kernel->last.result, seconds);
    twin_trust_checked(kernel->trust, &guarded->bound.call.range, &check);
    if (decision.reason) {
        describe_cause(guarded, decision.reason);
    }
    kernel->has_fault |= decision.reason == TWIN_REASON_KERNEL_FAULT;
    kernel->twin_fails =
        decision.reason == TWIN_REASON_UNVERIFIED && decision.kept == TWIN_KEEP_DEVICE;
    if (decision.reason == TWIN_REASON_UNVERIFIED && decision.kept == TWIN_KEEP_TWIN) {
        twin_cause_set(&kernel->refusal.cause, decision.reason,
                       twin_text_string(&guarded->cause.message));
    }
}

/* The checker is given no device to question, so judging cannot lose it. */
twin_status twin_guarded_launch_verify(twin_guarded_launch *guarded, twin_storage **from_device,
                                       double start)
{
    twin_kernel *kernel = guarded->kernel;
    twin_bound_call *bound = &guarded->bound;
    twin_outcome observed = {.step = TWIN_STEP_DONE,
                             .printed = kernel->last.printed,
                             .printed_elsewhere = kernel->last.printed_elsewhere,
                             .seconds = kernel->last.run.device_seconds,
                             .changed = TWIN_NEW_ARRAY(&bound->arena, void *, bound->buffer_count),
                             .memory_count = bound->buffer_count};
    for (size_t i = 0; observed.changed && i < bound->buffer_count; i++) {
        observed.changed[i] = from_device[i]->bytes;
    }
    twin_check_outputs outputs = {0};
    twin_status status = observed.changed ? twin_kernel_check(kernel, TWIN_SIDE_DEVICE, bound,
                                                              &guarded->checks, &observed, &outputs)
                                          : twin_fail_memory();
    if (status == TWIN_OK) {
        learn(guarded, outputs.decision, twin_clock_now() - start);
    }
    if (status == TWIN_OK && outputs.decision.kept == TWIN_KEEP_DEVICE) {
        twin_guarded_launch_keep_device(guarded, from_device);
    } else if (status == TWIN_OK) {
        status = twin_kernel_keep(kernel, bound, &outputs);
    }
    for (size_t i = 0; status != TWIN_OK && i < bound->buffer_count; i++) {
        twin_buffer_changed(bound->buffers[i], TWIN_SIDE_HOST);
    }
    twin_check_outputs_release(&outputs);
    return status;
}
