/* The OpenCL host program. Every contender, the twin included, is a driver under it, in a worker
 * process of its own. */
#ifndef TWIN_TESTS_BENCH_HOST_H
#define TWIN_TESTS_BENCH_HOST_H

#include "opencl/worker.h"

#include <limits.h>

enum {
    BENCH_MAX_MEMORIES = 64,
    BENCH_MAX_LAUNCHES = 2000
};

/* What a worker is opened with. */
typedef struct bench_setup {
    char driver[PATH_MAX]; /* for OCL_ICD_VENDORS */
    uint32_t index;        /* among that driver's devices */
    bool plain;            /* the twin's plain emitter */
    bool avx2;             /* nothing wider */
    int threads;           /* of the twin; 0 for all */
    char cold[PATH_MAX];   /* unless "": an empty folder for the twin's cache, and PoCL's is off */
} bench_setup;

/* Launches in a row, each from the same contents, which the last one's results then replace. They
 * are the question of twin_worker_inspect(), whose answer is each one's seconds, as doubles. */
typedef struct bench_turn {
    unsigned launches;
    double enough_seconds;             /* it stops early after this long */
    bool restored[BENCH_MAX_MEMORIES]; /* the memories that a launch changes */
    bool counts_kernel_creation;       /* in the first time */
} bench_turn;

extern const twin_worker_service bench_service;

#endif
