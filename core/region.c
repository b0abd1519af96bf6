/* Checking and copying regions of linear memory. */
#include "core/region.h"

#include <inttypes.h>
#include <string.h>

/* a * b + c, saturating, which is past every size. */
static uint64_t multiply_add(uint64_t a, uint64_t b, uint64_t c)
{
    uint64_t result;
    bool overflows =
        __builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result);
    return overflows ? UINT64_MAX : result;
}

/* Rows are numbered through all slices, and lie in that order. */
static uint64_t row_start(const twin_region *region, uint64_t rows, uint64_t row)
{
    return multiply_add(row / rows, region->slice_pitch,
                        multiply_add(row % rows, region->row_pitch, twin_region_start(region)));
}

uint64_t twin_region_start(const twin_region *region)
{
    return multiply_add(region->origin[2], region->slice_pitch,
                        multiply_add(region->origin[1], region->row_pitch, region->origin[0]));
}

uint64_t twin_region_end(const twin_region *region, const uint64_t extent[3])
{
    uint64_t span = multiply_add(extent[2] - 1, region->slice_pitch,
                                 multiply_add(extent[1] - 1, region->row_pitch, extent[0]));
    return multiply_add(1, twin_region_start(region), span);
}

twin_status twin_region_resolve(twin_region *region, const uint64_t extent[3], uint64_t size)
{
    if (extent[0] == 0 || extent[1] == 0 || extent[2] == 0) {
        return twin_fail(TWIN_ERR_ARGUMENT, "a region's extent is at least 1 in all 3 dimensions");
    }
    region->row_pitch = region->row_pitch ? region->row_pitch : extent[0];
    if (region->row_pitch < extent[0]) {
        return twin_fail(TWIN_ERR_ARGUMENT,
                         "the row pitch %" PRIu64 " is less than the region's %" PRIu64
                         " bytes in a row",
                         region->row_pitch, extent[0]);
    }
    uint64_t packed = multiply_add(extent[1], region->row_pitch, 0);
    region->slice_pitch = region->slice_pitch ? region->slice_pitch : packed;
    if (region->slice_pitch < packed) {
        return twin_fail(TWIN_ERR_ARGUMENT,
                         "the slice pitch %" PRIu64 " is less than the region's %" PRIu64
                         " bytes in a slice",
                         region->slice_pitch, packed);
    }
    uint64_t end = twin_region_end(region, extent);
    if (end == UINT64_MAX) {
        return twin_fail(TWIN_ERR_ARGUMENT, "the region's end overflows 64 bits");
    }
    if (end > size) {
        return twin_fail(TWIN_ERR_ARGUMENT,
                         "the region ends at byte %" PRIu64 ", but there are only %" PRIu64, end,
                         size);
    }
    return TWIN_OK;
}

bool twin_region_overlaps(const twin_region *a, const twin_region *b, const uint64_t extent[3])
{
    uint64_t rows = extent[1] * extent[2];
    for (uint64_t i = 0, j = 0; i < rows && j < rows;) {
        uint64_t in_a = row_start(a, extent[1], i), in_b = row_start(b, extent[1], j);
        if (in_a + extent[0] <= in_b) {
            i++;
        } else if (in_b + extent[0] <= in_a) {
            j++;
        } else {
            return true;
        }
    }
    return false;
}

void twin_region_copy(void *to, const twin_region *to_region, const void *from,
                      const twin_region *from_region, const uint64_t extent[3])
{
    char *first_to = (char *)to + twin_region_start(to_region);
    const char *first_from = (const char *)from + twin_region_start(from_region);
    for (uint64_t z = 0; z < extent[2]; z++) {
        for (uint64_t y = 0; y < extent[1]; y++) {
            memcpy(first_to + z * to_region->slice_pitch + y * to_region->row_pitch,
                   first_from + z * from_region->slice_pitch + y * from_region->row_pitch,
                   extent[0]);
        }
    }
}
