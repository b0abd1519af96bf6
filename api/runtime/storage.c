/* The host's memory for a buffer. */
#include "api/runtime/storage.h"

#include "core/os/memory.h"
#include "emu/emu.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Kernels in the field overrun by a group or a row, and get away with it on devices. */
static uint64_t margin_for(uint64_t size)
{
    enum {
        LEAST = 4096,
        MOST = 1 << 20,
        SHARE = 16
    };
    return LEAST + (size / SHARE < MOST ? size / SHARE : MOST);
}

twin_status twin_storage_create(twin_storage **out, twin_backend *twin, uint64_t size,
                                const void *bytes)
{
    /* Unlike aligned_alloc and memset, calloc leaves the pages untouched until they are used. */
    uint64_t margin = margin_for(size);
    twin_storage *storage =
        size < PTRDIFF_MAX / 2
            ? calloc(1, sizeof *storage + size + 2 * margin + TWIN_BUFFER_ALIGNMENT)
            : NULL;
    *out = NULL;
    if (!storage) {
        return twin_fail(TWIN_ERR_MEMORY, "out of memory for a buffer of %" PRIu64 " bytes", size);
    }
    char *start = (char *)(storage + 1) + margin;
    *storage =
        (twin_storage){1, size, start + -(uintptr_t)start % TWIN_BUFFER_ALIGNMENT, twin, NULL};
    twin_status status = twin_emu_buffer_wrap(&storage->handle, storage->bytes, size);
    if (status != TWIN_OK) {
        free(storage);
        return status;
    }
    twin_memory_advise_large(storage->bytes, size);
    if (bytes) {
        memcpy(storage->bytes, bytes, size);
    }
    *out = storage;
    return TWIN_OK;
}

void twin_storage_release(twin_storage *storage)
{
    if (storage && --storage->references == 0) {
        storage->twin->ops->buffer_destroy(storage->twin, storage->handle);
        free(storage);
    }
}
