/* The benchmark: the twin and the installed drivers, side by side over the same cases. */
#ifndef TWIN_TESTS_BENCH_BENCH_H
#define TWIN_TESTS_BENCH_BENCH_H

#include "diffcheck/case/case.h"
#include "tests/tools/bench/host.h"
#include "tests/tools/bench/machine.h"

enum {
    BENCH_MAX_CONTENDERS = 16,
    BENCH_MAX_RUNS = 1000
};

/* A column of the table. */
typedef struct bench_contender {
    char label[64];
    bench_setup setup;
    const twin_profile *peer; /* NULL for the twin */
    bool checks;              /* the instrumented twin, in this process */
    twin_backend *worker;     /* kept from one case to the next */
} bench_contender;

/* The first contender is the one that the others are compared with. */
typedef struct bench_plan {
    bench_contender contenders[BENCH_MAX_CONTENDERS];
    size_t contender_count;
    twin_worker_options workers;
    unsigned runs;
    bool best; /* else the median */
    bool avx2;
    double peaks[BENCH_ARITHMETIC_COUNT]; /* operations a second */
} bench_plan;

/* A case, bound. A zeroed one can be released. */
typedef struct bench_subject {
    twin_case *source;
    twin_module *module;
    const twin_signature *signature;
    twin_binding binding;

    /* From operations.txt beside the case; 0 where that does not list it. */
    double operations;
    bench_arithmetic arithmetic;
} bench_subject;

twin_status bench_subject_load(bench_subject *out, const char *path);
void bench_subject_release(bench_subject *subject);

/* The least time that its arithmetic, and touching each of its bytes once, could take. */
double bench_arithmetic_limit(const bench_plan *plan, const bench_subject *subject);
double bench_memory_limit(const bench_subject *subject);
uint64_t bench_subject_bytes(const bench_subject *subject);

/* A subject's program and buffers in one worker. Set the first two members and zero the rest. */
typedef struct bench_session {
    twin_backend *worker;
    const twin_launch *launch;
    twin_backend_program *program;
    twin_backend_buffer *buffers[BENCH_MAX_MEMORIES];
    double build_seconds;
} bench_session;

twin_status bench_session_start(bench_session *session);
void bench_session_end(bench_session *session);

/* Restores the memories that the turn names, takes it, and appends its times, as doubles. */
twin_status bench_session_turn(bench_session *session, const bench_turn *turn, twin_text *times);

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

/* Sets a time from the doubles in `samples`, or else from the last error. */
void bench_time_set(bench_time *time, const bench_plan *plan, twin_status status,
                    twin_text *samples);

/* Each gives one time for each contender. */
typedef twin_status bench_method(bench_plan *plan, bench_subject *subject, bench_time *times);
bench_method bench_time_launches; /* of a kernel that is built, with the outputs checked */
bench_method bench_time_cold;     /* of the build and the first launch, in a new process */
bench_method bench_time_warm;     /* the same, once the driver's cache has seen the program */

/* A table on standard output, a row at a time. Set the first four members and zero the rest. */
typedef struct bench_table {
    const bench_plan *plan;
    double unit;       /* in seconds */
    const char *extra; /* the heading of a column before the times, or NULL */
    const char *ratio; /* the heading of the last column */
    double log_ratios[BENCH_MAX_CONTENDERS + 1];
    unsigned counts[BENCH_MAX_CONTENDERS + 1];
    twin_text problems;
} bench_table;

void bench_table_begin(const bench_table *table);

/* A `ratio` of 0 is left blank. */
void bench_table_add(bench_table *table, const char *name, const char *extra,
                     const bench_time *times, double ratio);

/* Releases the table, and says whether every time in it was verified. */
bool bench_table_end(bench_table *table);

#endif
