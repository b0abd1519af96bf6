/* Pictures: a made-up one, and Netpbm files. */
#include "pipeline.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LARGEST_SIDE = 32768
};

/* Rings around a point that the seed chooses, over a gradient. */
void picture_make(uint8_t *rgb, int width, int height, unsigned seed)
{
    int centre_x = (int)((seed * 37 + 20) % (unsigned)width), centre_y = height / 2;
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            int ring = ((x - centre_x) * (x - centre_x) + (y - centre_y) * (y - centre_y)) / width;
            *rgb++ = (uint8_t)(255 * x / width);
            *rgb++ = (uint8_t)(ring / 6 % 2 ? 255 * y / height : 255 * x / width);
            *rgb++ = (uint8_t)(ring * 9 + (int)(seed % 256));
        }
    }
}

/* The next number of a header and the one character after it; 0 if it is missing or too large. */
static int header_number(FILE *file)
{
    int c = getc(file);
    for (bool in_comment = false; c != EOF && (in_comment || c == '#' || isspace(c));) {
        in_comment = (in_comment || c == '#') && c != '\n';
        c = getc(file);
    }
    int number = 0;
    for (; isdigit(c) && number <= LARGEST_SIDE; c = getc(file)) {
        number = 10 * number + c - '0';
    }
    return number <= LARGEST_SIDE ? number : 0;
}

static uint8_t *pixels_read(FILE *file, size_t count, size_t channels)
{
    uint8_t *rgb = count ? calloc(count, 3) : NULL;
    if (!rgb || fread(rgb, channels, count, file) != count) {
        free(rgb);
        return NULL;
    }
    for (size_t i = 3 * count; channels == 1 && i-- > 0;) {
        rgb[i] = rgb[i / 3];
    }
    return rgb;
}

uint8_t *picture_read(const char *path, int *width, int *height)
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        return NULL;
    }
    int kind = getc(file) == 'P' ? getc(file) : 0;
    *width = header_number(file);
    *height = header_number(file);
    uint8_t *rgb = (kind == '5' || kind == '6') && header_number(file) == 255
                       ? pixels_read(file, (size_t)*width * (size_t)*height, kind == '6' ? 3 : 1)
                       : NULL;
    fclose(file);
    return rgb;
}

bool picture_write(const char *path, const uint16_t *grey, int width, int height)
{
    FILE *file = fopen(path, "wb");
    if (!file) {
        return false;
    }
    fprintf(file, "P5\n%d %d\n65535\n", width, height);
    for (size_t i = 0; i < (size_t)width * (size_t)height; i++) {
        putc(grey[i] >> 8, file);
        putc(grey[i] & 255, file);
    }
    bool failed = ferror(file);
    return fclose(file) == 0 && !failed;
}
