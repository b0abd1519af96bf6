/* The pipeline on cltwin. Nothing here knows or cares where a kernel runs. */
#include "pipeline.h"

#include <stdio.h>
#include <stdlib.h>

enum buffer {
    RGB,
    GREY,
    BLURRED,
    EDGES,
    HISTOGRAM,
    PEAKS,
    SHARES,
    QUANTILES,
    CURVE,
    OUT,
    BUFFER_COUNT
};

enum {
    STAGE_COUNT = 9,
    MOST_ARGUMENTS = 5
};

struct pipeline {
    twin_buffer *buffers[BUFFER_COUNT];
    twin_kernel *kernels[STAGE_COUNT];
    twin_range ranges[STAGE_COUNT];
};

/* Stretches the levels between two quantiles over the whole range, and applies the gamma. */
static twin_status curve_program_create(twin_program **out, twin_context *context, float gamma)
{
    char source[512];
    snprintf(source, sizeof source,
             "kernel void make_curve(global ushort *curve, global const int *quantiles)\n"
             "{\n"
             "    int level = get_global_id(0), black = quantiles[1], white = quantiles[%d];\n"
             "    float x = clamp((float)(level - black) / max(white - black, 1), 0.0f, 1.0f);\n"
             "    curve[level] = convert_ushort_sat_rte(65535 * pow(x, %ld / 1024.0f));\n"
             "}\n",
             PIPELINE_QUANTILES - 1, (long)(gamma * 1024));
    twin_program_options options = TWIN_PROGRAM_OPTIONS_INIT;
    options.name = "curve.cl";
    return twin_program_create(out, context, source, &options);
}

static twin_status buffers_create(pipeline *self, twin_context *context, uint64_t pixels)
{
    const uint64_t sizes[BUFFER_COUNT] = {
        [RGB] = 3 * pixels,
        [GREY] = pixels,
        [BLURRED] = pixels,
        [EDGES] = pixels * sizeof(float),
        [HISTOGRAM] = PIPELINE_LEVELS * sizeof(uint32_t),
        [PEAKS] = PIPELINE_ZONES * sizeof(float),
        [SHARES] = PIPELINE_LEVELS * sizeof(int32_t),
        [QUANTILES] = PIPELINE_QUANTILES * sizeof(int32_t),
        [CURVE] = PIPELINE_LEVELS * sizeof(uint16_t),
        [OUT] = pixels * sizeof(uint16_t),
    };
    twin_status status = TWIN_OK;
    for (int i = 0; i < BUFFER_COUNT && status == TWIN_OK; i++) {
        status = twin_buffer_create(&self->buffers[i], context, sizes[i], NULL);
    }
    return status;
}

static uint64_t round_up(uint64_t size, uint64_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static twin_status stages_create(pipeline *self, twin_program *kernels, twin_program *curve,
                                 uint64_t width, uint64_t height)
{
    twin_argument b[BUFFER_COUNT];
    for (int i = 0; i < BUFFER_COUNT; i++) {
        b[i] = twin_arg_buffer(self->buffers[i]);
    }
    const twin_argument w = twin_arg_uint(width), h = twin_arg_uint(height);
    const twin_argument count = twin_arg_uint(width * height);
    const twin_argument luma = twin_arg_bytes(&pipeline_luma, sizeof pipeline_luma);

    const twin_range pixels = {.dims = 1, .global = {width * height}};
    const twin_range grid = {.dims = 2, .global = {width, height}};
    const twin_range tiles = {
        .dims = 2,
        .global = {round_up(width, PIPELINE_TILE), round_up(height, PIPELINE_TILE)},
        .local = {PIPELINE_TILE, PIPELINE_TILE}};
    const twin_range groups = {.dims = 1,
                               .global = {round_up(width * height, PIPELINE_LEVELS)},
                               .local = {PIPELINE_LEVELS}};
    const twin_range levels = {.dims = 1, .global = {PIPELINE_LEVELS}};
    const twin_range quantiles = {
        .dims = 1, .global = {PIPELINE_QUANTILES}, .local = {PIPELINE_QUANTILES}};

    const struct {
        twin_program *program;
        const char *name;
        twin_range range;
        size_t count;
        twin_argument arguments[MOST_ARGUMENTS];
    } stages[STAGE_COUNT] = {
        {kernels, "to_grey", pixels, 3, {b[GREY], b[RGB], luma}},
        {kernels, "blur", tiles, 4, {b[BLURRED], b[GREY], w, h}},
        {kernels, "find_edges", grid, 4, {b[EDGES], b[BLURRED], w, h}},
        {kernels, "count_levels", groups, 3, {b[HISTOGRAM], b[BLURRED], count}},
        {kernels, "find_peaks", groups, 4, {b[PEAKS], b[EDGES], b[BLURRED], count}},
        {kernels, "accumulate", levels, 3, {b[SHARES], b[HISTOGRAM], count}},
        {kernels, "find_quantiles", quantiles, 2, {b[QUANTILES], b[SHARES]}},
        {curve, "make_curve", levels, 2, {b[CURVE], b[QUANTILES]}},
        {kernels, "compose", pixels, 5, {b[OUT], b[BLURRED], b[EDGES], b[PEAKS], b[CURVE]}},
    };
    twin_status status = TWIN_OK;
    for (int i = 0; i < STAGE_COUNT && status == TWIN_OK; i++) {
        self->ranges[i] = stages[i].range;
        status = twin_kernel_create(&self->kernels[i], stages[i].program, stages[i].name);
        if (status == TWIN_OK) {
            status = twin_kernel_set_all(self->kernels[i], stages[i].arguments, stages[i].count);
        }
    }
    return status;
}

twin_status pipeline_create(pipeline **out, twin_context *context, twin_program *kernels,
                            pipeline_settings settings)
{
    pipeline *self = *out = calloc(1, sizeof *self);
    if (!self) {
        return TWIN_ERR_MEMORY;
    }
    uint64_t width = (uint64_t)settings.width, height = (uint64_t)settings.height;
    twin_program *curve = NULL;
    twin_status status = curve_program_create(&curve, context, settings.gamma);
    status = status == TWIN_OK ? buffers_create(self, context, width * height) : status;
    status = status == TWIN_OK ? stages_create(self, kernels, curve, width, height) : status;
    twin_program_destroy(curve);
    return status;
}

void pipeline_destroy(pipeline *self)
{
    for (int i = 0; self && i < STAGE_COUNT; i++) {
        twin_kernel_destroy(self->kernels[i]);
    }
    for (int i = 0; self && i < BUFFER_COUNT; i++) {
        twin_buffer_destroy(self->buffers[i]);
    }
    free(self);
}

static twin_status fill(twin_buffer *buffer, const void *bytes)
{
    return twin_buffer_write(buffer, 0, twin_buffer_size(buffer), bytes);
}

twin_status pipeline_run(pipeline *self, const uint8_t *rgb, uint16_t *out)
{
    static const uint32_t zeros[PIPELINE_LEVELS];
    twin_status status = fill(self->buffers[RGB], rgb);
    status = status == TWIN_OK ? fill(self->buffers[HISTOGRAM], zeros) : status;
    status = status == TWIN_OK ? fill(self->buffers[PEAKS], zeros) : status;
    for (int i = 0; i < STAGE_COUNT && status == TWIN_OK; i++) {
        status = twin_kernel_launch(self->kernels[i], &self->ranges[i], NULL);
    }
    twin_buffer *result = self->buffers[OUT];
    return status == TWIN_OK ? twin_buffer_read(result, 0, twin_buffer_size(result), out) : status;
}
