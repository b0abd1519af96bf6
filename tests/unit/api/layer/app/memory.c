/* Scenes about memory. */
#include "tests/unit/api/layer/app/app.h"

enum {
    STRIDE = 256 /* ints between sub-buffers: every device's alignment */
};

static cl_mem part_of(cl_mem whole, size_t first, size_t count)
{
    const cl_buffer_region region = {first * sizeof(cl_int), count * sizeof(cl_int)};
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    EXPECT(part);
    return part;
}

static void release_all(const cl_mem *buffers)
{
    for (; *buffers; buffers++) {
        CALL(clReleaseMemObject(*buffers));
    }
}

/* Three launches. */
static void use_sub_buffers(app *self)
{
    cl_mem whole = app_buffer(self, 0, 3 * STRIDE);
    cl_mem front = part_of(whole, 0, 2 * STRIDE), back = part_of(whole, STRIDE, 2 * STRIDE);
    cl_mem last = part_of(whole, 2 * STRIDE, ITEMS);
    app_launch(self->queue, self->bump, back, front, 5, NULL, NULL);
    app_launch(self->queue, self->bump, last, back, 5, NULL, NULL);
    app_launch(self->queue, self->bump, whole, last, 5, NULL, NULL);
    app_expect_series(self, whole, 0, 15);
    release_all((cl_mem[]){whole, front, back, last, NULL});
}

/* Three launches. */
static void use_host_memory(app *self)
{
    static _Alignas(4096) cl_int own[ITEMS];
    cl_mem hosted = clCreateBuffer(self->context, CL_MEM_USE_HOST_PTR, BYTES, own, NULL);
    cl_mem mapped = clCreateBuffer(self->context, CL_MEM_ALLOC_HOST_PTR, BYTES, NULL, NULL);
    cl_mem hidden = clCreateBuffer(self->context, CL_MEM_HOST_NO_ACCESS, BYTES, NULL, NULL);
    cl_int *values = clEnqueueMapBuffer(self->queue, mapped, CL_TRUE, CL_MAP_WRITE, 0, BYTES, 0,
                                        NULL, NULL, NULL);
    for (cl_int i = 0; i < ITEMS; i++) {
        values[i] = 100 + i;
    }
    CALL(clEnqueueUnmapMemObject(self->queue, mapped, values, 0, NULL, NULL));
    app_launch(self->queue, self->bump, hidden, mapped, 1, NULL, NULL);
    app_launch(self->queue, self->bump, hosted, hidden, 2, NULL, NULL);
    app_expect_series(self, hosted, 0, 103);
    app_launch(self->queue, self->bump, mapped, NULL, 9, NULL, NULL);
    app_expect_series(self, mapped, 0, 9);
    release_all((cl_mem[]){hosted, mapped, hidden, NULL});
}

void scene_memory(app *self)
{
    use_sub_buffers(self);
    use_host_memory(self);
}

void scene_images(app *self)
{
    enum {
        SIDE = 4,
        PITCH = 6
    };
    cl_program program = app_source(
        self,
        "kernel void shift(write_only image2d_t out, read_only image2d_t in, sampler_t edge,\n"
        "                  local int *spare)\n"
        "{\n"
        "    int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
        "    write_imagei(out, at, read_imagei(in, edge, at + (int2)(1, 0)) + 7);\n"
        "}\n");
    CALL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = app_kernel(program, "shift");
    cl_int texels[SIDE][PITCH][4], result[SIDE][SIDE][4];
    for (int i = 0; i < SIDE * PITCH * 4; i++) {
        texels[i / 4 / PITCH][i / 4 % PITCH][i % 4] = i;
    }
    const cl_image_format format = {CL_RGBA, CL_SIGNED_INT32};
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, SIDE, .image_height = SIDE};
    cl_mem out = clCreateImage(self->context, CL_MEM_WRITE_ONLY, &format, &shape, NULL, NULL);
    cl_mem in = clCreateImage(self->context, CL_MEM_READ_ONLY, &format, &shape, NULL, NULL);
    const size_t origin[3] = {0}, region[] = {SIDE, SIDE, 1};
    CALL(clEnqueueWriteImage(self->queue, in, CL_TRUE, origin, region, sizeof texels[0], 0, texels,
                             0, NULL, NULL));
    cl_sampler edge =
        clCreateSampler(self->context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, NULL);
    CALL(clSetKernelArg(kernel, 0, sizeof out, (void *)&out));
    CALL(clSetKernelArg(kernel, 1, sizeof in, (void *)&in));
    CALL(clSetKernelArg(kernel, 2, sizeof edge, (void *)&edge));
    CALL(clSetKernelArg(kernel, 3, sizeof(cl_mem), NULL));
    CALL(clEnqueueNDRangeKernel(self->queue, kernel, 2, NULL, region, region, 0, NULL, NULL));
    CALL(
        clEnqueueReadImage(self->queue, out, CL_TRUE, origin, region, 0, 0, result, 0, NULL, NULL));
    EXPECT(result[0][0][0] == 4 + 7 && result[2][3][1] == (2 * PITCH + 3) * 4 + 1 + 7);
    release_all((cl_mem[]){out, in, NULL});
    CALL(clReleaseSampler(edge));
    CALL(clReleaseKernel(kernel));
    CALL(clReleaseProgram(program));
}

/* Two buffers lie over one array, so a CPU device changes the input along with the output. */
void scene_twofold(app *self)
{
    static _Alignas(4096) cl_int own[ITEMS];
    cl_mem out = clCreateBuffer(self->context, CL_MEM_USE_HOST_PTR, BYTES, own, NULL);
    cl_mem in = clCreateBuffer(self->context, CL_MEM_USE_HOST_PTR, BYTES, own, NULL);
    app_launch(self->queue, self->bump, out, in, 1, NULL, NULL);
    release_all((cl_mem[]){out, in, NULL});
}

/* The output is a part of a buffer that kernels may only read. */
void scene_flags(app *self)
{
    cl_mem whole = app_buffer(self, CL_MEM_READ_ONLY, ITEMS), in = app_buffer(self, 0, ITEMS);
    cl_mem out = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                   &(cl_buffer_region){0, BYTES}, NULL);
    app_launch(self->queue, self->bump, out, in, 1, NULL, NULL);
    CALL(clFinish(self->queue));
    release_all((cl_mem[]){out, whole, in, NULL});
}

void scene_shared(app *self)
{
    void *values = clSVMAlloc(self->context, CL_MEM_READ_WRITE, BYTES, 0);
    cl_kernel kernel = app_kernel(self->program, "bump");
    CALL(clSetKernelArgSVMPointer(kernel, 0, values));
    CALL(clSetKernelArg(kernel, 1, sizeof(cl_mem), NULL));
    CALL(clSetKernelArg(kernel, 2, sizeof(cl_int), &(cl_int){1}));
    CALL(clEnqueueNDRangeKernel(self->queue, kernel, 1, NULL, &(size_t){ITEMS}, &(size_t){GROUP}, 0,
                                NULL, NULL));
    CALL(clFinish(self->queue));
    clSVMFree(self->context, values);
    CALL(clReleaseKernel(kernel));
}

/* A kernel sets the even ints, and a copy takes them elsewhere. The odd ones are set afterwards, in
 * time for the last launch if `all`, and otherwise but for one. */
static void set_by_parts(app *self, bool all)
{
    cl_mem first = clCreateBuffer(self->context, 0, 2 * BYTES, NULL, NULL);
    cl_mem second = clCreateBuffer(self->context, 0, BYTES, NULL, NULL);
    cl_mem out = clCreateBuffer(self->context, 0, BYTES, NULL, NULL);
    cl_kernel evens = app_kernel(self->program, "evens");
    app_launch(self->queue, evens, first, NULL, 3, NULL, NULL);
    CALL(clEnqueueCopyBuffer(self->queue, first, second, BYTES, 0, BYTES, 0, NULL, NULL));
    const cl_int odd[ITEMS / 2] = {0};
    const size_t rows[] = {sizeof(cl_int), ITEMS / 2 - 1, 1};
    CALL(clEnqueueWriteBufferRect(self->queue, second, CL_TRUE, (size_t[]){sizeof(cl_int), 0, 0},
                                  (size_t[]){0, 0, 0}, rows, 2 * sizeof(cl_int), 0, 0, 0, odd, 0,
                                  NULL, NULL));
    for (int turn = 0; turn < 2; turn++) {
        if (turn == all) {
            app_launch(self->queue, self->bump, out, second, 1, NULL, NULL);
        }
        CALL(clEnqueueFillBuffer(self->queue, second, odd, sizeof *odd, BYTES - sizeof *odd,
                                 sizeof *odd, 0, NULL, NULL));
    }
    release_all((cl_mem[]){first, second, out, NULL});
    CALL(clReleaseKernel(evens));
}

void scene_unset(app *self)
{
    set_by_parts(self, false);
}

void scene_all_set(app *self)
{
    set_by_parts(self, true);
}
