/* Programs that cltwin_embed() put into this very test, run through the library. */
#include "greet.h"
#include "steps.h"

#include "emu/emit/support/embedded.h"
#include "tests/unit/api/runtime/fixture.h"

#include <fenv.h>

enum {
    MOST_ITEMS = 4096
};

static twin_kernel *kernel;

static void remove_compiler(void)
{
    setenv("CLTWIN_CC", "/no/such/compiler", 1);
    unsetenv("CLTWIN_ENGINE");
}

static void release(void)
{
    twin_kernel_destroy(kernel);
    fixture_release();
}

TestSuite(embedded, .init = remove_compiler, .fini = release);

static void open_kernel(twin_context *context, const twin_embedded *embedded, const char *name,
                        const char *build_options)
{
    twin_program_options options = TWIN_PROGRAM_OPTIONS_INIT;
    twin_program *program;
    options.build_options = build_options;
    twin_kernel_destroy(kernel);
    TWIN_ASSERT_OK(twin_program_create_embedded(&program, context, embedded, &options));
    TWIN_ASSERT_OK(twin_kernel_create(&kernel, program, name));
    twin_program_destroy(program);
}

/* Gives 3 * 2 + step / 2, and says what ran it. */
static twin_engine scale(twin_context *context, const twin_embedded *embedded,
                         const char *build_options, float expected)
{
    twin_buffer *values = fixture_buffer(context, (float[]){3, 3, 3}, 3 * sizeof(float));
    open_kernel(context, embedded, "scale", build_options);
    TWIN_ASSERT_OK(FIXTURE_SET(kernel, twin_arg_buffer(values), twin_arg_float(2)));
    TWIN_ASSERT_OK(fixture_launch(kernel, TWIN_MODE_DEFAULT, 3));
    FIXTURE_EXPECT(values, float, expected, expected, expected);
    return twin_kernel_last_run(kernel)->engine;
}

Test(embedded, each_variant_runs_with_no_compiler_however_it_is_spelt)
{
    twin_context *context = fixture_context(TWIN_MODE_HOST);
    cr_assert_eq(scale(context, &steps, "-DSTEP=1", 6.5f), TWIN_ENGINE_EMBEDDED);
    cr_assert_eq(scale(context, &steps, "-D UNUSED -D STEP=(2)", 7), TWIN_ENGINE_EMBEDDED);
    cr_assert_null(twin_kernel_last_run(kernel)->engine_note);
}

Test(embedded, the_applications_rounding_mode_does_not_change_the_kernel)
{
    static const char third[] = "constant float third = 1.0f / 3;"
                                "kernel void k(global float *a) { a[0] = third; a[1] = 0.1f; }";
    twin_context *context = fixture_context(TWIN_MODE_HOST);
    twin_buffer *values = fixture_buffer(context, NULL, 2 * sizeof(float));
    fesetround(FE_DOWNWARD);
    twin_kernel *folded = fixture_kernel(context, third, "k");
    TWIN_ASSERT_OK(FIXTURE_SET(folded, twin_arg_buffer(values)));
    TWIN_ASSERT_OK(fixture_launch(folded, TWIN_MODE_HOST, 1));
    FIXTURE_EXPECT(values, uint32_t, 0x3eaaaaab, 0x3dcccccd);
}

Test(embedded, other_options_never_get_an_embedded_twin)
{
    unsetenv("CLTWIN_CC");
    twin_context *context = fixture_context(TWIN_MODE_HOST);
    cr_assert_eq(scale(context, &steps, "-DSTEP=6", 9), TWIN_ENGINE_COMPILED);
    cr_assert(strstr(twin_kernel_last_run(kernel)->engine_note, "with these options"));
}

Test(embedded, the_environment_can_insist_on_embedded_twins)
{
    setenv("CLTWIN_ENGINE", "embedded", 1);
    twin_context *context = fixture_context(TWIN_MODE_HOST);
    open_kernel(context, &steps, "scale", "-DSTEP=6");
    TWIN_ASSERT_OK(
        FIXTURE_SET(kernel, twin_arg_buffer(fixture_buffer(context, NULL, 4)), twin_arg_float(2)));
    TWIN_ASSERT_FAILS(fixture_launch(kernel, TWIN_MODE_HOST, 1), TWIN_ERR_BUILD,
                      "none that was embedded");
}

Test(embedded, a_device_builds_it_from_the_embedded_headers)
{
    cr_assert_eq(scale(fixture_context(TWIN_MODE_DEVICE), &steps, "-DSTEP=4", 8), TWIN_ENGINE_NONE);
}

Test(embedded, an_isolated_simulated_device_runs_it_from_the_source)
{
    twin_context_options options = TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_DEFAULT);
    options.flags = TWIN_ISOLATE | TWIN_NO_TRUST_RECORDS;
    options.simulate = "dropped-barrier";
    scale(fixture_context_with(&options), &steps, "-DSTEP=1", 6.5f);
    cr_assert_eq(twin_kernel_last_run(kernel)->kept, TWIN_MODE_DEVICE);
}

Test(embedded, a_device_is_checked_with_the_embedded_twin)
{
    cr_assert_eq(scale(fixture_context(TWIN_MODE_BOTH), &steps, "-DSTEP=2", 7),
                 TWIN_ENGINE_EMBEDDED);
    cr_assert_eq(twin_kernel_last_run(kernel)->verdict, TWIN_VERDICT_MATCH);
}

Test(embedded, a_target_that_sees_another_kernel_never_gets_an_embedded_twin)
{
    twin_context_options options = TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_HOST);
    options.profile = "gpu64";
    cr_assert_eq(scale(fixture_context_with(&options), &steps, "-DSTEP=2", 7),
                 TWIN_ENGINE_EMBEDDED);
    options.address_bits = 32;
    cr_assert_eq(scale(fixture_context_with(&options), &steps, "-DSTEP=2", 7),
                 TWIN_ENGINE_INTERPRETED);
}

Test(embedded, twins_of_another_release_are_passed_over_for_the_source)
{
    unsetenv("CLTWIN_CC");
    static twin_embedded old;
    old = steps;
    old.release = "0.0.1";
    old.twins = NULL;
    cr_assert_eq(scale(fixture_context(TWIN_MODE_HOST), &old, "-DSTEP=6", 9), TWIN_ENGINE_COMPILED);
    cr_assert(strstr(twin_kernel_last_run(kernel)->engine_note, "another release"));
}

Test(embedded, a_later_format_is_refused)
{
    twin_program *program;
    TWIN_ASSERT_FAILS(twin_program_create_embedded(&program, fixture_context(TWIN_MODE_HOST),
                                                   &(twin_embedded){.format = 2}, NULL),
                      TWIN_ERR_UNSUPPORTED, "format 2");
    TWIN_ASSERT_FAILS(
        twin_program_create_embedded(&program, fixture_context(TWIN_MODE_HOST), NULL, NULL),
        TWIN_ERR_ARGUMENT, "needs");
}

Test(embedded, a_definition_with_quotes_and_a_semicolon_stays_text)
{
    static const char greeting[] = "a; 'b' $c";
    twin_context *context = fixture_context(TWIN_MODE_HOST);
    twin_buffer *text = fixture_buffer(context, NULL, sizeof greeting);
    open_kernel(context, &greet, "greet", NULL);
    TWIN_ASSERT_OK(FIXTURE_SET(kernel, twin_arg_buffer(text)));
    TWIN_ASSERT_OK(fixture_launch(kernel, TWIN_MODE_HOST, sizeof greeting));
    fixture_expect(text, greeting, sizeof greeting);
}

static void reverse_groups(twin_buffer *buffer, uint64_t width, uint64_t height)
{
    static int values[MOST_ITEMS];
    const uint64_t items = 4 * width * height;
    for (uint64_t i = 0; i < items; i++) {
        values[i] = (int)i;
    }
    TWIN_ASSERT_OK(twin_buffer_write(buffer, 0, sizeof values, values));
    TWIN_ASSERT_OK(
        FIXTURE_SET(kernel, twin_arg_buffer(buffer), twin_arg_local(4 * width * height)));
    twin_range range = {.dims = 2, .global = {2 * width, 2 * height}, .local = {width, height}};
    TWIN_ASSERT_OK(twin_kernel_launch(kernel, &range, NULL));
    cr_assert_eq(twin_kernel_last_run(kernel)->engine, TWIN_ENGINE_EMBEDDED);
    TWIN_ASSERT_OK(twin_buffer_read(buffer, 0, sizeof values, values));
    for (uint64_t i = 0; i < items; i++) {
        uint64_t x = i % (2 * width);
        uint64_t y = i / (2 * width);
        x += width - 1 - 2 * (x % width);
        y += height - 1 - 2 * (y % height);
        cr_assert_eq(values[i], (int)(y * 2 * width + x) + 1000, "item %zu of %zux%zu", i, width,
                     height);
    }
}

Test(embedded, every_local_size_runs_on_every_instruction_set)
{
    static const uint64_t sizes[][2] = {{16, 4}, {1, 1},  {16, 16}, {8, 8},  {256, 1},
                                        {7, 3},  {1, 33}, {100, 1}, {32, 32}};
    static const char *const isas[] = {"", "baseline", "avx2"};
    for (size_t i = 0; i < TWIN_COUNT(isas); i++) {
        twin_context_options options = TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_HOST);
        twin_context *context;
        setenv("CLTWIN_ISA", isas[i], 1);
        if (twin_context_create(&context, &options) != TWIN_OK) {
            cr_assert(strstr(twin_last_error(), "this processor goes up to baseline"));
            continue;
        }
        twin_buffer *buffer = fixture_buffer(context, NULL, MOST_ITEMS * sizeof(int));
        open_kernel(context, &steps, "reverse", "-DSTEP=2");
        twin_context_destroy(context);
        for (size_t k = 0; k < TWIN_COUNT(sizes); k++) {
            reverse_groups(buffer, sizes[k][0], sizes[k][1]);
        }
    }
}
