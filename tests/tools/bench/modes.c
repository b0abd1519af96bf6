/* The kinds of table that the benchmark prints. */
#include "tests/tools/bench/modes.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    LOOP_RUNS = 15
};

/* The fastest peer's time over the twin's, or 0. */
static double lead(const bench_plan *plan, const bench_time *times)
{
    double fastest = INFINITY;
    for (size_t i = 1; i < plan->contender_count; i++) {
        if (plan->contenders[i].peer && times[i].outcome == BENCH_VERIFIED) {
            fastest = fmin(fastest, times[i].seconds);
        }
    }
    return times->outcome == BENCH_VERIFIED && isfinite(fastest) ? fastest / times->seconds : 0;
}

static twin_status add_times(const bench_mode *mode, bench_plan *plan, bench_table *table,
                             bench_subject *subject)
{
    bench_time times[BENCH_MAX_CONTENDERS] = {0};
    char limit[32] = "";
    twin_status status = mode->method(plan, subject, times);
    if (status != TWIN_OK) {
        return status;
    }
    if (table->extra) {
        double memory = bench_memory_limit(subject);
        double arithmetic = bench_arithmetic_limit(plan, subject);
        snprintf(limit, sizeof limit, "%.2f %c", fmax(memory, arithmetic) / table->unit,
                 memory > arithmetic ? 'm' : 'a');
    }
    bench_table_add(table, subject->source->name, limit, times, lead(plan, times));
    return TWIN_OK;
}

static double time_loop(const bench_plan *plan, double operations, int threads)
{
    double seconds[LOOP_RUNS];
    for (size_t i = 0; i < LOOP_RUNS; i++) {
        seconds[i] = bench_compute(BENCH_FLOAT, operations, threads, plan->avx2);
    }
    bench_rest();
    double median = bench_median(seconds, LOOP_RUNS);
    return plan->best ? seconds[0] : median;
}

/* Of a plain OpenMP loop that takes one thread about that long. */
static double loop_speed_up(const bench_plan *plan, double seconds)
{
    const double trial = 1e8;
    double operations = trial * seconds / time_loop(plan, trial, 1);
    return time_loop(plan, operations, 1) / time_loop(plan, operations, 0);
}

/* The contenders are the twin on all threads, and on one. */
static twin_status add_scaling(const bench_mode *mode, bench_plan *plan, bench_table *table,
                               bench_subject *subject)
{
    if (subject->operations == 0) {
        return TWIN_OK;
    }
    bench_time times[BENCH_MAX_CONTENDERS] = {0};
    twin_status status = mode->method(plan, subject, times);
    if (status != TWIN_OK) {
        return status;
    }
    char cell[32] = "";
    double share = 0;
    if (times[0].outcome == BENCH_VERIFIED && times[1].outcome == BENCH_VERIFIED) {
        double loop = loop_speed_up(plan, times[1].seconds);
        snprintf(cell, sizeof cell, "%.2f", loop);
        share = times[1].seconds / times[0].seconds / loop;
    }
    bench_table_add(table, subject->source->name, cell, times, share);
    return TWIN_OK;
}

static const bench_mode modes[] = {
    {.name = "launch",
     .caption = "Milliseconds from enqueue to finish",
     .cases = TWIN_BENCH_FOLDER "/cases",
     .runs = 3,
     .method = bench_time_launches,
     .table = {.unit = 1e-3, .extra = "Limit", .ratio = "Lead"},
     .needs_peaks = true,
     .add = add_times},
    {.name = "cold",
     .caption = "Milliseconds for the build and the first launch, with no cache",
     .cases = TWIN_BENCH_FOLDER "/small",
     .runs = 1,
     .method = bench_time_cold,
     .table = {.unit = 1e-3, .ratio = "Lead"},
     .add = add_times},
    {.name = "warm",
     .caption = "Milliseconds for the build and the first launch, with a warm cache",
     .cases = TWIN_BENCH_FOLDER "/small",
     .runs = 3,
     .method = bench_time_warm,
     .table = {.unit = 1e-3, .ratio = "Lead"},
     .add = add_times},
    {.name = "empty",
     .caption = "Microseconds from enqueue to finish",
     .cases = TWIN_BENCH_FOLDER "/empty",
     .runs = 3,
     .method = bench_time_launches,
     .table = {.unit = 1e-6, .ratio = "Lead"},
     .add = add_times},
    {.name = "scaling",
     .caption = "Milliseconds from enqueue to finish, and the speed-up as a share of a loop's",
     .cases = TWIN_BENCH_FOLDER "/cases",
     .runs = 5,
     .method = bench_time_launches,
     .table = {.unit = 1e-3, .extra = "Loop's speed-up", .ratio = "Share"},
     .add = add_scaling},
};

const bench_mode *bench_mode_find(const char *name)
{
    for (size_t i = 0; i < TWIN_COUNT(modes); i++) {
        if (strcmp(modes[i].name, name) == 0) {
            return &modes[i];
        }
    }
    return NULL;
}
