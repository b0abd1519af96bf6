/* Describes a device that is not here, by standing in for its driver with what that has answered.
 */
#include "opencl/driver.h"

#include <string.h>

typedef struct answer_list {
    const twin_device_answer *answers;
    size_t count;
} answer_list;

static cl_int answer(const answer_list *list, cl_uint name, size_t size, void *out, size_t *got)
{
    for (const twin_device_answer *each = list->answers; each < list->answers + list->count;
         each++) {
        if (each->name == name && each->size <= size) {
            memcpy(out, each->bytes, each->size);
            if (got) {
                *got = each->size;
            }
            return CL_SUCCESS;
        }
    }
    return CL_INVALID_VALUE;
}

static cl_int CL_API_CALL answer_as_device(cl_device_id id, cl_device_info name, size_t size,
                                           void *out, size_t *got)
{
    return answer((const answer_list *)id, name, size, out, got);
}

static cl_int CL_API_CALL answer_as_platform(cl_platform_id id, cl_platform_info name, size_t size,
                                             void *out, size_t *got)
{
    return answer((const answer_list *)id, name, size, out, got);
}

twin_status twin_device_describe_answers(twin_profile *out, const twin_device_answer *answers,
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
