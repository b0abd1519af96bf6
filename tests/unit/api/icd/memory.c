/* Buffers, images and the commands that move their bytes. */
#include "tests/unit/api/icd/fixture.h"

TestSuite(icd_memory, .init = icd_open, .fini = icd_close);

#define XYZ(x, y, z) ((const size_t[3]){x, y, z})

static const cl_image_format bytes_format = {CL_R, CL_UNSIGNED_INT8};

static cl_mem sub_buffer(cl_mem parent, cl_mem_flags flags, size_t origin, size_t size)
{
    const cl_buffer_region region = {origin, size};
    return clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region, &icd.code);
}

static cl_mem image_of(cl_image_format format, cl_image_desc desc, const void *host)
{
    return clCreateImage(icd.context, host ? CL_MEM_COPY_HOST_PTR : 0, &format, &desc, (void *)host,
                         &icd.code);
}

Test(icd_memory, rectangles_are_written_copied_and_read)
{
    char text[17] = "................";
    cl_mem buffer = icd_buffer(16, text);
    OK(clEnqueueWriteBufferRect(icd.queue, buffer, CL_FALSE, XYZ(0, 1, 0), XYZ(1, 0, 0),
                                XYZ(2, 2, 1), 4, 0, 3, 0, "xabxcd", 0, NULL, NULL));
    OK(clEnqueueCopyBufferRect(icd.queue, buffer, buffer, XYZ(0, 1, 0), XYZ(2, 2, 0), XYZ(2, 2, 1),
                               4, 0, 4, 0, 0, NULL, NULL));
    EXPECT(clEnqueueCopyBufferRect(icd.queue, buffer, buffer, XYZ(0, 1, 0), XYZ(1, 2, 0),
                                   XYZ(2, 2, 1), 4, 0, 4, 0, 0, NULL, NULL),
           CL_MEM_COPY_OVERLAP);
    EXPECT(clEnqueueReadBuffer(icd.queue, buffer, CL_TRUE, SIZE_MAX, 2, text, 0, NULL, NULL),
           CL_INVALID_VALUE);
    OK(clEnqueueReadBuffer(icd.queue, buffer, CL_TRUE, 16, 0, text, 0, NULL, NULL));
    icd_read(buffer, 16, text);
    cr_assert_str_eq(text, "....ab..cdab..cd");
    OK(clReleaseMemObject(buffer));
}

Test(icd_memory, a_fill_repeats_its_pattern_and_stops_at_its_end)
{
    static char bytes[100006];
    cl_mem buffer = icd_buffer(sizeof bytes, bytes);
    OK(clEnqueueFillBuffer(icd.queue, buffer, "ab", 2, 2, sizeof bytes - 4, 0, NULL, NULL));
    icd_read(buffer, sizeof bytes, bytes);
    for (size_t i = 0; i < sizeof bytes; i++) {
        if (bytes[i] != (i < 2 || i >= sizeof bytes - 2 ? 0 : "ab"[i % 2])) {
            cr_assert_fail("byte %zu", i);
        }
    }
    OK(clReleaseMemObject(buffer));
}

Test(icd_memory, a_sub_buffer_maps_into_the_host_memory_of_its_parent)
{
    char host[512] = {0};
    cl_mem parent = clCreateBuffer(icd.context, CL_MEM_USE_HOST_PTR, sizeof host, host, NULL);
    cl_mem part = sub_buffer(parent, 0, 128, 256);
    char *mapped =
        clEnqueueMapBuffer(icd.queue, part, CL_TRUE, CL_MAP_WRITE, 5, 1, 0, NULL, NULL, NULL);
    cr_assert_eq(mapped, host + 133);
    OK(clEnqueueUnmapMemObject(icd.queue, part, mapped, 0, NULL, NULL));
    EXPECT(clEnqueueUnmapMemObject(icd.queue, part, mapped, 0, NULL, NULL), CL_INVALID_VALUE);
    EXPECT(clEnqueueCopyBuffer(icd.queue, parent, part, 130, 0, 4, 0, NULL, NULL),
           CL_MEM_COPY_OVERLAP);
    REFUSED(sub_buffer(parent, 0, 4, 4), CL_MISALIGNED_SUB_BUFFER_OFFSET);
    REFUSED(sub_buffer(part, 0, 0, 4), CL_INVALID_MEM_OBJECT);
    OK(clReleaseMemObject(parent));
    OK(clReleaseMemObject(part));
}

Test(icd_memory, access_flags_are_enforced_and_inherited)
{
    char byte = 0;
    cl_mem parent =
        clCreateBuffer(icd.context, CL_MEM_READ_ONLY | CL_MEM_HOST_WRITE_ONLY, 4, NULL, NULL);
    cl_mem part = sub_buffer(parent, 0, 0, 4);
    OK(clEnqueueWriteBuffer(icd.queue, part, CL_TRUE, 0, 1, &byte, 0, NULL, NULL));
    EXPECT(clEnqueueReadBuffer(icd.queue, part, CL_TRUE, 0, 1, &byte, 0, NULL, NULL),
           CL_INVALID_OPERATION);
    REFUSED(sub_buffer(parent, CL_MEM_READ_WRITE, 0, 4), CL_INVALID_VALUE);
    REFUSED(sub_buffer(parent, CL_MEM_HOST_READ_ONLY, 0, 4), CL_INVALID_VALUE);
    OK(clReleaseMemObject(part));
    OK(clReleaseMemObject(parent));
}

Test(icd_memory, layers_of_a_1d_array_copy_to_rows_of_a_volume_and_on_to_a_buffer)
{
    cl_mem layers = image_of(bytes_format,
                             (cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE1D_ARRAY,
                                             .image_width = 2,
                                             .image_array_size = 3,
                                             .image_row_pitch = 3},
                             "ab cd ef ");
    cl_mem volume = image_of(bytes_format,
                             (cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE3D,
                                             .image_width = 3,
                                             .image_height = 2,
                                             .image_depth = 2},
                             NULL);
    cl_mem buffer = icd_buffer(12, NULL);
    const cl_uint dot[4] = {'.'};
    OK(clEnqueueFillImage(icd.queue, volume, dot, XYZ(0, 0, 0), XYZ(3, 2, 2), 0, NULL, NULL));
    OK(clEnqueueCopyImage(icd.queue, layers, volume, XYZ(0, 1, 0), XYZ(1, 0, 1), XYZ(2, 2, 1), 0,
                          NULL, NULL));
    OK(clEnqueueWriteImage(icd.queue, volume, CL_TRUE, XYZ(0, 1, 0), XYZ(1, 1, 1), 0, 0, "!", 0,
                           NULL, NULL));
    OK(clEnqueueCopyImageToBuffer(icd.queue, volume, buffer, XYZ(0, 0, 0), XYZ(3, 2, 2), 0, 0, NULL,
                                  NULL));
    char text[13] = "";
    icd_read(buffer, 12, text);
    cr_assert_str_eq(text, "...!...cd.ef");
    EXPECT(clEnqueueReadImage(icd.queue, layers, CL_TRUE, XYZ(0, 0, 1), XYZ(1, 1, 1), 0, 0, text, 0,
                              NULL, NULL),
           CL_INVALID_VALUE);
    OK(clReleaseMemObject(buffer));
    OK(clReleaseMemObject(volume));
    OK(clReleaseMemObject(layers));
}

Test(icd_memory, wrong_images_are_refused_by_their_fault)
{
    const cl_image_desc square = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 2, .image_height = 2};
    cl_image_desc huge = square;
    cl_image_desc narrow = square;
    huge.image_width = 1 << 20;
    narrow.image_row_pitch = 1;
    REFUSED(image_of(bytes_format, huge, NULL), CL_INVALID_IMAGE_SIZE);
    REFUSED(image_of(bytes_format, narrow, "abcd"), CL_INVALID_IMAGE_DESCRIPTOR);
    REFUSED(image_of((cl_image_format){CL_RGB, CL_UNORM_SHORT_565}, square, NULL),
            CL_IMAGE_FORMAT_NOT_SUPPORTED);
    REFUSED(image_of((cl_image_format){1, 2}, square, NULL), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
}

Test(icd_memory, a_kernel_samples_an_image_into_one_that_lies_over_a_sub_buffer)
{
    const cl_image_format format = {CL_R, CL_FLOAT};
    float floats[33] = {0};
    cl_mem whole = icd_buffer(sizeof floats, floats);
    cl_mem part = sub_buffer(whole, 0, 128, 4);
    cl_mem to =
        image_of(format,
                 (cl_image_desc){
                     .image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 1, .buffer = part},
                 NULL);
    cl_mem from =
        image_of(format, (cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = 2},
                 (float[]){10, 20});
    cl_sampler sampler =
        clCreateSampler(icd.context, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR, NULL);
    cl_kernel kernel =
        icd_kernel("kernel void k(write_only image1d_buffer_t to, image1d_t from, sampler_t s)"
                   "{ write_imagef(to, 0, read_imagef(from, s, 1.375f)); }",
                   NULL);
    EXPECT(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&whole), CL_INVALID_MEM_OBJECT);
    OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&to));
    OK(clSetKernelArg(kernel, 1, sizeof(cl_mem), (const void *)&from));
    OK(clSetKernelArg(kernel, 2, sizeof(cl_sampler), (const void *)&sampler));
    OK(clEnqueueTask(icd.queue, kernel, 0, NULL, NULL));
    icd_read(whole, sizeof floats, floats);
    cr_assert_eq(floats[32], 12.5f);
    OK(clReleaseKernel(kernel));
    OK(clReleaseSampler(sampler));
    for (const cl_mem *memory = (cl_mem[]){whole, part, to, from, NULL}; *memory; memory++) {
        OK(clReleaseMemObject(*memory));
    }
}

Test(icd_memory, large_copies_and_fills_reach_every_byte_and_no_other)
{
    enum {
        COUNT = 1300003 /* several pieces for each thread, and a short last one */
    };
    static cl_uint words[COUNT];
    for (cl_uint i = 0; i < COUNT; i++) {
        words[i] = i;
    }
    const cl_uint pair[2] = {7, 9};
    cl_mem buffer = icd_buffer(sizeof words, words);
    memset(words, 0, sizeof words);
    icd_read(buffer, sizeof words, words);
    size_t wrong = 0;
    for (cl_uint i = 0; i < COUNT; i++) {
        wrong += words[i] != i;
    }
    OK(clEnqueueFillBuffer(icd.queue, buffer, pair, sizeof pair, 8, sizeof words - 12, 0, NULL,
                           NULL));
    icd_read(buffer, sizeof words, words);
    for (cl_uint i = 0; i < COUNT; i++) {
        wrong += words[i] != (i < 2 || i == COUNT - 1 ? i : pair[i % 2]);
    }
    cr_assert_eq(wrong, 0);
    OK(clReleaseMemObject(buffer));
}
