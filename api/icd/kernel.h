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
    twin_param_kind kind; /* its parameter's or, where that is not known, what its value suggests */
    size_t value_at;      /* VALUE: where it is in the kernel's `values` */
    size_t size;          /* VALUE, LOCAL: bytes */
    cl_mem memory;        /* BUFFER, IMAGE; not retained, as the specification demands */
    const void *shared;   /* BUFFER: a pointer to shared virtual memory instead */
    uint32_t sampler;
} twin_icd_arg;

struct _cl_kernel {
    twin_icd_object object;
    cl_program program; /* retained */
    twin_icd_entry *entry;
    const twin_signature *signature;
    const twin_kernel_facts *facts;
    twin_kernel_limits limits;
    bool reaches_shared; /* clSetKernelExecInfo has given it pointers */
    char *values;
    size_t value_bytes;
    twin_icd_arg args[];
};

/* The local memory that a launch would use with the arguments as they are. */
uint64_t twin_icd_kernel_local_bytes(cl_kernel kernel);

#endif
