/* What a trusted launch costs over raw OpenCL, under the default policy, samples included.
 *
 *   fallback_overhead [SECONDS [MILLISECONDS]]
 *
 * Each kernel is sized to take MILLISECONDS (default 1), and is launched for SECONDS (default 5) in
 * all, by turns through the library and as clEnqueueNDRangeKernel and clFinish on a plain queue. */
#include "api/runtime/runtime.h"
#include "core/os/machine.h"
#include "opencl/driver.h"
#include "tests/unit/api/runtime/fallback/tools/tool.h"

#include <math.h>

enum {
    GROUP = 64,
    TURN = 8, /* timed launches */
    MOST_ITEMS = 1 << 27,
    MOST_LAUNCHES = 1 << 20
};

static const char source[] = "kernel void memory(global float *y, global const float *x)\n"
                             "{\n"
                             "    size_t i = get_global_id(0);\n"
                             "    y[i] = y[i] + x[i] + 1;\n"
                             "}\n"
                             "kernel void compute(global uint *y, global const uint *x)\n"
                             "{\n"
                             "    size_t i = get_global_id(0);\n"
                             "    uint value = y[i] + x[i] + (uint)i;\n"
                             "    for (uint turn = 0; turn < 256; turn++)\n"
                             "        value = (value ^ value >> 7) * 747796405u + turn;\n"
                             "    y[i] = value;\n"
                             "}\n";

typedef struct raw {
    twin_cl_device device;
    cl_program program;
    cl_kernel kernel;
    cl_mem buffers[2];
} raw;

typedef struct tally {
    double *times;
    size_t count, samples, leading_samples;
    double total, in_samples;
} tally;

static int seconds_order(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Sorts them. */
static double median(double *seconds, size_t count)
{
    qsort(seconds, count, sizeof *seconds, seconds_order);
    return seconds[count / 2];
}

static void must_cl(cl_int code)
{
    must(twin_cl_check("raw OpenCL", code));
}

static void raw_open(raw *self, uint32_t index, const char *name)
{
    twin_cl_device *device = &self->device;
    must(twin_cl_device_find(device, index));
    const twin_cl *cl = device->cl;
    cl_int code;
    device->context = cl->CreateContext(NULL, 1, &device->id, NULL, NULL, &code);
    must_cl(code);
    device->queue = cl->CreateCommandQueue(device->context, device->id, 0, &code);
    must_cl(code);
    self->program =
        cl->CreateProgramWithSource(device->context, 1, (const char *[]){source}, NULL, &code);
    must_cl(code);
    must_cl(cl->BuildProgram(self->program, 0, NULL, "", NULL, NULL));
    self->kernel = cl->CreateKernel(self->program, name, &code);
    must_cl(code);
}

/* 0 items only releases the buffers. */
static void raw_resize(raw *self, size_t items)
{
    const twin_cl *cl = self->device.cl;
    void *zeros = must_allocate(items + 1, sizeof(float));
    for (cl_uint i = 0; i < 2; i++) {
        cl_int code = self->buffers[i] ? cl->ReleaseMemObject(self->buffers[i]) : CL_SUCCESS;
        if (items) {
            self->buffers[i] = cl->CreateBuffer(self->device.context, CL_MEM_COPY_HOST_PTR,
                                                items * sizeof(float), zeros, &code);
            must_cl(code);
            must_cl(cl->SetKernelArg(self->kernel, i, sizeof(cl_mem), (void *)&self->buffers[i]));
        }
    }
    free(zeros);
}

static void raw_close(raw *self)
{
    const twin_cl *cl = self->device.cl;
    raw_resize(self, 0);
    cl->ReleaseKernel(self->kernel);
    cl->ReleaseProgram(self->program);
    cl->ReleaseCommandQueue(self->device.queue);
    cl->ReleaseContext(self->device.context);
}

static double raw_launch(const raw *self, size_t items)
{
    const twin_cl *cl = self->device.cl;
    double start = twin_clock_now();
    must_cl(cl->EnqueueNDRangeKernel(self->device.queue, self->kernel, 1, NULL, &items,
                                     &(size_t){GROUP}, 0, NULL, NULL));
    must_cl(cl->Finish(self->device.queue));
    return twin_clock_now() - start;
}

/* Leaves the buffers at that size. The first launches at a size are not typical. */
static size_t items_taking(raw *self, double seconds)
{
    for (size_t items = (size_t)16 * GROUP;;) {
        double times[101];
        raw_resize(self, items);
        for (size_t i = 0; i < TWIN_COUNT(times); i++) {
            times[i] = raw_launch(self, items);
        }
        median(times, TWIN_COUNT(times));
        if (times[0] >= 0.95 * seconds || items >= MOST_ITEMS) {
            return items;
        }
        double groups = (double)items / GROUP * fmin(seconds / times[0], 2);
        items = (size_t)ceil(groups) * GROUP;
    }
}

static double library_launch(twin_kernel *kernel, size_t items)
{
    double start = twin_clock_now();
    must(twin_kernel_launch(kernel, &(twin_range){1, {items}, {GROUP}, {0}}, NULL));
    double seconds = twin_clock_now() - start;
    if (twin_kernel_last_run(kernel)->kept != TWIN_MODE_DEVICE) {
        must(twin_fail(TWIN_ERR_DEVICE, "the launch fell back: %s",
                       twin_reason_name(twin_kernel_last_run(kernel)->fallback)));
    }
    return seconds;
}

/* One side's turn. Its first launch pays for a GPU's change of context, which no application with
 * one context would, and so counts only if it was a sample. `kernel` is NULL for raw OpenCL. */
static void take_turn(const raw *plain, twin_kernel *kernel, size_t items, tally *side)
{
    for (int i = 0; i <= TURN; i++) {
        double seconds = kernel ? library_launch(kernel, items) : raw_launch(plain, items);
        bool is_sample = kernel && twin_kernel_last_run(kernel)->verdict == TWIN_VERDICT_MATCH;
        side->samples += is_sample;
        side->leading_samples += is_sample && i == 0;
        side->in_samples += is_sample ? seconds : 0;
        side->total += i > 0 || is_sample ? seconds : 0;
        if (i > 0) {
            side->times[side->count++] = seconds;
        }
    }
}

static void race(const raw *plain, twin_kernel *kernel, size_t items, double duration)
{
    tally bare = {.times = must_allocate(MOST_LAUNCHES, sizeof(double))};
    tally own = {.times = must_allocate(MOST_LAUNCHES, sizeof(double))};
    while (2 * bare.total < duration && bare.count + TURN <= MOST_LAUNCHES) {
        take_turn(plain, NULL, items, &bare);
        take_turn(plain, kernel, items, &own);
    }
    double raw_median = median(bare.times, bare.count);
    /* A sample costs what it takes beyond the launch itself. */
    own.in_samples -= (double)own.samples * raw_median;
    own.total -= (double)own.leading_samples * raw_median;
    double more = median(own.times, own.count) - raw_median;
    printf("%-8s %9zu %9zu %8.3f %+8.1f %+7.2f%% %8zu %+8.2f%% %+8.2f%%\n", kernel->signature->name,
           items, own.count, 1e3 * raw_median, 1e6 * more, 100 * more / raw_median, own.samples,
           100 * own.in_samples / bare.total, 100 * (own.total - bare.total) / bare.total);
    free(bare.times);
    free(own.times);
}

static void measure(twin_context *context, const char *name, double duration, double seconds)
{
    raw plain = {0};
    raw_open(&plain, context->device.entry.index, name);
    size_t items = items_taking(&plain, seconds);
    twin_kernel *kernel = must_kernel(context, source, name);
    must_set_buffer(kernel, context, "y", items * sizeof(float), NULL);
    must_set_buffer(kernel, context, "x", items * sizeof(float), NULL);
    for (uint64_t i = 0; i < context->settings.verify_first; i++) {
        library_launch(kernel, items);
    }
    race(&plain, kernel, items, duration);
    twin_kernel_destroy(kernel);
    raw_close(&plain);
}

int main(int argc, char **argv)
{
    double duration = argc > 1 ? strtod(argv[1], NULL) : 5;
    double seconds = (argc > 2 ? strtod(argv[2], NULL) : 1) / 1e3;
    twin_context_options options = TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_DEFAULT);
    options.policy = TWIN_POLICY_SAMPLE;
    options.flags = TWIN_NO_TRUST_RECORDS;
    twin_context *context;
    must(twin_context_create(&context, &options));
    if (!twin_context_device_name(context) || !(duration > 0 && seconds > 0)) {
        must(twin_fail(TWIN_ERR_ARGUMENT, "this needs a device, and times of more than 0"));
    }
    printf("%s\n%-8s %9s %9s %8s %8s %8s %8s %9s %9s\n", twin_context_device_name(context),
           "kernel", "items", "launches", "raw ms", "more us", "median", "samples", "in those",
           "in all");
    measure(context, "compute", duration, seconds);
    measure(context, "memory", duration, seconds);
    twin_context_destroy(context);
    return 0;
}
