/* One thread's machine with its observers, and the events that go to several of them. */
#ifndef TWIN_EMU_SANITIZE_OBSERVERS_H
#define TWIN_EMU_SANITIZE_OBSERVERS_H

#include "emu/sanitize/progress.h"
#include "emu/sanitize/sanitize.h"

typedef struct twin_observers {
    twin_machine m; /* first, so that a hook can cast it */
    twin_sanitizer *sanitizer;
    twin_race_detector races;
    twin_unset_tracker unset;
    twin_object_checker objects;
    twin_progress_monitor progress;
} twin_observers;

/* observers.c. As twin_machine_start() and twin_machine_release(). */
void twin_observers_start(twin_observers *o, twin_sanitizer *sanitizer, uint32_t thread,
                          uint32_t threads);
void twin_observers_release(twin_observers *o);

/* After the last group: reports what can be known only then. */
void twin_observers_finish(twin_observers *o);

/* execute.c */
void twin_observers_interpret(twin_observers *o, twin_item *item);

/* access.c: a load, a store or an atomic, in full. The fast paths fall back on these. */
void twin_observers_load(twin_observers *o, twin_item *item, const twin_op *op);
void twin_observers_store(twin_observers *o, twin_item *item, const twin_op *op);
void twin_observers_atomic(twin_observers *o, twin_item *item, const twin_op *op);

/* batch_access.c: the machine's `access_batch` hook. */
void twin_observers_access_batch(twin_machine *m, struct twin_vm_batch *batch, const twin_op *op,
                                 uint64_t lanes);

/* barriers.c: reports the work-items of the group that are not at the barrier with `first`, or give
 * it other arguments. False if there are any. The second is for the sub-groups of a team. */
bool twin_barriers_check(twin_fault_list *faults, twin_machine *m, const twin_item *first);
void twin_barriers_check_team(twin_fault_list *faults, twin_machine *m, const twin_item *first,
                              const twin_item *team, uint32_t count);

/* addresses.c: reports an access that is outside its region or, if it is inside, misaligned. */
void twin_addresses_report(twin_fault_list *faults, twin_machine *m, const twin_item *item,
                           const twin_op *op, const twin_location *where, bool is_inside);

/* An atomic both reads and writes. */
static inline bool twin_region_refuses(const twin_vm_region *region, const twin_access_site *site)
{
    return region->refuses[site->writes] || (site->is_atomic && region->refuses[0]);
}

void twin_addresses_report_flags(twin_fault_list *faults, twin_machine *m, const twin_item *item,
                                 const twin_op *op, const twin_location *where);

#endif
