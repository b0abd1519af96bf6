/* See query.h. */
#include "core/query.h"

#include <CL/cl.h>

int32_t twin_info_reply(twin_info_query query, const void *bytes, size_t size)
{
    if (query.value && query.capacity < size) {
        return CL_INVALID_VALUE;
    }
    if (query.value && size) {
        memcpy(query.value, bytes, size);
    }
    if (query.size) {
        *query.size = size;
    }
    return CL_SUCCESS;
}

int32_t twin_info_look_up(twin_info_query query, const twin_info_answer *answers, size_t count)
{
    for (size_t i = 0; query.name && i < count; i++) {
        if (answers[i].name == query.name) {
            return twin_info_reply(query, answers[i].bytes, answers[i].size);
        }
    }
    return CL_INVALID_VALUE;
}
