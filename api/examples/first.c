/* A first program: runs a kernel on a device and on its twin, and says whether they agree. */
#include <cltwin.h>
#include <stdio.h>

static const char source[] = "kernel void scale(global float *x, float factor)\n"
                             "{\n"
                             "    x[get_global_id(0)] *= factor;\n"
                             "}\n";

int main(void)
{
    float x[] = {1, 2, 3, 4};
    twin_context_options options = TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_BOTH);
    twin_range range = {.dims = 1, .global = {4}};
    twin_context *context = NULL;
    twin_program *program = NULL;
    twin_kernel *kernel = NULL;
    twin_buffer *buffer = NULL;

    int failed = twin_context_create(&context, &options) ||
                 twin_program_create(&program, context, source, NULL) ||
                 twin_kernel_create(&kernel, program, "scale") ||
                 twin_buffer_create(&buffer, context, sizeof x, x) ||
                 twin_kernel_set(kernel, "x", twin_arg_buffer(buffer)) ||
                 twin_kernel_set(kernel, "factor", twin_arg_float(2.5F)) ||
                 twin_kernel_launch(kernel, &range, NULL) ||
                 twin_buffer_read(buffer, 0, sizeof x, x);
    if (failed) {
        fprintf(stderr, "%s\n", twin_last_error());
    } else {
        const char *verdict = twin_verdict_name(twin_kernel_last_run(kernel)->verdict);
        printf("%s: %g %g %g %g\n", verdict, x[0], x[1], x[2], x[3]);
    }
    twin_buffer_destroy(buffer);
    twin_kernel_destroy(kernel);
    twin_program_destroy(program);
    twin_context_destroy(context);
    return failed;
}
