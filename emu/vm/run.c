/* Shares out the groups of a run, and keeps it within its limits. */
#include "emu/vm/machine.h"

#include "core/os/interrupt.h"
#include "core/os/parallel.h"
#include "emu/emit/support/float_mode.h"

enum {
    CHUNKS_PER_THREAD = 64,
    OPERATIONS_BETWEEN_CLOCKS = 1 << 18,
    OPERATIONS_BETWEEN_REPORTS = 1 << 22,
    MOST_ITERATIONS_BETWEEN_LOOKS = 1 << 18,
    MOST_ITERATIONS = 1 << 30
};

bool twin_machine_require_serial(twin_machine *m)
{
    twin_machine_stop(m, m->is_parallel ? TWIN_STOP_RESTART : TWIN_RUNNING);
    return !m->is_parallel;
}

bool twin_machine_require_singly(twin_machine *m)
{
    if (twin_machine_require_serial(m) && m->batches) {
        m->run->in_batches = false;
        twin_machine_stop(m, TWIN_STOP_RESTART);
    }
    return !m->is_parallel && !m->batches;
}

void twin_machine_check_time(twin_machine *m)
{
    if (m->operations >= m->next_clock) {
        m->next_clock = m->operations + OPERATIONS_BETWEEN_CLOCKS;
        bool is_late = twin_clock_has_passed(m->run->limits.deadline);
        twin_machine_stop(m, is_late ? TWIN_STOP_TIME : TWIN_RUNNING);
    }
}

/* Only a serial machine has met all the faults that come before this point. */
static void exceed_budget(twin_machine *m)
{
    if (!m->stop && (m->run->limits.is_trial || twin_machine_require_serial(m))) {
        twin_machine_stop(m, TWIN_STOP_BUDGET);
    }
}

void twin_machine_check_limits(twin_machine *m)
{
    if (m->operations > m->run->limits.operations) {
        exceed_budget(m);
    }
    twin_machine_check_time(m);
}

bool twin_machine_check_loop(twin_machine *m, twin_loop_counter *counter, const twin_item *item,
                             const twin_op *at, uint32_t width)
{
    uint64_t done = counter->iterations;
    counter->next_look =
        done + (done < MOST_ITERATIONS_BETWEEN_LOOKS ? done : MOST_ITERATIONS_BETWEEN_LOOKS);
    if (m->observer->long_loop && !m->observer->long_loop(m, counter, item, at, width)) {
        return false;
    }
    if (done * width > MOST_ITERATIONS) {
        exceed_budget(m);
    }
    twin_machine_check_limits(m);
    m->long_loop = m->stop ? at : m->long_loop;
    return !m->stop;
}

/* `*reported` is the machine's count of operations at its last report of progress. */
static void run_group(twin_machine *m, uint64_t number, uint64_t *reported)
{
    twin_vm_run *run = m->run;
    uint64_t groups = twin_vm_run_group_count(run);
    uint64_t before = m->operations;
    number = run->backwards ? groups - 1 - number : number;
    twin_machine_run_group(m, run->only.count ? run->only.groups[number] : number);
    __atomic_fetch_add(&run->operations, m->operations - before, __ATOMIC_RELAXED);
    uint64_t done = __atomic_add_fetch(&run->groups_done, !m->stop, __ATOMIC_RELAXED);
    if (run->limits.progress && m->operations - *reported >= OPERATIONS_BETWEEN_REPORTS &&
        m->thread == 0) {
        *reported = m->operations;
        run->limits.progress(run->limits.context, done, groups);
    }
}

static bool is_over_budget(const twin_vm_run *run)
{
    return __atomic_load_n(&run->operations, __ATOMIC_RELAXED) > run->limits.operations;
}

/* Threads finish the groups that they have taken even past the budget. So those that have run are
 * the first ones, and no fault is missed that a single thread would meet within the budget. */
void twin_machine_run(twin_machine *m, uint64_t end)
{
    twin_vm_run *run = m->run;
    u32 mode = tw_float_mode_swap(TW_FLOAT_MODE);
    end = twin_min(end, twin_vm_run_group_count(run));
    uint64_t chunk = m->is_parallel ? end / m->threads / CHUNKS_PER_THREAD + 1 : 1;
    uint64_t reported = m->operations;
    while (!m->stop && !is_over_budget(run) &&
           __atomic_load_n(&run->groups_taken, __ATOMIC_RELAXED) < end) {
        uint64_t first = __atomic_fetch_add(&run->groups_taken, chunk, __ATOMIC_RELAXED);
        for (uint64_t group = first; group < first + chunk && group < end && !m->stop; group++) {
            run_group(m, group, &reported);
        }
    }
    tw_float_mode_swap(mode);
    if (m->stop) {
        __atomic_store_n(&run->groups_taken, m->vm->group_count, __ATOMIC_RELAXED);
    }
    twin_stop seen = TWIN_RUNNING;
    while (seen < m->stop && !__atomic_compare_exchange_n(&run->stop, &seen, m->stop, true,
                                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    if (m->thread == 0 && m->long_loop && m->stop >= TWIN_STOP_BUDGET && m->long_loop->inst->site) {
        run->loop_place = m->long_loop->inst->site->place;
    }
}

static int by_id(const void *first, const void *second)
{
    const uint64_t *x = first, *y = second;
    return (*x > *y) - (*x < *y);
}

void twin_group_list_sort(twin_group_list *list)
{
    size_t kept = 0;
    if (list->count) {
        qsort(list->groups, list->count, sizeof *list->groups, by_id);
    }
    for (size_t i = 0; i < list->count; i++) {
        if (!kept || list->groups[i] != list->groups[kept - 1]) {
            list->groups[kept++] = list->groups[i];
        }
    }
    list->count = kept;
}

void twin_vm_run_finish(twin_vm_run *run,
                        void (*body)(void *context, uint32_t thread, uint32_t threads),
                        void *context)
{
    twin_parallel_run(run->is_parallel ? 0 : 1, body, context);
    run->stop = !run->stop && is_over_budget(run) ? TWIN_STOP_BUDGET : run->stop;
}
