/* The tests' worker. Beside real devices it offers a simulated one, whose kernels are names for
 * ways to behave. */
#include "opencl/worker.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static twin_status buffer_wrap(twin_backend_buffer **out, void *bytes, uint64_t size)
{
    (void)size;
    *out = bytes;
    return TWIN_OK;
}

static void buffer_destroy(twin_backend *backend, twin_backend_buffer *buffer)
{
    (void)backend;
    (void)buffer;
}

static _Noreturn void hang(void)
{
    for (;;) {
        pause();
    }
}

static twin_status launch(twin_backend *backend, twin_backend_program *program,
                          const twin_call *call, twin_backend_buffer *const *buffers,
                          twin_launch_output *output)
{
    (void)backend;
    (void)program;
    if (strcmp(call->kernel, "abort") == 0) {
        for (int i = 0; i < 50000; i++) {
            fputs("chatter\n", stderr);
        }
        fputs("simulated assertion failed\n", stderr);
        abort();
    } else if (strcmp(call->kernel, "exit") == 0) {
        _exit(7);
    } else if (strcmp(call->kernel, "hang") == 0) {
        hang();
    } else if (strcmp(call->kernel, "fork") == 0) {
        pid_t helper = fork();
        if (helper == 0) {
            hang();
        }
        pid_t *ids = (pid_t *)buffers[0];
        ids[0] = getpid();
        ids[1] = helper;
    } else if (strcmp(call->kernel, "print") == 0) {
        twin_text_add(&output->printed, "returned;");
        printf("%200000s", "printed");
    } else {
        return twin_fail(TWIN_ERR_DEVICE, "no simulated kernel is called %s", call->kernel);
    }
    return TWIN_OK;
}

static twin_status simulated_open(twin_backend **out, const void *blob, size_t size)
{
    static const twin_backend_ops ops = {.buffer_destroy = buffer_destroy, .launch = launch};
    static twin_backend backend = {.ops = &ops};
    snprintf(backend.profile.name, sizeof backend.profile.name, "%.*s", (int)size,
             (const char *)blob);
    puts("a simulated banner");
    *out = &backend;
    return TWIN_OK;
}

static twin_status inspect(twin_backend *backend, twin_backend_program *program,
                           const twin_call *call, twin_backend_buffer *const *buffers,
                           const void *question, size_t size, twin_text *answer)
{
    (void)backend;
    (void)program;
    twin_text_format(answer, "%s(%d) %.*s", call->kernel, *(const int *)buffers[0], (int)size,
                     (const char *)question);
    return TWIN_OK;
}

int main(void)
{
    twin_worker_serve(&(twin_worker_service){simulated_open, buffer_wrap, inspect});
    fprintf(stderr, "%s\n", twin_last_error());
    return 2;
}
