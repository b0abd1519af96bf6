/* Typed comparison of one buffer or image, element by element. */
#ifndef TWIN_DIFFCHECK_COMPARE_H
#define TWIN_DIFFCHECK_COMPARE_H

#include "diffcheck/check/result.h"

typedef struct twin_comparison {
    const char *name;
    const twin_layout *layout;      /* of a buffer's elements; NULL or void for bytes */
    const twin_image_layout *image; /* NULL for a buffer */

    /* Each starts at the element numbered `first`. `initial` is what was there before the run, or
     * NULL. `size` is in bytes: of the buffer, or of as many of the image's texels as to compare.
     * Only a tightly packed image may be compared in part. */
    const void *reference, *actual, *initial;
    uint64_t first, size;
    const char *reference_side, *actual_side; /* as in twin_difference */

    twin_tolerance tolerance;
    bool tolerates_integers;
    bool stops_early; /* soon after the first difference, which leaves the description incomplete */

    /* Optional. Asked of each scalar that the tolerance does not pass, by its offset in `actual`.
     */
    bool (*allows)(void *context, uint64_t offset, twin_scalar type);
    void *context;
} twin_comparison;

/* Always sets `out->compared`. The rest describes a difference, with texts in `result`'s arena. */
twin_agreement twin_compare(const twin_comparison *comparison, twin_result *result,
                            twin_difference *out);

/* How a side is spoken of: "on the device", "in lanes", "expected". */
const char *twin_side_phrase(twin_result *result, const char *side);

#endif
