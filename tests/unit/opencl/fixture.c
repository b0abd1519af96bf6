/* What the tests of devices and workers share. */
#include "tests/unit/opencl/fixture.h"

static const char *const command[] = {TWIN_BINARY_DIR "/tests/bin/simulated_worker", NULL};
const twin_worker_options fixture_worker = {command, .seconds = 120};

twin_backend *fixture_pocl(void)
{
    static const twin_device_entry pocl = {.driver = "/etc/OpenCL/vendors/pocl.icd"};
    twin_backend *backend;
    TWIN_ASSERT_OK(twin_worker_open_device(&backend, &fixture_worker, &pocl));
    return backend;
}

twin_backend_program *fixture_build(twin_backend *backend, const char *text)
{
    twin_source_file file = {"test.cl", text, strlen(text)};
    twin_source_unit unit = {.files = &file, .file_count = 1, .options = ""};
    twin_backend_program *program;
    TWIN_ASSERT_OK(backend->ops->program_build(backend, &program, &(twin_source){&unit, 1}, NULL));
    return program;
}

twin_backend_buffer *fixture_buffer(twin_backend *backend, const void *bytes, uint64_t size)
{
    twin_backend_buffer *buffer;
    TWIN_ASSERT_OK(backend->ops->buffer_create(backend, &buffer, size));
    TWIN_ASSERT_OK(backend->ops->buffer_write(backend, buffer, 0, size, bytes));
    return buffer;
}

void fixture_collect(twin_backend *backend, twin_backend_buffer *buffer, void *bytes, uint64_t size)
{
    TWIN_ASSERT_OK(backend->ops->buffer_read(backend, buffer, 0, size, bytes));
    backend->ops->buffer_destroy(backend, buffer);
}

twin_call fixture_call(const char *kernel, uint64_t items, const twin_arg *args, size_t count)
{
    return (twin_call){kernel, {1, {items, 1, 1}, {items, 1, 1}, {0}}, args, count};
}

twin_arg fixture_part(size_t memory, uint64_t offset, uint64_t size)
{
    return (twin_arg){.kind = TWIN_PARAM_BUFFER, .memory = memory, .offset = offset, .size = size};
}
