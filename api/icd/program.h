/* Programs. */
#ifndef TWIN_API_ICD_PROGRAM_H
#define TWIN_API_ICD_PROGRAM_H

#include "api/icd/context.h"

#include <pthread.h>

typedef enum twin_icd_origin {
    TWIN_ICD_FROM_SOURCE,
    TWIN_ICD_FROM_BINARY,
    TWIN_ICD_FROM_LINKING
} twin_icd_origin;

struct _cl_program {
    twin_icd_object object;
    twin_icd_origin origin;
    twin_text source;
    atomic_uint kernel_count; /* while there are any, `built` stays as it is */

    pthread_mutex_t lock; /* guards the rest, and is held through a build */
    cl_build_status status;
    cl_program_binary_type binary_type;
    twin_text options, log;
    twin_text units;   /* see binary.h; may be empty until twin_icd_program_ensure_units() */
    bool has_arg_info; /* it was built with -cl-kernel-arg-info */
    twin_backend_program *built; /* of an executable */
};

/* Not built yet. NULL if memory runs out. */
cl_program twin_icd_program_create(cl_context context, twin_icd_origin origin);

/* Under the lock, for a program that has a binary: fills in `units` if it is empty. */
twin_status twin_icd_program_ensure_units(cl_program program);

/* Under the lock: whether it is `built`. The binary of an executable gets built here if need be. */
bool twin_icd_program_is_executable(cl_program program);

/* Under the lock. */
void twin_icd_program_discard_build(cl_program program);

/* Under the lock, for a built program: moves `index` on to the first kernel at or after it that the
 * twin can run. False if there is none. */
bool twin_icd_program_next_kernel(cl_program program, size_t *index);

#endif
