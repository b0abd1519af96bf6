/* The worker's side: answers requests with one back end, until the parent is gone. */
#include "opencl/worker.h"

#include "core/os/library.h"
#include "core/os/memory.h"
#include "core/os/process.h"
#include "opencl/loader.h"
#include "opencl/worker/wire.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct server {
    const twin_worker_service *service;
    twin_channel channel;
    twin_backend *backend;
    twin_shared window;
    twin_status queue_status; /* the first failure of a queued launch */
    twin_text queue_error;

    /* The exchange in hand. A handler that keeps the shared memory clears it. */
    twin_message message;
    twin_request request;
    char *cursor;
    twin_reply reply;
    twin_text text;
} server;

typedef struct served_buffer {
    twin_backend_buffer *buffer;
    twin_shared shared;
} served_buffer;

static twin_shared shared_take(server *s)
{
    twin_shared taken = s->message.shared;
    s->message.shared = (twin_shared){0};
    return taken;
}

static twin_status serve_list(server *s)
{
    twin_device_list list;
    twin_status status = twin_device_list_create(&list);
    twin_text_append(&s->text, list.devices, list.count * sizeof *list.devices);
    if (list.failure_count) {
        status = twin_fail(list.failures[0].status, "%s", list.failures[0].message);
    } else if (status == TWIN_OK && list.count == 0 && twin_cl_load()) {
        /* The loader passes over a library that it cannot load without saying why. */
        twin_library *library;
        status = twin_library_open(&library, twin_wire_take_string(&s->cursor));
    }
    twin_device_list_release(&list);
    return status;
}

static twin_status serve_opened(server *s, twin_status status, bool wraps_buffers)
{
    if (status != TWIN_OK) {
        return status;
    }
    s->window = shared_take(s);
    twin_wire_opened opened = {s->backend->profile, wraps_buffers,
                               s->backend->ops->buffer_copy != NULL,
                               s->backend->ops->enqueue != NULL};
    twin_text_append(&s->text, &opened, sizeof opened);
    return s->window.bytes ? TWIN_OK : twin_fail_memory();
}

static twin_status serve_open_device(server *s)
{
    twin_status status =
        serve_opened(s, twin_device_open(&s->backend, (uint32_t)s->request.offset), false);
    if (status == TWIN_OK) {
        twin_device_watch_starts(s->backend, &((twin_wire_window *)s->window.bytes)->started);
    }
    return status;
}

static twin_status serve_open_other(server *s)
{
    if (!s->service->open) {
        return twin_fail(TWIN_ERR_UNSUPPORTED, "this worker offers only real devices");
    }
    size_t size;
    const void *blob = twin_wire_take_bytes(&s->cursor, &size);
    return serve_opened(s, s->service->open(&s->backend, blob, size),
                        s->service->buffer_wrap != NULL);
}

/* `offset` says whether memory was sent. */
static twin_status serve_buffer_create(server *s)
{
    if (s->request.offset && !s->message.shared.bytes) {
        return twin_fail_memory();
    }
    served_buffer *served = malloc(sizeof *served);
    if (!served) {
        return twin_fail_memory();
    }
    uint64_t size = s->request.size;
    twin_status status =
        s->message.shared.bytes
            ? s->service->buffer_wrap(&served->buffer, s->message.shared.bytes, size)
            : s->backend->ops->buffer_create(s->backend, &served->buffer, size);
    if (status != TWIN_OK) {
        free(served);
        return status;
    }
    served->shared = shared_take(s);
    s->reply.object = served;
    return TWIN_OK;
}

static twin_status serve_buffer_destroy(server *s)
{
    served_buffer *served = s->request.object;
    s->backend->ops->buffer_destroy(s->backend, served->buffer);
    twin_shared_release(&served->shared);
    free(served);
    return TWIN_OK;
}

static twin_status serve_buffer_write(server *s)
{
    const served_buffer *served = s->request.object;
    return s->backend->ops->buffer_write(s->backend, served->buffer, s->request.offset,
                                         s->request.size, s->window.bytes);
}

static twin_status serve_buffer_read(server *s)
{
    const served_buffer *served = s->request.object;
    return s->backend->ops->buffer_read(s->backend, served->buffer, s->request.offset,
                                        s->request.size, s->window.bytes);
}

static twin_status serve_buffer_copy(server *s)
{
    const twin_wire_copy *copy = twin_wire_take_bytes(&s->cursor, NULL);
    const served_buffer *to = s->request.object, *from = copy->from;
    return s->backend->ops->buffer_copy(s->backend, to->buffer, &copy->to_region, from->buffer,
                                        &copy->from_region, copy->extent);
}

static twin_status serve_program_build(server *s)
{
    twin_backend_program *program = NULL;
    twin_status status = s->backend->ops->program_build(
        s->backend, &program, twin_wire_take_source(&s->cursor), &s->text);
    s->reply.object = program;
    return status;
}

static twin_status serve_program_destroy(server *s)
{
    s->backend->ops->program_destroy(s->backend, s->request.object);
    return TWIN_OK;
}

static twin_status serve_kernel_limits(server *s)
{
    twin_kernel_limits limits = {0};
    twin_status status = s->backend->ops->kernel_limits(s->backend, s->request.object,
                                                        twin_wire_take_string(&s->cursor), &limits);
    twin_text_append(&s->text, &limits, sizeof limits);
    return status;
}

/* Turns the list of our records, in place, into the back end's. */
static twin_backend_buffer *const *buffers_take(char **cursor)
{
    size_t size;
    twin_backend_buffer **buffers = twin_wire_take_bytes(cursor, &size);
    for (size_t i = 0; i < size / sizeof(void *); i++) {
        buffers[i] = buffers[i] ? ((served_buffer *)buffers[i])->buffer : NULL;
    }
    return buffers;
}

static twin_status serve_launch(server *s)
{
    const twin_call *call = twin_wire_take_call(&s->cursor);
    twin_launch_output output = {0};
    twin_status status = s->backend->ops->launch(s->backend, s->request.object, call,
                                                 buffers_take(&s->cursor), &output);
    s->text = output.printed;
    s->reply.seconds = output.seconds;
    return status;
}

static twin_status serve_enqueue(server *s)
{
    while (s->queue_status == TWIN_OK && s->cursor < s->message.body + s->message.size) {
        twin_backend_program **program = twin_wire_take_bytes(&s->cursor, NULL);
        const twin_call *call = twin_wire_take_call(&s->cursor);
        s->queue_status =
            s->backend->ops->enqueue(s->backend, *program, call, buffers_take(&s->cursor));
        if (s->queue_status != TWIN_OK) {
            twin_text_format(&s->queue_error, "the queued kernel %s: %s", call->kernel,
                             twin_last_error());
        }
    }
    return s->queue_status;
}

static twin_status serve_finish(server *s)
{
    return s->backend->ops->finish(s->backend);
}

static twin_status serve_inspect(server *s)
{
    if (!s->service->inspect) {
        return twin_fail(TWIN_ERR_UNSUPPORTED, "this worker inspects no launches");
    }
    const twin_call *call = twin_wire_take_call(&s->cursor);
    twin_backend_buffer *const *buffers = buffers_take(&s->cursor);
    size_t size;
    const void *question = twin_wire_take_bytes(&s->cursor, &size);
    return s->service->inspect(s->backend, s->request.object, call, buffers, question, size,
                               &s->text);
}

static twin_status (*const handlers[TWIN_REQUEST_COUNT])(server *s) = {
    [TWIN_REQUEST_LIST] = serve_list,
    [TWIN_REQUEST_OPEN_DEVICE] = serve_open_device,
    [TWIN_REQUEST_OPEN_OTHER] = serve_open_other,
    [TWIN_REQUEST_BUFFER_CREATE] = serve_buffer_create,
    [TWIN_REQUEST_BUFFER_DESTROY] = serve_buffer_destroy,
    [TWIN_REQUEST_BUFFER_WRITE] = serve_buffer_write,
    [TWIN_REQUEST_BUFFER_READ] = serve_buffer_read,
    [TWIN_REQUEST_BUFFER_COPY] = serve_buffer_copy,
    [TWIN_REQUEST_PROGRAM_BUILD] = serve_program_build,
    [TWIN_REQUEST_PROGRAM_DESTROY] = serve_program_destroy,
    [TWIN_REQUEST_KERNEL_LIMITS] = serve_kernel_limits,
    [TWIN_REQUEST_LAUNCH] = serve_launch,
    [TWIN_REQUEST_INSPECT] = serve_inspect,
    [TWIN_REQUEST_ENQUEUE] = serve_enqueue,
    [TWIN_REQUEST_FINISH] = serve_finish,
};

static twin_text write_reply(server *s, twin_status outcome, size_t text_size)
{
    twin_text body = {0};
    const char *message = outcome == TWIN_OK ? "" : twin_last_error();
    s->reply.status = outcome;
    s->reply.message_size = strlen(message);
    s->reply.text_size = text_size;
    twin_text_append(&body, &s->reply, sizeof s->reply);
    twin_text_add(&body, message);
    twin_text_append(&body, s->text.data, text_size);
    return body;
}

static twin_status send_reply(server *s, twin_status outcome)
{
    outcome = outcome == TWIN_OK ? twin_text_status(&s->text) : outcome;
    twin_text body = write_reply(s, outcome, s->text.length);

    /* A driver's printf has to be in the pipe before the parent sees the reply. */
    fflush(stdout);
    twin_status status = twin_channel_send(&s->channel, s->message.kind, &body, NULL, INFINITY);

    /* Nothing has been sent then. To exit instead would look like a crash of the driver. */
    if (status == TWIN_ERR_MEMORY) {
        body = write_reply(s, status, 0);
        status = twin_channel_send(&s->channel, s->message.kind, &body, NULL, INFINITY);
    }
    return status;
}

static twin_status answer(server *s)
{
    twin_status outcome = s->queue_status == TWIN_OK
                              ? handlers[s->message.kind](s)
                              : twin_fail(s->queue_status, "%s", twin_text_string(&s->queue_error));
    return s->message.kind == TWIN_REQUEST_ENQUEUE ? TWIN_OK : send_reply(s, outcome);
}

static twin_status serve_one(server *s)
{
    twin_status status = twin_channel_receive(&s->channel, &s->message, INFINITY);
    if (status != TWIN_OK) {
        return status;
    }
    s->cursor = s->message.body;
    s->request = *(twin_request *)twin_wire_take_bytes(&s->cursor, NULL);
    s->reply = (twin_reply){0};
    status = s->request.signature == twin_wire_signature() && s->message.kind < TWIN_REQUEST_COUNT
                 ? answer(s)
                 : twin_fail(TWIN_ERR_UNSUPPORTED, "this worker is from another version of cltwin");
    twin_message_release(&s->message);
    twin_text_release(&s->text);
    return status;
}

twin_status twin_worker_serve(const twin_worker_service *service)
{
    server s = {.service = service};
    twin_status status = twin_channel_inherit(&s.channel, NULL);
    twin_process_expect_crashes();
    while (status == TWIN_OK) {
        status = serve_one(&s);
    }
    twin_text_release(&s.queue_error);
    return status;
}
