/* See app.h. */
#include "tests/unit/api/layer/app/app.h"

#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char source[] =
    "kernel void bump(global int *out, global const int *in, int step)\n"
    "{\n"
    "    size_t i = get_global_id(0);\n"
    "    out[i] = (in ? in[i] : (int)i) + step;\n"
    "}\n"
    "kernel void evens(global int *out, global const int *in, int step)\n"
    "{\n"
    "    out[get_global_id(0) * 2 % 64 + get_global_id(0) / 32 * 64] = step;\n"
    "}\n"
    "kernel void greet(global int *out, global const int *in, int step)\n"
    "{\n"
    "    if (get_global_id(0) == 0) printf(\"hello %d\\n\", step);\n"
    "}\n"
    "kernel void sizes(global int *out) { out[get_global_id(0)] = get_local_size(0); }\n"
    "kernel void wild(global int *out, global const int *in, int step)\n"
    "{\n"
    "    out[get_global_id(0) + step] = 1;\n"
    "}\n"
    "kernel void pun(global int *out, global const int *in, int step)\n"
    "{\n"
    "    float real = step;\n"
    "    out[get_global_id(0)] = *(int *)&real;\n"
    "}\n";

void app_expect(bool holds, const char *what)
{
    if (!holds) {
        printf("wrong: %s\n", what);
        fflush(stdout);
        _exit(EXIT_WRONG);
    }
}

cl_program app_source(const app *self, const char *text)
{
    cl_program program = clCreateProgramWithSource(self->context, 1, &text, NULL, NULL);
    EXPECT(program);
    return program;
}

cl_kernel app_kernel(cl_program program, const char *name)
{
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    EXPECT(kernel);
    return kernel;
}

void app_open(app *self)
{
    cl_platform_id platform = NULL;
    CALL(clGetPlatformIDs(1, &platform, NULL));
    CALL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &self->device, NULL));
    self->context = clCreateContext(NULL, 1, &self->device, NULL, NULL, NULL);
    self->queue =
        clCreateCommandQueue(self->context, self->device, CL_QUEUE_PROFILING_ENABLE, NULL);
    self->program = app_source(self, source);
    CALL(clBuildProgram(self->program, 0, NULL, NULL, NULL, NULL));
    self->bump = app_kernel(self->program, "bump");
}

void app_close(app *self)
{
    CALL(clFinish(self->queue));
    CALL(clReleaseKernel(self->bump));
    CALL(clReleaseProgram(self->program));
    CALL(clReleaseCommandQueue(self->queue));
    CALL(clReleaseContext(self->context));
}

cl_mem app_buffer(const app *self, cl_mem_flags flags, size_t count)
{
    cl_int *values = calloc(count, sizeof *values);
    for (size_t i = 0; values && i < count; i++) {
        values[i] = (cl_int)i;
    }
    cl_mem buffer = clCreateBuffer(self->context, flags | CL_MEM_COPY_HOST_PTR,
                                   count * sizeof *values, values, NULL);
    EXPECT(buffer);
    free(values);
    return buffer;
}

void app_launch(cl_command_queue queue, cl_kernel kernel, cl_mem out, cl_mem in, cl_int step,
                cl_event wait, cl_event *event)
{
    CALL(clSetKernelArg(kernel, 0, sizeof out, (void *)&out));
    CALL(clSetKernelArg(kernel, 1, sizeof in, (void *)&in));
    CALL(clSetKernelArg(kernel, 2, sizeof step, &step));
    CALL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ITEMS}, &(size_t){GROUP},
                                wait != NULL, wait ? &wait : NULL, event));
}

void app_expect_series(const app *self, cl_mem buffer, size_t first, cl_int start)
{
    cl_int values[ITEMS];
    CALL(clEnqueueReadBuffer(self->queue, buffer, CL_TRUE, first * sizeof *values, BYTES, values, 0,
                             NULL, NULL));
    for (cl_int i = 0; i < ITEMS; i++) {
        EXPECT(values[i] == start + i);
    }
}

void scene_thrice(app *self)
{
    cl_mem values = app_buffer(self, 0, ITEMS);
    for (cl_int step = 1; step <= 100; step *= 10) {
        app_launch(self->queue, self->bump, values, values, step, NULL, NULL);
    }
    app_expect_series(self, values, 0, 111);
    CALL(clReleaseMemObject(values));
}

/* What a program could notice of the layer. */
void scene_unseen(app *self)
{
    cl_mem values = app_buffer(self, 0, ITEMS);
    cl_event event = NULL;
    cl_command_type type = 0;
    cl_ulong start = 0, end = 0;
    fesetround(FE_UPWARD);
    app_launch(self->queue, self->bump, values, values, 1, NULL, &event);
    EXPECT(fegetround() == FE_UPWARD);
    fesetround(FE_TONEAREST);
    CALL(clWaitForEvents(1, &event));
    CALL(clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
    CALL(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
    CALL(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    EXPECT(type == CL_COMMAND_NDRANGE_KERNEL && start && start <= end);
    EXPECT(waitpid(-1, NULL, WNOHANG) == -1);
    EXPECT(clEnqueueNDRangeKernel(self->queue, self->bump, 1, NULL, &(size_t){ITEMS}, &(size_t){7},
                                  0, NULL, NULL) == CL_INVALID_WORK_GROUP_SIZE);
    app_expect_series(self, values, 0, 1);
    CALL(clReleaseEvent(event));
    CALL(clReleaseMemObject(values));
}

static void launch_once(app *self, const char *name, cl_int step)
{
    cl_mem values = app_buffer(self, 0, ITEMS);
    cl_kernel kernel = app_kernel(self->program, name);
    app_launch(self->queue, kernel, values, NULL, step, NULL, NULL);
    CALL(clReleaseMemObject(values));
    CALL(clReleaseKernel(kernel));
}

void scene_printf(app *self)
{
    launch_once(self, "greet", 71);
}

void scene_warning(app *self)
{
    cl_mem out = clCreateBuffer(self->context, 0, BYTES, NULL, NULL);
    cl_kernel kernel = app_kernel(self->program, "pun");
    app_launch(self->queue, kernel, out, NULL, 1, NULL, NULL);
    CALL(clReleaseKernel(kernel));
    CALL(clReleaseMemObject(out));
}

/* It overruns a sub-buffer into its parent, which does a device no harm. */
void scene_wild(app *self)
{
    enum {
        FAR = 1 << 24
    };
    cl_mem whole = clCreateBuffer(self->context, 0, FAR * sizeof(cl_int) + BYTES, NULL, NULL);
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){0, BYTES}, NULL);
    cl_kernel kernel = app_kernel(self->program, "wild");
    app_launch(self->queue, kernel, part, NULL, FAR, NULL, NULL);
    app_launch(self->queue, kernel, part, NULL, FAR, NULL, NULL);
    CALL(clReleaseKernel(kernel));
    CALL(clReleaseMemObject(part));
    CALL(clReleaseMemObject(whole));
}

void scene_grouping(app *self)
{
    cl_mem values = app_buffer(self, 0, 6000);
    cl_kernel kernel = app_kernel(self->program, "sizes");
    CALL(clSetKernelArg(kernel, 0, sizeof values, (void *)&values));
    CALL(
        clEnqueueNDRangeKernel(self->queue, kernel, 1, NULL, &(size_t){6000}, NULL, 0, NULL, NULL));
    CALL(clReleaseKernel(kernel));
    CALL(clReleaseMemObject(values));
}

/* Launches that are too long to examine each of. The last is the only one whose `turn` is 5. */
void scene_rounding(app *self)
{
    enum {
        COUNT = 1 << 14
    };
    cl_program program =
        app_source(self, "kernel void grow(global float *out, int turn, global float *ones)\n"
                         "{\n"
                         "    float x = 1 + get_global_id(0) * 1e-5f;\n"
                         "    for (int i = 0; i < 200; i++) x = x / 1.001f;\n"
                         "    out[get_global_id(0)] = x; ones[get_global_id(0)] = 1;\n"
                         "}\n");
    CALL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = app_kernel(program, "grow");
    cl_mem values = app_buffer(self, 0, COUNT), ones = app_buffer(self, 0, COUNT);
    CALL(clSetKernelArg(kernel, 0, sizeof values, (void *)&values));
    CALL(clSetKernelArg(kernel, 2, sizeof ones, (void *)&ones));
    for (cl_int turn = 1; turn <= 5; turn++) {
        CALL(clSetKernelArg(kernel, 1, sizeof turn, &turn));
        CALL(clEnqueueNDRangeKernel(self->queue, kernel, 1, NULL, &(size_t){COUNT},
                                    &(size_t){GROUP}, 0, NULL, NULL));
    }
    CALL(clReleaseMemObject(ones));
    CALL(clReleaseMemObject(values));
    CALL(clReleaseKernel(kernel));
    CALL(clReleaseProgram(program));
}

/* One child only forks, one is a program of its own, and the parent leaves without cleaning up. */
void scene_children(app *self)
{
    scene_thrice(self);
    for (int i = 0; i < 2; i++) {
        pid_t child = fork();
        if (child == 0) {
            _exit(i ? execl(self->path, self->path, "thrice", NULL) : 0);
        }
    }
    for (int status = 0; wait(&status) > 0;) {
        EXPECT(status == 0);
    }
    scene_thrice(self);
    _exit(0);
}

int main(int argc, char **argv)
{
#define SCENE(name)                                                                                \
    {                                                                                              \
#name, scene_##name                                                                        \
    }
    static const struct {
        const char *name;
        app_scene *play;
    } scenes[] = {
        SCENE(thrice),   SCENE(unseen),   SCENE(printf),      SCENE(grouping),  SCENE(wild),
        SCENE(rounding), SCENE(children), SCENE(memory),      SCENE(images),    SCENE(shared),
        SCENE(twofold),  SCENE(flags),    SCENE(unset),       SCENE(all_set),   SCENE(user_events),
        SCENE(queues),   SCENE(threads),  SCENE(callbacks),   SCENE(cancelled), SCENE(linked),
        SCENE(included), SCENE(cached),   SCENE(only_binary), SCENE(clones),    SCENE(warning)};
    app self = {.path = argv[0]};
    app_open(&self);
    for (int i = 1; i < argc; i++) {
        size_t at = 0;
        while (strcmp(scenes[at].name, argv[i]) != 0) {
            EXPECT(++at < sizeof scenes / sizeof *scenes);
        }
        scenes[at].play(&self);
    }
    app_close(&self);
    puts("right");
    return 0;
}
