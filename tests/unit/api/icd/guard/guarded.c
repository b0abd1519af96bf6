/* See guarded.h. */
#include "tests/unit/api/icd/guard/guarded.h"

#include <stdio.h>

const char guarded_source[] =
    "kernel void bump(global int *values, int step) { values[get_global_id(0)] += step; }";

guarded_fallbacks heard;

static void hear(const twin_fallback *fallback, void *user)
{
    guarded_fallbacks *record = user;
    record->reasons[fallback->reason]++;
    snprintf(record->message, sizeof record->message, "%s", fallback->message);
}

void guarded_listen(void)
{
    clSetFallbackCallbackTWIN_fn set_callback =
        clGetExtensionFunctionAddressForPlatform(icd.platform, "clSetFallbackCallbackTWIN");
    OK(set_callback(icd.context, hear, &heard));
}

void guarded_open(void)
{
    setenv("CLTWIN_TRUST", "0", 1);
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 1);
    OK(clGetPlatformIDs(1, &icd.platform, NULL));
    icd_open();
    guarded_listen();
}

twin_counts guarded_counts(void)
{
    twin_counts counts;
    clGetLaunchCountsTWIN_fn get_counts =
        clGetExtensionFunctionAddressForPlatform(icd.platform, "clGetLaunchCountsTWIN");
    OK(get_counts(icd.context, sizeof counts, &counts));
    return counts;
}

cl_mem guarded_series(cl_mem_flags flags)
{
    cl_int values[ITEMS];
    for (cl_int i = 0; i < ITEMS; i++) {
        values[i] = i;
    }
    cl_mem buffer =
        clCreateBuffer(icd.context, flags | CL_MEM_COPY_HOST_PTR, sizeof values, values, &icd.code);
    OK(icd.code);
    return buffer;
}

void guarded_bump(cl_kernel bump, cl_mem values, cl_int step)
{
    OK(clSetKernelArg(bump, 0, sizeof(cl_mem), (void *)&values));
    OK(clSetKernelArg(bump, 1, sizeof step, &step));
    OK(clEnqueueNDRangeKernel(icd.queue, bump, 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL, NULL));
}

void guarded_expect_series(cl_mem values, cl_int first)
{
    cl_int got[ITEMS];
    icd_read(values, sizeof got, got);
    for (cl_int i = 0; i < ITEMS; i++) {
        cr_assert_eq(got[i], first + i, "element %d is %d", i, got[i]);
    }
}

void guarded_bump_thrice(cl_program program)
{
    cl_kernel bump = clCreateKernel(program, "bump", &icd.code);
    OK(icd.code);
    cl_mem values = guarded_series(0);
    for (cl_int step = 1; step <= 100; step *= 10) {
        guarded_bump(bump, values, step);
    }
    guarded_expect_series(values, 111);
    OK(clReleaseMemObject(values));
    OK(clReleaseKernel(bump));
    OK(clReleaseProgram(program));
}

cl_program guarded_build(const char *text)
{
    cl_program program = icd_source(text);
    OK(clBuildProgram(program, 1, &icd.device, NULL, NULL, NULL));
    return program;
}
