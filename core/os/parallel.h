/* Runs work on OpenMP's threads. cltwin opens no parallel region anywhere else.
 *
 * It is safe in a forked child, and leaves the caller's affinity as it was. */
#ifndef TWIN_CORE_OS_PARALLEL_H
#define TWIN_CORE_OS_PARALLEL_H

#include <stdint.h>

/* `thread` counts from 0, which is the caller, and is below `threads`. */
typedef void (*twin_parallel_work)(void *context, uint32_t thread, uint32_t threads);

/* As many as OpenMP would use. Unless the user has chosen that number, it is kept within the
 * cgroup's quota. */
uint32_t twin_parallel_threads(void);

/* Calls `work` once on each of at most `threads` threads, and waits for all. 0 stands for
 * twin_parallel_threads(). With 1 it is a plain call. */
void twin_parallel_run(uint32_t threads, twin_parallel_work work, void *context);

/* Calls `work` on parts of the range up to `count`: one for each thread if the range is long, and
 * else the whole. Each part starts at a multiple of 64. */
typedef void (*twin_parallel_part)(void *context, uint64_t start, uint64_t end);
void twin_parallel_split(uint64_t count, twin_parallel_part work, void *context);

/* memcpy(), on all threads if the bytes are many. Fresh pages cost more than the copy itself. */
void twin_parallel_copy(void *to, const void *from, uint64_t size);

#endif
