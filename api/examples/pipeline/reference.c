/* The pipeline in plain C, to check its output. An application would not need this. */
#include "pipeline.h"

#include <math.h>
#include <stdlib.h>

typedef struct plane {
    uint8_t *pixels;
    int width, height;
} plane;

static int limit(int value, int most)
{
    return value < 0 ? 0 : value > most ? most : value;
}

static int at(plane image, int x, int y)
{
    size_t row = (size_t)limit(y, image.height - 1), column = (size_t)limit(x, image.width - 1);
    return image.pixels[row * (size_t)image.width + column];
}

static uint8_t blurred_at(plane grey, int x, int y)
{
    static const int binomial[] = {1, 4, 6, 4, 1};
    int sum = 128;
    for (int i = 0; i < 25; i++) {
        sum += binomial[i / 5] * binomial[i % 5] * at(grey, x + i % 5 - 2, y + i / 5 - 2);
    }
    return (uint8_t)(sum / 256);
}

/* Twice what the kernel finds, and so a whole number. */
static int edge_at(plane image, size_t index)
{
    int x = (int)(index % (size_t)image.width), y = (int)(index / (size_t)image.width);
    return abs(at(image, x + 1, y) - at(image, x - 1, y)) +
           abs(at(image, x, y + 1) - at(image, x, y - 1));
}

static int quantile_level(const size_t *histogram, size_t count, size_t quantile)
{
    int level = 0;
    for (size_t below = histogram[0]; below * PIPELINE_QUANTILES / count <= quantile;) {
        below += histogram[++level];
    }
    return level;
}

/* OpenCL lets pow() round differently, which can move the curve by one. */
static int64_t errors_count(plane image, size_t count, float gamma, const uint16_t *out)
{
    const int zone_size = PIPELINE_LEVELS / PIPELINE_ZONES;
    size_t histogram[PIPELINE_LEVELS] = {0};
    int peaks[PIPELINE_ZONES] = {0};
    for (size_t i = 0; i < count; i++) {
        int *peak = &peaks[image.pixels[i] / zone_size];
        histogram[image.pixels[i]]++;
        *peak = edge_at(image, i) > *peak ? edge_at(image, i) : *peak;
    }
    int black = quantile_level(histogram, count, 1);
    int white = quantile_level(histogram, count, PIPELINE_QUANTILES - 1);
    int64_t errors = 0;
    for (size_t i = 0; i < count; i++) {
        int level = image.pixels[i];
        double x = fmin(fmax((level - black) / fmax(white - black, 1), 0), 1);
        int tone = (int)lrint(65535 * pow(x, trunc(gamma * 1024.0) / 1024));
        int ink = edge_at(image, i) * 128 / (peaks[level / zone_size] + 1);
        int grain = (int)((i + 1) * UINT64_C(0x9E3779B97F4A7C15) >> 56);
        errors += abs(out[i] - limit(tone * (256 - ink) / 256 + grain, 65535)) > 1;
    }
    return errors;
}

int64_t pipeline_count_errors(pipeline_settings settings, const uint8_t *rgb, const uint16_t *out)
{
    size_t width = (size_t)settings.width, count = width * (size_t)settings.height;
    uint8_t *room = calloc(2, count);
    if (!room) {
        return -1;
    }
    plane grey = {room, settings.width, settings.height};
    plane blurred = {room + count, settings.width, settings.height};
    for (size_t i = 0; i < count; i++, rgb += 3) {
        int sum =
            rgb[0] * pipeline_luma.red + rgb[1] * pipeline_luma.green + rgb[2] * pipeline_luma.blue;
        grey.pixels[i] = (uint8_t)(sum / 256);
    }
    for (size_t i = 0; i < count; i++) {
        blurred.pixels[i] = blurred_at(grey, (int)(i % width), (int)(i / width));
    }
    int64_t errors = errors_count(blurred, count, settings.gamma, out);
    free(room);
    return errors;
}
