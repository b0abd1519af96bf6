/* What a worker offers beyond real devices. */
#include "diffcheck/serve.h"

#include "emu/simulated/simulated.h"
#include "opencl/worker.h"

static twin_status serve_open(twin_backend **out, const void *blob, size_t size)
{
    return size == sizeof(twin_emu_options)
               ? twin_simulation_open(out, blob)
               : twin_fail(TWIN_ERR_INTERNAL, "the worker is of another version of cltwin");
}

static twin_status serve_inspect(twin_backend *backend, twin_backend_program *program,
                                 const twin_call *call, twin_backend_buffer *const *buffers,
                                 const void *question, size_t size, twin_text *answer)
{
    (void)backend, (void)buffers, (void)question, (void)size;
    twin_status status = twin_emu_program_prepare(program, call);
    const char *obstacle = twin_emu_program_obstacle(program);
    twin_text_add(answer, obstacle ? obstacle : "");
    return status;
}

twin_status twin_serve_parent(void)
{
    static const twin_worker_service service = {serve_open, twin_emu_buffer_wrap, serve_inspect};
    return twin_worker_serve(&service);
}
