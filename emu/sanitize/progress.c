/* A loop is endless only by proof: its whole state comes round again, or endless.c finds an
 * invariant. If it polls memory, it may instead be waiting for another work-item. */
#include "emu/sanitize/progress.h"

enum {
    WINDOW = 512, /* iterations that are compared with each snapshot */

    /* A proof is tried at each fourfold count of iterations, with a share of the work done. */
    FIRST_PROOF = 1 << 15,
    LEAST_EFFORT = 4096,
    WORK_PER_EFFORT = 512
};

void twin_progress_start(twin_progress_monitor *out, twin_machine *m, twin_fault_list *faults)
{
    size_t count = m->code->register_count;
    *out = (twin_progress_monitor){
        .m = m,
        .faults = faults,
        .changes_of = TWIN_NEW_ARRAY(&m->arena, uint64_t, m->vm->memory_count + m->own_count),
        .item.snapshot = TWIN_NEW_ARRAY(&m->arena, twin_register, count),
        .group.snapshot = TWIN_NEW_ARRAY(&m->arena, twin_register, count * m->slots)};
}

static bool same_registers(twin_cycle_detector *cycle, const twin_register *regs, size_t count)
{
    if (cycle->differing < count &&
        regs[cycle->differing].bits != cycle->snapshot[cycle->differing].bits) {
        return false;
    }
    for (cycle->differing = 0; cycle->differing < count; cycle->differing++) {
        if (regs[cycle->differing].bits != cycle->snapshot[cycle->differing].bits) {
            return false;
        }
    }
    return true;
}

/* Whether the state is that of the last snapshot. Takes one now and then. */
static bool comes_round(twin_progress_monitor *p, twin_cycle_detector *cycle,
                        twin_loop_counter *counter, const twin_item *item, const twin_op *op)
{
    const twin_machine *m = p->m;
    bool is_group = cycle == &p->group;
    const twin_register *regs = is_group ? m->items[0].regs : item->regs;
    size_t count = (size_t)m->code->register_count * (is_group ? m->count : 1);
    uint32_t at = twin_op_index(m, op) * TWIN_MOST_GROUP_ITEMS + item->linear;
    if (counter->iterations != cycle->window_end) {
        counter->next_look = counter->iterations + 1;
    }
    if (counter->iterations > cycle->window_end) {
        memcpy(cycle->snapshot, regs, count * sizeof *regs);
        cycle->window_end = counter->iterations + WINDOW;
        cycle->changes = p->changes;
        cycle->at = at;
        p->polled = NULL;
        return false;
    }
    return at == cycle->at && p->changes == cycle->changes && same_registers(cycle, regs, count);
}

static void report_hang(twin_progress_monitor *p, twin_fault_site site, const char *variable,
                        const char *why)
{
    twin_fault fault = {
        .kind = TWIN_FINDING_HANG, .variable = variable, .sites = {site}, .site_count = 1};
    if (!p->m->run->backwards) {
        twin_faults_add(p->faults, p->m, fault, "endless loop: %s", why);
    }
    twin_machine_stop(p->m, TWIN_STOP_FAULT);
}

bool twin_progress_check(twin_progress_monitor *p, twin_loop_counter *counter,
                         const twin_item *item, const twin_op *at, uint32_t width)
{
    twin_machine *m = p->m;
    twin_cycle_detector *cycle = counter == &m->group_loop ? &p->group : &p->item;
    uint64_t iterations = counter->iterations * width;
    if (!cycle->window_end) {
        cycle->began = m->operations;
        cycle->next_proof = p->waiter.polled ? iterations + width + 1 : FIRST_PROOF;
    }
    bool repeats = comes_round(p, cycle, counter, item, at);
    twin_loop_proof proof = {repeats ? at : NULL, p->polled};
    if (!repeats && iterations >= cycle->next_proof) {
        uint64_t effort = (m->operations - cycle->began) / WORK_PER_EFFORT + LEAST_EFFORT;
        cycle->next_proof = 4 * iterations;
        proof = twin_loop_prove(m, item, at, (int64_t)effort);
    }
    if (!proof.loop) {
        return true;
    }
    if (m->stop || !twin_machine_require_serial(m) || (proof.polled && p->waiter.polled)) {
        return false;
    }
    twin_fault_site site =
        twin_faults_site(p->faults, m, proof.loop->inst, "never left by", twin_item_actor(m, item));
    if (proof.polled) {
        p->waiter = (twin_waiter){proof.polled, p->changes_of[proof.polled->memory->id], site};
    } else {
        report_hang(p, site, "",
                    repeats ? "it comes round to the same state"
                            : "none of its exit conditions can ever hold");
    }
    return false;
}

void twin_progress_check_waiter(twin_progress_monitor *p, bool last_chance)
{
    const twin_waiter *waiter = &p->waiter;
    const twin_vm_region *polled = waiter->polled;
    if (polled && p->changes_of[polled->memory->id] != waiter->changes) {
        twin_faults_add(
            p->faults, p->m,
            (twin_fault){.kind = TWIN_FINDING_FORWARD_PROGRESS,
                         .variable = polled->name,
                         .sites = {waiter->site},
                         .site_count = 1},
            "this loop waits for another work-item to change %s `%s`, and a device need "
            "not run that one meanwhile",
            twin_space_name(polled->space), polled->name);
        twin_machine_stop(p->m, TWIN_STOP_FAULT);
    } else if (polled && last_chance) {
        report_hang(p, waiter->site, polled->name, "nothing ever changes the memory that it reads");
    }
}
