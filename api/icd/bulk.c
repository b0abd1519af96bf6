/* Cuts a box of bytes into pieces, and has threads copy or fill them. */
#include "api/icd/bulk.h"

#include "core/os/parallel.h"

#include <string.h>

enum {
    ENOUGH_FOR_THREADS = 4 << 20,
    LONGEST_PIECE = 2 << 20 /* a large page */
};

typedef struct transfer {
    char *to;
    const twin_region *to_region, *from_region; /* the second is NULL for a fill */
    const char *from;                           /* or the pattern */
    size_t pattern_bytes;
    const uint64_t *extent;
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

static uint64_t row_start(const twin_region *region, const uint64_t extent[3], uint64_t row)
{
    return twin_region_start(region) + row / extent[1] * region->slice_pitch +
           row % extent[1] * region->row_pitch;
}

static void move_piece(const transfer *t, uint64_t row, uint64_t at)
{
    uint64_t size = t->extent[0] - at < LONGEST_PIECE ? t->extent[0] - at : LONGEST_PIECE;
    char *to = t->to + row_start(t->to_region, t->extent, row) + at;
    if (t->from_region) {
        memcpy(to, t->from + row_start(t->from_region, t->extent, row) + at, size);
    } else {
        fill_row(to, size, t->from, t->pattern_bytes);
    }
}

static void move_share(void *context, uint32_t thread, uint32_t threads)
{
    const transfer *t = context;
    uint64_t pieces = (t->extent[0] + LONGEST_PIECE - 1) / LONGEST_PIECE;
    uint64_t all = t->extent[1] * t->extent[2] * pieces;
    for (uint64_t i = all * thread / threads; i < all * (thread + 1) / threads; i++) {
        move_piece(t, i / pieces, i % pieces * LONGEST_PIECE);
    }
}

static void move(transfer *t)
{
    bool is_large = t->extent[0] * t->extent[1] * t->extent[2] >= ENOUGH_FOR_THREADS;
    twin_parallel_run(is_large ? 0 : 1, move_share, t);
}

void twin_icd_bulk_copy(void *to, const twin_region *to_region, const void *from,
                        const twin_region *from_region, const uint64_t extent[3])
{
    move(&(transfer){to, to_region, from_region, from, 0, extent});
}

void twin_icd_bulk_fill(void *to, const twin_region *region, const uint64_t extent[3],
                        const void *pattern, size_t pattern_bytes)
{
    move(&(transfer){to, region, NULL, pattern, pattern_bytes, extent});
}
