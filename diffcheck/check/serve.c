/* What a worker offers beyond real devices. */
#include "diffcheck/check/serve.h"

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
    const char *warning = twin_emu_program_warning(program);
    twin_text_add(answer, warning ? warning : "");
    return status;
}

twin_status twin_serve_parent(void)
{
    static const twin_worker_service service = {serve_open, twin_emu_buffer_wrap, serve_inspect};
    return twin_worker_serve(&service);
}

static twin_status open_twin(void *context, twin_backend **out, const twin_emu_options *options)
{
    return twin_worker_open(out, context, options, sizeof *options);
}

static void set_time_limit(void *context, twin_backend *backend, double seconds)
{
    (void)context;
    twin_worker_set_time_limit(backend, seconds);
}

static twin_status prepare_twin(void *context, twin_backend *backend, twin_backend_program *program,
                                const twin_call *call, twin_backend_buffer *const *buffers)
{
    (void)context;
    twin_text answer = {0};
    twin_status status = twin_worker_inspect(backend, program, call, buffers, "", 0, &answer);
    twin_text_release(&answer);
    return status;
}

twin_supplier twin_supplier_of_workers(twin_worker_options *worker,
                                       twin_status (*open_device)(void *, twin_backend **))
{
    return (twin_supplier){.context = worker,
                           .open_twin = open_twin,
                           .open_device = open_device,
                           .set_time_limit = set_time_limit,
                           .prepare_twin = prepare_twin};
}
