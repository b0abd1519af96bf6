/* The parent's link to one worker process: a request and its reply, under a time limit. */
#ifndef TWIN_OPENCL_WORKER_LINK_H
#define TWIN_OPENCL_WORKER_LINK_H

#include "core/os.h"
#include "opencl/worker.h"
#include "opencl/worker/wire.h"

typedef struct twin_link {
    twin_child *child;
    double seconds;
    double (*more)(void *context); /* see twin_worker_set_patience() */
    void *more_context;
    double granted;   /* by it, for the call in hand */
    twin_status loss; /* TWIN_OK while the worker lives */
    twin_text loss_message;
} twin_link;

typedef struct twin_exchange {
    twin_request request;
    twin_text body;      /* released by the exchange */
    twin_shared *shared; /* or NULL */
    twin_text *text;     /* where the reply's text is appended, or NULL */
    twin_reply reply;
} twin_exchange;

/* Unless `library` is NULL, the worker's ICD loader offers that driver and no other. */
twin_status twin_link_open(twin_link *link, const twin_worker_options *options,
                           const char *library);
void twin_link_close(twin_link *link);

/* Gives the worker's own status and message, or says how it was lost, now or earlier. */
twin_status twin_link_exchange(twin_link *link, twin_exchange *exchange);

/* TWIN_OK while the worker lives. */
twin_status twin_link_status(const twin_link *link);

#endif
