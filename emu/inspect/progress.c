/* Budgets, and loops that do not end. A loop is endless only by proof: the whole state comes round
 * again, or endless.c finds an invariant. One that polls memory waits for another work-item. */
#include "emu/inspect/machine.h"

#include "core/os.h"

enum {
    OPERATIONS_BETWEEN_CLOCKS = 1 << 18,
    FIRST_LOOK = 4096,
    FIRST_LOOK_WHEN_WAITING = 8, /* once one waits, many may */
    WINDOW = 512,                /* turns that are compared with each snapshot */
    LONGEST_UNWATCHED = 1 << 18,
    MOST_ITERATIONS = 1 << 30,

    /* A proof is tried at each fourfold count of iterations, with a small share of the work done.
     */
    FIRST_PROOF = 1 << 15,
    LEAST_EFFORT = 4096,
    WORK_PER_EFFORT = 512
};

void twin_watch_start(const twin_machine *m, twin_watch *watch)
{
    watch->turns = watch->window_end = 0;
    watch->next_look = m->waiter.polled ? FIRST_LOOK_WHEN_WAITING : FIRST_LOOK;
    watch->next_proof = m->waiter.polled ? FIRST_LOOK_WHEN_WAITING + 1 : FIRST_PROOF;
    watch->began = m->operations;
}

void twin_progress_time(twin_machine *m)
{
    if (m->operations - m->clock_read >= OPERATIONS_BETWEEN_CLOCKS) {
        m->clock_read = m->operations;
        twin_machine_stop(m, twin_clock_now() > m->in->deadline ? TWIN_STOP_TIME : TWIN_RUNNING);
    }
}

/* Only a machine that runs alone has met all the faults that come before this point. */
static void pass_budget(twin_machine *m)
{
    if (!m->stop && (m->pass == TWIN_PASS_BOUNDS || twin_machine_is_alone(m))) {
        twin_machine_stop(m, TWIN_STOP_BUDGET);
    }
}

void twin_progress_charge(twin_machine *m)
{
    if (m->operations > m->in->budget) {
        pass_budget(m);
    }
    twin_progress_time(m);
}

static bool same_registers(twin_watch *watch, const twin_register *regs, size_t count)
{
    if (watch->differing < count &&
        regs[watch->differing].bits != watch->snapshot[watch->differing].bits) {
        return false;
    }
    for (watch->differing = 0; watch->differing < count; watch->differing++) {
        if (regs[watch->differing].bits != watch->snapshot[watch->differing].bits) {
            return false;
        }
    }
    return true;
}

/* Whether the state is that of the last snapshot. Takes one now and then. */
static bool comes_round(twin_machine *m, twin_watch *watch, const twin_register *regs, size_t count,
                        uint32_t at)
{
    uint64_t turns = watch->turns;
    watch->next_look = turns + 1;
    if (turns > watch->window_end) {
        memcpy(watch->snapshot, regs, count * sizeof *regs);
        watch->window_end = turns + WINDOW;
        watch->changes = m->changes;
        watch->at = at;
        m->polled = NULL;
        return false;
    }
    if (turns == watch->window_end) {
        watch->next_look = turns + (turns < LONGEST_UNWATCHED ? turns : LONGEST_UNWATCHED);
    }
    return m->pass != TWIN_PASS_BOUNDS && at == watch->at && m->changes == watch->changes &&
           same_registers(watch, regs, count);
}

static void report_hang(twin_machine *m, twin_fault_site site, const char *variable,
                        const char *why)
{
    twin_fault_add(
        m,
        (twin_fault){
            .kind = TWIN_FINDING_HANG, .variable = variable, .sites = {site}, .site_count = 1},
        "endless loop: %s", why);
    twin_machine_stop(m, TWIN_STOP_FAULT);
}

/* For a work-item at a REPEAT, or for a group or team of which it is one and `width` make each
 * iteration. `repeats` tells whether their whole state has come round. */
static bool goes_on(twin_machine *m, twin_watch *watch, const twin_item *item, const twin_op *at,
                    uint32_t width, bool repeats)
{
    twin_loop_proof proof = {repeats ? at : NULL, m->polled};
    if (m->pass != TWIN_PASS_BOUNDS && !repeats && watch->turns * width >= watch->next_proof) {
        watch->next_proof = 4 * watch->turns * width;
        uint64_t effort = (m->operations - watch->began) / WORK_PER_EFFORT + LEAST_EFFORT;
        proof = twin_loop_prove(m, item, at, (int64_t)effort);
    }
    if (!proof.loop) {
        if (watch->turns * width > MOST_ITERATIONS) {
            pass_budget(m);
        }
        twin_progress_charge(m);
        m->long_loop = m->stop ? at : m->long_loop;
        return !m->stop;
    }
    if (m->stop || !twin_machine_is_alone(m) || (proof.polled && m->waiter.polled)) {
        return false;
    }
    twin_fault_site site =
        twin_fault_site_make(m, proof.loop->inst, "never left by", twin_item_actor(m, item));
    if (proof.polled) {
        m->waiter = (twin_waiter){proof.polled, proof.polled->storage->changes, site};
    } else {
        report_hang(m, site, "",
                    repeats ? "it comes round to the same state"
                            : "none of its exit conditions can ever hold");
    }
    return false;
}

bool twin_progress_item(twin_machine *m, twin_item *item, const twin_op *repeat)
{
    twin_watch *watch = &m->item_watch;
    bool repeats =
        comes_round(m, watch, item->regs, m->code->register_count, twin_op_index(m, repeat));
    if (goes_on(m, watch, item, repeat, 1, repeats)) {
        return true;
    }
    item->state = TWIN_ITEM_STUCK;
    return false;
}

bool twin_progress_group(twin_machine *m, const twin_item *item)
{
    twin_watch *watch = &m->group_watch;
    if (++watch->turns < watch->next_look) {
        return true;
    }
    size_t count = (size_t)m->code->register_count * m->count;
    uint32_t place = item->at * TWIN_MOST_GROUP_ITEMS + item->linear;
    bool repeats = comes_round(m, watch, m->items[0].regs, count, place);
    return goes_on(m, watch, item, &m->code->ops[item->at - 1],
                   m->team_size > 1 ? m->team_size : m->count, repeats);
}

void twin_progress_settle(twin_machine *m, bool last_chance)
{
    const twin_waiter *waiter = &m->waiter;
    const twin_view *polled = waiter->polled;
    if (polled->storage->changes != waiter->changes) {
        twin_fault_add(m,
                       (twin_fault){.kind = TWIN_FINDING_FORWARD_PROGRESS,
                                    .variable = polled->name,
                                    .sites = {waiter->site},
                                    .site_count = 1},
                       "this loop waits for another work-item to change %s `%s`, and a device need "
                       "not run that one meanwhile",
                       twin_space_name(polled->space), polled->name);
        twin_machine_stop(m, TWIN_STOP_FAULT);
    } else if (last_chance) {
        report_hang(m, waiter->site, polled->name, "nothing ever changes the memory that it reads");
    }
}
