/* Pictures as BMP files in data: URLs. Every browser shows them, and they need no compressor. */
#include "diffcheck/report/formats.h"

#include <resolv.h>
#include <stdlib.h>

enum {
    FILE_HEADER_BYTES = 14,
    INFO_HEADER_BYTES = 40,
    PIXELS_AT = FILE_HEADER_BYTES + INFO_HEADER_BYTES
};

static void add_words(twin_text *out, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count * 4; i++) {
        twin_text_append(out, &(uint8_t){(uint8_t)(words[i / 4] >> i % 4 * 8)}, 1);
    }
}

/* Rows go from the bottom, padded to four bytes, and a pixel is blue, green and red. */
static void add_bitmap(twin_text *out, const twin_picture *picture, twin_picture_view view)
{
    uint32_t padding = picture->width % 4;
    uint32_t bytes = (picture->width * 3 + padding) * picture->height;
    uint32_t planes_and_depth = 1 | 24 << 16;
    const uint32_t file[3] = {PIXELS_AT + bytes, 0, PIXELS_AT};
    const uint32_t info[INFO_HEADER_BYTES / 4] = {INFO_HEADER_BYTES, picture->width,
                                                  picture->height, planes_and_depth};
    twin_text_add(out, "BM");
    add_words(out, file, TWIN_COUNT(file));
    add_words(out, info, TWIN_COUNT(info));
    for (uint32_t y = picture->height; y-- > 0;) {
        for (uint32_t x = 0; x < picture->width; x++) {
            const uint8_t *pixel = picture->views[view][y * picture->width + x];
            twin_text_append(out, (uint8_t[]){pixel[2], pixel[1], pixel[0]}, 3);
        }
        twin_text_append(out, "\0\0\0", padding);
    }
}

void twin_picture_write_url(const twin_picture *picture, twin_picture_view view, twin_text *out)
{
    twin_text file = {0};
    add_bitmap(&file, picture, view);
    size_t room = 2 * file.length + 1;
    char *encoded = file.failed ? NULL : malloc(room);
    if (encoded && b64_ntop((const unsigned char *)file.data, file.length, encoded, room) > 0) {
        twin_text_format(out, "data:image/bmp;base64,%s", encoded);
    } else {
        out->failed = true;
    }
    free(encoded);
    twin_text_release(&file);
}
