/* The host's description of images. */
#include "tests/unit/emu/builtins/memory/programs.h"

#include "core/image.h"

#include <CL/cl.h>
#include <string.h>

Test(image_formats, have_names_that_find_them_again)
{
    twin_image_format formats[TWIN_IMAGE_MAX_FORMATS];
    size_t count = twin_image_formats(formats);
    cr_assert_eq(count, 5 * 12 + 2 * 4 + 2 * 6 + 1);
    for (size_t i = 0; i < count; i++) {
        uint32_t order, type;
        cr_assert(twin_image_order_find(twin_image_order_name(formats[i].channel_order), &order));
        cr_assert(twin_image_type_find(twin_image_type_name(formats[i].channel_type), &type));
        cr_assert(order == formats[i].channel_order && type == formats[i].channel_type);
    }
    cr_assert_eq(twin_image_texel_bytes(CL_RG, CL_HALF_FLOAT), 4);
    cr_assert_eq(twin_image_texel_bytes(CL_BGRA, CL_FLOAT), 0);
}

Test(image_layouts, get_tight_pitches_and_end_at_their_last_texel)
{
    twin_image_layout layout = {TWIN_IMAGE_2D_ARRAY, CL_RGBA, CL_UNORM_INT8, 5, 3, 0, 2, 0, 0};
    uint64_t bytes;
    TWIN_ASSERT_OK(twin_image_layout_complete(&layout, &bytes));
    cr_assert(layout.depth == 1 && layout.row_pitch == 20 && layout.slice_pitch == 60);
    cr_assert_eq(bytes, 120);
    layout.row_pitch = 32;
    layout.slice_pitch = 100;
    TWIN_ASSERT_OK(twin_image_layout_check(&layout, &bytes));
    cr_assert_eq(bytes, 100 + 2 * 32 + 20);
}

Test(image_layouts, that_are_impossible_are_refused_with_the_cause)
{
    enum {
        MOST = INT32_MAX
    };
    static const struct {
        twin_image_layout layout;
        const char *cause;
    } bad[] = {
        {{TWIN_IMAGE_NONE, CL_R, CL_FLOAT, 1, 1, 1, 1, 0, 0}, "not a kind"},
        {{TWIN_IMAGE_2D, CL_RGB, CL_FLOAT, 1, 1, 1, 1, 0, 0}, "not supported"},
        {{TWIN_IMAGE_2D, CL_R, CL_FLOAT, 4, 0, 1, 1, 0, 0}, "height is 0"},
        {{TWIN_IMAGE_2D, CL_R, CL_FLOAT, 4, 4, 2, 1, 0, 0}, "has no depth"},
        {{TWIN_IMAGE_1D, CL_R, CL_FLOAT, MOST + 1ull, 1, 1, 1, 0, 0}, "width is 2147483648"},
        {{TWIN_IMAGE_2D, CL_R, CL_FLOAT, 4, 4, 1, 1, 12, 0}, "row pitch is 12"},
        {{TWIN_IMAGE_2D, CL_R, CL_FLOAT, 4, 4, 1, 1, 18, 0}, "row pitch is 18"},
        {{TWIN_IMAGE_3D, CL_R, CL_FLOAT, 4, 4, 2, 1, 0, 60}, "slice pitch is 60"},
        {{TWIN_IMAGE_2D, CL_RGBA, CL_FLOAT, MOST, MOST, 1, 1, 0, 0}, "does not fit"},
        {{TWIN_IMAGE_3D, CL_R, CL_UNORM_INT8, MOST, MOST, MOST, 1, 0, 0}, "does not fit"},
    };
    for (size_t i = 0; i < TWIN_COUNT(bad); i++) {
        twin_image_layout layout = bad[i].layout;
        cr_assert_neq(twin_image_layout_complete(&layout, NULL), TWIN_OK, "%s", bad[i].cause);
        cr_assert_not_null(strstr(twin_last_error(), bad[i].cause), "%s", twin_last_error());
    }
}
