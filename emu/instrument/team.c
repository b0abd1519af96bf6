/* Shares out the groups, and leaves instrumented code when it fails or is to stop. */
#include "emu/instrument/team.h"

#include "core/os/interrupt.h"
#include "core/os/parallel.h"
#include "emu/emit/support/monitor.h"
#include "emu/emit/support/run.h"

#include <pthread.h>
#include <setjmp.h>

enum {
    TICKS_BETWEEN_POLLS = 1 << 16,
    MOST_POLLS =
        1 << 14, /* in one group. Only the interpreter can tell whether a loop is endless */
    GROUPS_BETWEEN_POLLS = 256
};

typedef struct team {
    /* Every thread writes this, so nothing else shares its cache line. */
    _Alignas(TW_ALIGN) u64 next;
    _Alignas(
        TW_ALIGN) u64 end; /* no group from here on matters. It falls to the first that fails */
    u64 total;
    twin_team_run *run;
    const tw_launch *launch;
    const tw_code *code;
    pthread_mutex_t lock; /* over the run's results, and changes of `end` */
} team;

typedef struct member {
    tw_monitor monitor; /* first, so that its hooks can cast it */
    team *team;
    tw_launch launch;
    tw_group group;
    u64 at, done, ticks;
    uint32_t thread, polls;
    jmp_buf escape;
} member;

static void describe_suspect(const member *m, twin_team_run *run)
{
    for (int d = 0; d < 3; d++) {
        int own = m->team->code->transposed && d < 2 ? 1 - d : d;
        run->suspect.first[own] = m->group.first[d] - m->launch.offset[d];
        run->suspect.size[own] = m->group.size[d];
    }
    if (run->rival) {
        memcpy(&run->rival_owner, m->group.local_args + m->launch.args[run->rival].u64,
               sizeof(u32));
    }
}

/* Earlier groups go on after a fault, so that the suspect is the same for any number of threads. */
static void record_stop(member *m, twin_stop why)
{
    team *t = m->team;
    pthread_mutex_lock(&t->lock);
    if (why == TWIN_STOP_FAULT && m->at < t->end) {
        describe_suspect(m, t->run);
    }
    u64 end = why == TWIN_STOP_FAULT ? m->at : 0;
    __atomic_store_n(&t->end, end < t->end ? end : t->end, __ATOMIC_RELAXED);
    t->run->stop = why > t->run->stop ? why : t->run->stop;
    pthread_mutex_unlock(&t->lock);
}

__attribute__((noreturn)) static void abandon(tw_monitor *monitor)
{
    record_stop((member *)monitor, TWIN_STOP_FAULT);
    longjmp(((member *)monitor)->escape, 1);
}

static uint64_t in_own_groups(const team *t, u64 groups)
{
    return (uint64_t)((double)groups / (double)t->total * (double)t->run->group_count);
}

static void poll(tw_monitor *monitor)
{
    member *m = (member *)monitor;
    const team *t = m->team;
    const twin_vm_limits *limits = &t->run->limits;
    m->ticks += TICKS_BETWEEN_POLLS - monitor->ticks;
    monitor->ticks = TICKS_BETWEEN_POLLS;
    if (twin_clock_has_passed(limits->deadline)) {
        record_stop(m, TWIN_STOP_TIME);
    }
    if (m->at >= __atomic_load_n(&t->end, __ATOMIC_RELAXED)) {
        longjmp(m->escape, 1);
    }
    if (++m->polls == MOST_POLLS) {
        abandon(monitor);
    }
    if (limits->progress && m->thread == 0) {
        limits->progress(limits->context, in_own_groups(t, m->at), t->run->group_count);
    }
}

static void take_groups(member *m, uint32_t threads)
{
    team *t = m->team;
    size_t first_zeroed = t->run->first_zeroed;
    u64 zeros = first_zeroed == SIZE_MAX ? m->launch.local_bytes : m->launch.args[first_zeroed].u64;
    for (u64 taken = 0; taken < t->total;) {
        u64 batch = tw_batch_size(t->total, taken, threads);
        m->at = __atomic_fetch_add(&t->next, batch, __ATOMIC_RELAXED);
        for (taken = m->at + batch; m->at < taken; m->at++) {
            if (m->at >= __atomic_load_n(&t->end, __ATOMIC_RELAXED)) {
                return;
            }
            m->polls = 0;
            if (m->done % GROUPS_BETWEEN_POLLS == 0) {
                poll(&m->monitor);
            }
            memset(m->group.local_args + zeros, 0, m->launch.local_bytes - zeros);
            tw_run_groups(&m->group, t->code, m->at, 1);
            m->done++;
        }
    }
}

static __attribute__((noinline)) void take_groups_or_leave(member *m, uint32_t threads)
{
    if (!setjmp(m->escape)) {
        take_groups(m, threads);
    }
}

static void run_thread(void *context, uint32_t thread, uint32_t threads)
{
    team *t = context;
    member m = {{.ticks = TICKS_BETWEEN_POLLS, .poll = poll, .abandon = abandon},
                t,
                *t->launch,
                .thread = thread};
    m.launch.sink = &m.monitor;
    m.group = (tw_group){.launch = &m.launch, .code = t->code, .stack = __builtin_frame_address(0)};
    void *block = tw_group_allocate(&m.group, t->code);
    if (!block) {
        record_stop(&m, TWIN_STOP_MEMORY);
        return;
    }
    u32 mode = tw_float_mode_swap(TW_FLOAT_MODE);
    take_groups_or_leave(&m, threads);
    tw_float_mode_swap(mode);
    free(block);
    pthread_mutex_lock(&t->lock);
    t->run->tally += m.monitor.tally;
    t->run->groups_done += m.done;
    t->run->iterations += (m.ticks + TICKS_BETWEEN_POLLS - m.monitor.ticks) * t->code->width *
                          twin_max(t->code->rows, 1);
    pthread_mutex_unlock(&t->lock);
}

void twin_team_run_groups(twin_team_run *run, const tw_launch *launch, const tw_code *code)
{
    u64 total = launch->groups[0] * launch->groups[1] * launch->groups[2];
    team t = {0, total, total, run, launch, code, PTHREAD_MUTEX_INITIALIZER};
    run->stop = TWIN_RUNNING;
    run->tally = run->groups_done = run->iterations = 0;
    twin_parallel_run(total == 1 ? 1 : launch->threads, run_thread, &t);
    run->groups_done = in_own_groups(&t, run->groups_done);
}
