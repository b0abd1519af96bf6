/* The platform and the device, and the environment that shapes them. */
#include "tests/tools/support/scratch.h"
#include "tests/unit/api/icd/fixture.h"

#include <criterion/redirect.h>

static const char *device_text(cl_device_info name)
{
    static char text[8192];
    OK(clGetDeviceInfo(icd.device, name, sizeof text, text, NULL));
    return text;
}

static cl_ulong device_number(cl_device_info name)
{
    cl_ulong number = 0;
    OK(clGetDeviceInfo(icd.device, name, sizeof number, &number, NULL));
    return number;
}

Test(icd_device, every_entry_of_the_dispatch_table_is_filled, .init = icd_open, .fini = icd_close)
{
    void *const *table = *(void *const **)icd.platform;
    for (size_t i = 0; i < sizeof(cl_icd_dispatch) / sizeof *table; i++) {
        cr_assert_not_null(table[i], "entry %zu", i);
    }
}

Test(icd_device, features_that_it_lacks_are_refused, .init = icd_open, .fini = icd_close)
{
    cr_assert_eq(device_number(CL_DEVICE_SVM_CAPABILITIES), 0);
    cr_assert_null(clSVMAlloc(icd.context, 0, 4, 0));
    REFUSED(clCreatePipe(icd.context, 0, 4, 4, NULL, &icd.code), CL_INVALID_OPERATION);
    REFUSED(clCreateProgramWithIL(icd.context, "x", 1, &icd.code), CL_INVALID_OPERATION);
    const cl_queue_properties on_device[] = {
        CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    REFUSED(clCreateCommandQueueWithProperties(icd.context, icd.device, on_device, &icd.code),
            CL_INVALID_QUEUE_PROPERTIES);
}

Test(icd_device, a_profile_file_shapes_the_device_and_its_kernels, .fini = icd_close)
{
    twin_scratch scratch = twin_scratch_create();
    setenv("CLTWIN_PROFILE",
           twin_scratch_write(
               &scratch, "p.json",
               "{\"name\": \"Tahiti\", \"type\": \"gpu\", \"platform_vendor\": \"other\","
               " \"opencl_version\": 120, \"macros\": {\"VENDOR_LEVEL\": \"40\"},"
               " \"extensions\": [\"cl_amd_media_ops\", \"cl_khr_fp64\", \"cl_khr_gl_sharing\"]}"),
           1);
    setenv("CLTWIN_OPTIONS", "-DEXTRA=2", 1);
    icd_open();
    twin_scratch_destroy(&scratch);

    char vendor[64];
    cl_uint count;
    OK(clGetPlatformInfo(icd.platform, CL_PLATFORM_VENDOR, sizeof vendor, vendor, NULL));
    cr_assert_str_eq(vendor, "cltwin");
    cr_assert_str_eq(device_text(CL_DEVICE_NAME), "Tahiti");
    cr_assert_str_eq(device_text(CL_DEVICE_VERSION), "OpenCL 1.2 cltwin");
    cr_assert_str_eq(device_text(CL_DEVICE_EXTENSIONS), "cl_khr_fp64");
    EXPECT(clGetDeviceIDs(icd.platform, CL_DEVICE_TYPE_CPU, 0, NULL, &count), CL_DEVICE_NOT_FOUND);
    cr_assert_eq(
        icd_answer(icd_kernel("#ifndef cl_amd_media_ops\n"
                              "kernel void k(global int *o) { *o = VENDOR_LEVEL + EXTRA; }\n"
                              "#endif",
                              NULL)),
        42);
}

Test(icd_device, the_embedded_profile_is_held_to, .fini = icd_close)
{
    setenv("CLTWIN_PROFILE", "embedded32", 1);
    icd_open();
    cr_assert_eq(device_number(CL_DEVICE_ADDRESS_BITS), 32);
    cr_assert_eq(device_number(CL_DEVICE_DOUBLE_FP_CONFIG), 0);
    REFUSED(clCreateBuffer(icd.context, 0, (128 << 20) + 1, NULL, &icd.code),
            CL_INVALID_BUFFER_SIZE);

    cl_program doubles = icd_source("kernel void k(global double *o) { *o = 1; }");
    EXPECT(clBuildProgram(doubles, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    OK(clReleaseProgram(doubles));

    cl_kernel kernel =
        icd_kernel("kernel void k(global int *o, local int *l) { *o = sizeof(size_t); }", NULL);
    const size_t too_many = 256;
    const size_t too_wide = (size_t)1 << 32;
    OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), NULL));
    OK(clSetKernelArg(kernel, 1, 16385, NULL));
    EXPECT(clEnqueueTask(icd.queue, kernel, 0, NULL, NULL), CL_OUT_OF_RESOURCES);
    OK(clSetKernelArg(kernel, 1, 16384, NULL));
    EXPECT(clEnqueueNDRangeKernel(icd.queue, kernel, 1, NULL, &too_many, &too_many, 0, NULL, NULL),
           CL_INVALID_WORK_GROUP_SIZE);
    EXPECT(clEnqueueNDRangeKernel(icd.queue, kernel, 1, NULL, &too_wide, NULL, 0, NULL, NULL),
           CL_INVALID_GLOBAL_WORK_SIZE);
    cr_assert_eq(icd_answer(kernel), 4);
}

Test(icd_device, the_sub_group_size_can_be_chosen, .fini = icd_close)
{
    setenv("CLTWIN_SUB_GROUP_SIZE", "8", 1);
    setenv("CLTWIN_EMITTER", "plain", 1);
    icd_open();
    cl_kernel kernel = icd_kernel(
        "kernel void k(global int *o) { if (!get_global_id(0)) *o = get_num_sub_groups(); }",
        "-cl-std=CL3.0");
    const size_t local = 20;
    size_t count;
    OK(clGetKernelSubGroupInfo(kernel, icd.device, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE,
                               sizeof local, &local, sizeof count, &count, NULL));
    cr_assert_eq(count, 3);

    cl_int seen;
    cl_mem buffer = icd_buffer(sizeof seen, NULL);
    OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    OK(clEnqueueNDRangeKernel(icd.queue, kernel, 1, NULL, &local, &local, 0, NULL, NULL));
    icd_read(buffer, sizeof seen, &seen);
    cr_assert_eq(seen, 3);
    OK(clReleaseMemObject(buffer));
    OK(clReleaseKernel(kernel));
}

Test(icd_device, a_wrong_setting_offers_no_device_and_says_why, .init = cr_redirect_stderr)
{
    setenv("CLTWIN_EMITTER", "fast", 1);
    icd_find_platform();
    cl_uint count;
    EXPECT(clGetDeviceIDs(icd.platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count), CL_DEVICE_NOT_FOUND);
    cr_assert_stderr_eq_str(
        "cltwin: no device is offered: CLTWIN_EMITTER needs one of lanes|plain, not \"fast\"\n");
}
