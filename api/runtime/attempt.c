/* A guarded launch's calls to the device, and what follows when one fails. */
#include "api/runtime/runtime.h"

#include "core/os/machine.h"
#include "core/range.h"

enum {
    MOST_FAILURES = 3 /* in a row, before a kernel or program is kept from the device */
};

bool twin_guarded_launch_has_twin(const twin_guarded_launch *guarded)
{
    return !guarded->kernel->views[TWIN_SIDE_DEVICE].facts->unsupported ||
           guarded->kernel->hand_written.function;
}

twin_status twin_context_note_fatal(twin_context *context, twin_status failure,
                                    twin_refusal *refusal, twin_trust_entry *trust)
{
    if (failure != TWIN_ERR_CRASH && failure != TWIN_ERR_TIMEOUT) {
        return TWIN_OK;
    }
    twin_cause *cause = &refusal->cause;
    twin_cause_set(cause, twin_reason_of(failure, TWIN_REASON_NONE), twin_last_error());
    const char *message = twin_text_string(&cause->message);
    twin_trust_object(trust, twin_reason_name(cause->reason), message);
    return twin_context_lose_device(context, twin_fail(failure, "%s", message));
}

/* Takes the latest error as the cause, and holds it against the kernel or, before that is built,
 * its program. */
static twin_status failure_note(twin_guarded_launch *guarded, twin_run_step step,
                                twin_status failure)
{
    twin_kernel *kernel = guarded->kernel;
    twin_program *program = kernel->program;
    bool is_built = program->views[TWIN_SIDE_DEVICE].built != NULL;
    twin_refusal *refusal = is_built ? &kernel->refusal : &program->refusal;
    twin_reason reason = twin_reason_of(
        failure, step == TWIN_STEP_BUILD ? TWIN_REASON_BUILD_FAILED : TWIN_REASON_LAUNCH_FAILED);
    twin_cause_set(&guarded->cause, reason, twin_last_error());
    guarded->failure = (twin_outcome){.step = step, .status = failure};
    if (failure == TWIN_ERR_BUILD || ++refusal->failures == MOST_FAILURES) {
        twin_cause_set(&refusal->cause, reason, twin_last_error());
    }
    return twin_context_note_fatal(guarded->context, failure, refusal,
                                   is_built ? kernel->trust : program->trust);
}

/* A device that is only full is still of use for other launches. */
twin_status twin_guarded_launch_transferred(twin_guarded_launch *guarded, twin_status status)
{
    if (status == TWIN_OK) {
        return TWIN_OK;
    }
    twin_cause_set(&guarded->cause, twin_reason_of(status, TWIN_REASON_DEVICE_LOST),
                   twin_last_error());
    return status == TWIN_ERR_MEMORY && !guarded->context->queue.launches
               ? TWIN_OK
               : twin_context_lose_device(guarded->context, status);
}

twin_status twin_guarded_launch_finish_queue(twin_guarded_launch *guarded)
{
    twin_status status = twin_context_finish(guarded->context);
    if (!guarded->context->backends[TWIN_SIDE_DEVICE]) {
        twin_cause_set(&guarded->cause, TWIN_REASON_DEVICE_LOST,
                       "the device was lost before the launch");
    }
    return status;
}

twin_status twin_program_build_on_device(twin_program *program, twin_kernel_view *kernel)
{
    twin_backend *device = program->context->backends[TWIN_SIDE_DEVICE];
    twin_context_limit_calls(program->context, TWIN_CALL_BUILD);
    twin_status status = twin_program_build(program, TWIN_SIDE_DEVICE);
    if (status == TWIN_OK && kernel && !kernel->has_limits) {
        status = device->ops->kernel_limits(device, program->views[TWIN_SIDE_DEVICE].built,
                                            kernel->signature->name, &kernel->limits);
        kernel->has_limits = status == TWIN_OK;
    }
    twin_context_limit_calls(program->context, TWIN_CALL_BRIEF);
    return status;
}

static twin_status program_build(twin_guarded_launch *guarded)
{
    twin_kernel *kernel = guarded->kernel;
    twin_status status = twin_guarded_launch_finish_queue(guarded);
    if (status != TWIN_OK || guarded->cause.reason) {
        return status;
    }
    status = twin_program_build_on_device(kernel->program, &kernel->views[TWIN_SIDE_DEVICE]);
    if (status != TWIN_OK) {
        return failure_note(guarded, TWIN_STEP_BUILD, status);
    }
    kernel->program->refusal.failures = 0;
    return TWIN_OK;
}

/* Some drivers state a lower limit than they keep, so it is believed only once a launch has failed.
 * A kernel that can see its groups gets their size from us, so that the twin can repeat it. */
static void range_settle(twin_guarded_launch *guarded)
{
    const twin_kernel *kernel = guarded->kernel;
    const twin_kernel_view *view = &kernel->views[TWIN_SIDE_DEVICE];
    twin_range *range = &guarded->bound.call.range;
    twin_range_rules rules = {&kernel->program->views[TWIN_SIDE_DEVICE].target, &view->limits,
                              view->signature->required_local, view->facts->non_uniform_groups};
    if (view->facts->observes_groups) {
        twin_range_choose_local(range, &rules);
    }
    if (kernel->keeps_its_limit && twin_range_check(range, &rules) != TWIN_OK) {
        twin_cause_set(&guarded->cause, TWIN_REASON_UNSUPPORTED, twin_last_error());
    }
}

twin_status twin_guarded_launch_prepare(twin_guarded_launch *guarded)
{
    const twin_kernel *kernel = guarded->kernel;
    bool is_ready = kernel->program->views[TWIN_SIDE_DEVICE].built &&
                    kernel->views[TWIN_SIDE_DEVICE].has_limits;
    twin_status status = is_ready ? TWIN_OK : program_build(guarded);
    if (status == TWIN_OK && !guarded->cause.reason) {
        range_settle(guarded);
    }
    return status;
}

/* The twin's time for the launch, on copies of what it writes; 0 if it fails. */
static double twin_seconds(twin_guarded_launch *guarded)
{
    twin_bound_call *bound = &guarded->bound;
    twin_storage **storages = TWIN_NEW_ARRAY(&bound->arena, twin_storage *, bound->buffer_count);
    bool is_ready = storages && twin_guarded_launch_has_twin(guarded) &&
                    twin_journal_replay(&guarded->context->journal, 0) == TWIN_OK;
    for (size_t i = 0; is_ready && i < bound->buffer_count; i++) {
        const twin_buffer *buffer = bound->buffers[i];
        is_ready = twin_buffer_new_storage(buffer, buffer->storage->bytes, &storages[i]) == TWIN_OK;
    }
    twin_launch_output output = {0};
    is_ready = is_ready &&
               twin_program_run(guarded->kernel->program,
                                (twin_host_run){.hand_written = guarded->kernel->hand_written},
                                &bound->call, storages, bound->buffer_count, &output) == TWIN_OK;
    for (size_t i = 0; storages && i < bound->buffer_count; i++) {
        twin_storage_release(storages[i]);
    }
    twin_text_release(&output.printed);
    return is_ready ? output.seconds : 0;
}

/* The twin's time for the queued launches; 0 if it fails. */
static double queue_twin_seconds(twin_context *context)
{
    twin_status status = twin_journal_replay(&context->journal, context->queue.launches);
    const double start = twin_clock_now();
    status = status == TWIN_OK ? twin_journal_replay(&context->journal, 0) : status;
    return status == TWIN_OK ? twin_clock_now() - start : 0;
}

/* Asked when a call to an isolated device has passed its time limit: how much longer it gets. */
static double patience(void *given)
{
    twin_context *context = given;
    twin_guarded_launch *guarded = context->running;
    const double least = context->settings.hang_seconds;
    if (guarded) {
        return twin_guarded_launch_extension(least, guarded->kernel->program->build_seconds,
                                             guarded->twin_seconds > 0 ? guarded->twin_seconds
                                                                       : twin_seconds(guarded),
                                             guarded->kernel->trust->record.twin_ratio);
    }
    return context->queue.launches
               ? twin_guarded_launch_extension(least, 0, queue_twin_seconds(context),
                                               context->queue.twin_ratio)
               : 0;
}

twin_status twin_guarded_launch_restore(twin_guarded_launch *guarded)
{
    const twin_bound_call *bound = &guarded->bound;
    bool has_spoilt_only_copy = false;
    for (size_t i = 0; i < bound->buffer_count; i++) {
        twin_buffer *buffer = bound->buffers[i];
        if (bound->written[i] && buffer->current[TWIN_SIDE_HOST]) {
            twin_buffer_changed(buffer, TWIN_SIDE_HOST);
        }
        has_spoilt_only_copy |= bound->written[i] && !buffer->current[TWIN_SIDE_HOST];
    }
    twin_status status = has_spoilt_only_copy ? twin_context_recover(guarded->context) : TWIN_OK;
    return status != TWIN_OK && guarded->context->backends[TWIN_SIDE_DEVICE]
               ? twin_context_lose_device(guarded->context, status)
               : status;
}

/* After some errors, a driver fails every later call. */
static bool device_answers(const twin_guarded_launch *guarded)
{
    twin_backend *device = guarded->context->backends[TWIN_SIDE_DEVICE];
    const twin_bound_call *bound = &guarded->bound;
    char byte;
    return !bound->buffer_count ||
           device->ops->buffer_read(device, bound->buffers[0]->on_device, 0, 1, &byte) == TWIN_OK;
}

static twin_status launch_failed(twin_guarded_launch *guarded, twin_status failure)
{
    twin_kernel *kernel = guarded->kernel;
    uint64_t most = kernel->views[TWIN_SIDE_DEVICE].limits.max_group_size;
    twin_status status = TWIN_OK;
    if (failure == TWIN_ERR_DEVICE && most &&
        twin_range_group_items(&guarded->bound.call.range) > most) {
        kernel->keeps_its_limit = true;
        range_settle(guarded);
    }
    if (!guarded->cause.reason) {
        status = failure_note(guarded, TWIN_STEP_LAUNCH, failure);
    }
    if (failure == TWIN_ERR_DEVICE && !device_answers(guarded)) {
        guarded->cause.reason = TWIN_REASON_DEVICE_LOST;
        status = twin_context_lose_device(guarded->context, failure);
    }
    return status == TWIN_OK ? twin_guarded_launch_restore(guarded) : status;
}

/* Which of the queued launches has failed is not known, so any failure costs the device. */
static twin_status enqueue(twin_guarded_launch *guarded)
{
    twin_context *context = guarded->context;
    twin_backend *device = context->backends[TWIN_SIDE_DEVICE];
    twin_bound_call *bound = &guarded->bound;
    for (size_t i = 0; i < bound->buffer_count; i++) {
        bound->handles[i] = bound->buffers[i]->on_device;
    }
    context->queue.launches++;
    context->queue.twin_ratio = guarded->kernel->trust->record.twin_ratio;
    return twin_guarded_launch_transferred(
        guarded,
        device->ops->enqueue(device, guarded->kernel->program->views[TWIN_SIDE_DEVICE].built,
                             &bound->call, bound->handles));
}

twin_status twin_guarded_launch_run(twin_guarded_launch *guarded, bool queues)
{
    twin_context *context = guarded->context;
    twin_kernel *kernel = guarded->kernel;
    twin_status status = queues ? TWIN_OK : twin_guarded_launch_finish_queue(guarded);
    if (status == TWIN_OK && !guarded->cause.reason) {
        status = twin_guarded_launch_transferred(
            guarded, twin_bound_call_bring(&guarded->bound, TWIN_SIDE_DEVICE));
    }
    if (status != TWIN_OK || guarded->cause.reason) {
        return status;
    }
    if (queues) {
        return enqueue(guarded);
    }
    if (context->settings.isolates) {
        twin_worker_set_extension(context->backends[TWIN_SIDE_DEVICE], patience, context);
    }
    const double start = twin_clock_now();
    context->running = guarded;
    status = twin_kernel_run_on_device(kernel, &guarded->bound);
    context->running = NULL;
    guarded->device_seconds = twin_clock_now() - start;
    if (status != TWIN_OK) {
        return launch_failed(guarded, status);
    }
    /* A driver may not tell the time in the kernel alone. */
    const double in_kernel = kernel->last.run.device_seconds;
    kernel->trust->item_seconds = (in_kernel > 0 ? in_kernel : guarded->device_seconds) /
                                  (double)twin_range_items(&guarded->bound.call.range);
    kernel->refusal.failures = 0;
    return TWIN_OK;
}
