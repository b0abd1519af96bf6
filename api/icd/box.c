/* Copies and fills boxes of bytes: every transfer command does one or the other. A large box is
 * spread over the threads that run kernels, which is faster and shares out the page faults. */
#include "api/icd/guard/guard.h"
#include "core/os/parallel.h"

#include <string.h>

enum {
    ENOUGH_FOR_THREADS = 4 << 20,
    LONGEST_PIECE = 2 << 20 /* a large page */
};

typedef struct transfer {
    twin_icd_box to, from;
    size_t pattern_bytes; /* 0 for a copy; else a power of two that divides a row */
    char pattern[TWIN_ICD_MAX_PATTERN_BYTES];
} transfer;

/* Doubles the filled part up to a block that fits the cache, and then repeats that block. */
static void fill_row(char *row, size_t size, const char *pattern, size_t pattern_bytes)
{
    enum {
        CACHED_BYTES = 16384
    };
    size_t block = pattern_bytes;
    memcpy(row, pattern, block);
    for (size_t done = block; done < size;) {
        size_t step = block < size - done ? block : size - done;
        memcpy(row + done, row, step);
        done += step;
        block = block < CACHED_BYTES ? done : block;
    }
}

/* Rows are numbered through all slices, each of which has `rows` of them. */
static char *row_start(const twin_icd_box *box, uint64_t rows, uint64_t row)
{
    return box->bytes + twin_region_start(&box->region) + row / rows * box->region.slice_pitch +
           row % rows * box->region.row_pitch;
}

static void move_share(void *context, uint32_t thread, uint32_t threads)
{
    const transfer *self = context;
    const uint64_t *extent = self->to.extent;
    uint64_t pieces = (extent[0] + LONGEST_PIECE - 1) / LONGEST_PIECE;
    uint64_t all = extent[1] * extent[2] * pieces;
    for (uint64_t i = all * thread / threads; i < all * (thread + 1) / threads; i++) {
        uint64_t row = i / pieces, at = i % pieces * LONGEST_PIECE;
        uint64_t size = extent[0] - at < LONGEST_PIECE ? extent[0] - at : LONGEST_PIECE;
        char *to = row_start(&self->to, extent[1], row) + at;
        if (self->pattern_bytes) {
            fill_row(to, size, self->pattern, self->pattern_bytes);
        } else {
            memcpy(to, row_start(&self->from, extent[1], row) + at, size);
        }
    }
}

static cl_int run(const void *data)
{
    const transfer *self = data;
    const uint64_t *extent = self->to.extent;
    const bool is_in_runtime = twin_icd_box_is_in_runtime(self->to);
    if (!self->pattern_bytes && (is_in_runtime || twin_icd_box_is_in_runtime(self->from))) {
        return twin_guard_copy(self->to, self->from);
    }
    if (is_in_runtime && extent[1] * extent[2] == 1) {
        return twin_guard_fill(self->to, self->pattern, self->pattern_bytes);
    }
    /* A program may read a buffer into the very memory that the buffer uses. */
    if (self->pattern_bytes || row_start(&self->to, 1, 0) != row_start(&self->from, 1, 0)) {
        bool is_large = extent[0] * extent[1] * extent[2] >= ENOUGH_FOR_THREADS;
        twin_parallel_run(is_large ? 0 : 1, move_share, (void *)self);
    }
    return is_in_runtime ? twin_guard_copy(self->to, twin_icd_box_on_host(self->to)) : CL_COMPLETE;
}

cl_int twin_icd_copy(twin_icd_box to, twin_icd_box from)
{
    return run(&(transfer){to, .from = from});
}

static bool overlap(twin_icd_box a, twin_icd_box b)
{
    if (!a.memory || !b.memory || a.memory->storage != b.memory->storage) {
        return false;
    }
    a.region.origin[0] += a.memory->offset;
    b.region.origin[0] += b.memory->offset;
    return twin_region_overlaps(&a.region, &b.region, a.extent);
}

cl_int twin_icd_enqueue_copy(const twin_icd_command *command, twin_icd_box to, twin_icd_box from)
{
    if (overlap(to, from)) {
        return CL_MEM_COPY_OVERLAP;
    }
    transfer data = {to, .from = from};
    return twin_icd_enqueue(command,
                            &(twin_icd_work){run, &data, sizeof data, {to.memory, from.memory}});
}

cl_int twin_icd_enqueue_fill(const twin_icd_command *command, twin_icd_box to, const void *pattern,
                             size_t pattern_bytes)
{
    transfer data = {to, .pattern_bytes = pattern_bytes};
    memcpy(data.pattern, pattern, pattern_bytes);
    return twin_icd_enqueue(command, &(twin_icd_work){run, &data, sizeof data, {to.memory}});
}
