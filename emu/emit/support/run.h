/* Spreads the groups of a launch over OpenMP threads. */
#ifndef TW_RUN_H
#define TW_RUN_H

#include "abi.h"
#include "float_mode.h"

/* Masked accesses may read, and write back unchanged, a vector's length past a variable. */
#define TW_MARGIN 1024

/* A group's memory starts on one, so that a 32-bit address in it is aligned as the host's is. */
#define TW_PAGE 4096

TW_INLINE u64 tw_divide_up(u64 count, u64 unit)
{
    return (count + unit - 1) / unit;
}

TW_INLINE u64 tw_round_up(u64 bytes)
{
    return tw_divide_up(bytes, TW_ALIGN) * TW_ALIGN;
}

/* Gives a thread its memory, and returns what to free. */
TW_INLINE void *tw_group_allocate(tw_group *group, const tw_code *code)
{
    const u32 *local = group->launch->local;
    u64 items = (u64)local[0] * local[1] * local[2];
    u64 frames = code->rows ? tw_divide_up(local[0], code->width) *
                                  tw_divide_up(local[1], code->rows) * local[2]
                            : tw_divide_up(items, code->width);
    u64 args_at = tw_round_up(code->local_bytes);
    u64 scratch_at = args_at + tw_round_up(group->launch->local_bytes);
    u64 frames_at = scratch_at + tw_round_up(16 * items + 256);
    u64 spill_at = frames_at + tw_round_up(frames * code->frame_bytes);
    u64 end = spill_at + code->spill_bytes;
    ptr block = __builtin_malloc(TW_MARGIN + end + TW_PAGE + TW_MARGIN);
    if (block) {
        group->local = block + TW_MARGIN + -(__UINTPTR_TYPE__)(block + TW_MARGIN) % TW_PAGE;
        group->local_args = group->local + args_at;
        group->scratch = group->local + scratch_at;
        group->frames = group->local + frames_at;
        group->spill = group->local + spill_at;
        group->end = group->local + end;
    }
    return block;
}

/* Runs `count` groups in order, from the one whose linear id is `first`. */
TW_INLINE void tw_run_groups(tw_group *group, const tw_code *code, u64 first, u64 count)
{
    const tw_launch *launch = group->launch;
    for (int d = 0; d < 3; d++) {
        group->id[d] = first % launch->groups[d];
        first /= launch->groups[d];
    }
    for (; count; count--) {
        for (int d = 0; d < 3; d++) {
            u64 before = group->id[d] * launch->local[d];
            u64 left = launch->global[d] - before;
            group->first[d] = launch->offset[d] + before;
            group->size[d] = left < launch->local[d] ? (u32)left : launch->local[d];
        }
        group->count = group->size[0] * group->size[1] * group->size[2];
        code->run(group);
        for (int d = 0; d < 3 && ++group->id[d] == launch->groups[d]; d++) {
            group->id[d] = 0;
        }
    }
}

/* Long batches first, which keep neighbours on one core, and short ones last, so that the threads
 * end together. `taken` may be out of date. */
TW_INLINE u64 tw_batch_size(u64 total, u64 taken, u64 threads)
{
    u64 least = tw_divide_up(total, 64 * threads), share = (total - taken) / (8 * threads);
    return share > least ? share : least;
}

/* Takes batches of groups until none is left. They start in ascending order, since real kernels
 * wait for earlier groups. A thread with no memory takes none. */
TW_OUTLINE void tw_run_thread(const tw_launch *launch, const tw_code *code, u64 total, u64 *next,
                              u64 threads)
{
    tw_group group = {.launch = launch, .code = code, .stack = __builtin_frame_address(0)};
    void *block = tw_group_allocate(&group, code);
    if (!block) {
        return;
    }
    u32 mode = tw_float_mode_swap(TW_FLOAT_MODE);
    for (u64 taken = 0; taken < total;) {
        u64 batch = launch->chained ? 1 : tw_batch_size(total, taken, threads);
        u64 first = __atomic_fetch_add(next, batch, __ATOMIC_RELAXED);
        taken = first + batch;
        if (first < total) {
            tw_run_groups(&group, code, first, taken < total ? batch : total - first);
        }
    }
    tw_float_mode_swap(mode);
    __builtin_free(block);
}

/* The rest is for the files that `cltwin translate` writes. */

#ifdef _OPENMP
int omp_get_max_threads(void);
#else
#define omp_get_max_threads() 1
#endif

/* Returns 0, or -1 if there was no memory to run anything. */
TW_INLINE int tw_run(const tw_launch *launch, const tw_code *code)
{
    u64 total = launch->groups[0] * launch->groups[1] * launch->groups[2];
    u32 threads = launch->threads ? launch->threads : (u32)omp_get_max_threads();

    /* Every thread writes this, so nothing else shares its cache line. */
    _Alignas(TW_ALIGN) u64 next[TW_ALIGN / sizeof(u64)] = {0};
    if (total == 1 || threads == 1) {
        tw_run_thread(launch, code, total, next, 1);
    } else {
#ifdef _OPENMP
#pragma omp parallel num_threads(threads)
#endif
        tw_run_thread(launch, code, total, next, threads);
    }
    return *next >= total ? 0 : -1;
}

/* Whether every id of the launch, and the size of every region, is below `limit`. */
TW_INLINE b1 tw_launch_below(const tw_launch *launch, u64 limit)
{
    b1 below = 1;
    for (int d = 0; d < 3; d++) {
        below &= launch->global[d] < limit && launch->offset[d] < limit - launch->global[d];
    }
    for (u32 i = 0; i < launch->region_count; i++) {
        below &= launch->regions[i].size < limit;
    }
    return below;
}

/* Runs a launch of a translated file's kernel, adding what only that file knows. */
TW_INLINE int tw_run_embedded(tw_launch launch, const tw_code *code, ptr statics,
                              u32 sub_group_size)
{
    const tw_launch given = launch;
    for (int d = 0; d < 3; d++) {
        const int from = code->transposed && d < 2 ? 1 - d : d;
        launch.global[d] = given.global[from];
        launch.local[d] = given.local[from];
        launch.offset[d] = given.offset[from];
        launch.groups[d] = tw_divide_up(launch.global[d], launch.local[d]);
    }
    launch.statics = statics;
    launch.sub_group_size = sub_group_size;
    return tw_run(&launch, code);
}

#endif
