/* Answering a query as OpenCL's clGet...Info functions do. */
#ifndef TWIN_CORE_QUERY_H
#define TWIN_CORE_QUERY_H

#include <stdint.h>
#include <string.h>

/* The last four parameters of such a function. `value` and `size` may be NULL. */
typedef struct twin_info_query {
    uint32_t name;
    size_t capacity;
    void *value;
    size_t *size;
} twin_info_query;

/* A row of a table. One whose name is 0 answers nothing. */
typedef struct twin_info_answer {
    uint32_t name;
    const void *bytes;
    size_t size;
} twin_info_answer;

/* Each gives the two arguments or fields `bytes, size`. */
#define TWIN_AS(type, value) ((const void *)&(type){(type)(value)}), sizeof(type)
#define TWIN_AS_TEXT(text) (text), strlen(text) + 1

/* Both return CL_SUCCESS, or CL_INVALID_VALUE if the answer does not fit or is not in the table. */
int32_t twin_info_reply(twin_info_query query, const void *bytes, size_t size);
int32_t twin_info_look_up(twin_info_query query, const twin_info_answer *answers, size_t count);

#endif
