/* Arguments: checked against the signature, and converted for each side. */
#include "tests/unit/api/runtime/fixture.h"

#include <CL/cl.h>

TestSuite(argument, .fini = fixture_release);

Test(argument, wrong_ones_are_refused_by_name)
{
    twin_context *context = fixture_context(TWIN_MODE_HOST);
    twin_kernel *kernel = fixture_kernel(
        context,
        "typedef struct { char tag; long size; } Shape;\n"
        "kernel void k(global int *data, short count, uint mask, float scale, Shape shape,\n"
        "              local int *scratch, image2d_t picture, sampler_t how) {}",
        "k");
    twin_buffer *buffer = fixture_buffer(context, NULL, 16);
    twin_buffer *foreign = fixture_buffer(fixture_context(TWIN_MODE_HOST), NULL, 16);
    const twin_image_layout line = {.kind = TWIN_IMAGE_1D, CL_RGBA, CL_FLOAT, .width = 1};
    const twin_image_layout large = {
        .kind = TWIN_IMAGE_2D, CL_RGBA, CL_FLOAT, .width = 2, .height = 2};
    const struct {
        const char *param;
        twin_argument value;
        const char *words;
    } cases[] = {
        {"cuont", twin_arg_int(1), "did you mean \"count\""},
        {"data", twin_arg_int(0), "`data` (int*): it was given an integer, and needs a buffer"},
        {"data", twin_arg_buffer(foreign), "another context"},
        {"data", twin_arg_buffer_part(buffer, 8, 9), "no part of a buffer of 16"},
        {"count", twin_arg_int(32768), "32768 does not fit a 16-bit short"},
        {"count", twin_arg_float(1), "needs an integer"},
        {"count", twin_arg_text("1"), "twin_arg_text"},
        {"mask", twin_arg_int(-1), "-1 does not fit a 32-bit uint"},
        {"mask", twin_arg_uint(UINT64_MAX), "18446744073709551615 does not fit"},
        {"scale", twin_arg_int(16777217), "does not fit a 32-bit float"},
        {"scale", twin_arg_double(1e300), "does not fit"},
        {"shape", twin_arg_bytes("123456789012", 12), "12 bytes, but the kernel's Shape takes 16"},
        {"shape", twin_arg_int(1), "twin_arg_bytes"},
        {"scratch", twin_arg_local(0), "at least 1 byte"},
        {"picture", twin_arg_image(buffer, &line), "it was given an image1d_t"},
        {"picture", twin_arg_image(buffer, &large), "takes 64 bytes"},
        {"how", twin_arg_sampler(TWIN_SAMPLER_REPEAT), "normalized"},
        {"how", twin_arg_sampler(0x30), "not a sampler"},
    };
    for (size_t i = 0; i < TWIN_COUNT(cases); i++) {
        TWIN_ASSERT_FAILS(twin_kernel_set(kernel, cases[i].param, cases[i].value),
                          TWIN_ERR_ARGUMENT, cases[i].words);
    }
    TWIN_ASSERT_FAILS(twin_kernel_set_at(kernel, 8, twin_arg_int(1)), TWIN_ERR_ARGUMENT,
                      "has 8 parameters");
    TWIN_ASSERT_FAILS(FIXTURE_SET(kernel, twin_arg_buffer(buffer)), TWIN_ERR_ARGUMENT, "given 1");
    TWIN_ASSERT_OK(twin_kernel_set_at(kernel, 0, twin_arg_buffer(buffer)));
    TWIN_ASSERT_FAILS(fixture_launch(kernel, TWIN_MODE_HOST, 1), TWIN_ERR_ARGUMENT,
                      "`count` (short): it has not been set");
    cr_assert_str_eq(twin_kernel_param_name(kernel, 7), "how");
    cr_assert_null(twin_kernel_param_name(kernel, 8));
}

Test(argument, every_kind_reaches_both_sides_and_can_change)
{
    twin_context *context = fixture_context(TWIN_MODE_DEVICE);
    twin_kernel *kernel = fixture_kernel(
        context,
        "kernel void k(global long *out, global const long *tail, global int *none, char small,\n"
        "              ulong large, float real, int2 pair, local long *scratch,\n"
        "              read_only image2d_t picture, sampler_t how)\n"
        "{\n"
        "    scratch[0] = tail[0];\n"
        "    out[0] = scratch[0] + (none == 0);\n"
        "    out[1] = small;\n"
        "    out[2] = large >> 60;\n"
        "    out[3] = real * 4;\n"
        "    out[4] = read_imageui(picture, how, pair).x;\n"
        "}\n",
        "k");
    int64_t start[17] = {[16] = 500};
    twin_buffer *data = fixture_buffer(context, start, sizeof start);
    twin_image_layout layout = {
        .kind = TWIN_IMAGE_2D, CL_RGBA, CL_UNSIGNED_INT8, .width = 2, .height = 2, .row_pitch = 12};
    uint64_t size;
    TWIN_ASSERT_OK(twin_image_size(&layout, &size));
    cr_assert_eq(size, 20);
    twin_buffer *texels = fixture_buffer(context, (uint32_t[]){1, 2, 0, 3, 4}, size);
    TWIN_ASSERT_OK(
        FIXTURE_SET(kernel, twin_arg_buffer_part(data, 0, 40), twin_arg_buffer_part(data, 128, 8),
                    twin_arg_buffer(NULL), twin_arg_int(-128), twin_arg_uint(UINT64_MAX),
                    twin_arg_double(0.75), twin_arg_bytes((int[]){9, 1}, 8), twin_arg_local(8),
                    twin_arg_image(texels, &layout), twin_arg_sampler(TWIN_SAMPLER_CLAMP_TO_EDGE)));
    for (twin_mode mode = TWIN_MODE_HOST; mode <= TWIN_MODE_BOTH; mode++) {
        TWIN_ASSERT_OK(twin_buffer_write(data, 0, sizeof start, start));
        TWIN_ASSERT_OK(fixture_launch(kernel, mode, 1));
        FIXTURE_EXPECT(data, int64_t, 501, -128, 15, 3, 4);
    }
    cr_assert_eq(twin_kernel_last_run(kernel)->verdict, TWIN_VERDICT_MATCH);

    TWIN_ASSERT_OK(twin_kernel_set(kernel, "real", twin_arg_int(5)));
    cr_assert_neq(twin_kernel_set(kernel, "small", twin_arg_int(128)), TWIN_OK);
    TWIN_ASSERT_OK(fixture_launch(kernel, TWIN_MODE_DEVICE, 1));
    FIXTURE_EXPECT(data, int64_t, 501, -128, 15, 20, 4);

    TWIN_ASSERT_OK(twin_kernel_set(kernel, "scratch", twin_arg_local(1ULL << 40)));
    TWIN_ASSERT_FAILS(fixture_launch(kernel, TWIN_MODE_DEVICE, 1), TWIN_ERR_UNSUPPORTED,
                      "bytes of local memory");
}

Test(argument, an_integer_takes_the_width_of_each_side)
{
    twin_context_options options = TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_DEVICE);
    twin_context *context = fixture_context_with(&options);
    twin_kernel *kernel = fixture_kernel(
        context,
        "#ifdef cl_khr_subgroups\n"
        "typedef int count_t;\n"
        "#else\n"
        "typedef long count_t;\n"
        "#endif\n"
        "kernel void k(global long *out, count_t n) { out[0] = n; out[1] = sizeof n; }\n",
        "k");
    twin_buffer *out = fixture_buffer(context, NULL, 16);
    TWIN_ASSERT_OK(FIXTURE_SET(kernel, twin_arg_buffer(out), twin_arg_int(-7)));
    TWIN_ASSERT_OK(fixture_launch(kernel, TWIN_MODE_HOST, 1));
    FIXTURE_EXPECT(out, int64_t, -7, 4);
    TWIN_ASSERT_OK(twin_kernel_set(kernel, "n", twin_arg_int(1LL << 40)));
    TWIN_ASSERT_OK(fixture_launch(kernel, TWIN_MODE_DEVICE, 1));
    FIXTURE_EXPECT(out, int64_t, 1LL << 40, 8);
    TWIN_ASSERT_FAILS(fixture_launch(kernel, TWIN_MODE_HOST, 1), TWIN_ERR_ARGUMENT,
                      "does not fit a 32-bit int");
}

Test(argument, the_index_type_has_the_width_that_the_host_chose)
{
    static const char source[] = "kernel void k(global char *out, twin_index n)\n"
                                 "{\n"
                                 "    out[0] = sizeof n;\n"
                                 "    out[1] = TWIN_INDEX_BITS;\n"
                                 "    out[2] = n == TWIN_INDEX_MAX;\n"
                                 "}\n";
    twin_context_options options = TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_HOST);
    twin_context *wide = fixture_context_with(&options);
    twin_kernel *kernel = fixture_kernel(wide, source, "k");
    twin_buffer *out = fixture_buffer(wide, NULL, 3);
    TWIN_ASSERT_OK(FIXTURE_SET(kernel, twin_arg_buffer(out), twin_arg_int(TWIN_INDEX_MAX)));
    TWIN_ASSERT_OK(fixture_launch(kernel, TWIN_MODE_HOST, 1));
    FIXTURE_EXPECT(out, char, sizeof(twin_index), 64, 1);

    options.index_bits = 32;
    twin_context *narrow = fixture_context_with(&options);
    kernel = fixture_kernel(narrow, source, "k");
    out = fixture_buffer(narrow, NULL, 1ULL << 31);
    TWIN_ASSERT_FAILS(twin_kernel_set(kernel, "out", twin_arg_buffer(out)), TWIN_ERR_ARGUMENT,
                      "2147483648 elements");
    TWIN_ASSERT_OK(FIXTURE_SET(kernel, twin_arg_buffer_part(out, 0, 3), twin_arg_int(INT32_MAX)));
    TWIN_ASSERT_FAILS(fixture_launch(kernel, TWIN_MODE_HOST, 1ULL << 31), TWIN_ERR_ARGUMENT,
                      "32-bit twin_index");
    TWIN_ASSERT_OK(fixture_launch(kernel, TWIN_MODE_HOST, 1));
    FIXTURE_EXPECT(out, char, 4, 32, 1);
}
