/* The OpenMP runtime, and what keeps it from harming the process that hosts cltwin.
 *
 * The runtime is loaded at the first parallel region, and is not linked: libgomp's constructor
 * binds the thread that loads it if OMP_PROC_BIND is set, and may print. A host's own runtime is
 * shared. A region is opened by GOMP_parallel(), which is what GCC makes of `#pragma omp parallel`
 * and which LLVM's runtime exports too. */
#include "core/os/parallel.h"

#include "core/os/linux.h"
#include "core/os/machine.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    OMP_PAUSE_SOFT = 1,
    FORKED_WITHOUT_EXEC = 0x40 /* PF_FORKNOEXEC, among the flags of /proc/self/stat */
};

typedef struct runtime {
    void (*GOMP_parallel)(void (*body)(void *), void *data, unsigned threads, unsigned flags);
    int (*omp_get_thread_num)(void), (*omp_get_num_threads)(void), (*omp_get_max_threads)(void);
    int (*omp_get_num_places)(void), (*omp_get_place_num_procs)(int place);
    void (*omp_get_place_proc_ids)(int place, int *ids);
    int (*omp_pause_resource_all)(int kind); /* NULL before OpenMP 5.0 */
} runtime;

typedef struct region {
    twin_parallel_work work;
    void *context;
    uint32_t threads;
    int callers_cpu;
} region;

static runtime openmp;
static bool loaded_since_fork;
static uint32_t allowed_cpus, usable_cpus; /* by affinity; by affinity and quota */

/* libgomp keeps a pool of threads for each thread that opens regions. A forked child inherits the
 * record of the forking thread's pool without the threads, and would wait for them for ever. */
static _Thread_local enum {
    POOL_UNKNOWN, /* this thread has opened no region of ours in this process */
    POOL_LIVE,
    POOL_SUSPECT
} pool;
static _Thread_local bool pool_ended_for_fork;

static bool find_runtime(runtime *out, bool may_load)
{
    void *library = RTLD_DEFAULT;
    if (!dlsym(library, "GOMP_parallel")) {
        twin_fork_block();
        library = dlopen(TWIN_OPENMP_LIBRARY, RTLD_NOW | (may_load ? 0 : RTLD_NOLOAD));
        twin_fork_unblock();
        if (!library) {
            return false;
        }
    }
#define FIND(name) (out->name = (__typeof__(out->name))dlsym(library, #name))
    FIND(omp_pause_resource_all);
    return FIND(omp_get_thread_num) && FIND(omp_get_num_threads) && FIND(omp_get_max_threads) &&
           FIND(omp_get_num_places) && FIND(omp_get_place_num_procs) &&
           FIND(omp_get_place_proc_ids) && FIND(GOMP_parallel);
#undef FIND
}

const char *const twin_binding_variables[] = {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY",
                                              "KMP_AFFINITY", NULL};

static void add_places(cpu_set_t *cpus)
{
    bool binds = false;
    for (const char *const *name = twin_binding_variables; *name; name++) {
        binds |= getenv(*name) != NULL;
    }
    runtime host;
    const int places = binds && find_runtime(&host, false) ? host.omp_get_num_places() : 0;
    for (int place = 0; place < places; place++) {
        int ids[CPU_SETSIZE];
        const int count = host.omp_get_place_num_procs(place);
        if (count <= CPU_SETSIZE) {
            host.omp_get_place_proc_ids(place, ids);
            for (int i = 0; i < count; i++) {
                CPU_SET((size_t)ids[i], cpus);
            }
        }
    }
}

/* The system refuses an empty set, so nothing changes on a machine with over CPU_SETSIZE CPUs. */
static cpu_set_t affinity_of(pid_t thread)
{
    cpu_set_t cpus = {0};
    sched_getaffinity(thread, sizeof cpus, &cpus);
    return cpus;
}

void twin_affinity_set(const cpu_set_t *cpus)
{
    /* Even setting the same CPUs would keep the thread from gaining those added to its cpuset. */
    const cpu_set_t now = affinity_of(0);
    if (!CPU_EQUAL(&now, cpus)) {
        sched_setaffinity(0, sizeof *cpus, cpus);
    }
}

cpu_set_t twin_affinity_widen(void)
{
    const cpu_set_t before = affinity_of(0);
    cpu_set_t cpus = affinity_of(getpid());
    CPU_OR(&cpus, &cpus, &before);
    add_places(&cpus);
    twin_affinity_set(&cpus);
    return before;
}

static uint32_t count_allowed_cpus(void)
{
    const cpu_set_t before = twin_affinity_widen(), cpus = affinity_of(0);
    twin_affinity_set(&before);
    return (uint32_t)(CPU_COUNT(&cpus) ? CPU_COUNT(&cpus) : sysconf(_SC_NPROCESSORS_ONLN));
}

uint32_t twin_machine_cores(void)
{
    const uint64_t allowed = count_allowed_cpus(), quota = twin_cgroup_read("/proc/self").cores;
    return (uint32_t)(quota < allowed ? quota : allowed);
}

/* The runtime takes its default number of threads from the affinity of the thread that loads it. */
static void load_runtime(void)
{
    allowed_cpus = count_allowed_cpus();
    usable_cpus = twin_machine_cores();
    const cpu_set_t before = twin_affinity_widen();
    loaded_since_fork = !find_runtime(&openmp, false) && find_runtime(&openmp, true);
    twin_affinity_set(&before);
}

/* The fork may have come before this library was loaded, so the system is asked. */
static bool is_forking_thread_in_child(void)
{
    char line[1024];
    FILE *file = gettid() == getpid() ? fopen("/proc/self/stat", "re") : NULL;
    if (!file) {
        return gettid() == getpid();
    }
    line[fread(line, 1, sizeof line - 1, file)] = '\0';
    fclose(file);
    /* The flags are the seventh field after the name, which is in parentheses. */
    const char *field = strrchr(line, ')');
    for (int i = 0; field && i < 7; i++) {
        field = strchr(field + 1, ' ');
    }
    return !field || (strtoul(field, NULL, 10) & FORKED_WITHOUT_EXEC);
}

static void do_nothing(void *unused)
{
    (void)unused;
}

/* Whether there is a runtime. It binds a thread once, at its first region, and that is undone. */
static bool join_runtime(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (pool == POOL_UNKNOWN && pthread_once(&once, load_runtime) == 0 && openmp.GOMP_parallel) {
        const cpu_set_t before = affinity_of(0);
        openmp.omp_get_max_threads();
        openmp.GOMP_parallel(do_nothing, NULL, 1, 0);
        twin_affinity_set(&before);
        const bool is_own =
            loaded_since_fork || pool_ended_for_fork || !is_forking_thread_in_child();
        pool = is_own ? POOL_LIVE : POOL_SUSPECT;
    }
    return pool != POOL_UNKNOWN;
}

/* Parent and child each start a new pool at their next region, which may be the host's own. */
static void end_pool_before_fork(void)
{
    pool_ended_for_fork = pool == POOL_LIVE && openmp.omp_pause_resource_all &&
                          openmp.omp_pause_resource_all(OMP_PAUSE_SOFT) == 0;
}

static void forget_pool_in_child(void)
{
    pool = POOL_UNKNOWN;
    loaded_since_fork = false;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(end_pool_before_fork, NULL, forget_pool_in_child);
}

uint32_t twin_parallel_threads(void)
{
    const uint32_t threads = join_runtime() ? (uint32_t)openmp.omp_get_max_threads() : 1;
    const bool exceeds_quota = threads == allowed_cpus && threads > usable_cpus;
    return exceeds_quota && !getenv("OMP_NUM_THREADS") ? usable_cpus : threads;
}

/* The scheduler may wake a thread on its waker's CPU, and leave it there. OpenMP's threads spin
 * while they wait, so two that share a CPU lose a time slice, milliseconds, at every barrier. */
static void migrate_from(int cpu)
{
    if (cpu >= 0 && sched_getcpu() == cpu) {
        const cpu_set_t allowed = affinity_of(0);
        cpu_set_t others = allowed;
        CPU_CLR((size_t)cpu, &others);
        if (sched_setaffinity(0, sizeof others, &others) == 0) {
            sched_setaffinity(0, sizeof allowed, &allowed);
        }
    }
}

static void run_member(void *data)
{
    const region *r = data;
    const uint32_t thread = (uint32_t)openmp.omp_get_thread_num();
    if (thread != 0) {
        migrate_from(r->callers_cpu);
    }
    r->work(r->context, thread, (uint32_t)openmp.omp_get_num_threads());
}

static void run_team(void *data)
{
    openmp.GOMP_parallel(run_member, data, ((const region *)data)->threads, 0);
}

void twin_parallel_run(uint32_t threads, twin_parallel_work work, void *context)
{
    threads = threads ? threads : twin_parallel_threads();
    if (threads == 1 || !join_runtime()) {
        work(context, 0, 1);
        return;
    }
    region r = {work, context, threads, sched_getcpu()};
    if (pool == POOL_LIVE) {
        run_team(&r);
    } else {
        /* A nested region starts threads of its own, and does not touch the pool. */
        openmp.GOMP_parallel(run_team, &r, 1, 0);
    }
}

typedef struct split {
    uint64_t count;
    twin_parallel_part work;
    void *context;
} split;

static void run_part(void *context, uint32_t thread, uint32_t threads)
{
    const split *s = context;
    uint64_t share = s->count / threads / 64 * 64, start = share * thread;
    s->work(s->context, start, thread + 1 == threads ? s->count : start + share);
}

void twin_parallel_split(uint64_t count, twin_parallel_part work, void *context)
{
    const uint64_t least_shared = 2 << 20;
    twin_parallel_run(count < least_shared ? 1 : 0, run_part, &(split){count, work, context});
}

typedef struct copy {
    char *to;
    const char *from;
} copy;

static void copy_part(void *context, uint64_t start, uint64_t end)
{
    const copy *c = context;
    memcpy(c->to + start, c->from + start, end - start);
}

void twin_parallel_copy(void *to, const void *from, uint64_t size)
{
    twin_parallel_split(size, copy_part, &(copy){to, from});
}
