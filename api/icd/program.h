/* Programs. */
#ifndef TWIN_API_ICD_PROGRAM_H
#define TWIN_API_ICD_PROGRAM_H

#include "api/icd/context.h"

#include <pthread.h>

typedef enum twin_icd_origin {
    TWIN_ICD_FROM_SOURCE,
    TWIN_ICD_FROM_BINARY,
    TWIN_ICD_FROM_LINKING,
    TWIN_ICD_FROM_FOREIGN /* IL, or a real driver's binary */
} twin_icd_origin;

/* A kernel of an executable that can be created. */
typedef struct twin_icd_entry {
    const twin_signature *signature;
    const twin_kernel_facts *facts;

    /* Under the guard's lock, each made when it is first needed. */
    struct twin_kernel *guarded;
    cl_kernel real;
} twin_icd_entry;

struct _cl_program {
    twin_icd_object object;
    twin_icd_origin origin;
    twin_text source;
    atomic_uint kernel_count; /* while there are any, its executable stays as it is */

    pthread_mutex_t lock; /* guards the rest, and is held through a build */
    cl_build_status status;
    cl_program_binary_type binary_type;
    twin_text options, log;
    twin_text units;   /* see binary.h; may be empty until twin_icd_program_ensure_units() */
    bool has_arg_info; /* it was built with -cl-kernel-arg-info */

    /* Of an executable. */
    twin_arena arena;
    twin_icd_entry *entries;
    size_t entry_count;
    const twin_module *module;    /* NULL for one that only the real driver can take */
    const twin_profile *target;   /* how its source was seen */
    const twin_profile *limits;   /* of its launches; NULL if it is no executable */
    twin_backend_program *built;  /* in the twin's driver */
    struct twin_program *guarded; /* in the guarded driver */
    bool runs_untranslated;       /* a device runs the kernels that the twin cannot */
    cl_program real;              /* the real driver's, for launches that are not guarded */
};

/* Whether only the real driver can take it. */
static inline bool twin_icd_program_is_foreign(cl_program program)
{
    return !program->module && program->real;
}

/* Not built yet. NULL if memory runs out. */
cl_program twin_icd_program_create(cl_context context, twin_icd_origin origin);

/* Under the lock, for a program that has a binary: fills in `units` if it is empty. */
twin_status twin_icd_program_ensure_units(cl_program program);

/* Under the lock: whether it is an executable. The binary of an executable gets built here if need
 * be. */
bool twin_icd_program_is_executable(cl_program program);

/* Under the lock. */
void twin_icd_program_discard_build(cl_program program);

#endif
