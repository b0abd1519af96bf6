/* The bytes that a launch leaves unset: they are not compared, and the caller is told of them. */
#include "diffcheck/check/stages/inquiry.h"

#include <stdlib.h>
#include <string.h>

bool twin_unset_covers(void *context, uint64_t offset, twin_scalar type)
{
    const twin_unset_part *part = context;
    bool covers = false;
    for (uint64_t i = 0; i < twin_scalars[type].size; i++) {
        covers |= twin_byte_is_unset(part->unset, part->start + offset + i);
    }
    return covers;
}

const uint8_t *twin_inquiry_unset(const twin_inquiry *inquiry, size_t memory)
{
    const twin_view *view = &inquiry->view;
    return twin_view_is_complete(view) ? twin_inspection_unset(view->inspection, memory) : NULL;
}

/* Rounding or the order of atomics may have led the device to write where the twin did not. */
static bool device_wrote_elsewhere(const twin_inquiry *inquiry, size_t memory, const uint8_t *unset)
{
    const twin_launch *launch = &inquiry->launch;
    if (!inquiry->device || inquiry->device->step != TWIN_STEP_DONE || !inquiry->twin) {
        return false;
    }
    const uint8_t *ours = twin_outcome_bytes(inquiry->twin, launch, memory);
    const uint8_t *theirs = twin_outcome_bytes(inquiry->device, launch, memory);
    for (uint64_t at = 0; ours != theirs && at < launch->memories[memory].size; at++) {
        if (ours[at] != theirs[at] && twin_byte_is_unset(unset, at)) {
            return true;
        }
    }
    return false;
}

void twin_inquiry_list_unset(twin_inquiry *inquiry, twin_check_outputs *outputs)
{
    const twin_launch *launch = &inquiry->launch;
    if (!twin_view_is_clean(&inquiry->view)) {
        return;
    }
    outputs->unset = (uint8_t **)calloc(launch->memory_count + 1, sizeof *outputs->unset);
    outputs->unset_count = outputs->unset ? launch->memory_count : 0;
    for (size_t i = 0; i < outputs->unset_count; i++) {
        const uint8_t *unset = twin_inquiry_unset(inquiry, i);
        size_t size = (launch->memories[i].size + 7) / 8;
        if (!unset || device_wrote_elsewhere(inquiry, i, unset)) {
            continue;
        }
        outputs->unset[i] = malloc(size);
        if (outputs->unset[i]) {
            memcpy(outputs->unset[i], unset, size);
        }
    }
}
