/* The commands that copy and fill boxes of bytes. */
#include "api/icd/box.h"

#include "api/icd/bulk.h"
#include "api/icd/memory.h"

#include <string.h>

typedef struct copy {
    twin_icd_box to, from;
} copy;

typedef struct fill {
    twin_icd_box to;
    size_t pattern_bytes;
    char pattern[TWIN_ICD_MAX_PATTERN_BYTES];
} fill;

static cl_int run_copy(const void *data)
{
    const twin_icd_box *to = &((const copy *)data)->to;
    const twin_icd_box *from = &((const copy *)data)->from;
    /* A program may read a buffer into the very memory that the buffer uses. */
    if (to->bytes + twin_region_start(&to->region) !=
        from->bytes + twin_region_start(&from->region)) {
        twin_icd_bulk_copy(to->bytes, &to->region, from->bytes, &from->region, to->extent);
    }
    return CL_COMPLETE;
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
    copy data = {to, from};
    return twin_icd_enqueue(
        command, &(twin_icd_work){run_copy, &data, sizeof data, {to.memory, from.memory}});
}

static cl_int run_fill(const void *data)
{
    const fill *self = data;
    const twin_icd_box *to = &self->to;
    twin_icd_bulk_fill(to->bytes, &to->region, to->extent, self->pattern, self->pattern_bytes);
    return CL_COMPLETE;
}

cl_int twin_icd_enqueue_fill(const twin_icd_command *command, twin_icd_box to, const void *pattern,
                             size_t pattern_bytes)
{
    fill data = {to, pattern_bytes, {0}};
    memcpy(data.pattern, pattern, pattern_bytes);
    return twin_icd_enqueue(command, &(twin_icd_work){run_fill, &data, sizeof data, {to.memory}});
}
