/* Runs commands in the order that queues and wait lists ask for. */
#include "api/icd/schedule.h"

#include "core/os/machine.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct twin_icd_edge {
    struct twin_icd_edge *next;
    cl_event dependent;
    bool passes_failure; /* a wait list does; the order of a queue does not */
} edge;

typedef struct twin_icd_callback {
    struct twin_icd_callback *next;
    cl_int status;
    twin_icd_event_callback function;
    void *user_data;
} callback;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t ended; /* signalled when any event gets its final status */
    STAILQ_HEAD(, _cl_event) ready;
    bool has_worker;
} scheduler = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
               STAILQ_HEAD_INITIALIZER(scheduler.ready), false};

/* A forked child has none of the threads that may have held the lock or been running commands. */
static void reset_in_child(void)
{
    pthread_mutex_init(&scheduler.lock, NULL);
    pthread_cond_init(&scheduler.ended, NULL);
    STAILQ_INIT(&scheduler.ready);
    scheduler.has_worker = false;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, reset_in_child);
}

cl_ulong twin_icd_now(void)
{
    return (cl_ulong)(twin_clock_now() * 1e9);
}

static void set_status(cl_event event, cl_int status)
{
    if (event->queue && (event->queue->flags & CL_QUEUE_PROFILING_ENABLE) && status >= 0) {
        event->times[status] = twin_icd_now();
    }
    event->status = status;
}

/* Under the lock. Takes out the callbacks that are due, in the order in which they were added. */
static callback *take_due_callbacks(cl_event event)
{
    callback *due = NULL;
    for (callback **link = &event->callbacks; *link;) {
        callback *entry = *link;
        if (entry->status >= event->status) {
            *link = entry->next;
            entry->next = due;
            due = entry;
        } else {
            link = &entry->next;
        }
    }
    return due;
}

static void run_callbacks(cl_event event, callback *due)
{
    while (due) {
        callback entry = *due;
        cl_int status = event->status;
        free(due);
        entry.function(event, status < 0 ? status : entry.status, entry.user_data);
        due = entry.next;
    }
}

static void advance(cl_event event, cl_int status)
{
    pthread_mutex_lock(&scheduler.lock);
    set_status(event, status);
    callback *due = take_due_callbacks(event);
    pthread_mutex_unlock(&scheduler.lock);
    run_callbacks(event, due);
}

/* Runs a command that waits for nothing, and ends its event. */
static cl_int execute(cl_event event, bool is_deferred)
{
    const twin_icd_work *work = &event->work;
    cl_int status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    if (!event->wait_failed) {
        set_status(event, CL_SUBMITTED);
        advance(event, CL_RUNNING);
        status = work->run ? work->run(event->data) : CL_COMPLETE;
    }
    if (status < 0 && is_deferred && !event->wait_failed) {
        pthread_mutex_lock(&scheduler.lock);
        event->queue->failure = status;
        pthread_mutex_unlock(&scheduler.lock);
    }
    for (size_t i = 0; i < TWIN_COUNT(work->objects); i++) {
        twin_icd_release(work->objects[i]);
    }
    twin_icd_event_complete(event, status);
    return status;
}

static void *work_until_idle(void *unused)
{
    for (;;) {
        pthread_mutex_lock(&scheduler.lock);
        cl_event event = STAILQ_FIRST(&scheduler.ready);
        if (event) {
            STAILQ_REMOVE_HEAD(&scheduler.ready, in_ready);
        }
        scheduler.has_worker = event != NULL;
        pthread_mutex_unlock(&scheduler.lock);
        if (!event) {
            return unused;
        }
        execute(event, true);
        twin_icd_release(event);
    }
}

static void start_worker(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, work_until_idle, NULL) == 0) {
        pthread_detach(thread);
    } else {
        work_until_idle(NULL);
    }
}

/* Under the lock. */
static void unblock_dependents(cl_event event)
{
    edge *oldest_first = NULL;
    while (event->dependents) {
        edge *link = event->dependents;
        event->dependents = link->next;
        link->next = oldest_first;
        oldest_first = link;
    }
    for (const edge *link = oldest_first; link; link = link->next) {
        cl_event dependent = link->dependent;
        dependent->wait_failed |= link->passes_failure && event->status < 0;
        if (--dependent->pending_waits == 0) {
            STAILQ_INSERT_TAIL(&scheduler.ready, dependent, in_ready);
        }
    }
}

bool twin_icd_event_complete(cl_event event, cl_int status)
{
    pthread_mutex_lock(&scheduler.lock);
    if (event->status <= CL_COMPLETE) {
        pthread_mutex_unlock(&scheduler.lock);
        return false;
    }
    set_status(event, status);
    cl_command_queue queue = event->queue;
    if (queue) {
        TAILQ_REMOVE(&queue->unfinished, event, in_queue);
        queue->barrier = queue->barrier == event ? NULL : queue->barrier;
    }
    unblock_dependents(event);
    bool needs_worker = !scheduler.has_worker && !STAILQ_EMPTY(&scheduler.ready);
    scheduler.has_worker |= needs_worker;
    callback *due = take_due_callbacks(event);
    pthread_cond_broadcast(&scheduler.ended);
    pthread_mutex_unlock(&scheduler.lock);

    if (needs_worker) {
        start_worker();
    }
    run_callbacks(event, due);
    return true;
}

cl_int twin_icd_event_wait(cl_event event)
{
    pthread_mutex_lock(&scheduler.lock);
    while (event->status > CL_COMPLETE) {
        pthread_cond_wait(&scheduler.ended, &scheduler.lock);
    }
    pthread_mutex_unlock(&scheduler.lock);
    return event->status;
}

cl_int twin_icd_queue_finish(cl_command_queue queue)
{
    pthread_mutex_lock(&scheduler.lock);
    while (!TAILQ_EMPTY(&queue->unfinished)) {
        pthread_cond_wait(&scheduler.ended, &scheduler.lock);
    }
    cl_int failure = queue->failure;
    queue->failure = CL_SUCCESS;
    pthread_mutex_unlock(&scheduler.lock);
    return failure;
}

cl_int twin_icd_event_add_callback(cl_event event, cl_int status, twin_icd_event_callback function,
                                   void *user_data)
{
    callback *added = malloc(sizeof *added);
    if (!added) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    *added = (callback){NULL, status, function, user_data};
    pthread_mutex_lock(&scheduler.lock);
    bool is_due = status >= event->status;
    if (!is_due) {
        added->next = event->callbacks;
        event->callbacks = added;
    }
    pthread_mutex_unlock(&scheduler.lock);
    if (is_due) {
        run_callbacks(event, added);
    }
    return CL_SUCCESS;
}

static void destroy_event(void *object)
{
    cl_event event = object;
    while (event->callbacks) { /* of a user event that was never set */
        callback *next = event->callbacks->next;
        free(event->callbacks);
        event->callbacks = next;
    }
    free(event->edges);
    twin_icd_release(event->queue);
}

cl_event twin_icd_event_create(cl_context context, size_t data_size)
{
    return twin_icd_object_create(TWIN_ICD_EVENT, sizeof(struct _cl_event) + data_size, context,
                                  destroy_event);
}

cl_int twin_icd_command_check(const twin_icd_command *command)
{
    if (!twin_icd_is(command->queue, TWIN_ICD_QUEUE)) {
        return CL_INVALID_COMMAND_QUEUE;
    }
    if ((command->wait_count == 0) != (command->waits == NULL)) {
        return CL_INVALID_EVENT_WAIT_LIST;
    }
    for (cl_uint i = 0; i < command->wait_count; i++) {
        if (!twin_icd_is(command->waits[i], TWIN_ICD_EVENT)) {
            return CL_INVALID_EVENT_WAIT_LIST;
        }
        if (command->waits[i]->object.context != command->queue->object.context) {
            return CL_INVALID_CONTEXT;
        }
    }
    return CL_SUCCESS;
}

/* Under the lock. With no edges allocated yet, this only counts. */
static void add_dependency(cl_event event, cl_event earlier, bool passes_failure)
{
    if (earlier->status <= CL_COMPLETE) {
        event->wait_failed |= passes_failure && earlier->status < 0;
        return;
    }
    if (event->edges) {
        edge *link = &event->edges[event->pending_waits];
        *link = (edge){earlier->dependents, event, passes_failure};
        earlier->dependents = link;
    }
    event->pending_waits++;
}

static bool is_in_order(cl_command_queue queue)
{
    return !(queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

/* Under the lock. */
static void add_dependencies(cl_event event, const twin_icd_command *command)
{
    cl_command_queue queue = command->queue;
    event->pending_waits = 0;
    for (cl_uint i = 0; i < command->wait_count; i++) {
        add_dependency(event, command->waits[i], true);
    }
    bool is_fence = command->type == CL_COMMAND_MARKER || command->type == CL_COMMAND_BARRIER;
    if (is_fence && command->wait_count == 0 && !is_in_order(queue)) {
        for (cl_event earlier = TAILQ_FIRST(&queue->unfinished); earlier;
             earlier = TAILQ_NEXT(earlier, in_queue)) {
            add_dependency(event, earlier, false);
        }
    } else if (queue->barrier) {
        add_dependency(event, queue->barrier, false);
    }
}

/* Puts the command in its queue. If it has to wait, the scheduler takes a reference to it. */
static cl_int insert_in_queue(cl_event event, const twin_icd_command *command, bool *waits)
{
    cl_command_queue queue = command->queue;
    pthread_mutex_lock(&scheduler.lock);
    add_dependencies(event, command);
    *waits = event->pending_waits > 0;
    if (*waits) {
        event->edges = calloc(event->pending_waits, sizeof *event->edges);
        if (!event->edges) {
            pthread_mutex_unlock(&scheduler.lock);
            return CL_OUT_OF_HOST_MEMORY;
        }
        add_dependencies(event, command);
        twin_icd_retain(event);
    }
    for (size_t i = 0; i < TWIN_COUNT(event->work.objects); i++) {
        twin_icd_retain(event->work.objects[i]);
    }
    TAILQ_INSERT_TAIL(&queue->unfinished, event, in_queue);
    if (is_in_order(queue) || command->type == CL_COMMAND_BARRIER) {
        queue->barrier = event;
    }
    pthread_mutex_unlock(&scheduler.lock);
    return CL_SUCCESS;
}

cl_int twin_icd_enqueue(const twin_icd_command *command, const twin_icd_work *work)
{
    cl_event event = twin_icd_event_create(command->queue->object.context, work ? work->size : 0);
    if (!event) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    event->queue = twin_icd_retain(command->queue);
    event->type = command->type;
    if (work) {
        event->work = *work;
    }
    if (event->work.size) {
        memcpy(event->data, event->work.data, event->work.size);
    }
    set_status(event, CL_QUEUED);

    bool waits;
    cl_int code = insert_in_queue(event, command, &waits);
    if (code == CL_SUCCESS && !waits) {
        cl_int status = execute(event, false);
        code = event->wait_failed ? CL_SUCCESS : status; /* only a blocking call reports that */
    }
    if (code == CL_SUCCESS && command->blocking) {
        code = twin_icd_event_wait(event);
    }
    if (code == CL_SUCCESS && command->event) {
        *command->event = event;
    } else {
        twin_icd_release(event);
    }
    return code;
}
