/* The passes of an inspection over a launch. */
#include "emu/inspect/machine.h"

#include "core/os.h"
#include "core/os/parallel.h"
#include "core/range.h"
#include "emu/emit/emit.h"
#include "emu/emit/support/float_mode.h"
#include "emu/module/module.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    FEWEST_SHARED_GROUPS = 16,
    TURNS_PER_THREAD = 64,
    BOUNDS_BUDGETS = 4, /* their code is longer, and follows both sides of some branches */
    OPERATIONS_BETWEEN_REPORTS = 1 << 22,
    MOST_TICKET_ROUNDS = 5,
    MOST_TICKET_BYTES = 32 << 20, /* that are written: their bounds are kept twice */
    SCOUTED_SHARE = 64            /* one in this many groups runs before the threads start */
};

static twin_freedom freedom_of(const twin_profile *target, unsigned math)
{
    bool unsafe = (math & (TWIN_IR_MATH_UNSAFE | TWIN_IR_MATH_FAST_RELAXED)) != 0;
    bool flushes = unsafe || (math & TWIN_IR_MATH_DENORMS_ARE_ZERO);
    return (twin_freedom){.flushes = flushes || !target->float_subnormals,
                          .flushes_all = flushes,
                          .reorders = unsafe,
                          .truncates = target->embedded,
                          .finite_only = (math & TWIN_IR_MATH_FINITE_ONLY) != 0,
                          .loose_products = (math & TWIN_IR_MATH_MAD_ENABLE) != 0,
                          .unsigned_zeros = (math & TWIN_IR_MATH_NO_SIGNED_ZEROS) != 0};
}

static void prepare_checks(twin_arena *arena, void *context)
{
    twin_inspection *in = context;
    twin_code_make(&in->code, arena, in->ir, in->kernel,
                   (twin_code_options){.lockstep = in->options.lockstep != 0});
    twin_views_make(in);
    in->facts = TWIN_NEW_ARRAY(arena, twin_site_facts, in->code.site_count);
    in->counters = TWIN_NEW_ARRAY(arena, twin_counter, in->view_count);
    in->faults = TWIN_NEW_ARRAY(arena, twin_fault, TWIN_MOST_FAULTS);
    in->unset_reads = TWIN_NEW_ARRAY(arena, uint32_t, TWIN_MOST_FAULTS);
    in->left_unset = TWIN_NEW_ARRAY(arena, uint8_t *, in->launch->memory_count);
    in->report.faults = in->faults;
}

static void prepare_bounds(twin_arena *arena, void *context)
{
    twin_inspection *in = context;
    twin_code_make(&in->code, arena, in->ir, in->kernel,
                   (twin_code_options){.bounded = true, .lockstep = in->options.lockstep != 0});
}

static void reset_memory(twin_inspection *in)
{
    for (size_t i = 0; i < in->storage_count; i++) {
        twin_storage_reset(&in->storages[i]);
    }
}

/* The groups that are left, for threads to take. */
typedef struct queue {
    uint64_t next, done, operations;
    uint32_t clock; /* where the checks have come to */
    twin_stop stop;
    twin_inspection *in;
    twin_pass pass;
    bool shares;
    pthread_mutex_t lock; /* held to add up a thread's results */
} queue;

/* `*told` is the count of operations at the last call. */
static void tell_progress(const twin_machine *m, uint64_t *told, uint64_t done)
{
    const twin_inspection *in = m->in;
    if (in->options.progress && m->operations - *told >= OPERATIONS_BETWEEN_REPORTS) {
        *told = m->operations;
        in->options.progress(in->options.progress_context, done, in->report.groups);
    }
}

static void note_long_loop(const twin_machine *m)
{
    if (m->long_loop && m->stop >= TWIN_STOP_BUDGET && m->long_loop->inst->site) {
        m->in->report.loop_place = m->long_loop->inst->site->place;
    }
}

/* Takes groups until none is left, some machine has stopped or the budget is spent, and adds up
 * what it found. Groups that are taken are finished, so those that have run are the first ones: no
 * fault that a single thread would meet within the budget is missed. */
static void take_groups(void *context, uint32_t thread, uint32_t threads)
{
    queue *q = context;
    twin_inspection *in = q->in;
    twin_machine m;
    u32 mode = tw_float_mode_swap(TW_FLOAT_MODE);
    uint32_t ticks = (INT32_MAX - q->clock) / threads;
    uint64_t groups = in->report.groups;
    uint64_t step = groups / threads / TURNS_PER_THREAD + 1;
    uint64_t told = 0;
    twin_machine_start(&m, in, q->pass, q->shares);
    m.clock = q->clock + ticks * thread;
    m.clock_limit = m.clock + ticks;
    for (uint64_t first; !m.stop &&
                         __atomic_load_n(&q->operations, __ATOMIC_RELAXED) <= in->budget &&
                         (first = __atomic_fetch_add(&q->next, step, __ATOMIC_RELAXED)) < groups;) {
        for (uint64_t group = first; group < first + step && group < groups && !m.stop; group++) {
            uint64_t before = m.operations;
            twin_group_run(&m, group);
            __atomic_fetch_add(&q->operations, m.operations - before, __ATOMIC_RELAXED);
            uint64_t done = __atomic_add_fetch(&q->done, !m.stop, __ATOMIC_RELAXED);
            if (thread == 0) {
                tell_progress(&m, &told, done);
            }
        }
    }
    if (m.stop) {
        __atomic_store_n(&q->next, groups, __ATOMIC_RELAXED);
    }
    pthread_mutex_lock(&q->lock);
    note_long_loop(&m);
    q->stop = m.stop > q->stop ? m.stop : q->stop;
    in->strays = m.strays > UINT64_MAX - in->strays ? UINT64_MAX : in->strays + m.strays;
    in->staged += m.staged;
    in->delivered += m.delivered;
    pthread_mutex_unlock(&q->lock);
    twin_machine_release(&m);
    tw_float_mode_swap(mode);
}

/* Checks the groups from `first` on with several threads, and gives how many have been run in all.
 * The earlier ones have shown which memory is written, and how finely. */
static uint64_t share_checks(twin_machine *m, uint64_t first)
{
    twin_inspection *in = m->in;
    queue q = {.next = first,
               .done = first,
               .operations = m->operations,
               .clock = m->clock,
               .in = in,
               .pass = TWIN_PASS_CHECKS,
               .shares = true,
               .lock = PTHREAD_MUTEX_INITIALIZER};
    for (size_t i = 0; i < in->storage_count; i++) {
        in->storages[i].read_untracked = !in->storages[i].writes;
    }
    twin_parallel_run(0, take_groups, &q);
    m->stop = q.stop;
    m->operations = q.operations;
    twin_progress_charge(m);
    return q.done;
}

/* With `*shares`, turns to threads if the first groups are clean, and clears it: they get one try.
 */
static twin_stop run_checks_once(twin_inspection *in, twin_pass pass, bool *shares)
{
    twin_machine m;
    uint64_t groups = in->report.groups;
    uint64_t run = 0;
    uint64_t told = 0;
    reset_memory(in);
    if (!in->turn) {
        memset(in->facts, 0, in->code.site_count * sizeof *in->facts);
    }
    memset(in->counters, 0, in->view_count * sizeof *in->counters);
    twin_machine_start(&m, in, pass, false);
    for (size_t i = 0; i < in->storage_count; i++) {
        twin_machine_has(&m, twin_storage_mark_unset(&in->storages[i]));
    }
    while (run < groups && !m.stop) {
        if (*shares && run > groups / SCOUTED_SHARE && !in->report.fault_count &&
            !m.waiter.polled) {
            run = share_checks(&m, run);
            *shares = false;
        } else {
            twin_group_run(&m, pass == TWIN_PASS_BACKWARDS ? groups - 1 - run : run);
            run += !m.stop;
            tell_progress(&m, &told, run);
        }
    }
    if (!m.stop && m.waiter.polled) {
        twin_progress_settle(&m, true);
    }
    if (!m.stop && pass == TWIN_PASS_CHECKS) {
        twin_access_finish(&m);
    }
    in->report.groups_run = run;
    in->report.operations = m.operations < in->budget ? m.operations : in->budget;
    note_long_loop(&m);
    twin_stop stop = m.stop;
    twin_machine_release(&m);
    return stop;
}

static void note_order(twin_inspection *in)
{
    for (size_t i = 0; i < in->code.site_count && !in->report.order_dependent; i++) {
        const twin_site *site = &in->code.sites[i];
        twin_ir_op op = site->inst->op;
        bool settles =
            site->swap == TWIN_SWAP_EXACT ||
            (!site->result_used && op != TWIN_IR_ATOMIC_FADD && op != TWIN_IR_ATOMIC_XCHG &&
             op != TWIN_IR_ATOMIC_CMPXCHG && op != TWIN_IR_ATOMIC_STORE);
        if (site->is_atomic && in->facts[i].contended && (in->facts[i].mixed || !settles)) {
            in->report.order_dependent = true;
            in->report.order_place =
                site->inst->site ? site->inst->site->place : in->signature->place;
        }
    }
}

/* Whether some storage has granules that are yet to have their turn. */
static bool next_turn(twin_inspection *in)
{
    bool is_needed = false;
    in->turn++;
    for (size_t i = 0; i < in->storage_count; i++) {
        twin_storage *storage = &in->storages[i];
        storage->turn = in->turn % (1u << storage->sharing_shift);
        is_needed |= storage->turn == in->turn;
    }
    return is_needed;
}

/* Faults that were met before a restart are real, and are kept. */
static twin_stop run_turn(twin_inspection *in)
{
    twin_stop stop = TWIN_STOP_RESTART;
    bool shares = !in->code.has_atomics && !in->code.waits && !in->options.watches &&
                  in->report.groups >= FEWEST_SHARED_GROUPS && twin_parallel_threads() > 1;
    while (stop == TWIN_STOP_RESTART) {
        stop = run_checks_once(in, TWIN_PASS_CHECKS, &shares);
    }
    return stop;
}

static twin_inspect_stop reason_for(twin_stop stop)
{
    static const twin_inspect_stop reasons[] = {[TWIN_STOP_FAULT] = TWIN_INSPECT_FAULT,
                                                [TWIN_STOP_BUDGET] = TWIN_INSPECT_BUDGET,
                                                [TWIN_STOP_CAPACITY] = TWIN_INSPECT_CAPACITY,
                                                [TWIN_STOP_TIME] = TWIN_INSPECT_TIME,
                                                [TWIN_STOP_MEMORY] = TWIN_INSPECT_MEMORY};
    return reasons[stop];
}

static void run_checks(twin_inspection *in)
{
    double start = twin_clock_now();
    u32 mode = tw_float_mode_swap(TW_FLOAT_MODE);
    in->budget = in->options.operations ? in->options.operations : UINT64_MAX;
    in->deadline = twin_clock_deadline(in->options.seconds);
    twin_stop backwards =
        in->code.waits ? run_checks_once(in, TWIN_PASS_BACKWARDS, &(bool){false}) : TWIN_RUNNING;
    in->deadline = twin_clock_deadline(in->options.seconds);
    in->in_batches = twin_batches_suit(in);
    twin_stop stop = run_turn(in);
    while (stop == TWIN_RUNNING && next_turn(in)) {
        stop = run_turn(in);
    }
    tw_float_mode_swap(mode);
    for (size_t i = 0; i < in->storage_count; i++) {
        twin_storage_drop_stamps(&in->storages[i]);
    }
    for (size_t i = 0; i < in->launch->memory_count && stop == TWIN_RUNNING; i++) {
        stop =
            twin_storage_list_unset(&in->storages[i], &in->left_unset[i]) ? stop : TWIN_STOP_MEMORY;
    }
    note_order(in);
    twin_faults_drop_echoes(in);
    in->report.in_batches = in->in_batches;
    in->in_batches = false;
    stop = !stop && backwards > TWIN_STOP_FAULT ? backwards : stop;
    stop = !stop && in->dropped_faults ? TWIN_STOP_CAPACITY : stop;
    in->report.complete = stop == TWIN_RUNNING;
    in->report.stop = reason_for(stop);
    in->report.seconds = twin_clock_now() - start;
    if (in->last_store) {
        twin_text_add(&in->last_action, "stored by");
        in->last_site = twin_fault_site_of(in, &in->last_action, in->last_store, in->last_storer);
    }
}

static twin_status describe_launch(twin_inspection *in, const twin_module *module)
{
    const twin_call *call = &in->launch->call;
    if (!twin_module_find(module, call->kernel, &in->kernel)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "the program has no kernel `%s`", call->kernel);
    }
    const twin_kernel_facts *facts = twin_module_facts(module, in->kernel);
    if (facts->unsupported) {
        return twin_fail(TWIN_ERR_UNSUPPORTED, "%s", facts->unsupported);
    }
    in->ir = twin_module_ir(module);
    in->signature = twin_module_signature(module, in->kernel);
    in->freedom = freedom_of(twin_module_target(module), in->ir->math);
    in->sub_group_size = facts->sub_group_size ? facts->sub_group_size : 1;
    in->uses_sub_groups = facts->uses_sub_groups;
    in->local_granule_shift = 2;
    in->range = call->range;
    twin_range_choose_local(&in->range,
                            &(twin_range_rules){.required_local = in->signature->required_local});
    if (twin_range_group_items(&in->range) > TWIN_MOST_GROUP_ITEMS) {
        return twin_fail(TWIN_ERR_UNSUPPORTED,
                         "groups of more than %u work-items cannot be checked",
                         TWIN_MOST_GROUP_ITEMS);
    }
    in->report.groups = 1;
    for (int d = 0; d < 3; d++) {
        in->groups[d] = (in->range.global[d] + in->range.local[d] - 1) / in->range.local[d];
        in->report.groups *= in->groups[d];
    }
    return TWIN_OK;
}

twin_status twin_inspection_create(twin_inspection **out, const twin_module *module,
                                   const twin_launch *launch, const twin_inspect_options *options)
{
    twin_inspection *in = calloc(1, sizeof *in);
    *out = NULL;
    if (!in) {
        return twin_fail_memory();
    }
    in->launch = launch;
    in->options = *options;
    twin_status status = describe_launch(in, module);
    if (status == TWIN_OK) {
        status = twin_emit_guarded(&in->arena, in->ir, prepare_checks, in);
    }
    if (status != TWIN_OK) {
        twin_inspection_destroy(in);
        return status;
    }
    run_checks(in);
    *out = in;
    return TWIN_OK;
}

void twin_inspection_destroy(twin_inspection *inspection)
{
    if (inspection) {
        reset_memory(inspection);
        for (size_t i = 0; inspection->by_ticket.storages && i < inspection->storage_count; i++) {
            twin_storage_reset(&inspection->by_ticket.storages[i]);
        }
        for (size_t i = 0; inspection->left_unset && i < inspection->launch->memory_count; i++) {
            free(inspection->left_unset[i]);
        }
        twin_text_release(&inspection->last_action);
        twin_arena_release(&inspection->arena);
        free(inspection);
    }
}

const twin_inspect_report *twin_inspection_report(const twin_inspection *inspection)
{
    return &inspection->report;
}

const void *twin_inspection_memory(const twin_inspection *inspection, size_t memory)
{
    return inspection->storages[memory].data;
}

const uint8_t *twin_inspection_unset(const twin_inspection *inspection, size_t memory)
{
    return inspection->left_unset[memory];
}

bool twin_inspection_last_store(const twin_inspection *inspection, twin_fault_site *out)
{
    *out = inspection->last_site;
    return inspection->last_store != NULL;
}

/* What the checks wrote is made ready first, since threads cannot do that as they go. */
static twin_stop run_bounds_once(twin_inspection *in, bool shares)
{
    queue q = {
        .in = in, .pass = TWIN_PASS_BOUNDS, .shares = shares, .lock = PTHREAD_MUTEX_INITIALIZER};
    in->strays = in->staged = in->delivered = 0;
    for (size_t i = 0; i < in->storage_count; i++) {
        twin_storage *storage = &in->storages[i];
        twin_storage_reset(storage);
        if (storage->is_written &&
            !(twin_storage_own(storage) && twin_storage_add_ranges(storage))) {
            return TWIN_STOP_MEMORY;
        }
    }
    twin_parallel_run(shares ? 0 : 1, take_groups, &q);
    return !q.stop && q.operations > in->budget ? TWIN_STOP_BUDGET : q.stop;
}

static uint64_t written_bytes(const twin_inspection *in)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < in->storage_count; i++) {
        bytes += in->storages[i].is_written ? in->storages[i].size : 0;
    }
    return bytes;
}

/* Work-items can stand for each other only if their group means nothing to them. */
static bool suits_tickets(const twin_inspection *in)
{
    bool suits = in->code.draw_count && !in->code.pauses && !in->options.lockstep &&
                 !in->report.fault_count && written_bytes(in) <= MOST_TICKET_BYTES;
    for (size_t i = 0; i < in->view_count; i++) {
        suits &= in->views[i].space != TWIN_SPACE_LOCAL;
    }
    for (size_t i = 0; i < in->code.site_count; i++) {
        const twin_site *site = &in->code.sites[i];
        suits &= site->draws || !site->result_used || site->swap != TWIN_SWAP_OTHER;
    }
    return suits;
}

/* Runs until a round finds nothing that it had not assumed from its start. A launch may have no
 * such bounds, but the machine must not be why: then it gives the reason. */
static twin_stop bound_by_ticket(twin_inspection *in)
{
    twin_tickets tickets = {.grew = true};
    twin_stop stop = TWIN_RUNNING;
    in->tickets = &tickets;
    for (; !stop && tickets.grew; tickets.round++) {
        uint64_t written = written_bytes(in);
        tickets.grew = false;
        stop = tickets.round < MOST_TICKET_ROUNDS ? run_bounds_once(in, false) : TWIN_STOP_FAULT;
        stop = !stop && (tickets.drawn_from & tickets.updated) ? TWIN_STOP_FAULT : stop;
        tickets.grew |= written_bytes(in) != written;
    }
    in->tickets = NULL;
    twin_arena_release(&tickets.arena);
    if (stop) {
        return stop >= TWIN_STOP_TIME ? stop : TWIN_RUNNING;
    }
    twin_storage *kept = TWIN_NEW_ARRAY(&in->arena, twin_storage, in->storage_count);
    for (size_t i = 0; kept && i < in->storage_count; i++) {
        kept[i] = twin_storage_take(&in->storages[i]);
    }
    in->by_ticket = (twin_account){kept, in->strays};
    return kept ? TWIN_RUNNING : TWIN_STOP_MEMORY;
}

static twin_stop run_bounds(twin_inspection *in)
{
    /* Groups that neither race nor use atomics cannot tell in which order they run. */
    bool shares = !in->code.has_atomics && !in->report.fault_count && in->report.groups > 1;
    in->in_batches = in->report.in_batches && !in->code.has_atomics && twin_batches_suit(in);
    twin_stop stop = run_bounds_once(in, shares);
    while (stop == TWIN_STOP_RESTART) {
        /* Threads get another try if it was batches that would not do. */
        bool had_batches = in->in_batches;
        stop = run_bounds_once(in, false);
        stop = had_batches && !in->in_batches ? run_bounds_once(in, shares) : stop;
    }
    in->in_batches = false;
    return stop;
}

twin_status twin_inspection_bound(twin_inspection *inspection)
{
    twin_inspection *in = inspection;
    if (in->bounded) {
        return TWIN_OK;
    }
    twin_status status = twin_emit_guarded(&in->arena, in->ir, prepare_bounds, in);
    if (status != TWIN_OK) {
        in->report.bounds_stop =
            status == TWIN_ERR_MEMORY ? TWIN_INSPECT_MEMORY : TWIN_INSPECT_CAPACITY;
        return status;
    }
    /* Bounds cost some ten times what the checks do, and without them nothing is decided. */
    double seconds =
        in->options.seconds > 0 ? fmax(in->options.seconds, 30 * in->report.seconds) : 0;
    uint64_t budget = in->options.operations;
    in->budget =
        budget && budget < UINT64_MAX / BOUNDS_BUDGETS ? budget * BOUNDS_BUDGETS : UINT64_MAX;
    in->deadline = twin_clock_deadline(seconds);
    twin_stop stop =
        suits_tickets(in) && !in->by_ticket.storages ? bound_by_ticket(in) : TWIN_RUNNING;
    in->deadline = twin_clock_deadline(seconds);
    stop = stop ? stop : run_bounds(in);
    in->bounded = stop == TWIN_RUNNING;
    in->report.bounds_stop = reason_for(stop);
    switch (stop) {
    case TWIN_RUNNING:
        return TWIN_OK;
    case TWIN_STOP_MEMORY:
        return twin_fail_memory();
    case TWIN_STOP_TIME:
        return twin_fail(TWIN_ERR_TIMEOUT, "the allowed results were not worked out in %.0f s",
                         seconds);
    default:
        return twin_fail(TWIN_ERR_UNSUPPORTED,
                         "the allowed results were not worked out within the budget of operations");
    }
}
