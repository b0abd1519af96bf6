/* The benchmark's output: the hardware, the contenders, and a Markdown table of times and ratios.
 */
#include "tests/bench/bench.h"

#include "core/file.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

enum {
    NAME_WIDTH = 16,
    TIME_WIDTH = 12,
    RATIO_WIDTH = 7,
    LABEL_SIZE = 32
};

static const char *label(const bench_plan *plan, size_t index, char out[LABEL_SIZE])
{
    if (plan->contenders[index].checks) {
        return "checks";
    }
    if (!plan->contenders[index].device) {
        return plan->contenders[index].emitter == TWIN_EMITTER_LANES ? "twin" : "plain";
    }
    size_t number = 0;
    for (size_t i = 0; i <= index; i++) {
        number += plan->contenders[i].device != NULL;
    }
    snprintf(out, LABEL_SIZE, "device %zu", number);
    return out;
}

static void print_hardware(void)
{
    twin_profile twin;
    twin_emu_profile(&twin);
    struct utsname system = {0};
    uname(&system);
    printf("- machine: ");
    twin_text info = {0};
    if (twin_file_read(&info, "/proc/cpuinfo", UINT32_MAX) == TWIN_OK) {
        const char *line = strstr(twin_text_string(&info), "model name");
        char model[128];
        if (line && sscanf(line, "model name : %127[^\n]", model) == 1) {
            printf("%s, ", model);
        }
    }
    twin_text_release(&info);
    printf("%u processors, %.0f GiB, %s on %s\n", twin.compute_units,
           (double)twin.global_bytes / (1 << 30), system.sysname, system.machine);
}

void bench_table_begin(const bench_table *table)
{
    static const char rule[] = "--------------------";
    const bench_plan *plan = table->plan;
    char name[LABEL_SIZE];
    print_hardware();
    for (size_t i = 0; i < plan->contender_count; i++) {
        if (plan->contenders[i].device) {
            const twin_profile *device = &plan->contenders[i].device->profile;
            printf("- %s: %s (%s, %s)\n", label(plan, i, name), device->name, device->platform,
                   device->driver_version);
        }
    }
    printf(
        "\nMilliseconds in the kernel, the %s of %u launches. Each ratio is to the twin's time.\n",
        plan->best ? "best" : "median", plan->runs);
    printf("\n| %-*s |", NAME_WIDTH, "case");
    for (size_t i = 0; i < plan->contender_count; i++) {
        printf(" %*s |", TIME_WIDTH, label(plan, i, name));
        if (i > 0) {
            printf(" %*s |", RATIO_WIDTH, "ratio");
        }
    }
    printf("\n|-%.*s-|", NAME_WIDTH, rule);
    for (size_t i = 0; i < plan->contender_count; i++) {
        printf("-%.*s:|", TIME_WIDTH, rule);
        if (i > 0) {
            printf("-%.*s:|", RATIO_WIDTH, rule);
        }
    }
    printf("\n");
}

void bench_table_add(bench_table *table, const char *name, const bench_time *times)
{
    printf("| %-*s |", NAME_WIDTH, name);
    for (size_t i = 0; i < table->plan->contender_count; i++) {
        bool verified = times[i].outcome == BENCH_VERIFIED;
        if (verified) {
            printf(" %*.3f |", TIME_WIDTH, 1e3 * times[i].seconds);
        } else {
            char column[LABEL_SIZE];
            printf(" %*s |", TIME_WIDTH, times[i].outcome == BENCH_FAILED ? "failed" : "differs");
            twin_text_format(&table->problems, "- %s, %s: %s\n", name,
                             label(table->plan, i, column), times[i].problem);
        }
        if (i == 0) {
            continue;
        }
        if (verified && times->outcome == BENCH_VERIFIED && times->seconds * times[i].seconds > 0) {
            double ratio = times[i].seconds / times->seconds;
            table->log_ratios[i] += log(ratio);
            table->ratio_counts[i]++;
            printf(" %*.2f |", RATIO_WIDTH, ratio);
        } else {
            printf(" %*s |", RATIO_WIDTH, "");
        }
    }
    printf("\n");
    fflush(stdout);
}

bool bench_table_end(bench_table *table)
{
    printf("| %-*s | %*s |", NAME_WIDTH, "geometric mean", TIME_WIDTH, "");
    for (size_t i = 1; i < table->plan->contender_count; i++) {
        unsigned count = table->ratio_counts[i];
        char cases[LABEL_SIZE];
        snprintf(cases, sizeof cases, "of %u", count);
        printf(" %*s | %*.2f |", TIME_WIDTH, cases, RATIO_WIDTH,
               count ? exp(table->log_ratios[i] / count) : NAN);
    }
    bool verified = table->problems.length == 0;
    printf("\n%s%s", verified ? "" : "\n", twin_text_string(&table->problems));
    twin_text_release(&table->problems);
    return verified;
}
