/* Queues, events, and the order in which commands run.
 *
 * A command that need wait for nothing runs at once, on the thread that enqueues it. The others
 * run on a thread of the driver's as soon as they may. So no call waits for a user event unless the
 * program asked it to block. One lock guards all of this, and is never held while a command or a
 * callback runs. */
#ifndef TWIN_API_ICD_SCHEDULE_H
#define TWIN_API_ICD_SCHEDULE_H

#include "api/icd/context.h"

#include <sys/queue.h>

struct _cl_command_queue {
    twin_icd_object object;
    cl_device_id device;
    cl_command_queue_properties flags;
    cl_queue_properties properties[3]; /* as given: one pair at most, and the 0 */
    size_t property_bytes;

    /* Guarded by the scheduler's lock. */
    TAILQ_HEAD(twin_icd_events, _cl_event) unfinished;
    cl_event barrier; /* the unfinished command that all later ones wait for, if there is one */
    cl_int failure;   /* of a deferred command, kept until clFinish returns it */
};

/* The arguments that every clEnqueueX has. */
typedef struct twin_icd_command {
    cl_command_queue queue;
    cl_command_type type;
    cl_bool blocking;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event;
} twin_icd_command;

/* For use in a clEnqueueX whose parameters have the specification's names. */
#define TWIN_ICD_COMMAND(type, blocking)                                                           \
    ((twin_icd_command){command_queue, type, blocking, num_events_in_wait_list, event_wait_list,   \
                        event})

typedef struct twin_icd_work {
    cl_int (*run)(const void *data); /* NULL where there is nothing to do */
    const void *data;                /* copied */
    size_t size;
    void *objects[2]; /* retained until it has run; either may be NULL */
} twin_icd_work;

typedef void(CL_CALLBACK *twin_icd_event_callback)(cl_event, cl_int, void *);

struct _cl_event {
    twin_icd_object object;
    cl_command_queue queue; /* retained; NULL for a user event */
    cl_command_type type;
    atomic_int status;
    cl_ulong times[CL_QUEUED + 1]; /* when each status was reached, if the queue profiles */

    /* Guarded by the scheduler's lock. */
    twin_icd_work work;
    struct twin_icd_callback *callbacks;
    struct twin_icd_edge *edges;      /* one for each event that this one waits for */
    struct twin_icd_edge *dependents; /* the edges of the events that wait for this one */
    size_t pending_waits;             /* how many of its edges remain */
    bool wait_failed;                 /* an event of its wait list has failed */
    TAILQ_ENTRY(_cl_event) in_queue;
    STAILQ_ENTRY(_cl_event) in_ready;
    max_align_t data[];
};

/* Nanoseconds, on the clock of profiling. */
cl_ulong twin_icd_now(void);

/* Checks the queue and the wait list. */
cl_int twin_icd_command_check(const twin_icd_command *command);

/* The command must have been checked. `work` may be NULL. A command that fails before this returns
 * gives its error here, and no event. */
cl_int twin_icd_enqueue(const twin_icd_command *command, const twin_icd_work *work);

/* Waits until the queue is empty. Returns the error of a deferred command, once. */
cl_int twin_icd_queue_finish(cl_command_queue queue);

/* Returns the event's final status: CL_COMPLETE or an error. */
cl_int twin_icd_event_wait(cl_event event);

/* Sets the final status. False if the event already has one. */
bool twin_icd_event_complete(cl_event event, cl_int status);

/* The callback runs at once if the event has already reached `status`. */
cl_int twin_icd_event_add_callback(cl_event event, cl_int status, twin_icd_event_callback function,
                                   void *user_data);

/* With one reference, and room for `data_size` bytes of data. */
cl_event twin_icd_event_create(cl_context context, size_t data_size);

#endif
