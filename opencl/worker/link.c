/* Starting a worker, talking to it, and saying how it was lost. */
#include "opencl/worker/link.h"

#include "core/arena.h"

#include <stdlib.h>
#include <string.h>

enum {
    LAST_WORDS_BYTES = 1000
};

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
};

twin_status twin_link_open(twin_link *link, const twin_worker_options *options, const char *library)
{
    *link = (twin_link){.seconds = options->seconds};
    if (!library) {
        return twin_child_start(&link->child, options->command, NULL);
    }
    /* ocl-icd takes a library in the first. Khronos's loader finds no folder there, and takes the
     * library in the second. ocl-icd 2.3.5 takes both, and opencl/list.c drops the repeat. */
    twin_arena arena = {0};
    const char *environment[] = {twin_arena_format(&arena, "OCL_ICD_VENDORS=%s", library),
                                 twin_arena_format(&arena, "OCL_ICD_FILENAMES=%s", library), NULL};
    twin_status status = environment[0] && environment[1]
                             ? twin_child_start(&link->child, options->command, environment)
                             : twin_fail_memory();
    twin_arena_release(&arena);
    return status;
}

void twin_link_close(twin_link *link)
{
    twin_child_destroy(link->child);
    twin_text_release(&link->loss_message);
}

twin_status twin_link_status(const twin_link *link)
{
    return link->loss == TWIN_OK
               ? TWIN_OK
               : twin_fail(link->loss, "%s", twin_text_string(&link->loss_message));
}

/* `text` may be NULL. */
static twin_status text_receive(twin_link *link, twin_text *text, uint64_t size, double deadline)
{
    char block[16384];
    twin_status status = TWIN_OK;
    while (size && status == TWIN_OK) {
        size_t count = size < sizeof block ? size : sizeof block;
        status = twin_child_receive(link->child, block, count, deadline);
        if (status == TWIN_OK && text) {
            twin_text_append(text, block, count);
        }
        size -= count;
    }
    return status;
}

/* Fails only if the worker is lost. */
static twin_status converse(twin_link *link, twin_exchange *exchange, twin_text *message)
{
    twin_request *request = &exchange->request;
    const twin_reply *reply = &exchange->reply;
    double deadline = twin_clock_deadline(link->seconds);
    request->signature = twin_wire_signature();
    request->body_size = exchange->body.length;
    twin_status status =
        twin_child_send(link->child, request, sizeof *request, exchange->shared, deadline);
    if (status == TWIN_OK) {
        status =
            twin_child_send(link->child, exchange->body.data, request->body_size, NULL, deadline);
    }
    link->granted = 0;
    if (status == TWIN_OK && link->more && !twin_child_answers(link->child, deadline)) {
        link->granted = link->more(link->more_context);
        deadline = twin_clock_now() + link->granted;
    }
    if (status == TWIN_OK) {
        status = twin_child_receive(link->child, &exchange->reply, sizeof *reply, deadline);
    }
    if (status == TWIN_OK && reply->signature != request->signature) {
        status = twin_fail(TWIN_ERR_CRASH, "the process sent a damaged reply");
    }
    if (status == TWIN_OK) {
        status = text_receive(link, message, reply->message_size, deadline);
    }
    return status == TWIN_OK ? text_receive(link, exchange->text, reply->text_size, deadline)
                             : status;
}

static void add_last_words(twin_text *message, const twin_text *errors)
{
    const char *text = twin_text_string(errors);
    size_t end = errors->length;
    while (end && strchr(" \r\n", text[end - 1])) {
        end--;
    }
    size_t start = end > LAST_WORDS_BYTES ? end - LAST_WORDS_BYTES : 0;
    if (end) {
        twin_text_format(message, "\nIts last output:\n%.*s", (int)(end - start), text + start);
    }
}

static void link_lose(twin_link *link, twin_status loss, const char *stage)
{
    link->loss = loss;
    if (loss == TWIN_ERR_TIMEOUT) {
        twin_text_format(&link->loss_message, "the process was still %s after %g s, and was killed",
                         stage, link->seconds + link->granted);
    } else {
        twin_text_format(&link->loss_message, "%s while %s", twin_last_error(), stage);
        add_last_words(&link->loss_message, twin_child_errors(link->child));
    }
}

twin_status twin_link_exchange(twin_link *link, twin_exchange *exchange)
{
    twin_text message = {0};
    twin_status status = twin_link_status(link);
    if (status == TWIN_OK) {
        status = twin_text_status(&exchange->body);
    }
    if (status == TWIN_OK) {
        twin_text_release(twin_child_output(link->child));
        twin_text_release(twin_child_errors(link->child));
        status = converse(link, exchange, &message);
        if (status != TWIN_OK) {
            link_lose(link, status, stages[exchange->request.kind]);
            status = twin_link_status(link);
        } else if (exchange->reply.status != TWIN_OK) {
            status =
                twin_fail((twin_status)exchange->reply.status, "%s", twin_text_string(&message));
        }
    }
    twin_text_release(&message);
    twin_text_release(&exchange->body);
    return status;
}
