/* The channel between two of cltwin's processes: messages in order, with shared memory attached.
 * A parent and its worker use one, and so do the layer and its checker.
 *
 * One thread may send while another receives. A call fails with TWIN_ERR_TIMEOUT at its deadline,
 * a time of twin_clock_now(), and with TWIN_ERR_CRASH once the other end is closed. After a failure
 * to receive, the channel is of no more use. */
#ifndef TWIN_CORE_OS_CHANNEL_H
#define TWIN_CORE_OS_CHANNEL_H

#include "core/os/memory.h"
#include "core/text.h"

typedef struct twin_channel {
    int handle;
    struct twin_child *child; /* whose output is collected while we wait; or NULL */
} twin_channel;

typedef struct twin_message {
    uint32_t kind;
    char *body; /* aligned for any type */
    uint64_t size;
    twin_shared shared; /* holds none if none was sent, or if it could not be mapped */
} twin_message;

twin_status twin_channel_create(twin_channel *ours, twin_channel *theirs);

/* In a child, its end of the channel, and the number of the process that made it. Fails with
 * TWIN_ERR_ARGUMENT if the program was started without one. `creator` may be NULL. */
twin_status twin_channel_inherit(twin_channel *out, long *creator);

/* Ends the channel for both sides, and wakes a thread that is waiting on it. */
void twin_channel_shut(const twin_channel *channel);
void twin_channel_close(twin_channel *channel);

/* Appends a message to those that wait in `outbox`, and releases its body. */
void twin_message_put(twin_text *outbox, uint32_t kind, twin_text *body);

/* Sends what waits. At the deadline, which may be past, the rest stays there for another call. */
twin_status twin_channel_flush(const twin_channel *channel, twin_text *outbox, double deadline);

/* Sends one message, and releases its body. `shared` may be NULL. It can be sent only once, and
 * must not be released before the message has been received. */
twin_status twin_channel_send(const twin_channel *channel, uint32_t kind, twin_text *body,
                              twin_shared *shared, double deadline);

/* Whether a message has begun to arrive, or the other end is closed, by the deadline.
 * With `or_room` it also returns as soon as more could be sent. */
bool twin_channel_await(const twin_channel *channel, bool or_room, double deadline);

/* After a failure there is nothing to release. */
twin_status twin_channel_receive(const twin_channel *channel, twin_message *out, double deadline);
void twin_message_release(twin_message *message);

#endif
