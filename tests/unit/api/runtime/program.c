/* Programs: text, files, constants and errors. */
#include "tests/unit/api/runtime/fixture.h"

#include <math.h>

TestSuite(program, .fini = fixture_release);

Test(program, mistakes_name_their_place)
{
    twin_context *context = fixture_context(TWIN_MODE_HOST);
    twin_program_options options = TWIN_PROGRAM_OPTIONS_INIT;
    twin_program *program;
    options.name = "mine.cl";
    TWIN_ASSERT_FAILS(
        twin_program_create(&program, context, "kernel void k(void)\n{ x = 1; }", &options),
        TWIN_ERR_SOURCE, "mine.cl:2:3");
    cr_assert_null(program);
    TWIN_ASSERT_FAILS(twin_program_load(&program, context, (const char *[]){"absent.cl"}, 1, NULL),
                      TWIN_ERR_IO, "absent.cl");
    options.define_count = 1;
    options.defines = &(twin_define){"A -DB", twin_arg_int(1)};
    TWIN_ASSERT_FAILS(twin_program_create(&program, context, "", &options), TWIN_ERR_ARGUMENT,
                      "not a name");
    options.defines = &(twin_define){"A", twin_arg_text("1 -DB")};
    TWIN_ASSERT_FAILS(twin_program_create(&program, context, "", &options), TWIN_ERR_ARGUMENT,
                      "no space");

    twin_kernel *kernel;
    TWIN_ASSERT_OK(twin_program_create(&program, context, "kernel void blur(void) {}", NULL));
    TWIN_ASSERT_FAILS(twin_kernel_create(&kernel, program, "blurr"), TWIN_ERR_ARGUMENT,
                      "did you mean \"blur\"");
    cr_assert_str_eq(twin_program_kernel_name(program, 0), "blur");
    cr_assert_null(twin_program_kernel_name(program, 1));
    twin_program_destroy(program);
}

Test(program, files_includes_and_constants_mean_the_same_on_both_sides)
{
    const char *paths[] = {TWIN_SOURCE_DIR "/tests/unit/api/runtime/kernel files/helper.cl",
                           TWIN_SOURCE_DIR "/tests/unit/api/runtime/kernel files/constants.cl"};
    const twin_define defines[] = {
        {"REAL", twin_arg_text("double")},    {"LEAST", twin_arg_int(INT32_MIN)},
        {"LARGE", twin_arg_uint(1ULL << 63)}, {"TENTH", twin_arg_float(0.1F)},
        {"TINY", twin_arg_double(-5e-324)},   {"ENDLESS", twin_arg_float(-INFINITY)}};
    twin_program_options options = TWIN_PROGRAM_OPTIONS_INIT;
    options.build_options = "-DOPTION=3";
    options.defines = defines;
    options.define_count = TWIN_COUNT(defines);
    options.includes = &(twin_include){"in_memory.h", "#define IN_MEMORY 20\n"};
    options.include_count = 1;

    twin_context *context = fixture_context(TWIN_MODE_DEVICE);
    twin_program *program;
    twin_kernel *kernel;
    TWIN_ASSERT_OK(twin_program_load(&program, context, paths, 2, &options));
    TWIN_ASSERT_OK(twin_kernel_create(&kernel, program, "constants"));
    for (twin_mode mode = TWIN_MODE_HOST; mode <= TWIN_MODE_DEVICE; mode++) {
        twin_buffer *out = fixture_buffer(context, NULL, 7 * sizeof(double));
        TWIN_ASSERT_OK(FIXTURE_SET(kernel, twin_arg_buffer(out)));
        TWIN_ASSERT_OK(fixture_launch(kernel, mode, 1));
        FIXTURE_EXPECT(out, double, 123, -2147483648.0, 0x1p63, 0.1F, -5e-324, -INFINITY, 44);
    }
    twin_kernel_destroy(kernel);
    twin_program_destroy(program);
}
