/* Framing messages, and marking snapshots. */
#include "api/layer/protocol.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

enum {
    REVISION = 1
};

typedef struct frame {
    uint64_t kind, size;
} frame;

static const unsigned char mark[8] = {0xA7, 0x3C, 0xE1, 0x5B, 0x96, 0xD2, 0x4F, 0xB9};

twin_cache_key twin_protocol_signature(void)
{
    const uint64_t shape[] = {REVISION, twin_wire_signature(), sizeof(twin_launch_notice),
                              sizeof(twin_memory_change), sizeof(twin_question)};
    return twin_cache_key_of(shape, sizeof shape);
}

void twin_message_put(twin_text *stream, twin_message_kind kind, twin_text *body)
{
    const frame head = {kind, body->length};
    twin_text_append(stream, &head, sizeof head);
    twin_text_append(stream, body->data, body->length);
    stream->failed |= body->failed;
    twin_text_release(body);
}

static bool receive(int channel, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = recv(channel, (char *)bytes + done, size - done, 0);
        if (count > 0) {
            done += (size_t)count;
        } else if (count == 0 || errno != EINTR) {
            return false;
        }
    }
    return true;
}

bool twin_message_receive(int channel, twin_message *out)
{
    frame head;
    char *body = receive(channel, &head, sizeof head) ? malloc(head.size + 1) : NULL;
    if (!body || !receive(channel, body, head.size)) {
        free(body);
        return false;
    }
    *out = (twin_message){(twin_message_kind)head.kind, body};
    return true;
}

void twin_snapshot_mark(char *place, uint64_t size)
{
    size_t length = size < sizeof mark ? size : sizeof mark;
    memcpy(place + size - length, mark, length);
}

bool twin_snapshot_is_marked(const char *place, uint64_t size)
{
    size_t length = size < sizeof mark ? size : sizeof mark;
    return memcmp(place + size - length, mark, length) == 0;
}
