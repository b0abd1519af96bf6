/* The protocol's signature, and the mark on a snapshot that has not been taken. */
#include "api/layer/protocol.h"

#include <string.h>

enum {
    REVISION = 3
};

static const unsigned char mark[8] = {0xA7, 0x3C, 0xE1, 0x5B, 0x96, 0xD2, 0x4F, 0xB9};

twin_cache_key twin_protocol_signature(void)
{
    const uint64_t shape[] = {REVISION, twin_wire_signature(), sizeof(twin_launch_notice),
                              sizeof(twin_memory_change)};
    return twin_cache_key_of(shape, sizeof shape);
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
