/* A launch: deciding what to do with it, and enqueueing the commands round it.
 *
 *     read each part -> the kernel -> read each part again
 *
 * Each command waits for the one before, the first for the program's events, so this is right on
 * any queue and never needs the program to wait. */
#include "api/layer/hooks/capture.h"

#include <stdlib.h>
#include <string.h>

enum {
    SYNCHRONOUS_LAUNCHES = 100 /* of each kernel, so many wait until their inputs are copied */
};

/* Keeps one launch's commands together. A driver may call back on the same thread. */
static pthread_mutex_t enqueue_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static cl_int enqueue_on_device(const twin_enqueue *self, cl_uint count, const cl_event *waits,
                                cl_event *event)
{
    if (self->type == CL_COMMAND_TASK) {
        return twin_layer.below->clEnqueueTask(self->queue, self->kernel, count, waits, event);
    }
    return twin_layer.below->clEnqueueNDRangeKernel(self->queue, self->kernel, self->dims,
                                                    self->offset, self->global, self->local, count,
                                                    waits, event);
}

void twin_capture_announce(const twin_capture *capture, const char *reason, const char *build_log)
{
    twin_text body = {0};
    twin_wire_put_bytes(&body, &capture->notice, sizeof capture->notice);
    twin_wire_put_string(&body, reason);
    twin_wire_put_string(&body, build_log);
    twin_wire_put_call(&body, &capture->call);
    twin_wire_put_bytes(&body, capture->snapshots, capture->part_count * sizeof(twin_snapshot));
    twin_link_post(TWIN_MESSAGE_LAUNCH, &body, true);
}

static cl_int pass_unchecked(twin_capture *capture, const twin_enqueue *enqueue, const char *reason)
{
    pthread_mutex_lock(&twin_layer.lock);
    for (size_t i = 0; i < capture->part_count; i++) {
        twin_memory_claim(capture->parts[i].root, capture->writer, false);
    }
    pthread_mutex_unlock(&twin_layer.lock);
    capture->notice.role = TWIN_LAUNCH_UNCHECKED;
    capture->call.arg_count = 0;
    twin_capture_announce(capture, reason, "");
    twin_capture_destroy(capture);
    return enqueue_on_device(enqueue, enqueue->wait_count, enqueue->waits, enqueue->event);
}

static void take_snapshots(twin_sequence *sequence, const twin_capture *capture, bool is_after)
{
    for (size_t i = 0; i < capture->part_count; i++) {
        const twin_snapshot *snapshot = &capture->snapshots[i];
        twin_sequence_read(sequence, &capture->parts[i],
                           capture->space + (is_after ? snapshot->after : snapshot->before));
    }
}

/* The first command also waits for the pending launches on the same memory. */
static void take_inputs(twin_sequence *sequence, twin_capture *capture)
{
    for (size_t i = 0; i < capture->part_count; i++) {
        const twin_snapshot *snapshot = &capture->snapshots[i];
        twin_snapshot_mark(capture->space + snapshot->before, snapshot->size);
        twin_snapshot_mark(capture->space + snapshot->after, snapshot->size);
    }
    size_t count = 0;
    twin_held_event **ends = twin_capture_order(capture, &count);
    cl_event *waits =
        count ? TWIN_NEW_ARRAY(&capture->arena, cl_event, sequence->wait_count + count) : NULL;
    if (waits) {
        for (size_t i = 0; i < sequence->wait_count + count; i++) {
            waits[i] = i < count ? ends[i]->event : sequence->waits[i - count];
        }
        sequence->waits = waits;
        sequence->wait_count += (cl_uint)count;
    }
    take_snapshots(sequence, capture, false);
    if (!capture->part_count) {
        cl_event event = NULL;
        cl_int code = twin_layer.below->clEnqueueMarkerWithWaitList(
            sequence->queue, sequence->wait_count, sequence->waits, &event);
        twin_sequence_extend(sequence, code, event);
    }
    for (size_t i = 0; i < count; i++) {
        twin_held_event_drop(ends[i]);
    }
}

/* Gives the kernel's own event, or NULL if the driver refused it. */
static cl_event run_observed(twin_sequence *sequence, twin_capture *capture,
                             const twin_enqueue *enqueue)
{
    const cl_icd_dispatch *below = twin_layer.below;
    /* If the driver is going to crash in the call, the inputs should be safe by then. */
    if (!capture->notice.waits && capture->ordinal <= SYNCHRONOUS_LAUNCHES) {
        below->clFlush(sequence->queue);
        twin_capture_await(sequence->last);
    }
    cl_event real = NULL;
    cl_int code = enqueue_on_device(enqueue, sequence->wait_count, sequence->waits, &real);
    if (code != CL_SUCCESS) {
        capture->done.refusal = code;
        return NULL;
    }
    below->clRetainEvent(real);
    twin_sequence_extend(sequence, code, real);
    take_snapshots(sequence, capture, true);
    capture->done.copy_error = sequence->code;
    return real;
}

static cl_int run_captured(twin_capture *capture, const twin_enqueue *enqueue)
{
    const cl_icd_dispatch *below = twin_layer.below;
    twin_sequence sequence = {enqueue->queue, capture->context, enqueue->wait_count,
                              .waits = enqueue->waits};
    /* PoCL 3.1 crashes if an event that nobody holds is failed by way of a user event. */
    sequence.kept = &capture->events;
    take_inputs(&sequence, capture);
    bool waits = twin_layer.open_user_events > 0;
    pthread_mutex_lock(&twin_layer.lock);
    capture->notice.waits = waits;
    pthread_mutex_unlock(&twin_layer.lock);
    twin_capture_announce(capture, "", "");

    cl_event real = NULL;
    cl_int code = sequence.code;
    if (code != CL_SUCCESS) {
        capture->done.copy_error = code;
        code = enqueue_on_device(enqueue, enqueue->wait_count, enqueue->waits, enqueue->event);
    } else {
        real = run_observed(&sequence, capture, enqueue);
        code = capture->done.refusal;
    }
    if (real && enqueue->event) {
        below->clRetainEvent(sequence.last);
        twin_event_redirect(sequence.last, real, enqueue->type);
        *enqueue->event = sequence.last;
        real = NULL;
    }
    twin_capture_follow(capture, sequence.last);
    if (!waits) {
        below->clFlush(enqueue->queue);
    }
    const cl_event own[] = {real, sequence.last};
    for (size_t i = 0; i < TWIN_COUNT(own); i++) {
        if (own[i]) {
            below->clReleaseEvent(own[i]);
        }
    }
    return code;
}

const char *twin_capture_number(twin_capture *capture)
{
    const char *name = capture->call.kernel;
    pthread_mutex_lock(&twin_layer.lock);
    capture->done.number = capture->notice.number = ++twin_layer.launch_count;
    void **slot =
        twin_map_slot(&twin_layer.kernel_launch_counts, &twin_layer.arena, name, strlen(name));
    uint64_t ordinal = slot ? (uintptr_t)*slot : 0;
    const char *reason =
        twin_run_settings_exclude(&twin_layer.settings, name, capture->notice.number, &ordinal);
    capture->ordinal = ordinal;
    if (slot) {
        *slot = (void *)(uintptr_t)ordinal;
    }
    pthread_mutex_unlock(&twin_layer.lock);
    return reason;
}

/* Fills in the notice. Gives the reason if the launch is not to be captured. */
static const char *decide(twin_capture *capture, const twin_kernel_record *kernel,
                          const twin_build *build, const twin_enqueue *enqueue)
{
    twin_launch_notice *notice = &capture->notice;
    const char *obstacle = twin_capture_describe(capture, kernel, enqueue);
    const char *excluded = twin_capture_number(capture);
    notice->gap = obstacle ? TWIN_GAP_UNSUPPORTED : TWIN_GAP_RESOURCES;
    if (!build || !build->recipe.length) {
        notice->gap = TWIN_GAP_UNKNOWN_SOURCE;
        obstacle = twin_binary_why_no_source(build);
    }
    notice->gap = excluded ? TWIN_GAP_NONE : notice->gap;
    const bool is_registered = twin_link_register(
        capture->device, NULL, excluded || obstacle ? NULL : build, &notice->device);
    if (!is_registered || !build || excluded || obstacle) {
        return excluded ? excluded : obstacle ? obstacle : "the checker is lost";
    }
    notice->program = build->key;
    return twin_capture_reserve(capture) ? NULL : TWIN_NO_ROOM_FOR_SNAPSHOTS;
}

/* A call that is plainly invalid is no launch, and the driver says what is wrong with it. */
static twin_capture *capture_create(const twin_enqueue *enqueue)
{
    const cl_icd_dispatch *below = twin_layer.below;
    twin_capture *capture = calloc(1, sizeof *capture);
    if (!capture || !enqueue->waits != !enqueue->wait_count ||
        below->clGetCommandQueueInfo(enqueue->queue, CL_QUEUE_DEVICE, sizeof capture->device,
                                     (void *)&capture->device, NULL) ||
        below->clGetCommandQueueInfo(enqueue->queue, CL_QUEUE_CONTEXT, sizeof capture->context,
                                     (void *)&capture->context, NULL)) {
        free(capture);
        return NULL;
    }
    capture->writer = twin_writer_of(enqueue->queue);
    return capture;
}

static cl_int launch(const twin_enqueue *enqueue)
{
    twin_kernel_record *kernel = twin_record_hold(enqueue->kernel, TWIN_RECORD_KERNEL);
    twin_capture *capture = kernel ? capture_create(enqueue) : NULL;
    cl_int code;
    if (capture) {
        const twin_build *build =
            twin_program_build_for((twin_program_record *)kernel->record.parent, capture->device);
        const char *reason = decide(capture, kernel, build, enqueue);
        if (reason) {
            code = pass_unchecked(capture, enqueue, reason);
        } else {
            pthread_mutex_lock(&enqueue_lock);
            code = run_captured(capture, enqueue);
            pthread_mutex_unlock(&enqueue_lock);
        }
    } else {
        code = enqueue_on_device(enqueue, enqueue->wait_count, enqueue->waits, enqueue->event);
    }
    twin_record_drop(kernel);
    return code;
}

static cl_int CL_API_CALL enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dims,
                                        const size_t *offset, const size_t *global,
                                        const size_t *local, cl_uint count, const cl_event *waits,
                                        cl_event *event)
{
    return launch(&(twin_enqueue){CL_COMMAND_NDRANGE_KERNEL, queue, kernel, dims, offset, global,
                                  local, count, waits, event});
}

static cl_int CL_API_CALL enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint count,
                                       const cl_event *waits, cl_event *event)
{
    static const size_t one = 1;
    return launch(
        &(twin_enqueue){CL_COMMAND_TASK, queue, kernel, 1, NULL, &one, &one, count, waits, event});
}

static void reset_after_fork(void)
{
    enqueue_lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

void twin_layer_hook_launches(cl_icd_dispatch *table)
{
    pthread_atfork(NULL, NULL, reset_after_fork);
    table->clEnqueueNDRangeKernel = enqueue_range;
    table->clEnqueueTask = enqueue_task;
}
