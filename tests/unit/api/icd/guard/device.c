/* A sound device behind the guarded driver. tests/unit/api/layer has more, under --repair. */
#include "tests/unit/api/icd/guard/guarded.h"

#include <dlfcn.h>

TestSuite(device, .init = guarded_open, .fini = icd_close);

Test(device, it_has_the_real_identity_and_keeps_the_driver_out_of_the_process)
{
    char text[256];
    OK(clGetPlatformInfo(icd.platform, CL_PLATFORM_NAME, sizeof text, text, NULL));
    cr_assert_str_eq(text, "Portable Computing Language");
    OK(clGetDeviceInfo(icd.device, CL_DRIVER_VERSION, sizeof text, text, NULL));
    cr_assert(strncmp(text, "3.1", 3) == 0 && strstr(text, "guarded by cltwin"), "%s", text);

    /* A binary holds the source, so its launches are guarded too. */
    cl_program program = guarded_build(guarded_source);
    unsigned char binary[1024], *place = binary;
    size_t size = 0;
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    cr_assert_leq(size, sizeof binary);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof place, (void *)&place, NULL));
    guarded_bump_thrice(program);
    program = clCreateProgramWithBinary(icd.context, 1, &icd.device, &size,
                                        (const unsigned char **)&place, NULL, &icd.code);
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    guarded_bump_thrice(program);

    cr_assert_eq(guarded_counts().verified, 6);
    cr_assert_str_empty(heard.message);
    cr_assert_null(dlopen("libpocl.so.2", RTLD_LAZY | RTLD_NOLOAD));
}

Test(device, mappings_and_host_memory_follow_the_launches)
{
    cl_program program = guarded_build(guarded_source);
    cl_kernel bump = clCreateKernel(program, "bump", NULL);
    cl_mem whole = icd_buffer(sizeof(cl_int[4][ITEMS]), NULL);
    const cl_buffer_region region = {sizeof(cl_int[2][ITEMS]), sizeof(cl_int[ITEMS])};
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    OK(clEnqueueFillBuffer(icd.queue, whole, &(cl_int){7}, sizeof(cl_int), 0, 2 * region.origin, 0,
                           NULL, NULL));
    guarded_bump(bump, part, 1);
    cl_int *mapped = clEnqueueMapBuffer(icd.queue, whole, CL_TRUE, CL_MAP_WRITE, region.size,
                                        2 * region.size, 0, NULL, NULL, NULL);
    for (cl_int i = 0; i < ITEMS; i++) {
        cr_assert(mapped[i] == 7 && mapped[ITEMS + i] == 8);
        mapped[ITEMS + i] = i;
    }
    OK(clEnqueueUnmapMemObject(icd.queue, whole, mapped, 0, NULL, NULL));
    guarded_bump(bump, part, 5);
    guarded_expect_series(part, 5);

    /* On a CPU device, programs use such memory with no map. */
    _Alignas(128) cl_int own[ITEMS] = {0};
    cl_mem over = clCreateBuffer(icd.context, CL_MEM_USE_HOST_PTR, sizeof own, own, NULL);
    own[3] = 40;
    guarded_bump(bump, over, 2);
    OK(clFinish(icd.queue));
    cr_assert_eq(own[3], 42);
    cr_assert_eq(guarded_counts().verified, 3);

    const cl_mem memories[] = {over, part, whole};
    for (size_t i = 0; i < sizeof memories / sizeof *memories; i++) {
        OK(clReleaseMemObject(memories[i]));
    }
    OK(clReleaseKernel(bump));
    OK(clReleaseProgram(program));
}
