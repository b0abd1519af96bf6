/* The host's memory for a buffer. The journal keeps one alive after its buffer has moved on. */
#ifndef TWIN_API_RUNTIME_STORAGE_H
#define TWIN_API_RUNTIME_STORAGE_H

#include "core/backend.h"

/* A context's storages. Large ones that have been released are kept for reuse, since fresh pages
 * cost more than copying into them. A zeroed pool is empty, and needs its `twin`. */
typedef struct twin_storage_pool {
    twin_backend *twin;
    struct twin_storage *idle;
    uint64_t bytes;      /* of all storages, idle or not */
    uint64_t most_bytes; /* beyond which none is kept idle */
} twin_storage_pool;

typedef struct twin_storage {
    size_t references;
    uint64_t size;
    char *bytes;
    twin_storage_pool *pool;
    twin_backend_buffer *handle; /* the twin's, over `bytes` */
    struct twin_storage *next;   /* among the idle */
} twin_storage;

/* Copied from `bytes` or, if that is NULL, zero. The pool must outlive it. */
twin_status twin_storage_create(twin_storage **out, twin_storage_pool *pool, uint64_t size,
                                const void *bytes);

/* The same for one that is about to be overwritten. */
twin_status twin_storage_reserve(twin_storage **out, twin_storage_pool *pool, uint64_t size);
void twin_storage_release(twin_storage *storage);

/* The memory that it takes, with its margins. */
uint64_t twin_storage_footprint(const twin_storage *storage);

void twin_storage_pool_limit(twin_storage_pool *pool, uint64_t most_bytes);

#endif
