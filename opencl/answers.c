/* Describes a device that is not here, by standing in for its driver with what that has answered.
 */
#include "opencl/driver.h"

typedef struct answer_list {
    const twin_info_answer *answers;
    size_t count;
} answer_list;

static cl_int CL_API_CALL answer_as_device(cl_device_id id, cl_device_info name, size_t size,
                                           void *out, size_t *got)
{
    const answer_list *list = (const answer_list *)id;
    return twin_info_look_up((twin_info_query){name, size, out, got}, list->answers, list->count);
}

static cl_int CL_API_CALL answer_as_platform(cl_platform_id id, cl_platform_info name, size_t size,
                                             void *out, size_t *got)
{
    return answer_as_device((cl_device_id)id, name, size, out, got);
}

twin_status twin_device_describe_answers(twin_profile *out, const twin_info_answer *answers,
                                         size_t count)
{
    static const twin_cl driver = {.GetDeviceInfo = answer_as_device,
                                   .GetPlatformInfo = answer_as_platform};
    answer_list list = {answers, count};
    twin_cl_device device = {
        .cl = &driver, .platform = (cl_platform_id)&list, .id = (cl_device_id)&list};
    const twin_status status = twin_cl_device_describe(&device);
    *out = device.backend.profile;
    return status;
}
