/* Regions of linear memory. */
#include "core/region.h"
#include "tests/tools/support/harness.h"
#include "tests/tools/support/scratch.h"

Test(region, is_copied_row_by_row)
{
    const uint64_t extent[3] = {2, 2, 2};
    twin_region from = {{1, 1, 0}, 4, 12}, to = {0};
    char packed[9] = "";
    TWIN_ASSERT_OK(twin_region_resolve(&from, extent, 23));
    TWIN_ASSERT_OK(twin_region_resolve(&to, extent, 8));
    twin_region_copy(packed, &to, "abcdefghijklmnopqrstuvw", &from, extent);
    cr_assert_str_eq(packed, "fgjkrsvw");
    TWIN_ASSERT_FAILS(twin_region_resolve(&from, extent, 22), TWIN_ERR_ARGUMENT, "ends at byte 23");
}

Test(region, impossible_ones_are_refused)
{
    const uint64_t extent[3] = {4, 2, 2};
    TWIN_ASSERT_FAILS(twin_region_resolve(&(twin_region){.row_pitch = 3}, extent, 99),
                      TWIN_ERR_ARGUMENT, "row pitch 3");
    TWIN_ASSERT_FAILS(twin_region_resolve(&(twin_region){.slice_pitch = 7}, extent, 99),
                      TWIN_ERR_ARGUMENT, "slice pitch 7");
    TWIN_ASSERT_FAILS(
        twin_region_resolve(&(twin_region){.origin = {0, 1ULL << 62}}, extent, UINT64_MAX),
        TWIN_ERR_ARGUMENT, "overflows");
    TWIN_ASSERT_FAILS(twin_region_resolve(&(twin_region){0}, (uint64_t[]){1, 1, 0}, 99),
                      TWIN_ERR_ARGUMENT, "at least 1");
}

static uint64_t below(unsigned *seed, unsigned limit)
{
    return (uint64_t)rand_r(seed) % limit;
}

Test(region, overlap_agrees_with_marking_every_byte)
{
    char ones[27], marks[2][512];
    memset(ones, 1, sizeof ones);
    unsigned seed = 1, overlapping = 0;
    for (int trial = 0; trial < 2000; trial++) {
        const uint64_t extent[3] = {1 + below(&seed, 3), 1 + below(&seed, 3), 1 + below(&seed, 3)};
        twin_region packed = {{0}, extent[0], extent[0] * extent[1]}, regions[2];
        memset(marks, 0, sizeof marks);
        for (int i = 0; i < 2; i++) {
            regions[i] = (twin_region){
                {below(&seed, 9), below(&seed, 3)}, 3 + below(&seed, 6), 24 + below(&seed, 9)};
            cr_assert_eq(twin_region_resolve(&regions[i], extent, sizeof marks[i]), TWIN_OK);
            twin_region_copy(marks[i], &regions[i], ones, &packed, extent);
        }
        bool common = false;
        for (size_t at = 0; at < sizeof marks[0]; at++) {
            common |= marks[0][at] && marks[1][at];
        }
        cr_assert_eq(twin_region_overlaps(&regions[0], &regions[1], extent), common);
        overlapping += common;
    }
    cr_assert(overlapping > 200 && overlapping < 1800);
}
