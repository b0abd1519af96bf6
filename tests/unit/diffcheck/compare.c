/* Typed comparison: what counts as a difference, and how one is described. */
#include "diffcheck/check/compare.h"
#include "core/image.h"
#include "diffcheck/report/report.h"
#include "tests/unit/diffcheck/fixture.h"

#include <math.h>

static bound types;
static twin_result result;
static twin_difference difference;

static void set_up(void)
{
    bound_args(&types,
               "global float *a, global int *b, global float3 *c, global Item *d, global Either *e",
               "'a': null, 'b': null, 'c': null, 'd': null, 'e': null");
}

static void tear_down(void)
{
    bound_release(&types);
    twin_result_release(&result);
}

TestSuite(compare, .init = set_up, .fini = tear_down);

enum {
    FLOATS,
    INTS,
    FLOAT3S,
    ITEMS,
    UNIONS
};

static twin_comparison of(size_t type, const void *reference, const void *actual, uint64_t size)
{
    return (twin_comparison){.name = "out",
                             .layout = twin_module_signature(types.module, 0)->params[type].layout,
                             .reference = reference,
                             .actual = actual,
                             .size = size,
                             .reference_side = "twin",
                             .actual_side = "device"};
}

static twin_agreement run(twin_comparison comparison)
{
    return twin_compare(&comparison, &result, &difference);
}

static twin_agreement floats(float reference, float actual, twin_tolerance tolerance)
{
    twin_comparison comparison = of(FLOATS, &reference, &actual, sizeof actual);
    comparison.tolerance = tolerance;
    return run(comparison);
}

Test(compare, is_exact_but_for_the_bits_of_a_nan)
{
    twin_tolerance exact = {0};
    cr_assert_eq(floats(NAN, -nanf("7"), exact), TWIN_OUTPUTS_IDENTICAL);
    cr_assert_eq(floats(0.0F, -0.0F, exact), TWIN_OUTPUTS_DIFFERENT);
    cr_assert_eq(floats(1, 0x1.000006p0F, exact), TWIN_OUTPUTS_DIFFERENT);
    cr_assert_str_eq(difference.samples[0].actual, "1.0000004");
    cr_assert_eq(difference.samples[0].ulps, 3);
    cr_assert_eq(floats(-0x1p-149F, 0x1p-149F, exact), TWIN_OUTPUTS_DIFFERENT);
    cr_assert_eq(difference.samples[0].ulps, 2);
}

Test(compare, a_tolerance_passes_only_what_is_within_it)
{
    cr_assert_eq(floats(1, 0x1.000006p0F, (twin_tolerance){.ulps = 3}), TWIN_OUTPUTS_CLOSE);
    cr_assert_eq(floats(1, 0x1.000006p0F, (twin_tolerance){.ulps = 2}), TWIN_OUTPUTS_DIFFERENT);
    cr_assert_eq(floats(8, 9.5F, (twin_tolerance){0.125, 0.5, 0}), TWIN_OUTPUTS_CLOSE);
    cr_assert_eq(floats(8, 9.75F, (twin_tolerance){0.125, 0.5, 0}), TWIN_OUTPUTS_DIFFERENT);
    twin_tolerance vast = {1e30, 1e300, UINT64_MAX};
    cr_assert_eq(floats(1, NAN, vast), TWIN_OUTPUTS_DIFFERENT);
    cr_assert_eq(floats(INFINITY, 3e38F, vast), TWIN_OUTPUTS_DIFFERENT);

    twin_comparison integers = of(INTS, (int[]){5}, (int[]){6}, sizeof(int));
    integers.tolerance.absolute = 1;
    cr_assert_eq(run(integers), TWIN_OUTPUTS_DIFFERENT);
    integers.tolerates_integers = true;
    cr_assert_eq(run(integers), TWIN_OUTPUTS_CLOSE);
}

Test(compare, padding_is_skipped_and_every_other_byte_is_named)
{
    static const char *const paths[24] = {
        [0] = "out[1].tag",   [4] = "out[1].id",        [8] = "out[1].at.x",
        [12] = "out[1].at.y", [16] = "out[1].box.w[0]", [18] = "out[1].box.w[1]"};
    const char zeros[48] = {0};
    for (size_t byte = 0; byte < 24; byte++) {
        char changed[48] = {0};
        changed[24 + byte] = 1;
        bool is_padding = (byte >= 1 && byte < 4) || byte >= 20;
        cr_assert_eq(run(of(ITEMS, zeros, changed, 48)),
                     is_padding ? TWIN_OUTPUTS_IDENTICAL : TWIN_OUTPUTS_DIFFERENT, "byte %zu",
                     byte);
        if (paths[byte]) {
            cr_assert_str_eq(difference.samples[0].path, paths[byte]);
        }
    }
    cr_assert_eq(run(of(FLOAT3S, zeros, (float[]){0, 0, 0, 9}, 16)), TWIN_OUTPUTS_IDENTICAL);
    cr_assert_eq(run(of(UNIONS, zeros, (char[]){0, 0, 0, 1}, 4)), TWIN_OUTPUTS_DIFFERENT);
    cr_assert_eq(run(of(INTS, zeros, (char[]){0, 0, 0, 0, 0, 1}, 6)), TWIN_OUTPUTS_DIFFERENT);
}

Test(compare, patterns_are_recognised)
{
    static const struct {
        const char *actual, *pattern;
    } cases[] = {
        {"22222222", "all of them"},
        {"11111000", "the tail from 5 on, all zero on the device"},
        {"11771111", "one run from 2 to 3, left unchanged on the device"},
        {"12121212", "1 in every 2 from 1 to 7"},
        {"22122122", "2 in every 3 from 0 to 7"},
        {"21221112", "scattered from 0 to 7"},
        {"11121111", "only element 3"},
    };
    for (size_t i = 0; i < TWIN_COUNT(cases); i++) {
        int actual[8];
        for (size_t j = 0; j < 8; j++) {
            actual[j] = cases[i].actual[j] - '0';
        }
        twin_comparison comparison =
            of(INTS, (int[]){1, 1, 1, 1, 1, 1, 1, 1}, actual, sizeof actual);
        comparison.initial = (int[]){7, 7, 7, 7, 7, 7, 7, 7};
        cr_assert_eq(run(comparison), TWIN_OUTPUTS_DIFFERENT);
        cr_assert_str_eq(difference.pattern, cases[i].pattern);
    }
}

Test(compare, one_wrong_element_is_found_wherever_it_is)
{
    enum {
        COUNT = 3000
    };
    static int reference[COUNT];
    static int actual[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        actual[i] = 1;
        cr_assert_eq(run(of(INTS, reference, actual, sizeof actual)), TWIN_OUTPUTS_DIFFERENT);
        cr_assert(difference.first == i && difference.differing == 1 &&
                  difference.compared == COUNT);
        actual[i] = 0;
    }
}

Test(compare, images_differ_by_texel_and_channel_but_not_between_rows)
{
    twin_image_layout image = {TWIN_IMAGE_2D, .width = 2, .height = 3, .row_pitch = 12};
    cr_assert(twin_image_order_find("BGRA", &image.channel_order));
    cr_assert(twin_image_type_find("UNORM_INT8", &image.channel_type));
    uint64_t size = 0;
    cr_assert_eq(twin_image_layout_complete(&image, &size), TWIN_OK);
    const char reference[36] = {0};
    char actual[36] = {[9] = 1};
    twin_comparison comparison = of(INTS, reference, actual, size);
    comparison.image = &image;
    cr_assert_eq(run(comparison), TWIN_OUTPUTS_IDENTICAL);
    actual[24 + 4 + 2] = 1;
    cr_assert_eq(run(comparison), TWIN_OUTPUTS_DIFFERENT);
    cr_assert_str_eq(difference.samples[0].path, "out(1, 2).r");
    cr_assert_eq(difference.compared, 6);
}

Test(report, any_bytes_become_printable_utf8)
{
    static const char bytes[] = "a\xC3\xA9\xE9\x1B\r\n\xED\xA0\x80\xF0\x9F\x99\x82\xC0\xAF\xE2\x82";
    twin_text text = {0};
    twin_text_add_printable(&text, bytes, sizeof bytes - 1);
    cr_assert_str_eq(text.data,
                     "a\u00E9\uFFFD\uFFFD\n\uFFFD\uFFFD\uFFFD\U0001F642\uFFFD\uFFFD\uFFFD\uFFFD");
    twin_text_release(&text);
}
