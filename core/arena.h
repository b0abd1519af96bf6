/* Memory that is released all at once. */
#ifndef TWIN_CORE_ARENA_H
#define TWIN_CORE_ARENA_H

#include "core/status.h"

#include <setjmp.h>
#include <stdarg.h>

/* A zeroed arena is empty and ready.
 *
 * With `escape` NULL, a failed allocation returns NULL. The translator sets it instead: then a
 * failure records its message and jumps there with a twin_status, so the stages, which own nothing
 * but arena memory, need no checks. */
typedef struct twin_arena {
    struct twin_arena_chunk *chunks;
    char *next, *end;
    size_t total; /* bytes held */
    size_t limit; /* holding more fails as out of memory does; 0 for no limit */
    jmp_buf *escape;
} twin_arena;

/* Zeroed, and aligned for any C type. */
void *twin_arena_alloc(twin_arena *arena, size_t count, size_t size);
void *twin_arena_copy(twin_arena *arena, const void *bytes, size_t size);
char *twin_arena_string(twin_arena *arena, const char *text, size_t length);
char *twin_arena_format(twin_arena *arena, const char *format, ...) TWIN_PRINTF(2, 3);
char *twin_arena_vformat(twin_arena *arena, const char *format, va_list args) TWIN_PRINTF(2, 0);

/* Makes room for one more item in an array of `count` that only this function has grown, and
 * returns the array, which may have moved. */
void *twin_arena_grow(twin_arena *arena, void *items, size_t count, size_t size);

/* Jumps to `escape`, which must be set. The macro first records a message, as twin_fail() does. */
_Noreturn void twin_arena_escape(twin_arena *arena, twin_status status);
#define twin_arena_fail(arena, status, ...) twin_arena_escape(arena, twin_fail(status, __VA_ARGS__))

/* Jumps likewise, unless the status is TWIN_OK. */
static inline void twin_arena_require(twin_arena *arena, twin_status status)
{
    if (status != TWIN_OK) {
        twin_arena_escape(arena, status);
    }
}

/* Runs `work` with `escape` set, and gives the status that it left with, or TWIN_OK. */
twin_status twin_arena_guard(twin_arena *arena, void (*work)(void *context), void *context);

void twin_arena_release(twin_arena *arena);

#define TWIN_NEW(arena, type) ((type *)twin_arena_alloc(arena, 1, sizeof(type)))
#define TWIN_NEW_ARRAY(arena, type, count) ((type *)twin_arena_alloc(arena, count, sizeof(type)))

/* Appends to an array with its count. For an arena whose `escape` is set. */
#define TWIN_PUSH(arena, items, count, item)                                                       \
    do {                                                                                           \
        __typeof__(*(items)) pushed_ = (item);                                                     \
        (items) = twin_arena_grow(arena, (void *)(items), count, sizeof(__typeof__(pushed_)));     \
        (items)[(count)++] = pushed_;                                                              \
    } while (0)

#endif
