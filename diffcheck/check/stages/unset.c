/* The bytes that a launch leaves unset: they are not compared, and the caller is told of them. */
#include "diffcheck/check/stages/stages.h"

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

const uint8_t *twin_check_unset(const twin_check_state *check, size_t memory)
{
    const twin_examination *exam = &check->exam;
    return twin_examination_is_complete(exam) ? twin_inspection_unset(exam->inspection, memory)
                                              : NULL;
}

/* Rounding or the order of atomics may have led the device to write where the twin did not. */
static bool device_wrote_elsewhere(const twin_check_state *check, size_t memory,
                                   const uint8_t *unset)
{
    const twin_launch *launch = &check->launch;
    if (!check->device || check->device->step != TWIN_STEP_DONE || !check->twin) {
        return false;
    }
    const uint8_t *ours = twin_outcome_bytes(check->twin, launch, memory);
    const uint8_t *theirs = twin_outcome_bytes(check->device, launch, memory);
    for (uint64_t at = 0; ours != theirs && at < launch->memories[memory].size; at++) {
        if (ours[at] != theirs[at] && twin_byte_is_unset(unset, at)) {
            return true;
        }
    }
    return false;
}

void twin_check_list_unset(twin_check_state *check, twin_check_outputs *outputs)
{
    const twin_launch *launch = &check->launch;
    if (!twin_examination_is_clean(&check->exam)) {
        return;
    }
    outputs->unset = (uint8_t **)calloc(launch->memory_count + 1, sizeof *outputs->unset);
    outputs->unset_count = outputs->unset ? launch->memory_count : 0;
    for (size_t i = 0; i < outputs->unset_count; i++) {
        const uint8_t *unset = twin_check_unset(check, i);
        size_t size = (launch->memories[i].size + 7) / 8;
        if (!unset || device_wrote_elsewhere(check, i, unset)) {
            continue;
        }
        outputs->unset[i] = malloc(size);
        if (outputs->unset[i]) {
            memcpy(outputs->unset[i], unset, size);
        }
    }
}
