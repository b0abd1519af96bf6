/* A launch under a policy that runs on the device alone. */
#include "api/runtime/runtime.h"

#include "core/range.h"

/* When the queue reaches either limit, a launch is waited for, and so timed afresh. */
static const uint64_t most_queued_launches = 1024;
static const double most_queued_seconds = 0.1;

/* What the smallest launch takes an application, apart from its kernel. */
static const double least_launch_seconds = 2e-6;

/* How much slower than a device the twin is taken to be, until that has been measured. */
static const double guessed_gpu_ratio = 50, guessed_cpu_ratio = 2;

static double expected_seconds(const twin_guarded_launch *guarded)
{
    return least_launch_seconds + guarded->kernel->trust->item_seconds *
                                      (double)twin_range_items(&guarded->bound.call.range);
}

static double replay_seconds(const twin_guarded_launch *guarded)
{
    double measured = guarded->kernel->trust->record.twin_ratio;
    bool is_cpu = guarded->context->device.entry.profile.type == TWIN_DEVICE_CPU;
    double guessed = is_cpu ? guessed_cpu_ratio : guessed_gpu_ratio;
    return expected_seconds(guarded) * (measured > 0 ? measured : guessed);
}

twin_status twin_guarded_launch_draft(twin_guarded_launch *guarded, twin_journal_entry **out)
{
    twin_bound_call *bound = &guarded->bound;
    return twin_journal_draft_launch(&guarded->context->journal, guarded->kernel->program,
                                     &bound->call, twin_bound_call_storages(bound),
                                     bound->buffer_count, out);
}

/* A launch that wrote nothing leaves nothing to be computed again. */
void twin_guarded_launch_enter(twin_guarded_launch *guarded, twin_journal_entry *entry)
{
    const twin_bound_call *bound = &guarded->bound;
    bool is_unrepeatable = bound->facts.uses_old_values || bound->facts.asks_for_sub_groups;
    bool writes = false;
    for (size_t i = 0; i < bound->buffer_count; i++) {
        is_unrepeatable |= bound->buffers[i]->is_unrepeatable;
    }
    for (size_t i = 0; i < bound->buffer_count; i++) {
        if (bound->written[i]) {
            twin_buffer_changed(bound->buffers[i], TWIN_SIDE_DEVICE);
            bound->buffers[i]->is_unrepeatable = is_unrepeatable;
            writes = true;
        }
    }
    if (writes) {
        twin_journal_enter_launch(&guarded->context->journal, entry, replay_seconds(guarded));
    }
    guarded->kernel->last.run.kept = TWIN_MODE_DEVICE;
}

static void ran_alone(twin_guarded_launch *guarded)
{
    twin_kernel *kernel = guarded->kernel;
    twin_sampling_ran(&kernel->trust->record.sampling, &guarded->context->settings,
                      expected_seconds(guarded));
    kernel->last.run.kept = TWIN_MODE_DEVICE;
    kernel->last.run.reason = "it ran on the device alone";
    guarded->context->counts.unverified++;
}

twin_status twin_guarded_launch_trust(twin_guarded_launch *guarded)
{
    twin_context *context = guarded->context;
    twin_device_queue *queue = &context->queue;
    const double seconds = queue->seconds + expected_seconds(guarded);
    const bool queues = context->settings.policy == TWIN_POLICY_SAMPLE &&
                        context->backends[TWIN_SIDE_DEVICE]->ops->enqueue &&
                        !guarded->bound.facts.uses_printf &&
                        queue->launches < most_queued_launches && seconds < most_queued_seconds;
    twin_journal_entry *entry = NULL;
    twin_status status = twin_guarded_launch_draft(guarded, &entry);
    status = status == TWIN_OK ? twin_guarded_launch_run(guarded, queues) : status;
    if (status == TWIN_OK && !guarded->cause.reason) {
        queue->seconds = queues ? seconds : 0;
        twin_guarded_launch_enter(guarded, entry);
        ran_alone(guarded);
    }
    return status;
}

/* All or none. */
static twin_status results_fetch(twin_guarded_launch *guarded)
{
    const twin_bound_call *bound = &guarded->bound;
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < bound->buffer_count && status == TWIN_OK; i++) {
        twin_buffer *buffer = bound->buffers[i];
        status = bound->written[i] ? twin_buffer_download(buffer, &buffer->incoming) : TWIN_OK;
    }
    for (size_t i = 0; i < bound->buffer_count; i++) {
        twin_buffer_receive(bound->buffers[i], status == TWIN_OK);
    }
    status = twin_guarded_launch_transferred(guarded, status);
    return status == TWIN_OK && guarded->cause.reason ? twin_guarded_launch_restore(guarded)
                                                      : status;
}

twin_status twin_guarded_launch_watch(twin_guarded_launch *guarded, const char *why_not)
{
    twin_cause cause = {0};
    twin_cause_set(&cause, why_not ? TWIN_REASON_UNVERIFIED : TWIN_REASON_NONE,
                   why_not ? why_not : "");
    twin_status status = twin_bound_call_bring(&guarded->bound, TWIN_SIDE_HOST);
    status = status == TWIN_OK ? twin_guarded_launch_run(guarded, false) : status;
    if (status == TWIN_OK && !guarded->cause.reason) {
        status = results_fetch(guarded);
    }
    if (status == TWIN_OK && !guarded->cause.reason) {
        ran_alone(guarded);
        twin_cause_set(&guarded->cause, cause.reason, twin_text_string(&cause.message));
    }
    twin_text_release(&cause.message);
    return status;
}
