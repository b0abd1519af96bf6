/* The error codes that the specification gives for invalid arguments. */
#include "tests/tools/support/scratch.h"
#include "tests/unit/api/icd/fixture.h"

Test(icd_errors, no_memory_object_is_a_pipe, .init = icd_open, .fini = icd_close)
{
    cl_mem buffer = icd_buffer(4, NULL);
    cl_uint size;
    EXPECT(clGetPipeInfo(buffer, CL_PIPE_PACKET_SIZE, sizeof size, &size, NULL),
           CL_INVALID_MEM_OBJECT);
    OK(clReleaseMemObject(buffer));
}

Test(icd_errors, a_null_argument_is_no_sampler_and_no_image, .init = icd_open, .fini = icd_close)
{
    cl_kernel kernel = icd_kernel("kernel void k(sampler_t s, image2d_t i) {}", NULL);
    const void *null = NULL;
    EXPECT(clSetKernelArg(kernel, 0, sizeof null, NULL), CL_INVALID_SAMPLER);
    EXPECT(clSetKernelArg(kernel, 0, sizeof null, (const void *)&null), CL_INVALID_SAMPLER);
    EXPECT(clSetKernelArg(kernel, 0, 1, NULL), CL_INVALID_ARG_SIZE);
    EXPECT(clSetKernelArg(kernel, 1, sizeof null, NULL), CL_INVALID_MEM_OBJECT);
    OK(clReleaseKernel(kernel));
}

Test(icd_errors, a_handle_of_the_wrong_kind_is_named, .init = icd_open, .fini = icd_close)
{
    const cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
    cl_device_id no_device = (cl_device_id)icd.queue;
    cl_uint count;
    EXPECT(clCreateSubDevices(icd.device, equally, 0, NULL, &count), CL_INVALID_VALUE);
    EXPECT(clCreateSubDevices(no_device, equally, 0, NULL, &count), CL_INVALID_DEVICE);
    REFUSED(clCreateProgramWithBuiltInKernels(icd.context, 1, &icd.device, "k", &icd.code),
            CL_INVALID_VALUE);
    REFUSED(clCreateProgramWithBuiltInKernels(icd.context, 1, &no_device, "k", &icd.code),
            CL_INVALID_DEVICE);
    REFUSED(
        clCreateProgramWithBuiltInKernels((cl_context)icd.queue, 1, &icd.device, "k", &icd.code),
        CL_INVALID_CONTEXT);
}

Test(icd_errors, a_packed_type_with_other_channels_is_no_format, .init = icd_open,
     .fini = icd_close)
{
    const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 1, .image_height = 1};
    const cl_image_format formats[] = {{CL_RGBA, CL_UNORM_SHORT_565},
                                       {CL_R, CL_UNORM_INT_101010_2}};
    for (size_t i = 0; i < 2; i++) {
        REFUSED(clCreateImage(icd.context, 0, &formats[i], &shape, NULL, &icd.code),
                CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    }
}

static cl_uint count_3d_formats(cl_mem_flags flags)
{
    cl_uint count;
    OK(clGetSupportedImageFormats(icd.context, flags, CL_MEM_OBJECT_IMAGE3D, 0, NULL, &count));
    return count;
}

Test(icd_errors, a_device_without_3d_writes_lists_no_format_for_them, .fini = icd_close)
{
    twin_scratch scratch = twin_scratch_create();
    setenv("CLTWIN_PROFILE",
           twin_scratch_write(&scratch, "p.json", "{\"opencl_version\": 300, \"extensions\": []}"),
           1);
    icd_open();
    twin_scratch_destroy(&scratch);
    cr_assert_gt(count_3d_formats(CL_MEM_READ_ONLY), 0);
    cr_assert_eq(count_3d_formats(CL_MEM_READ_WRITE), 0);
    cr_assert_eq(count_3d_formats(CL_MEM_KERNEL_READ_AND_WRITE), 0);
}
