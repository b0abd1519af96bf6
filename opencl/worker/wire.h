/* What a parent and its worker say to each other. Both are the same build of cltwin on the same
 * machine, so records travel as they lie in memory, and a worker's objects go by their addresses.
 * Each request gets one reply, but for TWIN_REQUEST_ENQUEUE: after that has failed, the replies to
 * all later requests give its failure. */
#ifndef TWIN_OPENCL_WORKER_WIRE_H
#define TWIN_OPENCL_WORKER_WIRE_H

#include "core/backend.h"

/* The kinds of message from the parent. Each body is a twin_request and then the items named here,
 * and `->` says what the reply's text holds. */
typedef enum twin_request_kind {
    TWIN_REQUEST_LIST,        /* the driver's library -> twin_device_entry records */
    TWIN_REQUEST_OPEN_DEVICE, /* (`offset` is its index) -> twin_wire_opened */
    TWIN_REQUEST_OPEN_OTHER,  /* the blob -> twin_wire_opened */
    TWIN_REQUEST_BUFFER_CREATE,
    TWIN_REQUEST_BUFFER_DESTROY,
    TWIN_REQUEST_BUFFER_WRITE, /* the bytes are in the window */
    TWIN_REQUEST_BUFFER_READ,
    TWIN_REQUEST_BUFFER_COPY,   /* a twin_wire_copy; `object` is the target */
    TWIN_REQUEST_PROGRAM_BUILD, /* a source -> the log */
    TWIN_REQUEST_PROGRAM_DESTROY,
    TWIN_REQUEST_KERNEL_LIMITS, /* the kernel's name -> twin_kernel_limits */
    TWIN_REQUEST_LAUNCH,        /* a call and its buffers -> what it printed */
    TWIN_REQUEST_INSPECT,       /* a call, its buffers and a question -> the answer */
    TWIN_REQUEST_ENQUEUE,       /* any number of launches: a program, a call and its buffers */
    TWIN_REQUEST_FINISH,
    TWIN_REQUEST_COUNT
} twin_request_kind;

/* Shared memory comes with the two requests to open, as the twin_wire_window through which
 * buffers are copied, and with the request to create a buffer if the worker wraps them. */
typedef struct twin_request {
    uint64_t signature;
    void *object; /* the buffer or program */
    uint64_t offset, size;
} twin_request;

/* The error message and the text follow. */
typedef struct twin_reply {
    uint64_t status;
    void *object; /* what was created */
    double seconds;
    uint64_t message_size, text_size;
} twin_reply;

enum {
    TWIN_WINDOW_BYTES = 8 << 20
};

typedef struct twin_wire_window {
    unsigned char bytes[TWIN_WINDOW_BYTES];
    _Atomic double started; /* see twin_device_watch_starts() */
} twin_wire_window;

typedef struct twin_wire_opened {
    twin_profile profile;
    bool wraps_buffers, copies_buffers, enqueues;
} twin_wire_opened;

typedef struct twin_wire_copy {
    void *from;
    twin_region to_region, from_region;
    uint64_t extent[3];
} twin_wire_copy;

/* Differs between builds that would misread each other. */
uint64_t twin_wire_signature(void);

void twin_wire_put_bytes(twin_text *body, const void *bytes, uint64_t size);
void twin_wire_put_string(twin_text *body, const char *string);
void twin_wire_put_source(twin_text *body, const twin_source *source);
void twin_wire_put_call(twin_text *body, const twin_call *call);

/* Each takes what its `put` wrote and moves the cursor past it. The body must be aligned for any
 * type; what is taken lies in it, and is aligned likewise. `size` may be NULL. */
void *twin_wire_take_bytes(char **cursor, size_t *size);
const char *twin_wire_take_string(char **cursor);
const twin_source *twin_wire_take_source(char **cursor);
const twin_call *twin_wire_take_call(char **cursor);

#endif
