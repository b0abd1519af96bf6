/* What the tests of the public API share. */
#include "tests/unit/api/runtime/fixture.h"

enum {
    MOST = 8
};

static twin_context *contexts[MOST];
static twin_kernel *kernels[MOST];
static twin_buffer *buffers[MOST];
static size_t context_count, kernel_count, buffer_count;

__attribute__((constructor)) static void choose_pocl(void)
{
    setenv("OCL_ICD_VENDORS", "/etc/OpenCL/vendors/pocl.icd", 1);
}

void fixture_hide_devices(void)
{
    setenv("OCL_ICD_VENDORS", "libuninstalled.so", 1);
}

twin_context *fixture_context_with(const twin_context_options *options)
{
    cr_assert_lt(context_count, MOST);
    TWIN_ASSERT_OK(twin_context_create(&contexts[context_count], options));
    return contexts[context_count++];
}

twin_context *fixture_context(twin_mode mode)
{
    return fixture_context_with(&(twin_context_options)TWIN_CONTEXT_OPTIONS_INIT(mode));
}

twin_kernel *fixture_kernel(twin_context *context, const char *source, const char *name)
{
    twin_program *program;
    cr_assert_lt(kernel_count, MOST);
    TWIN_ASSERT_OK(twin_program_create(&program, context, source, NULL));
    TWIN_ASSERT_OK(twin_kernel_create(&kernels[kernel_count], program, name));
    twin_program_destroy(program);
    return kernels[kernel_count++];
}

twin_buffer *fixture_buffer(twin_context *context, const void *bytes, uint64_t size)
{
    cr_assert_lt(buffer_count, MOST);
    TWIN_ASSERT_OK(twin_buffer_create(&buffers[buffer_count], context, size, bytes));
    return buffers[buffer_count++];
}

twin_status fixture_launch(twin_kernel *kernel, twin_mode mode, uint64_t items)
{
    twin_launch_options options = TWIN_LAUNCH_OPTIONS_INIT(mode);
    return twin_kernel_launch(kernel, &(twin_range){.dims = 1, .global = {items}}, &options);
}

void fixture_expect(twin_buffer *buffer, const void *bytes, uint64_t size)
{
    unsigned char found[256];
    cr_assert_leq(size, sizeof found);
    TWIN_ASSERT_OK(twin_buffer_read(buffer, 0, size, found));
    for (size_t i = 0; i < size; i++) {
        unsigned char expected = ((const unsigned char *)bytes)[i];
        cr_assert_eq(found[i], expected, "byte %zu is %u, not %u", i, found[i], expected);
    }
}

void fixture_release(void)
{
    for (size_t i = 0; i < MOST; i++) {
        twin_context_destroy(contexts[i]);
        twin_buffer_destroy(buffers[i]);
        twin_kernel_destroy(kernels[i]);
        contexts[i] = NULL;
        buffers[i] = NULL;
        kernels[i] = NULL;
    }
}
