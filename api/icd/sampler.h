/* Samplers. */
#ifndef TWIN_API_ICD_SAMPLER_H
#define TWIN_API_ICD_SAMPLER_H

#include "api/icd/object.h"

struct _cl_sampler {
    twin_icd_object object;
    cl_bool normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
    cl_sampler_properties properties[7]; /* as given: three pairs at most, and the 0 */
    size_t property_count;
};

/* As a kernel sees it: TWIN_SAMPLER_ values. */
uint32_t twin_icd_sampler_bits(cl_sampler sampler);

#endif
