/* The buffer entries of a back end whose buffers are plain host memory: each is its first byte. */
#ifndef TWIN_CORE_HOST_BUFFERS_H
#define TWIN_CORE_HOST_BUFFERS_H

#include "core/backend.h"

/* That of long16, the widest type. */
enum {
    TWIN_BUFFER_ALIGNMENT = 128
};

twin_status twin_host_buffer_create(twin_backend *backend, twin_backend_buffer **out,
                                    uint64_t size);
void twin_host_buffer_destroy(twin_backend *backend, twin_backend_buffer *buffer);
twin_status twin_host_buffer_write(twin_backend *backend, twin_backend_buffer *buffer,
                                   uint64_t offset, uint64_t size, const void *bytes);
twin_status twin_host_buffer_read(twin_backend *backend, twin_backend_buffer *buffer,
                                  uint64_t offset, uint64_t size, void *bytes);

#endif
