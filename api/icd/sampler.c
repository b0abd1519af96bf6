/* Samplers. */
#include "api/icd/kernel.h"

#include <string.h>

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
    sampler->property_bytes = (count + 1) * sizeof *properties;
    memcpy(sampler->properties, properties, sampler->property_bytes);
    return CL_SUCCESS;
}

cl_sampler clCreateSamplerWithProperties(cl_context context,
                                         const cl_sampler_properties *sampler_properties,
                                         cl_int *errcode_ret)
{
    if (!twin_icd_is(context, TWIN_ICD_CONTEXT)) {
        return twin_icd_created(NULL, CL_INVALID_CONTEXT, errcode_ret);
    }
    if (!twin_icd_profile(context)->images) {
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
        sampler->property_bytes = 0;
    }
    return sampler;
}

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info param_name, size_t param_value_size,
                        void *param_value, size_t *param_value_size_ret)
{
    if (!twin_icd_is(sampler, TWIN_ICD_SAMPLER)) {
        return CL_INVALID_SAMPLER;
    }
    const twin_info_query query = {param_name, param_value_size, param_value, param_value_size_ret};
    const twin_info_answer answers[] = {
        {CL_SAMPLER_REFERENCE_COUNT, TWIN_AS(cl_uint, sampler->object.references)},
        {CL_SAMPLER_CONTEXT, TWIN_AS(void *, sampler->object.context)},
        {CL_SAMPLER_NORMALIZED_COORDS, TWIN_AS(cl_uint, sampler->normalized)},
        {CL_SAMPLER_ADDRESSING_MODE, TWIN_AS(cl_uint, sampler->addressing)},
        {CL_SAMPLER_FILTER_MODE, TWIN_AS(cl_uint, sampler->filter)},
        {CL_SAMPLER_PROPERTIES, sampler->properties, sampler->property_bytes},
    };
    return twin_info_look_up(query, answers, TWIN_COUNT(answers));
}
