/* What 64-bit indices cost a sparse matrix-vector product, on the twin and on each device. The
 * kernel and the sizes are those of tests/tools/bench/cases/spmv.json, with twin_index for int. */
#include "core/os/machine.h"
#include "diffcheck/case/series.h"
#include "opencl/device.h"
#include "tests/unit/api/runtime/fallback/tools/tool.h"

#include <math.h>
#include <string.h>

enum {
    ROWS = 200000,
    GROUP = 32, /* rusticl states no more */
    LONGEST = 24,
    ENTRIES = ROWS * LONGEST,
    ROUNDS = 41
};

static const char source[] =
    "kernel void spmv(global float *y, global const float *val, global const twin_index *col,\n"
    "                 global const twin_index *len, global const float *x, twin_index rows)\n"
    "{\n"
    "    twin_index r = get_global_id(0);\n"
    "    float sum = 0.0f;\n"
    "    for (twin_index k = 0; k < len[r]; k++)\n"
    "        sum += val[k * rows + r] * x[col[k * rows + r]];\n"
    "    y[r] = sum;\n"
    "}\n";

static void indices_set(twin_kernel *kernel, twin_context *context, const char *param, size_t count,
                        size_t width, uint64_t least, uint64_t most)
{
    char *bytes = must_allocate(count, width);
    for (size_t i = 0; i < count; i++) {
        uint64_t index =
            least + twin_random_bits(twin_random_stream(1, param), i) % (most - least + 1);
        memcpy(bytes + i * width, &index, width);
    }
    must_set_buffer(kernel, context, param, count * width, bytes);
    free(bytes);
}

static void floats_set(twin_kernel *kernel, twin_context *context, const char *param, size_t count)
{
    float *values = must_allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        values[i] = (float)(i % 17) / 8 - 1;
    }
    must_set_buffer(kernel, context, param, count * sizeof *values, values);
    free(values);
}

/* On the twin if `device` is NULL. */
static twin_kernel *product_create(const char *device, uint32_t bits)
{
    twin_context_options options =
        TWIN_CONTEXT_OPTIONS_INIT(device ? TWIN_MODE_DEVICE : TWIN_MODE_HOST);
    options.device = device;
    options.index_bits = bits;
    twin_context *context;
    must(twin_context_create(&context, &options));
    twin_kernel *kernel = must_kernel(context, source, "spmv");
    floats_set(kernel, context, "y", ROWS);
    floats_set(kernel, context, "val", ENTRIES);
    floats_set(kernel, context, "x", ROWS);
    indices_set(kernel, context, "col", ENTRIES, bits / 8, 0, ROWS - 1);
    indices_set(kernel, context, "len", ROWS, bits / 8, 8, LONGEST);
    must(twin_kernel_set(kernel, "rows", twin_arg_int(ROWS)));
    twin_context_destroy(context);
    return kernel;
}

static double product_time(const char *device, uint32_t bits)
{
    twin_kernel *kernel = product_create(device, bits);
    double least = INFINITY;
    for (size_t round = 0; round < ROUNDS; round++) {
        double start = twin_clock_now();
        must(twin_kernel_launch(kernel, &(twin_range){1, {ROWS}, {GROUP}, {0}}, NULL));
        least = fmin(least, twin_clock_now() - start);
    }
    twin_kernel_destroy(kernel);
    return least;
}

static void measure(const char *device)
{
    double narrow = product_time(device, 32), wide = product_time(device, 64);
    printf("%10.3f %10.3f %6.2f  %s\n", 1e3 * narrow, 1e3 * wide, wide / narrow,
           device ? device : "the twin");
}

int main(void)
{
    printf("%10s %10s %6s\n", "32-bit ms", "64-bit ms", "ratio");
    measure(NULL);
    twin_device_list list;
    must(twin_device_list_create(&list));
    for (size_t i = 0; i < list.count; i++) {
        measure(list.devices[i].profile.name);
    }
    twin_device_list_release(&list);
    return 0;
}
