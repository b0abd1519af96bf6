/* The command line of cltwin-bench, which is also its own worker program. */
#include "tests/bench/bench.h"

#include "core/file.h"
#include "core/os.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXIT_UNVERIFIED = 1,
    EXIT_USAGE = 2,
    DEFAULT_RUNS = 5,
    TIME_LIMIT_SECONDS = 300
};

static const char usage[] =
    "usage: cltwin-bench [OPTION]... [CASE.json | FOLDER]...\n"
    "Times the twin and each OpenCL device on the same cases, by default tests/bench/cases.\n"
    "\n"
    "  --device TEXT  only the devices whose name or platform contains TEXT; may be repeated\n"
    "  --twin-only    no devices\n"
    "  --plain        the twin's plain emitter too\n"
    "  --checks       the twin with all its kernel checks on, in place of its fast form\n"
    "  --runs N       timed launches of each, from 1 to 1000 (default 5)\n"
    "  --best         give the best time, not the median\n"
    "\n"
    "Exits with 1 if a launch fails or its output is not the twin's, and 2 for bad input.\n";

typedef struct request {
    bench_plan plan;
    const char *filters[BENCH_MAX_CONTENDERS];
    size_t filter_count;
    bool plain, checks, twin_only, help;
} request;

static twin_status parse_runs(const char *text, unsigned *out)
{
    char *end;
    long runs = strtol(text, &end, 10);
    if (*end || runs < 1 || runs > BENCH_MAX_RUNS) {
        return twin_fail(TWIN_ERR_ARGUMENT, "--runs takes 1 to %d, not `%s`", BENCH_MAX_RUNS, text);
    }
    *out = (unsigned)runs;
    return TWIN_OK;
}

static twin_status parse(request *r, int argc, char **argv)
{
    static const struct option options[] = {
        {"device", required_argument, NULL, 'd'}, {"twin-only", no_argument, NULL, 't'},
        {"plain", no_argument, NULL, 'p'},        {"checks", no_argument, NULL, 'c'},
        {"runs", required_argument, NULL, 'r'},   {"best", no_argument, NULL, 'b'},
        {"help", no_argument, NULL, 'h'},         {0}};
    twin_status status = TWIN_OK;
    int option;
    while (status == TWIN_OK && (option = getopt_long(argc, argv, "h", options, NULL)) != -1) {
        r->twin_only |= option == 't';
        r->plain |= option == 'p';
        r->checks |= option == 'c';
        r->plan.best |= option == 'b';
        r->help |= option == 'h';
        if (option == 'r') {
            status = parse_runs(optarg, &r->plan.runs);
        } else if (option == 'd' && r->filter_count < TWIN_COUNT(r->filters)) {
            r->filters[r->filter_count++] = optarg;
        } else if (option == 'd') {
            status = twin_fail(TWIN_ERR_ARGUMENT, "--device is given too many times");
        } else if (option == '?') {
            status = twin_fail(TWIN_ERR_ARGUMENT, "see --help");
        }
    }
    return status;
}

static bool is_wanted(const request *r, const twin_profile *device)
{
    bool wanted = r->filter_count == 0;
    for (size_t i = 0; i < r->filter_count; i++) {
        wanted |= strstr(device->name, r->filters[i]) || strstr(device->platform, r->filters[i]);
    }
    return wanted;
}

static twin_status choose_contenders(request *r, twin_device_list *devices)
{
    bench_plan *plan = &r->plan;
    plan->contenders[plan->contender_count++] =
        (bench_contender){.emitter = TWIN_EMITTER_LANES, .checks = r->checks};
    if (r->plain) {
        plan->contenders[plan->contender_count++] =
            (bench_contender){.emitter = TWIN_EMITTER_PLAIN};
    }
    size_t twins = plan->contender_count;
    twin_status status = r->twin_only ? TWIN_OK : twin_worker_list_devices(devices, &plan->workers);
    for (size_t i = 0; i < devices->failure_count; i++) {
        fprintf(stderr, "cltwin-bench: %s: %s\n", devices->failures[i].driver,
                devices->failures[i].message);
    }
    for (size_t i = 0; i < devices->count; i++) {
        if (!is_wanted(r, &devices->devices[i].profile)) {
            continue;
        }
        if (plan->contender_count == BENCH_MAX_CONTENDERS) {
            return twin_fail(TWIN_ERR_ARGUMENT, "there are too many devices: choose with --device");
        }
        plan->contenders[plan->contender_count++].device = &devices->devices[i];
    }
    if (status == TWIN_OK && r->filter_count > 0 && plan->contender_count == twins) {
        return twin_fail(TWIN_ERR_NO_DEVICE, "no device matches --device");
    }
    return status;
}

static twin_status time_case(bench_table *table, const char *path)
{
    twin_case *subject;
    twin_status status = twin_case_load(&subject, path, NULL);
    if (status != TWIN_OK) {
        return status;
    }
    bench_time times[BENCH_MAX_CONTENDERS] = {0};
    status = bench_measure(table->plan, subject, times);
    if (status == TWIN_OK) {
        bench_table_add(table, subject->name, times);
    }
    twin_case_destroy(subject);
    return status;
}

static twin_status time_path(bench_table *table, const char *path)
{
    if (!twin_folder_exists(path)) {
        return time_case(table, path);
    }
    twin_arena arena = {0};
    const char **paths;
    size_t count = 0;
    twin_status status = twin_folder_list(&arena, path, ".json", &paths, &count);
    if (status == TWIN_OK && count == 0) {
        status = twin_fail(TWIN_ERR_ARGUMENT, "%s holds no case files", path);
    }
    for (size_t i = 0; i < count && status == TWIN_OK; i++) {
        status = time_case(table, paths[i]);
    }
    twin_arena_release(&arena);
    return status;
}

static twin_status run(request *r, char **paths, bool *verified)
{
    char *own_path = NULL;
    twin_device_list devices = {0};
    twin_status status = twin_process_own_path(&own_path);
    const char *const command[] = {own_path, "--worker", NULL};
    r->plan.workers = (twin_worker_options){command, TIME_LIMIT_SECONDS};
    status = status == TWIN_OK ? choose_contenders(r, &devices) : status;
    if (status == TWIN_OK) {
        bench_table table = {.plan = &r->plan};
        bench_table_begin(&table);
        status = *paths ? TWIN_OK : time_path(&table, TWIN_BENCH_CASES);
        for (; *paths && status == TWIN_OK; paths++) {
            status = time_path(&table, *paths);
        }
        *verified = bench_table_end(&table);
    }
    r->plan.workers.command = NULL;
    twin_device_list_release(&devices);
    free(own_path);
    return status;
}

int main(int argc, char **argv)
{
    request r = {.plan.runs = DEFAULT_RUNS};
    bool verified = true;
    bool is_worker = argc == 2 && strcmp(argv[1], "--worker") == 0;
    twin_status status = is_worker ? twin_worker_serve(&bench_service) : parse(&r, argc, argv);
    if (status == TWIN_OK && r.help) {
        fputs(usage, stdout);
    } else if (status == TWIN_OK && !is_worker) {
        status = run(&r, argv + optind, &verified);
    }
    if (status != TWIN_OK) {
        fprintf(stderr, "cltwin-bench: %s\n", twin_last_error());
        return EXIT_USAGE;
    }
    return verified ? EXIT_SUCCESS : EXIT_UNVERIFIED;
}
