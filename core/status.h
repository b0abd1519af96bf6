/* Failing with a message, and the few helpers that every file has. */
#ifndef TWIN_CORE_STATUS_H
#define TWIN_CORE_STATUS_H

#include "cltwin_types.h"

#define TWIN_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define TWIN_COUNT(array) (sizeof(array) / sizeof((array)[0]))

static inline uint64_t twin_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t twin_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* Records the message that twin_last_error() gives. An argument may be twin_last_error() itself. */
void twin_error_set(const char *format, ...) TWIN_PRINTF(1, 2);

/* Records a message and has the value `status`. A macro, so that analysers see that value. */
#define twin_fail(status, ...) (twin_error_set(__VA_ARGS__), (twin_status)(status))
#define twin_fail_memory() twin_fail(TWIN_ERR_MEMORY, "out of memory")

#endif
