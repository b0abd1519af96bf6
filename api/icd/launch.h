/* A launch that has been enqueued. */
#ifndef TWIN_API_ICD_LAUNCH_H
#define TWIN_API_ICD_LAUNCH_H

#include "api/icd/kernel.h"
#include "api/icd/memory.h"

/* A kernel's arguments as they were when it was enqueued. Its arrays follow it in one block. The
 * `value` of a buffer argument is its pointer to shared virtual memory, or NULL. */
typedef struct twin_icd_launch {
    twin_icd_object object;
    cl_kernel kernel; /* retained */
    twin_call call;
    bool is_unguarded; /* only the real driver can run it */
    cl_mem *memories;  /* retained: one for each argument, or NULL */
    twin_backend_buffer **buffers;
    size_t buffer_count;
    max_align_t block[];
} twin_icd_launch;

#endif
