/* 2-D and 3-D regions of linear memory, with the rules of clEnqueueCopyBufferRect. An extent is
 * bytes in a row, rows in a slice, and slices. */
#ifndef TWIN_CORE_REGION_H
#define TWIN_CORE_REGION_H

#include "core/status.h"

#include <stdbool.h>

/* Fills in pitches of 0, and checks that the region lies within `size` bytes (UINT64_MAX where
 * that is unknown). Failure is TWIN_ERR_ARGUMENT. The rest take only regions that have passed. */
twin_status twin_region_resolve(twin_region *region, const uint64_t extent[3], uint64_t size);

/* The offset of its first byte, and of the byte after its last. */
uint64_t twin_region_start(const twin_region *region);
uint64_t twin_region_end(const twin_region *region, const uint64_t extent[3]);

/* Whether two regions of one memory have a byte in common. */
bool twin_region_overlaps(const twin_region *a, const twin_region *b, const uint64_t extent[3]);

/* The regions must not overlap. */
void twin_region_copy(void *to, const twin_region *to_region, const void *from,
                      const twin_region *from_region, const uint64_t extent[3]);

#endif
