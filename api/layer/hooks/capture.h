/* A launch on its way through the layer. */
#ifndef TWIN_API_LAYER_HOOKS_CAPTURE_H
#define TWIN_API_LAYER_HOOKS_CAPTURE_H

#include "api/layer/hooks/layer.h"

/* The arguments of clEnqueueNDRangeKernel or clEnqueueTask. */
typedef struct twin_enqueue {
    cl_command_type type;
    cl_command_queue queue;
    cl_kernel kernel;
    cl_uint dims;
    const size_t *offset, *global, *local;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event;
} twin_enqueue;

/* Bytes of one root that arguments share, and the object through which they are copied. */
typedef struct twin_part {
    twin_memory_record *root;
    uint64_t offset, size;
    cl_mem handle;
    uint64_t handle_offset; /* where the part starts in `handle` */
} twin_part;

/* An event that several threads may need. The last of them releases it. */
typedef struct twin_held_event {
    cl_event event;
    atomic_size_t holders;
} twin_held_event;

typedef struct twin_capture {
    struct twin_capture *next; /* in the list of pending captures, ordered by `place` */
    twin_arena arena;
    twin_launch_notice notice;
    twin_call call;
    twin_part *parts; /* each holds a reference to its root */
    twin_snapshot *snapshots;
    size_t part_count;
    char *space;          /* a mapping of the shared space that reaches its snapshots */
    uint64_t place, size; /* of its snapshots in that mapping */

    uint64_t ordinal; /* among the launches of kernels of its name, from 1 */
    twin_writer writer;
    cl_context context;
    cl_device_id device;
    twin_done_notice done;
    bool is_done;
    twin_text events;     /* of its commands, until they are complete */
    twin_held_event *end; /* of its last command, while later launches must wait for it */
} twin_capture;

#define TWIN_NO_ROOM_FOR_SNAPSHOTS "its snapshots did not fit into --memory, or into `ulimit -v`"

/* launch.c */

/* Numbers the launch, and gives the reason if the user has left it out. */
const char *twin_capture_number(twin_capture *capture);

/* Tells the checker of the launch. */
void twin_capture_announce(const twin_capture *capture, const char *reason, const char *build_log);

/* arguments.c */

/* Sets the call and the parts. Gives the reason if the launch cannot be checked, or else NULL; the
 * parts that are known are listed even so. */
const char *twin_capture_describe(twin_capture *capture, const twin_kernel_record *kernel,
                                  const twin_enqueue *enqueue);

/* copies.c */

/* Commands on one queue, each of which waits for the one before. */
typedef struct twin_sequence {
    cl_command_queue queue;
    cl_context context;
    cl_uint wait_count; /* the first waits for these */
    const cl_event *waits;
    cl_event last;   /* the caller releases it */
    twin_text *kept; /* gets the earlier events */
    cl_int code;     /* after an error, nothing more is enqueued */
} twin_sequence;

/* Appends a command that waited for the sequence's `waits`, and takes over its event. */
void twin_sequence_extend(twin_sequence *sequence, cl_int code, cl_event event);

void twin_sequence_read(twin_sequence *sequence, const twin_part *part, char *bytes);

/* pending.c: captures, from when they get shared memory until the checker has finished with them.
 */

/* Allocates shared memory for the snapshots, and lists the capture as pending. It may wait for
 * earlier captures to free some. False if there is not enough. */
bool twin_capture_reserve(twin_capture *capture);

/* Records the launch as the writer of its memories. Gives the last events of the launches that it
 * must wait for, with a reference to each. */
twin_held_event **twin_capture_order(twin_capture *capture, size_t *count);
void twin_held_event_drop(twin_held_event *held); /* takes NULL */

/* Waits for an event, under a time limit that halves after each timeout on this thread. */
void twin_capture_await(cl_event event);

/* Hands the capture over: the checker is told once `last` is complete, and later launches on its
 * memories wait for that. */
void twin_capture_follow(twin_capture *capture, cl_event last);

/* The same for one whose snapshots are whole. */
void twin_capture_end(twin_capture *capture);

/* Frees a capture that has not been handed over. */
void twin_capture_destroy(twin_capture *capture);

/* For the link's thread. */
void twin_captures_finish(char *message);
void twin_captures_abandon(void);

void twin_captures_reset_after_fork(void);

#endif
