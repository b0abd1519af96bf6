/* Starting a worker, talking to it, and saying how it was lost. */
#include "opencl/worker/rpc.h"

#include "core/arena.h"
#include "core/os/machine.h"

#include <stdlib.h>
#include <string.h>

enum {
    LAST_OUTPUT_BYTES = 1000,
    MOST_QUEUED_BYTES = 32 << 10
};

/* Waking the worker costs more than a small launch, so launches that follow within this time go
 * together. */
static const double burst_seconds = 100e-6;

static const char *const stages[TWIN_REQUEST_COUNT] = {
    [TWIN_REQUEST_LIST] = "listing devices",
    [TWIN_REQUEST_OPEN_DEVICE] = "opening the device",
    [TWIN_REQUEST_OPEN_OTHER] = "starting",
    [TWIN_REQUEST_BUFFER_CREATE] = "creating a buffer",
    [TWIN_REQUEST_BUFFER_DESTROY] = "releasing a buffer",
    [TWIN_REQUEST_BUFFER_WRITE] = "writing a buffer",
    [TWIN_REQUEST_BUFFER_READ] = "reading a buffer",
    [TWIN_REQUEST_BUFFER_COPY] = "copying a buffer",
    [TWIN_REQUEST_PROGRAM_BUILD] = "building the program",
    [TWIN_REQUEST_PROGRAM_DESTROY] = "releasing a program",
    [TWIN_REQUEST_KERNEL_LIMITS] = "creating the kernel",
    [TWIN_REQUEST_LAUNCH] = "running the kernel",
    [TWIN_REQUEST_INSPECT] = "checking the kernel",
    [TWIN_REQUEST_ENQUEUE] = "running queued kernels",
    [TWIN_REQUEST_FINISH] = "running queued kernels",
};

twin_status twin_rpc_open(twin_rpc *rpc, const twin_worker_options *options, const char *library)
{
    *rpc = (twin_rpc){.seconds = options->seconds};
    if (!library) {
        return twin_child_start(&rpc->child, options->command, NULL);
    }
    /* ocl-icd takes a library in the first. Khronos's loader finds no folder there, and takes the
     * library in the second. ocl-icd 2.3.5 takes both, and opencl/list.c drops the repeat. */
    twin_arena arena = {0};
    size_t count = 0;
    while (options->environment && options->environment[count]) {
        count++;
    }
    const char **environment = TWIN_NEW_ARRAY(&arena, const char *, count + 3);
    if (environment) {
        environment[0] = twin_arena_format(&arena, "OCL_ICD_VENDORS=%s", library);
        environment[1] = twin_arena_format(&arena, "OCL_ICD_FILENAMES=%s", library);
        for (size_t i = 0; i < count; i++) {
            environment[2 + i] = options->environment[i];
        }
    }
    twin_status status = environment && environment[0] && environment[1]
                             ? twin_child_start(&rpc->child, options->command, environment)
                             : twin_fail_memory();
    twin_arena_release(&arena);
    return status;
}

void twin_rpc_close(twin_rpc *rpc)
{
    twin_child_destroy(rpc->child);
    twin_text_release(&rpc->queued);
    twin_text_release(&rpc->loss_message);
}

twin_status twin_rpc_status(const twin_rpc *rpc)
{
    return rpc->loss == TWIN_OK ? TWIN_OK
                                : twin_fail(rpc->loss, "%s", twin_text_string(&rpc->loss_message));
}

static twin_text request_write(twin_rpc_exchange *exchange)
{
    twin_text request = {.failed = exchange->body.failed};
    exchange->request.signature = twin_wire_signature();
    twin_wire_put_bytes(&request, &exchange->request, sizeof exchange->request);
    twin_text_append(&request, exchange->body.data, exchange->body.length);
    twin_text_release(&exchange->body);
    return request;
}

static twin_status queued_send(twin_rpc *rpc, double deadline)
{
    if (!rpc->queued.length && !rpc->queued.failed) {
        return TWIN_OK;
    }
    twin_text request = request_write(&(twin_rpc_exchange){.body = rpc->queued});
    rpc->queued = (twin_text){0};
    return twin_channel_send(twin_child_channel(rpc->child), TWIN_REQUEST_ENQUEUE, &request, NULL,
                             deadline);
}

/* After a failure the worker is lost. */
static twin_status send_and_receive(twin_rpc *rpc, twin_rpc_exchange *exchange, twin_text *request,
                                    twin_message *reply)
{
    const twin_channel *channel = twin_child_channel(rpc->child);
    double deadline = twin_clock_deadline(rpc->seconds);
    twin_status status = queued_send(rpc, deadline);
    if (status == TWIN_OK) {
        status = twin_channel_send(channel, exchange->kind, request, exchange->shared, deadline);
    }
    twin_text_release(request);
    rpc->extension = 0;
    if (status == TWIN_OK && rpc->extend && !twin_channel_await(channel, false, deadline)) {
        rpc->extension = rpc->extend(rpc->extend_context);
        deadline = twin_clock_now() + rpc->extension;
    }
    return status == TWIN_OK ? twin_channel_receive(channel, reply, deadline) : status;
}

/* A driver may have damaged the worker's memory, so the sizes in its reply are not trusted. */
static twin_status read_reply(twin_rpc_exchange *exchange, const twin_message *message)
{
    twin_reply *reply = &exchange->reply;
    const uint64_t rest = message->size - sizeof *reply;
    memcpy(reply, message->body, message->size < sizeof *reply ? 0 : sizeof *reply);
    if (message->size < sizeof *reply || reply->message_size > rest ||
        reply->text_size != rest - reply->message_size) {
        return twin_fail(TWIN_ERR_IO, "the process sent a damaged reply");
    }
    const char *words = message->body + sizeof *reply;
    if (exchange->text) {
        twin_text_append(exchange->text, words + reply->message_size, reply->text_size);
    }
    return reply->status == TWIN_OK
               ? TWIN_OK
               : twin_fail((twin_status)reply->status, "%.*s", (int)reply->message_size, words);
}

static void add_last_output(twin_text *message, const twin_text *errors)
{
    const char *text = twin_text_string(errors);
    size_t end = errors->length;
    while (end && strchr(" \r\n", text[end - 1])) {
        end--;
    }
    size_t start = end > LAST_OUTPUT_BYTES ? end - LAST_OUTPUT_BYTES : 0;
    if (end) {
        twin_text_format(message, "\nIts last output:\n%.*s", (int)(end - start), text + start);
    }
}

static void note_loss(twin_rpc *rpc, twin_status loss, const char *stage)
{
    twin_child_kill(rpc->child);
    rpc->loss = loss == TWIN_ERR_CRASH ? twin_child_fail(rpc->child, "the process") : loss;
    if (loss == TWIN_ERR_TIMEOUT) {
        twin_text_format(&rpc->loss_message, "the process was still %s after %g s, and was killed",
                         stage, rpc->seconds + rpc->extension);
    } else {
        twin_text_format(&rpc->loss_message, "%s while %s", twin_last_error(), stage);
        add_last_output(&rpc->loss_message, twin_child_errors(rpc->child));
    }
}

twin_status twin_rpc_offer_queued(twin_rpc *rpc)
{
    if (rpc->loss == TWIN_OK &&
        (twin_clock_now() >= rpc->next_sending || rpc->queued.length > MOST_QUEUED_BYTES)) {
        twin_status status = queued_send(rpc, twin_clock_deadline(rpc->seconds));
        if (status != TWIN_OK) {
            note_loss(rpc, status, stages[TWIN_REQUEST_ENQUEUE]);
        }
        rpc->next_sending = twin_clock_deadline(burst_seconds);
    }
    return twin_rpc_status(rpc);
}

twin_status twin_rpc_call(twin_rpc *rpc, twin_rpc_exchange *exchange)
{
    twin_text request = request_write(exchange);
    twin_status status = twin_rpc_status(rpc);
    status = status == TWIN_OK ? twin_text_status(&request) : status;
    if (status != TWIN_OK) {
        twin_text_release(&request);
        return status;
    }
    twin_text_release(twin_child_output(rpc->child));
    twin_text_release(twin_child_errors(rpc->child));
    twin_message reply;
    status = send_and_receive(rpc, exchange, &request, &reply);
    if (status != TWIN_OK) {
        note_loss(rpc, status, stages[exchange->kind]);
        return twin_rpc_status(rpc);
    }
    status = read_reply(exchange, &reply);
    twin_message_release(&reply);
    return status;
}
