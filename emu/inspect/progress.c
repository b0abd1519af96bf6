/* Loops that do not end. One whose registers and memory come round to the same state never will,
 * unless another work-item changes what it reads. One that only goes on and on, and gets no nearer
 * to an end, is given up on. */
#include "emu/inspect/machine.h"

#include "core/os.h"

#include <math.h>

enum {
    ITEMS_BETWEEN_CLOCKS = 1024,
    FIRST_LOOK = 4096,
    FIRST_LOOK_WHEN_WAITING = 8, /* once one waits, many may */
    WINDOW = 512,                /* turns that are compared with each snapshot */
    LONGEST_UNWATCHED = 1 << 18,
    MOST_LOOKS_AHEAD = 1 << 18, /* so a loop may have some 70 billion turns to go */
    MOST_OVERDUE_TURNS = 1 << 25,
    MOST_TURNS = 1 << 28 /* seconds even on a fast processor, and past any GPU's watchdog */
};

void twin_watch_start(const twin_machine *m, twin_watch *watch)
{
    watch->turns = watch->window_end = 0;
    watch->next_look = m->waiter.polled ? FIRST_LOOK_WHEN_WAITING : FIRST_LOOK;
}

void twin_progress_time(twin_machine *m)
{
    if (!m->stop && twin_clock_now() > m->in->deadline) {
        m->stop = TWIN_STOP_TIME;
    }
}

void twin_progress_items(twin_machine *m, uint32_t count)
{
    m->items_run += count;
    if (m->items_run >= ITEMS_BETWEEN_CLOCKS) {
        m->items_run = 0;
        twin_progress_time(m);
    }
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
        twin_progress_time(m);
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

/* How far apart the operands of a comparison are. Infinite for one that can never hold. */
static double gap_of(const twin_op *op, const twin_register *regs)
{
    uint64_t a = regs[op->a].bits;
    uint64_t b = regs[op->b].bits;
    if (op->code == TWIN_DO_BRANCH_FLT32) {
        return fabs((double)twin_f32_of(a) - twin_f32_of(b));
    }
    uint64_t flip = op->code == TWIN_DO_BRANCH_SLT ? UINT64_C(1) << (63 - op->shift) : 0;
    a ^= flip;
    b ^= flip;
    if (op->code != TWIN_DO_BRANCH_EQ && (b == 0 || a == UINT64_MAX >> op->shift)) {
        return INFINITY;
    }
    return (double)(a > b ? a - b : b - a);
}

/* Whether, since the last snapshot, some test has come nearer to changing its answer, at a pace
 * that gets it there: as the counter of a long loop does. */
static bool makes_headway(const twin_machine *m, const twin_watch *watch, const twin_register *regs)
{
    for (const twin_op *op = m->code->ops; op < m->code->ops + m->code->op_count; op++) {
        if (op->code >= TWIN_DO_BRANCH_EQ && op->code <= TWIN_DO_BRANCH_FLT32) {
            double gap = gap_of(op, regs);
            if (gap < (gap_of(op, watch->snapshot) - gap) * MOST_LOOKS_AHEAD) {
                return true;
            }
        }
    }
    return false;
}

/* `turns` are those of the watch, times the work-items that make each. */
static bool is_too_long(const twin_machine *m, const twin_watch *watch, const twin_register *regs,
                        uint64_t turns)
{
    const twin_inspect_options *options = &m->in->options;
    return turns > (options->overdue ? MOST_OVERDUE_TURNS : MOST_TURNS) && !options->ends &&
           m->pass != TWIN_PASS_BOUNDS && watch->turns > watch->window_end &&
           !makes_headway(m, watch, regs);
}

static void report_hang(twin_machine *m, twin_fault_site site, const char *variable,
                        const char *why)
{
    twin_fault_add(
        m,
        (twin_fault){
            .kind = TWIN_FINDING_HANG, .variable = variable, .sites = {site}, .site_count = 1},
        "endless loop: %s", why);
    m->stop = TWIN_STOP_FAULT;
}

static bool goes_on(twin_machine *m, const twin_item *item, const twin_ir_inst *loop, bool repeats,
                    bool too_long)
{
    const twin_inspect_options *options = &m->in->options;
    if (m->stop || (!repeats && !too_long)) {
        return !m->stop;
    }
    if (!twin_machine_is_alone(m) || (repeats && m->polled && m->waiter.polled)) {
        return false;
    }
    twin_fault_site site = twin_fault_site_make(m, loop, "never left by", twin_item_actor(m, item));
    if (!repeats) {
        report_hang(
            m, site, "",
            options->overdue
                ? "the twin ran out of time, and it was still running after 33 million turns"
                : "it was still running after 268 million turns");
    } else if (!m->polled) {
        report_hang(m, site, "", "it comes round to the same state");
    } else {
        m->waiter = (twin_waiter){m->polled, m->polled->storage->changes, site};
    }
    return false;
}

bool twin_progress_item(twin_machine *m, twin_item *item, const twin_op *repeat)
{
    twin_watch *watch = &m->item_watch;
    bool too_long = is_too_long(m, watch, item->regs, watch->turns);
    bool repeats =
        comes_round(m, watch, item->regs, m->code->register_count, twin_op_index(m, repeat));
    if (goes_on(m, item, repeat->inst, repeats, too_long)) {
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
    bool too_long = is_too_long(m, watch, m->items[0].regs,
                                watch->turns * (m->team_size > 1 ? m->team_size : m->count));
    bool repeats = comes_round(m, watch, m->items[0].regs, count, place);
    return goes_on(m, item, m->code->ops[item->at - 1].inst, repeats, too_long);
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
        m->stop = TWIN_STOP_FAULT;
    } else if (last_chance) {
        report_hang(m, waiter->site, polled->name, "nothing ever changes the memory that it reads");
    }
}
