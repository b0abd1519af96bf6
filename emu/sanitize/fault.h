/* What the sanitizers find. */
#ifndef TWIN_EMU_SANITIZE_FAULT_H
#define TWIN_EMU_SANITIZE_FAULT_H

#include "core/type.h"

enum {
    TWIN_MOST_FAULTS = 200
};

/* One of the statements that take part in a fault. */
typedef struct twin_fault_site {
    twin_place place;
    const char *function, *statement; /* never NULL */
    const char *action;               /* "written by work-item 3 of group 0" */
} twin_fault_site;

/* What a breach of the rules can do to this launch's result. */
typedef enum twin_harm {
    TWIN_HARM_ANY,          /* it is an error */
    TWIN_HARM_IF_EXPLOITED, /* only by way of an optimiser: a warning while the outputs agree */
    TWIN_HARM_NONE          /* provably nothing: a warning */
} twin_harm;

/* What is wrong at one place, as it was first met. */
typedef struct twin_fault {
    /* data-race, out-of-bounds, uninitialized, misaligned, barrier-divergence, index-overflow,
     * undefined-value, implementation-defined, forward-progress or hang. */
    twin_finding_kind kind;
    const char *message;  /* one line: "data race on local `tmp[3]`" */
    const char *variable; /* "tmp", or "" */
    twin_fault_site sites[2];
    size_t site_count;
    uint32_t racing_read; /* of a race with a plain read: 1 more than the number of its site */
    bool is_volatile; /* a race in one group that lock-step may cure: by `volatile`, or by fences */
    twin_harm harm;
} twin_fault;

#endif
