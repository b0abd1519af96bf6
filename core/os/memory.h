/* Pages of memory: hints about them, and sharing them with another process. */
#ifndef TWIN_CORE_OS_MEMORY_H
#define TWIN_CORE_OS_MEMORY_H

#include "core/status.h"

#include <stdbool.h>

/* The alignment that a kernel may expect of a buffer: that of long16, the widest type. */
#define TWIN_BUFFER_ALIGNMENT 128

/* Asks for large pages under fresh memory that is large enough for them. Only a hint. */
void twin_memory_advise_large(void *bytes, uint64_t size);

/* Asks for the pages of memory that is about to be written, all in one fault. Only a hint. */
void twin_memory_advise_soon(void *bytes, uint64_t size);

/* Lifts the write protection from data of a loaded library, for good. */
twin_status twin_memory_make_writable(void *bytes, size_t size);

/* Whether the page that holds `address` is part of this process. */
bool twin_address_is_mapped(uintptr_t address);

/* Zeroed, page-aligned memory that can be sent over a channel. A zeroed record holds none. */
typedef struct twin_shared {
    void *bytes;
    uint64_t size;
    int handle, segment; /* what the system knows it by until it is sent: one of them, or -1 */
} twin_shared;

twin_status twin_shared_create(twin_shared *out, uint64_t size);
void twin_shared_release(twin_shared *shared);

/* Shared memory that takes addresses only as it is extended, up to `capacity`. It lasts as long as
 * the process, and is left out of core files and forks. */
twin_status twin_shared_reserve(twin_shared *out, uint64_t capacity);

/* Makes `bytes` reach at least `size` bytes. It may change, but earlier pointers stay valid. */
twin_status twin_shared_extend(twin_shared *shared, uint64_t size);

#endif
