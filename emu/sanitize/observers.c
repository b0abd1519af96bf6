/* Passes the machine's events on to the observers. */
#include "emu/sanitize/observers.h"

#include "emu/sanitize/shadow_word.h"

static void start(twin_machine *m)
{
    twin_observers *o = (twin_observers *)m;
    twin_sanitizer *s = o->sanitizer;
    twin_races_start(&o->races, m, &s->races, &s->faults);
    twin_unset_tracker_start(&o->unset, m, &s->unset, &s->faults);
    twin_objects_start(&o->objects, m, s->objects, &s->faults);
    twin_progress_start(&o->progress, m, &s->faults);
}

static void begin_group(twin_machine *m)
{
    twin_observers *o = (twin_observers *)m;
    twin_races_begin_group(&o->races);
    twin_unset_tracker_begin_group(&o->unset);
    twin_progress_begin(&o->progress, &o->progress.group, &m->group_loop);
}

static void end_group(twin_machine *m)
{
    twin_progress_monitor *progress = &((twin_observers *)m)->progress;
    twin_copies_end_group(&((twin_observers *)m)->races);
    if (progress->waiter.polled && progress->waiter.polled->space == TWIN_SPACE_LOCAL) {
        twin_progress_check_waiter(progress, true);
    }
}

static void run_item(twin_machine *m, twin_item *item)
{
    twin_observers *o = (twin_observers *)m;
    if (item->at == m->code->entry) {
        twin_races_begin_item(&o->races, item);
    }
    twin_progress_begin(&o->progress, &o->progress.item, &m->item_loop);
    twin_observers_interpret(o, item);
    if (o->progress.waiter.polled) {
        twin_progress_check_waiter(&o->progress, false);
    }
}

static void barrier(twin_machine *m, const twin_item *first, uint64_t fence_flags)
{
    twin_observers *o = (twin_observers *)m;
    const twin_op *op = first ? twin_item_pause(m, first) : NULL;
    bool is_uniform = !first || twin_barriers_check(&o->sanitizer->faults, m, first);
    twin_races_barrier(&o->races, op, fence_flags);
    if (!is_uniform && m->code->copies) {
        /* A copy that is made in part would give only findings that follow from this one. */
        twin_machine_stop(m, TWIN_STOP_FAULT);
    } else if (op && m->code->copies && !m->run->backwards) {
        twin_copies_meet(&o->races, first, op);
    }
}

static void team_barrier(twin_machine *m, const twin_item *first, const twin_item *team,
                         uint32_t count)
{
    twin_observers *o = (twin_observers *)m;
    twin_barriers_check_team(&o->sanitizer->faults, m, first, team, count);
    twin_races_team_barrier(&o->races, first, team, count);
}

static bool long_loop(twin_machine *m, twin_loop_counter *counter, const twin_item *item,
                      const twin_op *at, uint32_t width)
{
    return twin_progress_check(&((twin_observers *)m)->progress, counter, item, at, width);
}

void twin_observers_start(twin_observers *o, twin_sanitizer *sanitizer, uint32_t thread,
                          uint32_t threads)
{
    static const twin_vm_observer hooks = {.start = start,
                                           .begin_group = begin_group,
                                           .run_item = run_item,
                                           .barrier = barrier,
                                           .end_group = end_group,
                                           .team_barrier = team_barrier,
                                           .long_loop = long_loop,
                                           .access_batch = twin_observers_access_batch};
    *o = (twin_observers){.sanitizer = sanitizer};
    twin_machine_start(&o->m, &sanitizer->run, &hooks, thread, threads);
}

void twin_observers_release(twin_observers *o)
{
    twin_races_release(&o->races);
    twin_unset_tracker_release(&o->unset);
    twin_objects_release(&o->objects);
    twin_machine_release(&o->m);
}

/* The race detector knows who stored each poisoned byte. */
static void report_outputs(twin_observers *o, const twin_vm_region *region)
{
    for (uint64_t offset = 0; offset < region->size; offset++) {
        twin_location where = {region, region->memory, offset, region->offset + offset};
        uint64_t poison = twin_unset_tracker_output(&o->unset, &where);
        twin_shadow_word writer = poison ? twin_races_writer(&o->races, &where) : 0;
        if (writer) {
            twin_unset_tracker_report(&o->unset, poison, TWIN_SINK_OUTPUT,
                                      o->m.code->sites[twin_shadow_site(writer)].inst,
                                      twin_races_actor(&o->races, writer), &where);
        }
    }
}

void twin_observers_finish(twin_observers *o)
{
    twin_machine *m = &o->m;
    twin_watchpoint *watch = &o->sanitizer->watch;
    twin_progress_check_waiter(&o->progress, true);
    for (size_t i = 0; i < m->region_count && !m->stop && !m->run->backwards; i++) {
        const twin_vm_region *region = &m->regions[i];
        if (region->space == TWIN_SPACE_GLOBAL && region->memory &&
            o->unset.shadows[region->memory->id]->poison) {
            report_outputs(o, region);
        }
    }
    if (watch->store) {
        watch->site =
            twin_faults_site(&o->sanitizer->faults, m, watch->store, "stored by", watch->actor);
    }
}
