#include "tests/unit/api/allocations/failing.h"

#include "core/arena.h"

#include <errno.h>
#include <jansson.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_BLOCKS = 1 << 14,
    /* An arena with an `escape` leaves by one path whatever fails, and is used far more often. */
    ESCAPING_PERIOD = 61
};

static atomic_uint_fast64_t count, escaping_count;
static uint64_t first_failure, last_failure;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *blocks[MOST_BLOCKS];
static size_t block_count;

void failing_start(uint64_t number, bool for_good)
{
    json_set_alloc_funcs(malloc, free);
    count = escaping_count = block_count = 0;
    first_failure = number;
    last_failure = number && for_good ? UINT64_MAX : number;
}

uint64_t failing_stop(void)
{
    first_failure = last_failure = 0;
    return count;
}

uint64_t failing_live_blocks(void)
{
    return block_count;
}

static bool fails(void)
{
    const uint64_t number = ++count;
    if (number >= first_failure && number <= last_failure) {
        errno = ENOMEM;
        return true;
    }
    return false;
}

static void *remember(void *block)
{
    pthread_mutex_lock(&lock);
    if (block && block_count < MOST_BLOCKS) {
        blocks[block_count++] = block;
    }
    pthread_mutex_unlock(&lock);
    return block;
}

static void *forget(void *block)
{
    pthread_mutex_lock(&lock);
    for (size_t i = block_count; i-- > 0;) {
        if (blocks[i] == block) {
            blocks[i] = blocks[--block_count];
            break;
        }
    }
    pthread_mutex_unlock(&lock);
    return block;
}

/* An arena seldom calls malloc(), so each use of one counts as an allocation. */
static bool arena_fails(twin_arena *arena)
{
    if ((arena->escape && ++escaping_count % ESCAPING_PERIOD) || !fails()) {
        return false;
    }
    twin_error_set("out of memory");
    if (arena->escape) {
        twin_arena_escape(arena, TWIN_ERR_MEMORY);
    }
    return true;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
#define WRAP(name) __typeof__(name) __real_##name, __wrap_##name
WRAP(malloc);
WRAP(calloc);
WRAP(realloc);
WRAP(aligned_alloc);
WRAP(posix_memalign);
WRAP(strdup);
WRAP(strndup);
WRAP(free);
WRAP(twin_arena_alloc);
WRAP(twin_arena_copy);
WRAP(twin_arena_string);
WRAP(twin_arena_vformat);
char *__wrap_twin_arena_format(twin_arena *arena, const char *format, ...) TWIN_PRINTF(2, 3);

void *__wrap_malloc(size_t size)
{
    return fails() ? NULL : remember(__real_malloc(size));
}

void *__wrap_calloc(size_t items, size_t size)
{
    return fails() ? NULL : remember(__real_calloc(items, size));
}

void *__wrap_realloc(void *block, size_t size)
{
    return fails() ? NULL : remember(__real_realloc(forget(block), size));
}

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    return fails() ? NULL : remember(__real_aligned_alloc(alignment, size));
}

int __wrap_posix_memalign(void **out, size_t alignment, size_t size)
{
    const int error = fails() ? ENOMEM : __real_posix_memalign(out, alignment, size);
    remember(error ? NULL : *out);
    return error;
}

char *__wrap_strdup(const char *string)
{
    return fails() ? NULL : remember(__real_strdup(string));
}

char *__wrap_strndup(const char *string, size_t length)
{
    return fails() ? NULL : remember(__real_strndup(string, length));
}

void __wrap_free(void *block)
{
    __real_free(forget(block));
}

void *__wrap_twin_arena_alloc(twin_arena *arena, size_t items, size_t size)
{
    return arena_fails(arena) ? NULL : __real_twin_arena_alloc(arena, items, size);
}

void *__wrap_twin_arena_copy(twin_arena *arena, const void *bytes, size_t size)
{
    return arena_fails(arena) ? NULL : __real_twin_arena_copy(arena, bytes, size);
}

char *__wrap_twin_arena_string(twin_arena *arena, const char *text, size_t length)
{
    return arena_fails(arena) ? NULL : __real_twin_arena_string(arena, text, length);
}

char *__wrap_twin_arena_vformat(twin_arena *arena, const char *format, va_list args)
{
    return arena_fails(arena) ? NULL : __real_twin_arena_vformat(arena, format, args);
}

char *__wrap_twin_arena_format(twin_arena *arena, const char *format, ...)
{
    if (arena_fails(arena)) {
        return NULL;
    }
    va_list args;
    va_start(args, format);
    char *text = __real_twin_arena_vformat(arena, format, args);
    va_end(args);
    return text;
}
/* NOLINTEND(bugprone-reserved-identifier) */
