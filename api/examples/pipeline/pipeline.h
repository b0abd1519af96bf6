/* An image pipeline: turns a colour picture into a toned grey one with inked edges. */
#ifndef PIPELINE_H
#define PIPELINE_H

#include <cltwin.h>
#include <stdbool.h>

/* As in pipeline.cl. */
enum {
    PIPELINE_TILE = 16,
    PIPELINE_LEVELS = 256,
    PIPELINE_QUANTILES = 64,
    PIPELINE_ZONES = 4
};

typedef struct pipeline_settings {
    int width, height;
    float gamma;
} pipeline_settings;

typedef struct pipeline_weights {
    int32_t red, green, blue;
} pipeline_weights;

static const pipeline_weights pipeline_luma = {77, 150, 29};

typedef struct pipeline pipeline;

/* `kernels` is pipeline.cl. The caller destroys `*out`, whatever the status. */
twin_status pipeline_create(pipeline **out, twin_context *context, twin_program *kernels,
                            pipeline_settings settings);
void pipeline_destroy(pipeline *self);

/* From three bytes for each pixel to 16 bits for each. */
twin_status pipeline_run(pipeline *self, const uint8_t *rgb, uint16_t *out);

/* reference.c: how many pixels of `out` are not what plain C makes of `rgb`; -1 for want of memory.
 */
int64_t pipeline_count_errors(pipeline_settings settings, const uint8_t *rgb, const uint16_t *out);

/* picture.c. */

/* A test picture, which differs with the seed. */
void picture_make(uint8_t *rgb, int width, int height, unsigned seed);

/* Reads a binary PPM or PGM with 8 bits a sample, as RGB that the caller frees; or gives NULL. */
uint8_t *picture_read(const char *path, int *width, int *height);

/* Writes a PGM with 16 bits a sample. */
bool picture_write(const char *path, const uint16_t *grey, int width, int height);

#endif
