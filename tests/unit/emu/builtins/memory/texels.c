/* Image formats: conversions on the twin against known values, the host's packing and PoCL. */
#include "tests/unit/emu/builtins/memory/programs.h"

#include "core/image.h"

#include <CL/cl.h>
#include <math.h>
#include <string.h>

static bool is_integer(twin_image_format format)
{
    return strstr(twin_image_type_name(format.channel_type), "SIGNED_INT") != NULL;
}

enum {
    WIDTH = 19
};

typedef union color {
    float f[4];
    int32_t i[4];
} color;

typedef struct row {
    color colors[WIDTH + 1]; /* to write; afterwards those read, and then the border's */
    uint8_t from[WIDTH * TWIN_IMAGE_MAX_TEXEL_BYTES], to[WIDTH * TWIN_IMAGE_MAX_TEXEL_BYTES];
} row;

static twin_status exchange(twin_test_program *program, twin_image_format format, row *data)
{
    twin_image_layout layout = {.kind = TWIN_IMAGE_2D,
                                .channel_order = format.channel_order,
                                .channel_type = format.channel_type,
                                .width = WIDTH,
                                .height = 1};
    uint64_t size;
    TWIN_ASSERT_OK(twin_image_layout_complete(&layout, &size));
    return TWIN_TEST_RUN(program, "exchange", twin_test_range(WIDTH + 1, WIDTH + 1),
                         TWIN_TEST_ARRAY(data->colors), twin_test_image(data->from, size, layout),
                         twin_test_image(data->to, size, layout));
}

/* Colours in and beyond each type's range, and the same, packed, as the texels to read. */
static row varied_row(twin_image_format format)
{
    row data = {0};
    size_t texel = twin_image_texel_bytes(format.channel_order, format.channel_type);
    for (int i = 0; i < 4 * WIDTH; i++) {
        color *next = &data.colors[i / 4];
        if (is_integer(format)) {
            next->i[i % 4] = (int32_t)((uint32_t)i * 2654435761u) >> (i * 7 % 29);
        } else {
            next->f[i % 4] = (float)(i * 37 % 76) / 31.3f - 1.2f;
        }
    }
    for (size_t i = 0; i < WIDTH; i++) {
        twin_image_pack(format.channel_order, format.channel_type, &data.colors[i],
                        data.from + i * texel);
    }
    return data;
}

static bool is_near(color a, color b, twin_image_format format)
{
    bool near = true;
    for (int i = 0; i < 4; i++) {
        near &=
            is_integer(format) ? a.i[i] == b.i[i] : fabsf(a.f[i] - b.f[i]) <= 3e-7f * fabsf(b.f[i]);
    }
    return near;
}

/* Each colour is written as `texel`, which reads as `read`. */
static const struct {
    twin_image_format format;
    color written;
    uint8_t texel[TWIN_IMAGE_MAX_TEXEL_BYTES];
    color read;
    bool opaque_border;
} known[] = {
    {{CL_RGBA, CL_UNORM_INT8},
     {{0.2f, 2, NAN, 0.5f}},
     {51, 255, 0, 128},
     {{0.2f, 1, 0, 128 / 255.0f}},
     false},
    {{CL_BGRA, CL_UNORM_INT8},
     {{0.2f, 0.4f, 0.6f, 1}},
     {153, 102, 51, 255},
     {{0.2f, 0.4f, 0.6f, 1}},
     false},
    {{CL_ARGB, CL_SIGNED_INT8},
     {.i = {1, -200, 200, 4}},
     {4, 1, 0x80, 0x7f},
     {.i = {1, -128, 127, 4}},
     false},
    {{CL_R, CL_FLOAT}, {{-2, 5, 5, 5}}, {0, 0, 0, 0xc0}, {{-2, 0, 0, 1}}, true},
    {{CL_A, CL_HALF_FLOAT}, {{5, 5, 5, 1.5f}}, {0, 0x3e}, {{0, 0, 0, 1.5f}}, false},
    {{CL_RG, CL_UNSIGNED_INT16},
     {.i = {258, -1, 5, 5}},
     {2, 1, 0xff, 0xff},
     {.i = {258, 65535, 0, 1}},
     true},
    {{CL_RA, CL_SNORM_INT16}, {{-3, 5, 5, 1}}, {0, 0x80, 0xff, 0x7f}, {{-1, 0, 0, 1}}, false},
    {{CL_INTENSITY, CL_UNORM_INT16},
     {{0.2f, 1, 1, 1}},
     {0x33, 0x33},
     {{0.2f, 0.2f, 0.2f, 0.2f}},
     false},
    {{CL_LUMINANCE, CL_SNORM_INT8}, {{-1, 1, 1, 0}}, {0x81}, {{-1, -1, -1, 1}}, true},
    {{CL_sRGBA, CL_UNORM_INT8},
     {{0.5f, 0.001f, 1, 0.2f}},
     {188, 3, 255, 51},
     {{0.50288646f, 3 / 255.0f / 12.92f, 1, 0.2f}},
     false},
};

Test(texels, convert_as_worked_out_from_the_specification)
{
    for (const twin_test_target *target = both_emitters; target < both_emitters + 2; target++) {
        twin_test_program *program = program_build(*target, PROGRAM_PATH("texels.cl"), "");
        for (size_t i = 0; i < TWIN_COUNT(known); i++) {
            twin_image_format format = known[i].format;
            row data = {.colors = {known[i].written}};
            memcpy(data.from, known[i].texel, sizeof known[i].texel);
            TWIN_ASSERT_OK(exchange(program, format, &data));
            color border = {.f[3] = known[i].opaque_border};
            if (is_integer(format)) {
                border.i[3] = known[i].opaque_border;
            }
            cr_assert_arr_eq(data.to, known[i].texel, sizeof known[i].texel, "%s: write %zu",
                             target->name, i);
            cr_assert(is_near(data.colors[0], known[i].read, format), "%s: read %zu", target->name,
                      i);
            cr_assert_arr_eq(&data.colors[WIDTH], &border, sizeof border, "%s: border %zu",
                             target->name, i);
        }
        twin_test_destroy(program);
    }
}

Test(texels, of_every_format_are_written_as_the_host_packs_them_and_read_back)
{
    twin_image_format formats[TWIN_IMAGE_MAX_FORMATS];
    size_t count = twin_image_formats(formats);
    for (const twin_test_target *target = both_emitters; target < both_emitters + 2; target++) {
        twin_test_program *program = program_build(*target, PROGRAM_PATH("texels.cl"), "");
        for (size_t i = 0; i < count; i++) {
            const char *order = twin_image_order_name(formats[i].channel_order);
            const char *type = twin_image_type_name(formats[i].channel_type);
            row data = varied_row(formats[i]);
            TWIN_ASSERT_OK(exchange(program, formats[i], &data));
            cr_assert_arr_eq(data.to, data.from, sizeof data.to, "%s: %s %s", target->name, order,
                             type);

            /* What was read is now written, and must then read the same. */
            row again = data;
            TWIN_ASSERT_OK(exchange(program, formats[i], &again));
            memcpy(again.from, again.to, sizeof again.from);
            TWIN_ASSERT_OK(exchange(program, formats[i], &again));
            cr_assert_arr_eq(again.colors, data.colors, sizeof data.colors, "%s: %s %s",
                             target->name, order, type);
        }
        twin_test_destroy(program);
    }
}

/* With fewer channels, PoCL 3.1 gives an alpha of 0 where 1 is specified, and garbles halves. */
Test(texels, agree_with_pocl_in_its_formats_of_four_channels)
{
    twin_image_format formats[TWIN_IMAGE_MAX_FORMATS];
    size_t count = twin_image_formats(formats), compared = 0;
    twin_test_program *twin = program_build(twin_test_targets[1], PROGRAM_PATH("texels.cl"), "");
    twin_test_program *pocl = program_build_for_pocl(PROGRAM_PATH("texels.cl"), "");
    for (size_t i = 0; i < count; i++) {
        const char *order = twin_image_order_name(formats[i].channel_order);
        const char *type = twin_image_type_name(formats[i].channel_type);
        row ours = varied_row(formats[i]), theirs = ours;
        twin_status status = exchange(pocl, formats[i], &theirs);
        if (status == TWIN_ERR_UNSUPPORTED ||
            twin_image_channel_count(formats[i].channel_order) < 4) {
            continue;
        }
        TWIN_ASSERT_OK(status);
        TWIN_ASSERT_OK(exchange(twin, formats[i], &ours));
        cr_expect_arr_eq(ours.to, theirs.to, sizeof ours.to, "writing %s %s", order, type);
        int same = 0;
        for (size_t x = 0; x <= WIDTH; x++) {
            same += is_near(theirs.colors[x], ours.colors[x], formats[i]);
        }
        cr_expect_eq(same, WIDTH + 1, "reading %s %s: %d", order, type, same);
        compared++;
    }
    cr_assert_geq(compared, 20);
    twin_test_destroy(pocl);
    twin_test_destroy(twin);
}
