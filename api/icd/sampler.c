/* Samplers. */
#include "api/icd/sampler.h"

#include "api/icd/platform.h"
#include "core/image.h"

#include <string.h>

uint32_t twin_icd_sampler_bits(cl_sampler sampler)
{
    return twin_sampler_bits(sampler->normalized, sampler->addressing, sampler->filter);
}

static bool take_property(cl_sampler sampler, cl_sampler_properties name,
                          cl_sampler_properties value)
{
    switch (name) {
    case CL_SAMPLER_NORMALIZED_COORDS:
        sampler->normalized = (cl_bool)value;
        return value == CL_TRUE || value == CL_FALSE;
    case CL_SAMPLER_ADDRESSING_MODE:
        sampler->addressing = (cl_addressing_mode)value;
        return value >= CL_ADDRESS_NONE && value <= CL_ADDRESS_MIRRORED_REPEAT;
    case CL_SAMPLER_FILTER_MODE:
        sampler->filter = (cl_filter_mode)value;
        return value == CL_FILTER_NEAREST || value == CL_FILTER_LINEAR;
    default:
        return false;
    }
}

static cl_int take_properties(cl_sampler sampler, const cl_sampler_properties *properties)
{
    size_t count = 0;
    for (; properties[count]; count += 2) {
        for (size_t earlier = 0; earlier < count; earlier += 2) {
            if (properties[earlier] == properties[count]) {
                return CL_INVALID_VALUE;
            }
        }
        if (!take_property(sampler, properties[count], properties[count + 1])) {
            return CL_INVALID_VALUE;
        }
    }
    sampler->property_count = count + 1;
    memcpy(sampler->properties, properties, sampler->property_count * sizeof *properties);
    return CL_SUCCESS;
}

cl_sampler clCreateSamplerWithProperties(cl_context context,
                                         const cl_sampler_properties *sampler_properties,
                                         cl_int *errcode_ret)
{
    if (!twin_icd_is(context, TWIN_ICD_CONTEXT)) {
        return twin_icd_created(NULL, CL_INVALID_CONTEXT, errcode_ret);
    }
    if (!twin_icd_profile()->images) {
        return twin_icd_created(NULL, CL_INVALID_OPERATION, errcode_ret);
    }
    cl_sampler sampler = twin_icd_object_create(TWIN_ICD_SAMPLER, sizeof *sampler, context, NULL);
    if (!sampler) {
        return twin_icd_created(NULL, CL_OUT_OF_HOST_MEMORY, errcode_ret);
    }
    sampler->normalized = CL_TRUE;
    sampler->addressing = CL_ADDRESS_CLAMP;
    sampler->filter = CL_FILTER_NEAREST;
    cl_int code = sampler_properties ? take_properties(sampler, sampler_properties) : CL_SUCCESS;
    return twin_icd_created(sampler, code, errcode_ret);
}

cl_sampler clCreateSampler(cl_context context, cl_bool normalized_coords,
                           cl_addressing_mode addressing_mode, cl_filter_mode filter_mode,
                           cl_int *errcode_ret)
{
    const cl_sampler_properties properties[] = {CL_SAMPLER_NORMALIZED_COORDS,
                                                normalized_coords,
                                                CL_SAMPLER_ADDRESSING_MODE,
                                                addressing_mode,
                                                CL_SAMPLER_FILTER_MODE,
                                                filter_mode,
                                                0};
    cl_sampler sampler = clCreateSamplerWithProperties(context, properties, errcode_ret);
    if (sampler) {
        sampler->property_count = 0;
    }
    return sampler;
}

cl_int clRetainSampler(cl_sampler sampler)
{
    return twin_icd_retain_checked(sampler, TWIN_ICD_SAMPLER, CL_INVALID_SAMPLER);
}

cl_int clReleaseSampler(cl_sampler sampler)
{
    return twin_icd_release_checked(sampler, TWIN_ICD_SAMPLER, CL_INVALID_SAMPLER);
}

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info param_name, size_t param_value_size,
                        void *param_value, size_t *param_value_size_ret)
{
    if (!twin_icd_is(sampler, TWIN_ICD_SAMPLER)) {
        return CL_INVALID_SAMPLER;
    }
    twin_icd_reply reply = {param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_SAMPLER_REFERENCE_COUNT:
        return twin_icd_reply_uint(reply, sampler->object.references);
    case CL_SAMPLER_CONTEXT:
        return twin_icd_reply_pointer(reply, sampler->object.context);
    case CL_SAMPLER_NORMALIZED_COORDS:
        return twin_icd_reply_uint(reply, sampler->normalized);
    case CL_SAMPLER_ADDRESSING_MODE:
        return twin_icd_reply_uint(reply, sampler->addressing);
    case CL_SAMPLER_FILTER_MODE:
        return twin_icd_reply_uint(reply, sampler->filter);
    case CL_SAMPLER_PROPERTIES:
        return twin_icd_reply_bytes(reply, sampler->properties,
                                    sampler->property_count * sizeof sampler->properties[0]);
    default:
        return CL_INVALID_VALUE;
    }
}
