/* What the layer in a program and its checker process say to each other. Both are the same build of
 * cltwin, so records travel as they lie in memory. Buffers' contents go through shared memory. */
#ifndef TWIN_API_LAYER_PROTOCOL_H
#define TWIN_API_LAYER_PROTOCOL_H

#include "core/os/channel.h"
#include "diffcheck/check/runner.h"
#include "emu/run/cache.h"
#include "opencl/worker/wire.h"

/* Each with the items of its body, as opencl/worker/wire.h writes them. */
typedef enum twin_message_kind {
    /* From the layer. */
    TWIN_MESSAGE_SPACE,   /* nothing but the shared space itself. It comes first */
    TWIN_MESSAGE_DEVICE,  /* a twin_profile. Devices are numbered in this order, from 0 */
    TWIN_MESSAGE_PROGRAM, /* its key, its recipe */
    TWIN_MESSAGE_CHANGE,  /* a twin_memory_change */
    TWIN_MESSAGE_LAUNCH,  /* a twin_launch_notice, a reason, a build log, the call, the snapshots */
    TWIN_MESSAGE_DONE,    /* a twin_done_notice, for each launch that is not UNCHECKED */
    TWIN_MESSAGE_BYPASS,  /* the name of an extension's function that the layer cannot follow */
    TWIN_MESSAGE_GOODBYE, /* nothing: the program is exiting in the ordinary way */

    /* From the checker. */
    TWIN_MESSAGE_FINISHED /* the number of a launch, whose snapshots it needs no more */
} twin_message_kind;

/* What the program does to the bytes of a buffer or image that began unset. */
typedef enum twin_change_kind {
    TWIN_CHANGE_CREATE, /* with `extent[0]` bytes */
    TWIN_CHANGE_SET,
    TWIN_CHANGE_COPY,
    TWIN_CHANGE_FORGET /* it is gone, or wholly set */
} twin_change_kind;

typedef struct twin_memory_change {
    twin_change_kind kind;
    uint64_t to, from; /* the memories' numbers */
    twin_region to_region, from_region;
    uint64_t extent[3];
} twin_memory_change;

/* A part of a memory, and where its contents before and after a launch lie in the shared space. */
typedef struct twin_snapshot {
    uint64_t memory, offset, size;
    uint64_t before, after;
} twin_snapshot;

typedef enum twin_launch_role {
    TWIN_LAUNCH_OBSERVED,  /* the device runs it */
    TWIN_LAUNCH_UNCHECKED, /* likewise, with no snapshots, for the reason that follows */
    TWIN_LAUNCH_SKIPPED    /* the guarded driver has kept it from the device, for that reason */
} twin_launch_role;

/* The call's arguments are of the kinds that their values suggest. Each `memory` is a snapshot. */
typedef struct twin_launch_notice {
    uint64_t number;      /* from 1, in each process */
    uint64_t space_bytes; /* so much of the shared space must be mapped to reach its snapshots */
    twin_launch_role role;
    twin_gap gap; /* why it is UNCHECKED; NONE if the user has left it out */
    uint32_t device;
    twin_cache_key program;
    bool waits; /* a user event was open, so it may run after commands that are enqueued later */

    /* Of a launch of the guarded driver's, which has ended by the time that it is announced. */
    bool is_repaired;          /* the program has got the twin's result */
    twin_run_step failed_step; /* of the device; NONE if it did not fail. The reason says how */
    twin_status failure;
} twin_launch_notice;

typedef struct twin_done_notice {
    uint64_t number;
    int32_t refusal;    /* the code with which the driver would not enqueue it, or 0 */
    int32_t status;     /* of its last command: 0, or an error code */
    int32_t copy_error; /* the code with which a snapshot could not be enqueued, or 0 */
    bool is_contended;  /* other commands may have changed its memories meanwhile */
} twin_done_notice;

/* Differs between builds that would misread each other. It is the checker's one argument. */
twin_cache_key twin_protocol_signature(void);

/* A read that has not happened leaves this mark at the end of its place, which is how the checker
 * learns how far a program got that has died. */
void twin_snapshot_mark(char *place, uint64_t size);
bool twin_snapshot_is_marked(const char *place, uint64_t size);

#endif
