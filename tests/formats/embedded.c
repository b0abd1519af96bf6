/* An application that an earlier release embedded a program in, and that now meets this library. */
#include "tests/unit/api/runtime/fixture.h"

/* Format 1, as it lies in such an application. These must not follow emu/emit/support/embedded.h.
 */
typedef struct file_1 {
    const char *name, *text;
    uint64_t length;
} file_1;

typedef struct embedded_1 {
    uint32_t format, file_count, header_count;
    const file_1 *files;
    const char *options, *release;
    uint32_t twin_count;
    const void *twins;
} embedded_1;

#define TEXT(literal) literal, sizeof(literal) - 1

static const file_1 files[] = {{"head.cl", TEXT("#include \"n.h\"\n")},
                               {"k.cl", TEXT("kernel void k(global int *x) { *x = N + M; }\n")},
                               {"n.h", TEXT("#define N 40\n")}};

/* Its twins are of no use to another release, which must not look at them. */
static const embedded_1 sample = {1, 2, 1, files, "-DM=2", "0.0.1", 3, NULL};

TestSuite(embedded, .fini = fixture_release);

static twin_status program_of(twin_program **out, twin_context *context, const embedded_1 *embedded)
{
    return twin_program_create_embedded(out, context, (const twin_embedded *)embedded, NULL);
}

Test(embedded, it_runs_from_its_sources_headers_and_options)
{
    twin_context *context = fixture_context(TWIN_MODE_HOST);
    twin_buffer *x = fixture_buffer(context, &(int32_t){0}, sizeof(int32_t));
    twin_program *program = NULL;
    twin_kernel *kernel = NULL;
    TWIN_ASSERT_OK(program_of(&program, context, &sample));
    TWIN_ASSERT_OK(twin_kernel_create(&kernel, program, "k"));
    TWIN_ASSERT_OK(FIXTURE_SET(kernel, twin_arg_buffer(x)));
    TWIN_ASSERT_OK(fixture_launch(kernel, TWIN_MODE_DEFAULT, 1));
    FIXTURE_EXPECT(x, int32_t, 42);
    twin_kernel_destroy(kernel);
    twin_program_destroy(program);
}

Test(embedded, a_later_format_is_refused)
{
    twin_program *program = NULL;
    TWIN_ASSERT_FAILS(
        program_of(&program, fixture_context(TWIN_MODE_HOST), &(embedded_1){.format = 1000}),
        TWIN_ERR_UNSUPPORTED, "has format 1000");
}
