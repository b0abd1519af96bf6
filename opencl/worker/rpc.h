/* Remote procedure calls to one worker process: a request and its reply, under a time limit. */
#ifndef TWIN_OPENCL_WORKER_RPC_H
#define TWIN_OPENCL_WORKER_RPC_H

#include "core/os/memory.h"
#include "core/os/process.h"
#include "opencl/worker.h"
#include "opencl/worker/wire.h"

typedef struct twin_rpc {
    twin_child *child;
    double seconds;
    double (*extend)(void *context); /* see twin_worker_set_extension() */
    void *extend_context;
    double extension; /* the seconds that it gave the call in hand */
    twin_text queued; /* launches that wait to be sent, as TWIN_REQUEST_ENQUEUE has them */
    double next_sending;
    twin_status loss; /* TWIN_OK while the worker lives */
    twin_text loss_message;
} twin_rpc;

typedef struct twin_rpc_exchange {
    twin_request_kind kind;
    twin_request request;
    twin_text body;      /* released by the exchange */
    twin_shared *shared; /* or NULL */
    twin_text *text;     /* where the reply's text is appended, or NULL */
    twin_reply reply;
} twin_rpc_exchange;

/* Unless `library` is NULL, the worker's ICD loader offers that driver and no other. */
twin_status twin_rpc_open(twin_rpc *rpc, const twin_worker_options *options, const char *library);
void twin_rpc_close(twin_rpc *rpc);

/* Gives the worker's own status and message, or says how it was lost, now or earlier. */
twin_status twin_rpc_call(twin_rpc *rpc, twin_rpc_exchange *exchange);

/* For after a launch has been added to `queued`. In a burst, it may wait there until the next call.
 */
twin_status twin_rpc_offer_queued(twin_rpc *rpc);

/* TWIN_OK while the worker lives. */
twin_status twin_rpc_status(const twin_rpc *rpc);

#endif
