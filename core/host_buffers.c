/* See host_buffers.h. */
#include "core/host_buffers.h"

#include <stdlib.h>
#include <string.h>

twin_status twin_host_buffer_create(twin_backend *backend, twin_backend_buffer **out, uint64_t size)
{
    (void)backend;
    void *bytes = NULL;
    int error = posix_memalign(&bytes, TWIN_BUFFER_ALIGNMENT, size);
    *out = bytes;
    return error ? twin_fail_memory() : TWIN_OK;
}

void twin_host_buffer_destroy(twin_backend *backend, twin_backend_buffer *buffer)
{
    (void)backend;
    free(buffer);
}

twin_status twin_host_buffer_write(twin_backend *backend, twin_backend_buffer *buffer,
                                   uint64_t offset, uint64_t size, const void *bytes)
{
    (void)backend;
    memcpy((char *)buffer + offset, bytes, size);
    return TWIN_OK;
}

twin_status twin_host_buffer_read(twin_backend *backend, twin_backend_buffer *buffer,
                                  uint64_t offset, uint64_t size, void *bytes)
{
    (void)backend;
    memcpy(bytes, (char *)buffer + offset, size);
    return TWIN_OK;
}
