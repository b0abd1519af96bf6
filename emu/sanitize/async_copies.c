/* An async copy is an actor of its own, which may run at any time between its call and the wait for
 * its event. The group stops at the call, and the copy is made there. Its accesses are held against
 * the earlier ones as a stranger's. Until the wait, all others are held against its two ranges. */
#include "emu/sanitize/shadow_word.h"

static bool overlaps(const twin_copy_range *range, uint64_t index, unsigned size)
{
    for (uint64_t offset = index - range->index; size; size--, offset++) {
        if (offset < range->count * range->step && offset % range->step < range->size) {
            return true;
        }
    }
    return false;
}

twin_fault_site twin_copies_site(twin_race_detector *d, const twin_ir_inst *inst, bool writes)
{
    return twin_faults_site(d->faults, d->m, inst,
                            writes ? "written by an async copy" : "read by an async copy",
                            (twin_actor){0});
}

static void report_early_use(twin_race_detector *d, const twin_item *item, const twin_op *op,
                             const twin_location *where, const twin_async_copy *copy,
                             bool copy_writes)
{
    twin_machine *m = d->m;
    const twin_access_site *site = &m->code->sites[op->number];
    const twin_ir_inst *key[] = {copy->inst};
    d->history->facts[op->number].raced = d->history->facts[op->number].unordered = true;
    if (!twin_faults_is_new(d->faults, m, (const void *)key, sizeof key)) {
        return;
    }
    twin_fault fault = {
        .kind = TWIN_FINDING_DATA_RACE,
        .variable = where->region->name,
        .sites = {d->is_copying ? twin_copies_site(d, site->inst, site->writes)
                                : twin_faults_access(d->faults, m, site, twin_item_actor(m, item)),
                  twin_copies_site(d, copy->inst, copy_writes)},
        .site_count = 2};
    twin_faults_add(d->faults, m, fault,
                    "data race on %s: nothing has waited for the event of an async copy that %s it",
                    twin_faults_name(d->faults, m, where->region, where->offset),
                    copy_writes ? "writes" : "reads");
}

void twin_copies_check(twin_race_detector *d, const twin_item *item, const twin_op *op,
                       const twin_location *where)
{
    bool writes = d->m->code->sites[op->number].writes;
    for (size_t i = 0; i + d->is_copying < d->copy_count; i++) {
        const twin_async_copy *copy = &d->copies[i];
        for (int to = !writes; to < 2; to++) {
            if (copy->ranges[to].shadow == d->shadows[where->memory->id] &&
                overlaps(&copy->ranges[to], where->index, op->shift)) {
                report_early_use(d, item, op, where, copy, to);
            }
        }
    }
}

static void report_call(twin_race_detector *d, const twin_ir_inst *call, twin_fault fault,
                        const char *action, const char *message)
{
    fault.sites[0] = twin_faults_site(d->faults, d->m, call, action, (twin_actor){0});
    fault.site_count = 1;
    twin_faults_add(d->faults, d->m, fault, "%s", message);
}

static void add_range(twin_race_detector *d, const twin_item *item, const twin_op *op, bool is_to)
{
    const twin_register *r = item->regs;
    twin_location where;
    twin_machine_locate(d->m, item, r[op->b].bits, 1, &where);
    twin_copy_range range = {where.memory ? d->shadows[where.memory->id] : NULL, where.index,
                             r[op->c].bits, r[op->order].bits * op->scale, op->scale};
    if (!range.step && range.count > 1) {
        report_call(d, op->inst, (twin_fault){.kind = TWIN_FINDING_UNDEFINED_VALUE}, "called here",
                    "the stride of an async copy is 0");
    }
    if (range.shadow) {
        range.shadow->copy_count++;
    }
    d->copies[d->copy_count - 1].ranges[is_to] = range;
}

static void begin_copy(twin_race_detector *d, const twin_item *item, const twin_op *op)
{
    if (d->copy_count == d->copy_room) {
        twin_async_copy *more = realloc(d->copies, (2 * d->copy_room + 4) * sizeof *more);
        if (!more) {
            twin_machine_stop(d->m, TWIN_STOP_MEMORY);
            return;
        }
        d->copies = more;
        d->copy_room = 2 * d->copy_room + 4;
    }
    d->copies[d->copy_count++] = (twin_async_copy){.inst = op->inst};
    d->is_copying = true;
    add_range(d, item, op, false);
}

/* Gives 0 unless it is the event of a copy. Drivers mostly ignore one that is not. */
static uint32_t live_event(twin_race_detector *d, const twin_item *item, const twin_op *op)
{
    twin_register event = item->regs[op->b];
    for (size_t i = 0; i < d->copy_count && !event.poison; i++) {
        if (d->copies[i].event == event.bits) {
            return d->copies[i].event;
        }
    }
    if (event.poison || event.bits) {
        twin_fault fault = {.kind = event.poison ? TWIN_FINDING_UNINITIALIZED
                                                 : TWIN_FINDING_UNDEFINED_VALUE,
                            .harm = TWIN_HARM_IF_EXPLOITED};
        report_call(d, op->inst, fault, "used here",
                    event.poison ? "this event was never set; 0 stands for none"
                                 : "an earlier wait has released this event");
    }
    return 0;
}

static void give_event(twin_race_detector *d, const twin_item *item, const twin_op *op)
{
    uint32_t event = live_event(d, item, op);
    event = event ? event : ++d->last_event;
    d->copies[d->copy_count - 1].event = event;
    d->is_copying = false;
    for (uint32_t i = 0; i < d->m->count; i++) {
        d->m->items[i].regs[op->d] = (twin_register){event, 0};
    }
}

static void finish_copy(const twin_async_copy *copy)
{
    for (int to = 0; to < 2; to++) {
        if (copy->ranges[to].shadow) {
            copy->ranges[to].shadow->copy_count--;
        }
    }
}

static void wait_for(twin_race_detector *d, uint32_t event)
{
    size_t kept = 0;
    for (size_t i = 0; i < d->copy_count; i++) {
        if (d->copies[i].event == event) {
            finish_copy(&d->copies[i]);
        } else {
            d->copies[kept++] = d->copies[i];
        }
    }
    d->copy_count = kept;
}

void twin_copies_meet(twin_race_detector *d, const twin_item *item, const twin_op *op)
{
    switch (op->inst->op) {
    case TWIN_IR_ASYNC_FROM:
        begin_copy(d, item, op);
        break;
    case TWIN_IR_ASYNC_TO:
        add_range(d, item, op, true);
        break;
    case TWIN_IR_ASYNC_EVENT:
        give_event(d, item, op);
        break;
    case TWIN_IR_ASYNC_WAIT:
        wait_for(d, live_event(d, item, op));
        break;
    default:
        break;
    }
}

void twin_copies_end_group(twin_race_detector *d)
{
    bool has_ended = true;
    for (uint32_t i = 0; d->copy_count && i < d->m->count; i++) {
        has_ended &= d->m->items[i].state == TWIN_ITEM_DONE;
    }
    for (size_t i = 0; i < d->copy_count; i++) {
        const twin_ir_inst *key[] = {d->copies[i].inst};
        if (has_ended && twin_faults_is_new(d->faults, d->m, (const void *)key, sizeof key)) {
            report_call(d, key[0], (twin_fault){.kind = TWIN_FINDING_DATA_RACE}, "started here",
                        "the kernel ends without waiting for this async copy");
        }
        finish_copy(&d->copies[i]);
    }
    d->copy_count = 0;
    d->is_copying = false;
}
