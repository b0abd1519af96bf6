/* A channel is a Unix stream socket. Each message is a frame and a body, and the descriptor of its
 * shared memory goes with the frame's first byte. */
#include "core/os/channel.h"

#include "core/os/interrupt.h"
#include "core/os/linux.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MAGIC = 0x6e697774
};

typedef struct frame {
    uint32_t magic, kind;
    uint64_t size;
    uint64_t shared_size; /* 0 if no memory is attached */
    int64_t segment;      /* the id of that memory if it is a segment, which has no descriptor */
} frame;

typedef union descriptor_control {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
} descriptor_control;

twin_status twin_channel_create(twin_channel *ours, twin_channel *theirs)
{
    int ends[2] = {-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
    *ours = (twin_channel){twin_descriptor_raise(ends[0]), NULL};
    *theirs = (twin_channel){ends[1], NULL};
    if (ours->handle < 0) {
        twin_error_set("cannot make a channel: %s", strerror(errno));
        twin_channel_close(theirs);
        return TWIN_ERR_IO;
    }
    return TWIN_OK;
}

twin_status twin_channel_inherit(twin_channel *out, long *creator)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(TWIN_CHILD_CHANNEL, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) {
        return twin_fail(TWIN_ERR_ARGUMENT, "this program is started by cltwin, not by hand");
    }
    fcntl(TWIN_CHILD_CHANNEL, F_SETFD, FD_CLOEXEC);
    *out = (twin_channel){TWIN_CHILD_CHANNEL, NULL};
    if (creator) {
        *creator = peer.pid;
    }
    return TWIN_OK;
}

void twin_channel_shut(const twin_channel *channel)
{
    shutdown(channel->handle, SHUT_RDWR);
}

void twin_channel_close(twin_channel *channel)
{
    twin_descriptor_close(&channel->handle);
}

bool twin_channel_await(const twin_channel *channel, bool or_room, double deadline)
{
    const short events = POLLIN | (or_room ? POLLOUT : 0);
    return twin_child_poll(channel->child, channel->handle, events, deadline) & ~POLLOUT;
}

/* With nothing else to watch, the system can do the waiting. */
static int waiting_flag(const twin_channel *channel, double deadline)
{
    return channel->child || isfinite(deadline) ? MSG_DONTWAIT : 0;
}

/* Deals with a transfer that moved nothing. TWIN_OK means that it is worth trying again. */
static twin_status wait_to_retry(const twin_channel *channel, ssize_t result, short events,
                                 double deadline)
{
    if (result == 0 || errno == EPIPE || errno == ECONNRESET || channel->handle < 0) {
        return twin_fail(TWIN_ERR_CRASH, "the other process is gone");
    }
    if (errno != EAGAIN && errno != EINTR) {
        return twin_fail(TWIN_ERR_IO, "the channel broke: %s", strerror(errno));
    }
    return twin_child_poll(channel->child, channel->handle, events, deadline)
               ? TWIN_OK
               : twin_unless_cancelled(
                     twin_fail(TWIN_ERR_TIMEOUT, "the process did not answer in time"));
}

static void put_frame(twin_text *outbox, frame head, twin_text *body)
{
    twin_text_append(outbox, &head, sizeof head);
    twin_text_append(outbox, body->data, body->length);
    outbox->failed |= body->failed;
    twin_text_release(body);
}

void twin_message_put(twin_text *outbox, uint32_t kind, twin_text *body)
{
    put_frame(outbox, (frame){MAGIC, kind, body->length, 0, -1}, body);
}

/* `descriptor` goes with the first byte, unless it is -1. */
static twin_status send_outbox(const twin_channel *channel, twin_text *outbox, int descriptor,
                               double deadline)
{
    descriptor_control control = {.bytes = {0}};
    control.header.cmsg_level = SOL_SOCKET;
    control.header.cmsg_type = SCM_RIGHTS;
    control.header.cmsg_len = CMSG_LEN(sizeof descriptor);
    memcpy(CMSG_DATA(&control.header), &descriptor, sizeof descriptor);
    twin_status status = twin_text_status(outbox);
    size_t done = 0;
    while (done < outbox->length && status == TWIN_OK) {
        struct iovec part = {outbox->data + done, outbox->length - done};
        const struct msghdr message = {.msg_iov = &part,
                                       .msg_iovlen = 1,
                                       .msg_control = &control,
                                       .msg_controllen =
                                           descriptor >= 0 && done == 0 ? sizeof control : 0};
        const ssize_t count =
            sendmsg(channel->handle, &message, MSG_NOSIGNAL | waiting_flag(channel, deadline));
        done += count > 0 ? (size_t)count : 0;
        status = count > 0 ? TWIN_OK : wait_to_retry(channel, count, POLLOUT, deadline);
    }
    if (done) {
        outbox->length -= done;
        memmove(outbox->data, outbox->data + done, outbox->length + 1);
    }
    return status;
}

twin_status twin_channel_flush(const twin_channel *channel, twin_text *outbox, double deadline)
{
    return send_outbox(channel, outbox, -1, deadline);
}

twin_status twin_channel_send(const twin_channel *channel, uint32_t kind, twin_text *body,
                              twin_shared *shared, double deadline)
{
    twin_shared none = {.handle = -1, .segment = -1};
    shared = shared ? shared : &none;
    twin_text outbox = {0};
    put_frame(&outbox, (frame){MAGIC, kind, body->length, shared->size, shared->segment}, body);
    const twin_status status = send_outbox(channel, &outbox, shared->handle, deadline);
    twin_descriptor_close(&shared->handle);
    twin_text_release(&outbox);
    return status;
}

/* A descriptor that comes with the bytes goes to `descriptor`, unless that is NULL. */
static twin_status receive_bytes(const twin_channel *channel, void *bytes, size_t size,
                                 int *descriptor, double deadline)
{
    twin_status status = TWIN_OK;
    for (size_t done = 0; done < size && status == TWIN_OK;) {
        descriptor_control control = {.bytes = {0}};
        struct iovec part = {(char *)bytes + done, size - done};
        struct msghdr message = {.msg_iov = &part,
                                 .msg_iovlen = 1,
                                 .msg_control = &control,
                                 .msg_controllen = descriptor ? sizeof control : 0};
        const ssize_t count =
            recvmsg(channel->handle, &message, MSG_CMSG_CLOEXEC | waiting_flag(channel, deadline));
        if (descriptor && control.header.cmsg_type == SCM_RIGHTS) {
            memcpy(descriptor, CMSG_DATA(&control.header), sizeof *descriptor);
        }
        done += count > 0 ? (size_t)count : 0;
        status = count > 0 ? TWIN_OK : wait_to_retry(channel, count, POLLIN, deadline);
    }
    return status;
}

twin_status twin_channel_receive(const twin_channel *channel, twin_message *out, double deadline)
{
    frame head = {0};
    int descriptor = -1;
    twin_status status = receive_bytes(channel, &head, sizeof head, &descriptor, deadline);
    if (status == TWIN_OK && head.magic != MAGIC) {
        status = twin_fail(TWIN_ERR_IO, "the other process sent a damaged message, or is of "
                                        "another version of cltwin");
    }
    *out = (twin_message){.kind = head.kind, .size = head.size};
    if (status == TWIN_OK) {
        out->body = malloc(head.size ? head.size : 1);
        status = out->body ? receive_bytes(channel, out->body, head.size, NULL, deadline)
                           : twin_fail_memory();
    }
    if (status == TWIN_OK && head.shared_size) {
        twin_shared_map(&out->shared, descriptor, (int)head.segment, head.shared_size);
    }
    twin_descriptor_close(&descriptor);
    if (status != TWIN_OK) {
        twin_message_release(out);
    }
    return status;
}

void twin_message_release(twin_message *message)
{
    free(message->body);
    message->body = NULL;
    twin_shared_release(&message->shared);
}
