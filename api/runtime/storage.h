/* The host's memory for a buffer. The journal keeps one alive after its buffer has moved on. */
#ifndef TWIN_API_RUNTIME_STORAGE_H
#define TWIN_API_RUNTIME_STORAGE_H

#include "core/backend.h"

typedef struct twin_storage {
    size_t references;
    uint64_t size;
    char *bytes;
    twin_backend *twin;
    twin_backend_buffer *handle; /* the twin's, over `bytes` */
} twin_storage;

/* Copied from `bytes` or, if that is NULL, zero. `twin` must outlive it. */
twin_status twin_storage_create(twin_storage **out, twin_backend *twin, uint64_t size,
                                const void *bytes);
void twin_storage_release(twin_storage *storage);

#endif
