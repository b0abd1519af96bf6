/* Finds barrier divergence. */
#include "emu/sanitize/observers.h"

/* Whether two work-items are at one barrier, in the same iteration of each loop around it. */
static bool are_together(const twin_machine *m, const twin_item *a, const twin_item *b)
{
    bool together = a->at == b->at;
    for (unsigned depth = twin_item_pause(m, a)->depth; depth > 0; depth--) {
        together &= a->iterations[depth] == b->iterations[depth];
    }
    return together;
}

static void report(twin_fault_list *faults, twin_machine *m, const twin_item *waiting,
                   const twin_item *absent)
{
    bool done = absent->state == TWIN_ITEM_DONE;
    const char *verb = done                        ? "never reached by"
                       : absent->at == waiting->at ? "reached in another iteration of a loop by"
                                                   : "reached instead by";
    twin_fault fault = {.kind = TWIN_FINDING_BARRIER_DIVERGENCE, .site_count = 2};
    fault.sites[0] = twin_faults_site(faults, m, twin_item_pause(m, waiting)->inst, "reached by",
                                      twin_item_actor(m, waiting));
    fault.sites[1] = twin_faults_site(faults, m, twin_item_pause(m, done ? waiting : absent)->inst,
                                      verb, twin_item_actor(m, absent));
    twin_faults_add(faults, m, fault,
                    "barrier divergence: only some work-items of a group reach this barrier");
}

void twin_barriers_check(twin_fault_list *faults, twin_machine *m, const twin_item *first)
{
    for (const twin_item *item = m->items; item < m->items + m->count; item++) {
        if (!are_together(m, first, item) &&
            twin_faults_want(faults, m, first->at - 1, TWIN_FINDING_BARRIER_DIVERGENCE)) {
            report(faults, m, first, item);
        }
    }
}
