/* The kinds of table that the benchmark prints. */
#ifndef TWIN_TESTS_BENCH_MODES_H
#define TWIN_TESTS_BENCH_MODES_H

#include "tests/tools/bench/bench.h"

typedef struct bench_mode {
    const char *name;
    const char *caption;
    const char *cases; /* unless others are given */
    unsigned runs;     /* likewise */
    bench_method *method;
    bench_table table; /* without its plan */
    bool needs_peaks;

    /* Times a case and adds its row, if it belongs in the table. */
    twin_status (*add)(const struct bench_mode *mode, bench_plan *plan, bench_table *table,
                       bench_subject *subject);
} bench_mode;

/* NULL if there is none of that name. */
const bench_mode *bench_mode_find(const char *name);

#endif
