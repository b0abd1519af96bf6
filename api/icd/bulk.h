/* Copies and fills of memory. A large one is spread over the threads that run kernels, which is
 * faster, and shares out the faults of fresh pages. */
#ifndef TWIN_API_ICD_BULK_H
#define TWIN_API_ICD_BULK_H

#include "core/region.h"

/* The regions are resolved, and must not overlap. */
void twin_icd_bulk_copy(void *to, const twin_region *to_region, const void *from,
                        const twin_region *from_region, const uint64_t extent[3]);

/* `pattern_bytes` is a power of two, and divides a row. */
void twin_icd_bulk_fill(void *to, const twin_region *region, const uint64_t extent[3],
                        const void *pattern, size_t pattern_bytes);

#endif
