/* What cannot be guarded still runs, and is reported. */
#include "tests/unit/api/icd/guard/guarded.h"

static void expect_unguarded(uint64_t launches, const char *cause)
{
    cr_assert_eq(guarded_counts().unverified, launches);
    cr_assert_eq(heard.reasons[TWIN_REASON_UNVERIFIED], launches);
    ASSERT_HEARD(cause);
}

Test(unguarded, a_kernel_with_assembly, .init = guarded_open, .fini = icd_close)
{
    guarded_bump_thrice(guarded_build("kernel void bump(global int *values, int step)"
                                      "{ __asm__(\"nop\"); values[get_global_id(0)] += step; }"));
    expect_unguarded(3, "assembly");
}

Test(unguarded, a_source_that_only_the_driver_takes_and_then_its_binary, .init = guarded_open,
     .fini = icd_close)
{
    cl_program wrong = icd_source("kernel void bump(global int *values) { values[0] = nothing; }");
    EXPECT(clBuildProgram(wrong, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    cr_assert(strstr(icd_log(wrong), "nothing"));
    OK(clReleaseProgram(wrong));

    cl_program program = guarded_build("kernel void bump(global int *values, int step)"
                                       "{ values[get_global_id(0)] += (_BitInt(24))step; }");
    size_t size = 0;
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *binary = malloc(size);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, (void *)&binary, NULL));
    guarded_bump_thrice(program);
    expect_unguarded(3, "the twin cannot take its source");

    program = clCreateProgramWithBinary(icd.context, 1, &icd.device, &size,
                                        (const unsigned char **)&binary, NULL, &icd.code);
    free(binary);
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    guarded_bump_thrice(program);
    expect_unguarded(6, "a binary that the guarded driver did not make");
}

Test(unguarded, shared_virtual_memory_beside_a_buffer, .init = guarded_open, .fini = icd_close)
{
    cl_kernel kernel = icd_kernel("kernel void k(global int *out, global int *shared)"
                                  "{ out[0] = shared[1]++; }",
                                  NULL);
    cl_int *shared = clSVMAlloc(icd.context, CL_MEM_READ_WRITE, sizeof(cl_int[2]), 0);
    cr_assert(shared);
    OK(clEnqueueSVMMemFill(icd.queue, shared, &(cl_int){5}, sizeof(cl_int), sizeof(cl_int[2]), 0,
                           NULL, NULL));
    OK(clSetKernelArgSVMPointer(kernel, 1, shared));
    cr_assert_eq(icd_answer(kernel), 5);
    OK(clEnqueueSVMMap(icd.queue, CL_TRUE, CL_MAP_READ, shared, sizeof(cl_int[2]), 0, NULL, NULL));
    cr_assert_eq(shared[1], 6);
    OK(clEnqueueSVMUnmap(icd.queue, shared, 0, NULL, NULL));
    OK(clEnqueueSVMFree(icd.queue, 1, (void **)&shared, NULL, NULL, 0, NULL, NULL));
    expect_unguarded(1, "shared virtual memory");
}

Test(unguarded, a_context_that_shares_with_opengl)
{
    setenv("OCL_ICD_VENDORS", TWIN_SHARING_DRIVER, 1);
    guarded_open();
    icd_close();
    const cl_context_properties properties[] = {CL_GL_CONTEXT_KHR, 1, CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)icd.platform, 0};
    icd.context = clCreateContext(properties, 1, &icd.device, NULL, NULL, &icd.code);
    OK(icd.code);
    icd.queue = clCreateCommandQueue(icd.context, icd.device, 0, &icd.code);
    OK(icd.code);
    guarded_listen();
    guarded_bump_thrice(guarded_build(guarded_source));
    expect_unguarded(3, "another API");
    OK(clReleaseCommandQueue(icd.queue));
    OK(clReleaseContext(icd.context));
}
