/* Copying and filling boxes of bytes: every transfer command is one or the other. */
#ifndef TWIN_API_ICD_BOX_H
#define TWIN_API_ICD_BOX_H

#include "api/icd/schedule.h"
#include "core/region.h"

/* A region that has been resolved, with its extent and the bytes that it lies in. */
typedef struct twin_icd_box {
    cl_mem memory; /* NULL for the program's own memory */
    char *bytes;
    twin_region region;
    uint64_t extent[3];
} twin_icd_box;

enum {
    TWIN_ICD_MAX_PATTERN_BYTES = 128
};

/* Both need a checked command. A copy is between boxes of one extent, and is refused if they share
 * a byte of one buffer. */
cl_int twin_icd_enqueue_copy(const twin_icd_command *command, twin_icd_box to, twin_icd_box from);
cl_int twin_icd_enqueue_fill(const twin_icd_command *command, twin_icd_box to, const void *pattern,
                             size_t pattern_bytes);

#endif
