/* Kernels and samplers. As OpenCL allows, one thread at a time sets a kernel's arguments. */
#ifndef TWIN_API_ICD_KERNEL_H
#define TWIN_API_ICD_KERNEL_H

#include "api/icd/program.h"

struct _cl_sampler {
    twin_icd_object object;
    cl_bool normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
    cl_sampler_properties properties[7]; /* as given: three pairs at most, and the 0 */
    size_t property_bytes;
};

typedef struct twin_icd_arg {
    bool is_set;
    size_t value_at; /* VALUE: where it is in the kernel's `values` */
    size_t size;     /* VALUE, LOCAL: bytes */
    cl_mem memory;   /* BUFFER, IMAGE; not retained, as the specification demands */
    uint32_t sampler;
} twin_icd_arg;

struct _cl_kernel {
    twin_icd_object object;
    cl_program program; /* retained */
    size_t index;       /* in the program's module */
    const twin_signature *signature;
    const twin_kernel_facts *facts;
    twin_kernel_limits limits;
    char *values;
    size_t value_bytes;
    twin_icd_arg args[];
};

/* The local memory that a launch would use with the arguments as they are. */
uint64_t twin_icd_kernel_local_bytes(cl_kernel kernel);

#endif
