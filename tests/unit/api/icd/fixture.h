/* A context and a queue on the twin's driver, for one test. Each test is a process of its own, so
 * it may set the driver's environment before it opens. */
#ifndef TWIN_TESTS_ICD_FIXTURE_H
#define TWIN_TESTS_ICD_FIXTURE_H

#define CL_USE_DEPRECATED_OPENCL_1_2_APIS

#include <CL/cl_icd.h>
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(call, expected)                                                                     \
    do {                                                                                           \
        cl_int code_ = (call);                                                                     \
        cr_assert_eq(code_, expected, "%s gave %d: %s", #call, code_, icd.message);                \
    } while (0)
#define OK(call) EXPECT(call, CL_SUCCESS)

/* For a clCreateX whose last argument is &icd.code. */
#define REFUSED(call, expected)                                                                    \
    do {                                                                                           \
        cr_assert_null(call);                                                                      \
        EXPECT(icd.code, expected);                                                                \
    } while (0)

typedef struct icd_fixture {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_int code;
    char message[1024]; /* the latest that the context's callback got */
} icd_fixture;

extern icd_fixture icd;

void icd_find_platform(void);
void icd_open(void);

/* Fails the test unless the context ends: any object that was leaked still holds it. */
void icd_close(void);

/* `bytes` may be NULL. */
cl_mem icd_buffer(size_t size, const void *bytes);
void icd_read(cl_mem buffer, size_t size, void *out);

cl_program icd_source(const char *text);
const char *icd_log(cl_program program);

/* The program's kernel `k`, which holds the only reference to it afterwards. */
cl_kernel icd_kernel_of(cl_program program);
cl_kernel icd_kernel(const char *text, const char *options);

/* Runs a kernel whose first parameter is `global int *` on one work-item, and releases it. */
cl_int icd_answer(cl_kernel kernel);

#endif
