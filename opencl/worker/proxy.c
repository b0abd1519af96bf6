/* The back end whose every call goes to a worker. */
#include "core/os/machine.h"
#include "opencl/vendors.h"
#include "opencl/worker/rpc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SHORT_DELAY_SECONDS = 1,
    BUSY_MARGIN = 5 /* the load that the system states lags behind the real one */
};

typedef struct proxy {
    twin_backend backend;
    twin_backend_ops ops; /* without what the worker's back end lacks */
    twin_rpc rpc;
    twin_shared window;
    bool wraps_buffers;
} proxy;

/* Its bytes are either in `shared`, or in the worker and reached through the window. */
typedef struct proxy_buffer {
    void *remote;
    twin_shared shared;
} proxy_buffer;

static void proxy_close(twin_backend *backend)
{
    proxy *self = (proxy *)backend;
    twin_rpc_close(&self->rpc);
    twin_shared_release(&self->window);
    free(self);
}

/* For a request whose reply is one record. */
static twin_status exchange_record(proxy *self, twin_rpc_exchange *exchange, void *out, size_t size)
{
    twin_text text = {0};
    exchange->text = &text;
    twin_status status = twin_rpc_call(&self->rpc, exchange);
    exchange->text = NULL;
    if (status == TWIN_OK && text.length == size) {
        memcpy(out, text.data, size);
    } else if (status == TWIN_OK) {
        status = twin_fail_memory();
    }
    twin_text_release(&text);
    return status;
}

/* Should this lose the worker, the next call says so. */
static void remote_destroy(proxy *self, twin_request_kind kind, void *object)
{
    if (object && self->rpc.loss == TWIN_OK) {
        twin_rpc_exchange exchange = {.kind = kind, .request = {.object = object}};
        twin_rpc_call(&self->rpc, &exchange);
    }
}

static void buffer_destroy(twin_backend *backend, twin_backend_buffer *handle)
{
    proxy_buffer *buffer = (proxy_buffer *)handle;
    if (buffer) {
        remote_destroy((proxy *)backend, TWIN_REQUEST_BUFFER_DESTROY, buffer->remote);
        twin_shared_release(&buffer->shared);
        free(buffer);
    }
}

static twin_status buffer_create(twin_backend *backend, twin_backend_buffer **out, uint64_t size)
{
    proxy *self = (proxy *)backend;
    *out = NULL;
    proxy_buffer *buffer = calloc(1, sizeof *buffer);
    if (!buffer) {
        return twin_fail_memory();
    }
    bool shares = self->wraps_buffers && size;
    twin_rpc_exchange exchange = {.kind = TWIN_REQUEST_BUFFER_CREATE,
                                  .request = {.offset = shares, .size = size},
                                  .shared = shares ? &buffer->shared : NULL};
    twin_status status = shares ? twin_shared_create(&buffer->shared, size) : TWIN_OK;
    if (status == TWIN_OK) {
        status = twin_rpc_call(&self->rpc, &exchange);
    }
    if (status != TWIN_OK) {
        buffer_destroy(backend, (twin_backend_buffer *)buffer);
        return status;
    }
    buffer->remote = exchange.reply.object;
    *out = (twin_backend_buffer *)buffer;
    return TWIN_OK;
}

/* Copies from `from` into the buffer or, where that is NULL, from the buffer to `to`. */
static twin_status buffer_transfer(proxy *self, const proxy_buffer *buffer, uint64_t offset,
                                   uint64_t size, const char *from, char *to)
{
    twin_status status = twin_rpc_status(&self->rpc);
    if (status == TWIN_OK && buffer->shared.bytes && size) {
        char *bytes = (char *)buffer->shared.bytes + offset;
        memcpy(from ? bytes : to, from ? from : bytes, size);
        return TWIN_OK;
    }
    for (uint64_t done = 0; done < size && status == TWIN_OK; done += TWIN_WINDOW_BYTES) {
        uint64_t part = size - done < TWIN_WINDOW_BYTES ? size - done : TWIN_WINDOW_BYTES;
        twin_rpc_exchange exchange = {
            .kind = from ? TWIN_REQUEST_BUFFER_WRITE : TWIN_REQUEST_BUFFER_READ,
            .request = {.object = buffer->remote, .offset = offset + done, .size = part}};
        if (from) {
            memcpy(self->window.bytes, from + done, part);
        }
        status = twin_rpc_call(&self->rpc, &exchange);
        if (to && status == TWIN_OK) {
            memcpy(to + done, self->window.bytes, part);
        }
    }
    return status;
}

static twin_status buffer_write(twin_backend *backend, twin_backend_buffer *buffer, uint64_t offset,
                                uint64_t size, const void *bytes)
{
    return buffer_transfer((proxy *)backend, (proxy_buffer *)buffer, offset, size, bytes, NULL);
}

static twin_status buffer_read(twin_backend *backend, twin_backend_buffer *buffer, uint64_t offset,
                               uint64_t size, void *bytes)
{
    return buffer_transfer((proxy *)backend, (proxy_buffer *)buffer, offset, size, NULL, bytes);
}

static twin_status buffer_copy(twin_backend *backend, twin_backend_buffer *to,
                               const twin_region *to_region, twin_backend_buffer *from,
                               const twin_region *from_region, const uint64_t extent[3])
{
    twin_wire_copy copy = {((proxy_buffer *)from)->remote,
                           *to_region,
                           *from_region,
                           {extent[0], extent[1], extent[2]}};
    twin_rpc_exchange exchange = {.kind = TWIN_REQUEST_BUFFER_COPY,
                                  .request = {.object = ((proxy_buffer *)to)->remote}};
    twin_wire_put_bytes(&exchange.body, &copy, sizeof copy);
    return twin_rpc_call(&((proxy *)backend)->rpc, &exchange);
}

/* A program's handle is its address in the worker, and is never followed here. */
static twin_status program_build(twin_backend *backend, twin_backend_program **out,
                                 const twin_source *source, twin_text *log)
{
    twin_rpc_exchange exchange = {.kind = TWIN_REQUEST_PROGRAM_BUILD, .text = log};
    twin_wire_put_source(&exchange.body, source);
    twin_status status = twin_rpc_call(&((proxy *)backend)->rpc, &exchange);
    *out = status == TWIN_OK ? exchange.reply.object : NULL;
    return status;
}

static void program_destroy(twin_backend *backend, twin_backend_program *program)
{
    remote_destroy((proxy *)backend, TWIN_REQUEST_PROGRAM_DESTROY, program);
}

static twin_status kernel_limits(twin_backend *backend, twin_backend_program *program,
                                 const char *kernel, twin_kernel_limits *out)
{
    twin_rpc_exchange exchange = {.kind = TWIN_REQUEST_KERNEL_LIMITS,
                                  .request = {.object = program}};
    twin_wire_put_string(&exchange.body, kernel);
    return exchange_record((proxy *)backend, &exchange, out, sizeof *out);
}

static void put_launch(twin_text *body, const twin_call *call, twin_backend_buffer *const *buffers)
{
    const twin_arg *args = call->args;
    size_t count = 0;
    for (size_t i = 0; i < call->arg_count; i++) {
        count =
            twin_arg_has_memory(&args[i]) && args[i].memory >= count ? args[i].memory + 1 : count;
    }
    void **remotes = calloc(count + 1, sizeof(void *));
    if (!remotes) {
        body->failed = true;
        return;
    }
    for (size_t i = 0; i < call->arg_count; i++) {
        if (twin_arg_has_memory(&args[i])) {
            remotes[args[i].memory] = ((proxy_buffer *)buffers[args[i].memory])->remote;
        }
    }
    twin_wire_put_call(body, call);
    twin_wire_put_bytes(body, (const void *)remotes, count * sizeof(void *));
    free((void *)remotes);
}

/* A driver that sleeps before it starts a kernel is not compiling it. */
static double busy_part(twin_child *child, double delay, double asked, double worked)
{
    if (delay <= SHORT_DELAY_SECONDS) {
        return delay;
    }
    const double busy = (twin_child_cpu_seconds(child) - worked) * twin_machine_slowdown();
    return BUSY_MARGIN * busy >= fmin(delay, twin_clock_now() - asked) ? delay : busy;
}

static twin_status launch(twin_backend *backend, twin_backend_program *program,
                          const twin_call *call, twin_backend_buffer *const *buffers,
                          twin_launch_output *output)
{
    twin_rpc *rpc = &((proxy *)backend)->rpc;
    twin_wire_window *window = ((proxy *)backend)->window.bytes;
    const double asked = twin_clock_now(), worked = twin_child_cpu_seconds(rpc->child);
    window->started = asked;
    twin_rpc_exchange exchange = {.kind = TWIN_REQUEST_LAUNCH,
                                  .request = {.object = program},
                                  .text = output ? &output->printed : NULL};
    put_launch(&exchange.body, call, buffers);
    twin_status status = twin_rpc_call(rpc, &exchange);
    twin_text *printed = twin_child_output(rpc->child);
    if (output) {
        twin_text_append(&output->printed, printed->data, printed->length);
        output->seconds = exchange.reply.seconds;
        output->delay = busy_part(rpc->child, fmax(0, window->started - asked), asked, worked);
    }
    twin_text_release(printed);
    return status;
}

static twin_status enqueue(twin_backend *backend, twin_backend_program *program,
                           const twin_call *call, twin_backend_buffer *const *buffers)
{
    twin_rpc *rpc = &((proxy *)backend)->rpc;
    twin_wire_put_bytes(&rpc->queued, (void *)&program, sizeof(void *));
    put_launch(&rpc->queued, call, buffers);
    return twin_rpc_offer_queued(rpc);
}

static twin_status finish(twin_backend *backend)
{
    return twin_rpc_call(&((proxy *)backend)->rpc,
                         &(twin_rpc_exchange){.kind = TWIN_REQUEST_FINISH});
}

twin_status twin_worker_inspect(twin_backend *worker, twin_backend_program *program,
                                const twin_call *call, twin_backend_buffer *const *buffers,
                                const void *question, size_t size, twin_text *answer)
{
    twin_rpc_exchange exchange = {
        .kind = TWIN_REQUEST_INSPECT, .request = {.object = program}, .text = answer};
    put_launch(&exchange.body, call, buffers);
    twin_wire_put_bytes(&exchange.body, question, size);
    twin_status status = twin_rpc_call(&((proxy *)worker)->rpc, &exchange);
    return status == TWIN_OK ? twin_text_status(answer) : status;
}

static const twin_backend_ops proxy_ops = {
    .close = proxy_close,
    .buffer_create = buffer_create,
    .buffer_destroy = buffer_destroy,
    .buffer_write = buffer_write,
    .buffer_read = buffer_read,
    .program_build = program_build,
    .program_destroy = program_destroy,
    .kernel_limits = kernel_limits,
    .launch = launch,
};

static twin_status proxy_open(twin_backend **out, const twin_worker_options *options,
                              const char *library, twin_rpc_exchange *exchange)
{
    proxy *self = calloc(1, sizeof *self);
    if (!self) {
        return twin_fail_memory();
    }
    twin_wire_opened opened;
    exchange->shared = &self->window;
    twin_status status = twin_rpc_open(&self->rpc, options, library);
    if (status == TWIN_OK) {
        status = twin_shared_create(&self->window, sizeof(twin_wire_window));
    }
    if (status == TWIN_OK) {
        status = exchange_record(self, exchange, &opened, sizeof opened);
    }
    if (status != TWIN_OK) {
        proxy_close(&self->backend);
        return status;
    }
    self->ops = proxy_ops;
    self->ops.buffer_copy = opened.copies_buffers ? buffer_copy : NULL;
    self->ops.enqueue = opened.enqueues ? enqueue : NULL;
    self->ops.finish = opened.enqueues ? finish : NULL;
    self->backend = (twin_backend){&self->ops, opened.profile};
    self->wraps_buffers = opened.wraps_buffers;
    *out = &self->backend;
    return TWIN_OK;
}

twin_status twin_worker_open_device(twin_backend **out, const twin_worker_options *options,
                                    const twin_device_entry *device)
{
    *out = NULL;
    twin_text library = {0};
    twin_rpc_exchange exchange = {.kind = TWIN_REQUEST_OPEN_DEVICE,
                                  .request = {.offset = device->index}};
    twin_status status =
        device->driver[0] ? twin_driver_library(device->driver, &library) : TWIN_OK;
    if (status == TWIN_OK) {
        status = proxy_open(out, options, library.data, &exchange);
    }
    twin_text_release(&library);
    return status;
}

twin_status twin_worker_open(twin_backend **out, const twin_worker_options *options,
                             const void *blob, size_t size)
{
    *out = NULL;
    twin_rpc_exchange exchange = {.kind = TWIN_REQUEST_OPEN_OTHER};
    twin_wire_put_bytes(&exchange.body, blob, size);
    twin_status status = proxy_open(out, options, NULL, &exchange);
    twin_text_release(&exchange.body);
    return status;
}

bool twin_worker_is_lost(const twin_backend *worker)
{
    return ((const proxy *)worker)->rpc.loss != TWIN_OK;
}

void twin_worker_set_time_limit(twin_backend *worker, double seconds)
{
    ((proxy *)worker)->rpc.seconds = seconds;
}

void twin_worker_set_extension(twin_backend *worker, double (*extend)(void *context), void *context)
{
    ((proxy *)worker)->rpc.extend = extend;
    ((proxy *)worker)->rpc.extend_context = context;
}
