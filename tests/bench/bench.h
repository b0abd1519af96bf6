/* The benchmark: the twin and the installed drivers, side by side over the same cases. */
#ifndef TWIN_TESTS_BENCH_BENCH_H
#define TWIN_TESTS_BENCH_BENCH_H

#include "diffcheck/case.h"
#include "opencl/worker.h"

enum {
    BENCH_MAX_CONTENDERS = 16,
    BENCH_MAX_RUNS = 1000
};

/* A column of the table: a device, or an emitter of the twin. */
typedef struct bench_contender {
    const twin_device_entry *device; /* NULL for the twin */
    twin_emitter emitter;
    bool checks; /* the instrumented twin, in this process */
} bench_contender;

/* The first contender is the one that the others are compared with. */
typedef struct bench_plan {
    bench_contender contenders[BENCH_MAX_CONTENDERS];
    size_t contender_count;
    twin_worker_options workers;
    unsigned runs;
    bool best; /* else the median */
} bench_plan;

typedef enum bench_outcome {
    BENCH_FAILED,
    BENCH_DIFFERENT,
    BENCH_VERIFIED
} bench_outcome;

typedef struct bench_time {
    bench_outcome outcome;
    double seconds;
    char problem[512]; /* unless it is verified */
} bench_time;

/* Gives one time for each contender. Fails only if the case itself is wrong. */
twin_status bench_measure(const bench_plan *plan, const twin_case *subject, bench_time *times);

/* What a worker needs to be the twin for bench_measure(). */
extern const twin_worker_service bench_service;

/* The table on standard output, a row at a time. Set `plan` and zero the rest. */
typedef struct bench_table {
    const bench_plan *plan;
    double log_ratios[BENCH_MAX_CONTENDERS];
    unsigned ratio_counts[BENCH_MAX_CONTENDERS];
    twin_text problems;
} bench_table;

void bench_table_begin(const bench_table *table);
void bench_table_add(bench_table *table, const char *name, const bench_time *times);

/* Releases the table, and says whether every time in it was verified. */
bool bench_table_end(bench_table *table);

#endif
