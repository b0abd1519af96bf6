/* The command line of cltwin-bench, which is also its own worker program. */
#include "tests/tools/bench/modes.h"

#include "core/file.h"
#include "core/os/library.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXIT_UNVERIFIED = 1,
    EXIT_USAGE = 2,
    TIME_LIMIT_SECONDS = 300,
    MORE_THAN_CACHES = 384 << 20
};

static const char usage[] =
    "usage: cltwin-bench [OPTION]... [CASE.json | FOLDER]...\n"
    "Times the twin and each OpenCL device on the same cases, by default those of "
    "tests/tools/bench.\n"
    "\n"
    "  --mode launch  a launch of a kernel that is built (the default)\n"
    "  --mode cold    the build and the first launch, with no cache\n"
    "  --mode warm    the same with a warm cache\n"
    "  --mode empty   a launch of an empty kernel\n"
    "  --mode scaling the twin's speed-up from one thread to all, against a plain OpenMP loop's\n"
    "  --avx2         limit every contender to AVX2\n"
    "  --device TEXT  only the devices whose name or platform contains TEXT; may be repeated\n"
    "  --twin-only    no devices\n"
    "  --plain        the twin's plain emitter too\n"
    "  --checks       the twin with all its kernel checks on, in place of its fast form\n"
    "  --runs N       turns of each contender, from 1 to 1000\n"
    "  --best         give the best time, not the median\n"
    "\n"
    "Exits with 1 if a launch fails or its output is not the twin's, and 2 for bad input.\n";

typedef struct request {
    bench_plan plan;
    const bench_mode *mode;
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
        {"mode", required_argument, NULL, 'm'},   {"avx2", no_argument, NULL, 'a'},
        {"help", no_argument, NULL, 'h'},         {0}};
    twin_status status = TWIN_OK;
    int option;
    while (status == TWIN_OK && (option = getopt_long(argc, argv, "h", options, NULL)) != -1) {
        r->twin_only |= option == 't';
        r->plain |= option == 'p';
        r->checks |= option == 'c';
        r->plan.best |= option == 'b';
        r->plan.avx2 |= option == 'a';
        r->help |= option == 'h';
        if (option == 'm') {
            r->mode = bench_mode_find(optarg);
            status =
                r->mode ? TWIN_OK : twin_fail(TWIN_ERR_ARGUMENT, "there is no mode `%s`", optarg);
        } else if (option == 'r') {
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
    return wanted && !twin_device_is_twin(device);
}

static bench_contender *add_contender(bench_plan *plan, const char *label, const char *driver)
{
    bench_contender *contender = &plan->contenders[plan->contender_count++];
    snprintf(contender->label, sizeof contender->label, "%s", label);
    snprintf(contender->setup.driver, sizeof contender->setup.driver, "%s", driver);
    contender->setup.avx2 = plan->avx2;
    return contender;
}

/* Such as "PoCL 3.1": a short name, and the first two numbers of the version. */
static void add_peer(bench_plan *plan, const twin_device_entry *device)
{
    const twin_profile *profile = &device->profile;
    bench_contender *peer = add_contender(plan, "", device->driver);
    const char *name = strstr(profile->platform, "Portable") ? "PoCL" : profile->platform;
    const char *version = profile->driver_version;
    size_t length = strspn(version, "0123456789");
    length += version[length] == '.' ? 1 + strspn(version + length + 1, "0123456789") : 0;
    snprintf(peer->label, sizeof peer->label, "%.*s %.*s", (int)strcspn(name, " ("), name,
             (int)length, version);
    peer->peer = profile;
    peer->setup.index = device->index;
}

static twin_status add_peers(request *r, twin_device_list *devices)
{
    bench_plan *plan = &r->plan;
    size_t twins = plan->contender_count;
    twin_status status = twin_worker_list_devices(devices, &plan->workers);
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
        add_peer(plan, &devices->devices[i]);
    }
    if (status == TWIN_OK && r->filter_count > 0 && plan->contender_count == twins) {
        return twin_fail(TWIN_ERR_NO_DEVICE, "no device matches --device");
    }
    return status;
}

static twin_status choose_contenders(request *r, twin_device_list *devices)
{
    bench_plan *plan = &r->plan;
    if (r->checks && r->mode != bench_mode_find("launch")) {
        return twin_fail(TWIN_ERR_ARGUMENT, "--checks goes only with --mode launch");
    }
    add_contender(plan, r->checks ? "Checks" : "Twin", TWIN_BENCH_DRIVER)->checks = r->checks;
    if (r->mode == bench_mode_find("scaling")) {
        add_contender(plan, "One thread", TWIN_BENCH_DRIVER)->setup.threads = 1;
        return TWIN_OK;
    }
    if (r->plain) {
        add_contender(plan, "Plain", TWIN_BENCH_DRIVER)->setup.plain = true;
    }
    return r->twin_only ? TWIN_OK : add_peers(r, devices);
}

static void introduce(request *r)
{
    bench_plan *plan = &r->plan;
    bench_print_machine();
    if (r->mode->needs_peaks) {
        plan->peaks[BENCH_FLOAT] = bench_peak(BENCH_FLOAT, plan->avx2);
        plan->peaks[BENCH_INTEGER] = bench_peak(BENCH_INTEGER, plan->avx2);
        printf("- Measured: %.1f GB/s from memory, %.0f GFLOP/s, %.0f G integer operations/s\n",
               1e-9 * bench_bandwidth(MORE_THAN_CACHES), 1e-9 * plan->peaks[BENCH_FLOAT],
               1e-9 * plan->peaks[BENCH_INTEGER]);
    }
    for (size_t i = 0; i < plan->contender_count; i++) {
        const twin_profile *peer = plan->contenders[i].peer;
        if (peer) {
            printf("- %s: %s, %s\n", plan->contenders[i].label, peer->name, peer->driver_version);
        }
    }
    printf("\n%s; the %s of %u turn%s%s.\n\n", r->mode->caption, plan->best ? "best" : "median",
           plan->runs, plan->runs == 1 ? "" : "s", plan->avx2 ? ", limited to AVX2" : "");
}

static twin_status time_case(request *r, bench_table *table, const char *path)
{
    bench_subject subject;
    twin_status status = bench_subject_load(&subject, path);
    if (status == TWIN_OK) {
        status = r->mode->add(r->mode, &r->plan, table, &subject);
    }
    bench_subject_release(&subject);
    return status;
}

static twin_status time_path(request *r, bench_table *table, const char *path)
{
    if (!twin_folder_exists(path)) {
        return time_case(r, table, path);
    }
    twin_arena arena = {0};
    const char **paths;
    size_t count = 0;
    twin_status status = twin_folder_list(&arena, path, ".json", &paths, &count);
    if (status == TWIN_OK && count == 0) {
        status = twin_fail(TWIN_ERR_ARGUMENT, "%s holds no case files", path);
    }
    for (size_t i = 0; i < count && status == TWIN_OK; i++) {
        status = time_case(r, table, paths[i]);
    }
    twin_arena_release(&arena);
    return status;
}

static twin_status time_paths(request *r, char **paths, bool *verified)
{
    bench_table table = r->mode->table;
    table.plan = &r->plan;
    introduce(r);
    bench_table_begin(&table);
    twin_status status = *paths ? TWIN_OK : time_path(r, &table, r->mode->cases);
    for (; *paths && status == TWIN_OK; paths++) {
        status = time_path(r, &table, *paths);
    }
    *verified = bench_table_end(&table);
    return status;
}

static twin_status run(request *r, char **paths, bool *verified)
{
    char *own_path = NULL;
    twin_device_list devices = {0};
    twin_status status = twin_process_own_path(&own_path);
    const char *const command[] = {own_path, "--worker", NULL};
    r->plan.workers = (twin_worker_options){.command = command, .seconds = TIME_LIMIT_SECONDS};
    r->plan.runs = r->plan.runs ? r->plan.runs : r->mode->runs;
    status = status == TWIN_OK ? choose_contenders(r, &devices) : status;
    status = status == TWIN_OK ? time_paths(r, paths, verified) : status;
    for (size_t i = 0; i < r->plan.contender_count; i++) {
        twin_backend *worker = r->plan.contenders[i].worker;
        if (worker) {
            worker->ops->close(worker);
        }
    }
    r->plan.workers.command = NULL;
    twin_device_list_release(&devices);
    free(own_path);
    return status;
}

int main(int argc, char **argv)
{
    request r = {.mode = bench_mode_find("launch")};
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
