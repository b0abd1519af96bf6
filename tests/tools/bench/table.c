/* The benchmark's output: a Markdown table of times and ratios. */
#include "tests/tools/bench/bench.h"

#include <math.h>
#include <stdio.h>

enum {
    NAME_WIDTH = 24,
    WIDTH = 10
};

static void print_cell(const char *text)
{
    printf(" %*s |", WIDTH, text);
}

/* About three digits; blank for 0 or a NaN. */
static void print_number(double value)
{
    if (value > 0) {
        printf(" %*.*f |", WIDTH, (value < 100) + (value < 10) + (value < 0.1), value);
    } else {
        print_cell("");
    }
}

static void start_row(const bench_table *table, const char *name, const char *extra)
{
    printf("| %-*s |", NAME_WIDTH, name);
    if (table->extra) {
        print_cell(extra);
    }
}

void bench_table_begin(const bench_table *table)
{
    const bench_plan *plan = table->plan;
    start_row(table, "Case", table->extra);
    for (size_t i = 0; i < plan->contender_count; i++) {
        print_cell(plan->contenders[i].label);
    }
    print_cell(table->ratio);
    printf("\n|---|");
    for (size_t i = 0; i < plan->contender_count + (table->extra ? 2 : 1); i++) {
        printf("--:|");
    }
    printf("\n");
}

void bench_table_add(bench_table *table, const char *name, const char *extra,
                     const bench_time *times, double ratio)
{
    size_t count = table->plan->contender_count;
    start_row(table, name, extra);
    for (size_t i = 0; i < count; i++) {
        if (times[i].outcome != BENCH_VERIFIED) {
            print_cell(times[i].outcome == BENCH_FAILED ? "failed" : "differs");
            twin_text_format(&table->problems, "- %s, %s: %s\n", name,
                             table->plan->contenders[i].label, times[i].problem);
            continue;
        }
        print_number(times[i].seconds / table->unit);
        if (times->outcome == BENCH_VERIFIED) {
            table->log_ratios[i] += log(times[i].seconds / times->seconds);
            table->counts[i]++;
        }
    }
    print_number(ratio);
    if (ratio > 0) {
        table->log_ratios[count] += log(ratio);
        table->counts[count]++;
    }
    printf("\n");
    fflush(stdout);
}

bool bench_table_end(bench_table *table)
{
    start_row(table, "Mean ratio", "");
    for (size_t i = 0; i <= table->plan->contender_count; i++) {
        print_number(table->counts[i] ? exp(table->log_ratios[i] / table->counts[i]) : 0);
    }
    bool verified = table->problems.length == 0;
    printf("\n%s%s", verified ? "" : "\n", twin_text_string(&table->problems));
    twin_text_release(&table->problems);
    return verified;
}
