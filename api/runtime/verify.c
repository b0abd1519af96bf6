/* Verifies a launch under a policy. Equal bytes end it; only a difference goes to the checker. */
#include "api/runtime/guard.h"

#include "core/os.h"

#include <string.h>

bool twin_attempt_has_twin(const twin_attempt *attempt)
{
    return !attempt->kernel->views[TWIN_SIDE_DEVICE].facts->unsupported ||
           attempt->kernel->stand_in.function;
}

twin_status twin_attempt_run_twin(twin_attempt *attempt, twin_storage **copies,
                                  twin_launch_output *output)
{
    twin_bound_call *bound = &attempt->bound;
    twin_storage **storages = TWIN_NEW_ARRAY(&bound->arena, twin_storage *, bound->buffer_count);
    twin_status status = storages ? TWIN_OK : twin_fail_memory();
    for (size_t i = 0; i < bound->buffer_count && status == TWIN_OK; i++) {
        const twin_buffer *buffer = bound->buffers[i];
        if (bound->written[i]) {
            status = twin_buffer_new_storage(buffer, buffer->storage->bytes, &copies[i]);
        }
        storages[i] = bound->written[i] ? copies[i] : buffer->storage;
    }
    return status == TWIN_OK
               ? twin_program_run(attempt->kernel->program, &attempt->kernel->stand_in,
                                  &bound->call, storages, bound->buffer_count, output)
               : status;
}

void twin_attempt_keep(twin_attempt *attempt, twin_storage **results, twin_mode side)
{
    const twin_bound_call *bound = &attempt->bound;
    for (size_t i = 0; i < bound->buffer_count; i++) {
        if (results[i]) {
            twin_buffer_adopt(bound->buffers[i], results[i], side == TWIN_MODE_DEVICE);
            results[i] = NULL;
        } else if (side != TWIN_MODE_DEVICE) {
            /* A device that computes wrongly may have written anywhere. */
            twin_buffer_changed(bound->buffers[i], TWIN_SIDE_HOST);
        }
    }
    attempt->kernel->last.run.kept = side;
}

static uint64_t elements_written(const twin_attempt *attempt)
{
    const twin_bound_call *bound = &attempt->bound;
    uint64_t count = 0;
    for (size_t i = 0; i < bound->call.arg_count; i++) {
        const twin_arg *arg = &bound->call.args[i];
        const twin_layout *layout = attempt->kernel->signature->params[i].layout;
        if (arg->memory == TWIN_NO_MEMORY || !bound->written[arg->memory]) {
            continue;
        }
        count += arg->kind == TWIN_PARAM_IMAGE
                     ? arg->image.width * arg->image.height * arg->image.depth * arg->image.layers
                     : arg->size / (layout && layout->size ? layout->size : 1);
    }
    return count;
}

/* Fills in `result` if the two sides left the same bytes. */
static bool bytes_agree(const twin_attempt *attempt, twin_storage *const *from_twin,
                        twin_storage *const *from_device, twin_result *result)
{
    const twin_bound_call *bound = &attempt->bound;
    bool changed = false;
    for (size_t i = 0; i < bound->buffer_count; i++) {
        const twin_storage *before = bound->buffers[i]->storage;
        if (!bound->written[i]) {
            continue;
        }
        if (memcmp(from_twin[i]->bytes, from_device[i]->bytes, before->size) != 0) {
            return false;
        }
        changed = changed || memcmp(from_twin[i]->bytes, before->bytes, before->size) != 0;
    }
    twin_result_set_target(result, &attempt->kernel->program->views[TWIN_SIDE_DEVICE].target, true);
    result->agreement = TWIN_OUTPUTS_IDENTICAL;
    result->says_little = !changed;
    result->compared = elements_written(attempt);
    return true;
}

/* The checker has no device to question, so judging cannot lose it. Its own reference, which the
 * plain twin has confirmed, takes the place of `from_twin`. */
static twin_status difference_judge(twin_attempt *attempt, twin_storage *const *from_twin,
                                    twin_storage *const *from_device)
{
    twin_bound_call *bound = &attempt->bound;
    twin_outcome observed = {.step = TWIN_STEP_DONE,
                             .changed = TWIN_NEW_ARRAY(&bound->arena, void *, bound->buffer_count),
                             .memory_count = bound->buffer_count};
    if (!observed.changed) {
        return twin_fail_memory();
    }
    for (size_t i = 0; i < bound->buffer_count; i++) {
        observed.changed[i] = from_device[i] ? from_device[i]->bytes : NULL;
    }
    twin_check_outputs outputs = {0};
    twin_status status = twin_kernel_check(attempt->kernel, TWIN_SIDE_DEVICE, bound,
                                           &attempt->checks, &observed, &outputs);
    for (size_t i = 0; outputs.twin.step == TWIN_STEP_DONE && i < bound->buffer_count; i++) {
        const twin_storage *before = bound->buffers[i]->storage;
        const void *after = outputs.twin.changed[i];
        if (from_twin[i]) {
            memcpy(from_twin[i]->bytes, after ? after : before->bytes, before->size);
        }
    }
    twin_check_outputs_release(&outputs);
    return status;
}

/* Results that differ and cannot be judged accuse nobody, but the twin's are the safer. */
static void difference_settle(twin_attempt *attempt, twin_storage *const *from_twin,
                              twin_storage *const *from_device)
{
    twin_result *result = &attempt->kernel->last.result;
    twin_status status = difference_judge(attempt, from_twin, from_device);
    if (status != TWIN_OK || result->verdict == TWIN_VERDICT_SKIPPED) {
        result->verdict = TWIN_VERDICT_SKIPPED;
        result->agreement = TWIN_OUTPUTS_DIFFERENT;
        result->reason = twin_result_format(result, "the results differ, and cannot be judged: %s",
                                            status == TWIN_OK ? result->reason : twin_last_error());
        twin_cause_set(&attempt->kernel->refusal.cause, TWIN_REASON_UNVERIFIED, result->reason);
    }
}

/* Leaves the verdict in the kernel's record. */
static void sides_compare(twin_attempt *attempt, twin_storage **from_twin,
                          twin_storage *const *from_device, twin_launch_output *output)
{
    twin_run_record *record = &attempt->kernel->last;
    twin_result *result = &record->result;
    twin_status status =
        from_twin ? twin_attempt_run_twin(attempt, from_twin, output) : twin_fail_memory();
    if (status != TWIN_OK) {
        twin_result_skip(result, "the twin failed: %s", twin_last_error());
    } else if (!bytes_agree(attempt, from_twin, from_device, result)) {
        difference_settle(attempt, from_twin, from_device);
    }
    attempt->kernel->twin_fails = status != TWIN_OK;
    result->twin_seconds = output->seconds;
    result->device_seconds = record->run.device_seconds;
    record->run.engine = output->engine;
    record->run.engine_note = output->engine_note;
    twin_run_publish(record);
}

static void verdict_tell(twin_attempt *attempt, twin_reason reason)
{
    const twin_result *result = &attempt->kernel->last.result;
    twin_text *message = &attempt->cause.message;
    attempt->cause.reason = reason;
    if (reason == TWIN_REASON_UNVERIFIED || !result->finding_count) {
        twin_text_add(message, result->reason ? result->reason : "");
        return;
    }
    const twin_finding *gravest = &result->findings[0];
    if (gravest->place.line) {
        twin_text_format(message, "%s:%u: ", gravest->place.file, gravest->place.line);
    }
    twin_text_format(message, "%s: %s", twin_verdict_name(result->verdict), gravest->message);
}

static bool prefers_twin(const twin_attempt *attempt, twin_reason reason)
{
    return reason == TWIN_REASON_WRONG_RESULT || attempt->kernel->refusal.cause.reason ||
           (reason == TWIN_REASON_KERNEL_FAULT && attempt->context->prefers_twin);
}

void twin_attempt_verify(twin_attempt *attempt, twin_storage **from_device, double start)
{
    twin_bound_call *bound = &attempt->bound;
    twin_run_record *record = &attempt->kernel->last;
    twin_storage **from_twin = TWIN_NEW_ARRAY(&bound->arena, twin_storage *, bound->buffer_count);
    twin_launch_output output = {0};
    sides_compare(attempt, from_twin, from_device, &output);

    twin_reason reason = twin_policy_reason(&record->result);
    attempt->kernel->has_fault |= reason == TWIN_REASON_KERNEL_FAULT;
    bool keeps_twin = from_twin && prefers_twin(attempt, reason);
    twin_attempt_keep(attempt, keeps_twin ? from_twin : from_device,
                      keeps_twin ? TWIN_MODE_HOST : TWIN_MODE_DEVICE);
    if (keeps_twin) {
        twin_text_release(&record->printed);
        record->printed = output.printed;
    } else {
        twin_text_release(&output.printed);
    }
    for (size_t i = 0; from_twin && i < bound->buffer_count; i++) {
        twin_storage_release(from_twin[i]);
    }
    twin_trust_checked(attempt->kernel->trust, &bound->call.range, &record->result,
                       twin_clock_now() - start);
    if (reason != TWIN_REASON_NONE) {
        verdict_tell(attempt, reason);
    }
}
