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

static twin_status storage_allocate(twin_storage **out, twin_storage_pool *pool, uint64_t size)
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
    *storage = (twin_storage){1,    size, start + -(uintptr_t)start % TWIN_BUFFER_ALIGNMENT,
                              pool, NULL, NULL};
    twin_status status = twin_emu_buffer_wrap(&storage->handle, storage->bytes, size);
    if (status != TWIN_OK) {
        free(storage);
        return status;
    }
    twin_memory_advise_large(storage->bytes, size);
    pool->bytes += size;
    *out = storage;
    return TWIN_OK;
}

uint64_t twin_storage_footprint(const twin_storage *storage)
{
    return storage->size + 2 * margin_for(storage->size);
}

static void storage_free(twin_storage *storage)
{
    twin_storage_pool *pool = storage->pool;
    pool->bytes -= storage->size;
    pool->twin->ops->buffer_destroy(pool->twin, storage->handle);
    free(storage);
}

static void pool_trim(twin_storage_pool *pool)
{
    while (pool->idle && pool->bytes > pool->most_bytes) {
        twin_storage *storage = pool->idle;
        pool->idle = storage->next;
        storage_free(storage);
    }
}

void twin_storage_pool_limit(twin_storage_pool *pool, uint64_t most_bytes)
{
    pool->most_bytes = most_bytes;
    pool_trim(pool);
}

static twin_storage *idle_take(twin_storage_pool *pool, uint64_t size)
{
    twin_storage **link = &pool->idle;
    while (*link && (*link)->size != size) {
        link = &(*link)->next;
    }
    twin_storage *storage = *link;
    if (storage) {
        *link = storage->next;
        storage->references = 1;
    }
    return storage;
}

twin_status twin_storage_reserve(twin_storage **out, twin_storage_pool *pool, uint64_t size)
{
    *out = idle_take(pool, size);
    twin_status status = *out ? TWIN_OK : storage_allocate(out, pool, size);
    pool_trim(pool);
    return status;
}

twin_status twin_storage_create(twin_storage **out, twin_storage_pool *pool, uint64_t size,
                                const void *bytes)
{
    twin_status status =
        bytes ? twin_storage_reserve(out, pool, size) : storage_allocate(out, pool, size);
    if (status == TWIN_OK && bytes) {
        memcpy((*out)->bytes, bytes, size);
    }
    return status;
}

void twin_storage_release(twin_storage *storage)
{
    enum {
        LEAST_KEPT_BYTES = 64 << 10
    };
    if (!storage || --storage->references) {
        return;
    }
    twin_storage_pool *pool = storage->pool;
    if (storage->size < LEAST_KEPT_BYTES || pool->bytes > pool->most_bytes) {
        storage_free(storage);
    } else {
        storage->next = pool->idle;
        pool->idle = storage;
    }
}
