// Runs the embedded kernel, and prints what it gave.
#include "fragile.h"

#include <cltwin.h>
#include <cstdio>

int run();

int run()
{
    twin_context_options options = TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_HOST);
    twin_context *context = nullptr;
    twin_program *program = nullptr;
    twin_kernel *kernel = nullptr;
    twin_buffer *buffer = nullptr;
    twin_range range = {};
    range.dims = 1;
    range.global[0] = 1;
    int out[6] = {};
    const bool failed = twin_context_create(&context, &options) ||
                        twin_program_create_embedded(&program, context, &fragile, nullptr) ||
                        twin_kernel_create(&kernel, program, "fragile") ||
                        twin_buffer_create(&buffer, context, sizeof out, nullptr) ||
                        twin_kernel_set(kernel, "out", twin_arg_buffer(buffer)) ||
                        twin_kernel_set(kernel, "big", twin_arg_float(1 << 30)) ||
                        twin_kernel_launch(kernel, &range, nullptr) ||
                        twin_buffer_read(buffer, 0, sizeof out, out);
    std::printf("%d %d %x %x %d %d%s", out[0], out[1], out[2], out[3], out[4], out[5],
                failed ? twin_last_error() : "");
    twin_buffer_destroy(buffer);
    twin_kernel_destroy(kernel);
    twin_program_destroy(program);
    twin_context_destroy(context);
    return failed;
}
