/* Memory that is released all at once. */
#include "core/arena.h"

#include "core/os/memory.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_BYTES = 64 * 1024,
    FIRST_CHUNK_BYTES = 2048, /* a report holds an arena for each of its many results */
    FIRST_CAPACITY = 4,
    BUSY_BYTES = 512 * 1024, /* an arena this large will fill its next chunk too */
    LARGE_PAGE_BYTES = 2 << 20
};

struct twin_arena_chunk {
    struct twin_arena_chunk *older;
    alignas(max_align_t) char bytes[];
};

/* An arena that has grown this large goes on in chunks of one large page. */
static const size_t large_chunk_bytes = LARGE_PAGE_BYTES - sizeof(struct twin_arena_chunk);

static void *refuse(twin_arena *arena, twin_status status)
{
    if (arena->escape) {
        twin_arena_escape(arena, status);
    }
    return NULL;
}

/* Faults on single pages would be a large part of a translation's time. */
static void *allocate_zeroed(size_t size, bool needed_soon)
{
    if (!needed_soon) {
        return calloc(1, size);
    }
    void *block = size == LARGE_PAGE_BYTES ? aligned_alloc(size, size) : malloc(size);
    if (block) {
        twin_memory_advise_large(block, size);
        twin_memory_advise_soon(block, size);
        memset(block, 0, size);
    }
    return block;
}

static char *add_chunk(twin_arena *arena, size_t bytes)
{
    if (arena->limit && arena->total + bytes > arena->limit) {
        return refuse(arena, twin_fail(TWIN_ERR_MEMORY,
                                       "the input needs more than the limit of "
                                       "%zu MiB of working memory",
                                       arena->limit >> 20));
    }
    bool busy = (bytes == CHUNK_BYTES || bytes == large_chunk_bytes) && arena->total >= BUSY_BYTES;
    struct twin_arena_chunk *chunk = allocate_zeroed(sizeof *chunk + bytes, busy);
    if (!chunk) {
        return refuse(arena, twin_fail_memory());
    }
    chunk->older = arena->chunks;
    arena->chunks = chunk;
    arena->total += bytes;
    return chunk->bytes;
}

void *twin_arena_alloc(twin_arena *arena, size_t count, size_t size)
{
    const size_t unit = alignof(max_align_t);
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2) {
        return refuse(arena, twin_fail_memory());
    }
    bytes = bytes ? (bytes + unit - 1) / unit * unit : unit;
    const size_t usual = arena->total >= large_chunk_bytes ? large_chunk_bytes : CHUNK_BYTES;
    if (bytes > usual / 4) {
        return add_chunk(arena, bytes);
    }
    if (!arena->next || bytes > (size_t)(arena->end - arena->next)) {
        size_t room = arena->chunks || bytes > FIRST_CHUNK_BYTES ? usual : FIRST_CHUNK_BYTES;
        char *fresh = add_chunk(arena, room);
        if (!fresh) {
            return NULL;
        }
        arena->next = fresh;
        arena->end = fresh + room;
    }
    char *result = arena->next;
    arena->next += bytes;
    return result;
}

static void *copy_with_room(twin_arena *arena, const void *bytes, size_t used, size_t room)
{
    void *copy = twin_arena_alloc(arena, 1, room);
    if (copy && used) {
        memcpy(copy, bytes, used);
    }
    return copy;
}

void *twin_arena_copy(twin_arena *arena, const void *bytes, size_t size)
{
    return copy_with_room(arena, bytes, size, size);
}

char *twin_arena_string(twin_arena *arena, const char *text, size_t length)
{
    return copy_with_room(arena, text, length, length + 1);
}

char *twin_arena_vformat(twin_arena *arena, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    size_t room = length < 0 ? 1 : (size_t)length + 1;
    char *text = twin_arena_alloc(arena, 1, room);
    if (text) {
        vsnprintf(text, room, format, args);
    }
    return text;
}

char *twin_arena_format(twin_arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = twin_arena_vformat(arena, format, args);
    va_end(args);
    return text;
}

/* The capacity is implied: it is the count rounded up to a power of two. */
void *twin_arena_grow(twin_arena *arena, void *items, size_t count, size_t size)
{
    if (count == 0) {
        return items ? items : twin_arena_alloc(arena, FIRST_CAPACITY, size);
    }
    if (count < FIRST_CAPACITY || (count & (count - 1)) != 0) {
        return items;
    }
    return copy_with_room(arena, items, count * size, 2 * count * size);
}

void twin_arena_escape(twin_arena *arena, twin_status status)
{
    longjmp(*arena->escape, (int)status);
}

twin_status twin_arena_guard(twin_arena *arena, void (*work)(void *context), void *context)
{
    jmp_buf escape, *outer = arena->escape;
    arena->escape = &escape;
    const int jumped = setjmp(escape);
    if (!jumped) {
        work(context);
    }
    arena->escape = outer;
    return (twin_status)jumped;
}

void twin_arena_release(twin_arena *arena)
{
    struct twin_arena_chunk *chunk = arena->chunks;
    *arena = (twin_arena){0};
    while (chunk) {
        struct twin_arena_chunk *older = chunk->older;
        free(chunk);
        chunk = older;
    }
}
