/* Finds divergence: a barrier or a group function that only some work-items of a group or
 * sub-group reach, or that they give different arguments where those must be the same. */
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

/* An unset argument is reported where it is used. */
static bool agree(const twin_op *op, const twin_item *a, const twin_item *b)
{
    const uint32_t operands[] = {op->a, op->b, op->c, op->order};
    for (size_t i = 0; i < (twin_op_meets(op) ? TWIN_COUNT(operands) : 1); i++) {
        twin_register x = a->regs[operands[i]], y = b->regs[operands[i]];
        if (x.bits != y.bits && !x.poison && !y.poison) {
            return false;
        }
    }
    return true;
}

static void report(twin_fault_list *faults, twin_machine *m, const twin_item *waiting,
                   const twin_item *other)
{
    const twin_op *op = twin_item_pause(m, waiting);
    bool done = other->state == TWIN_ITEM_DONE;
    bool differs = are_together(m, waiting, other);
    const char *verb = differs                    ? "given others by"
                       : done                     ? "never reached by"
                       : other->at == waiting->at ? "reached in another iteration of a loop by"
                                                  : "reached instead by";
    twin_fault fault = {.kind = TWIN_FINDING_BARRIER_DIVERGENCE, .site_count = 2};
    fault.sites[0] =
        twin_faults_site(faults, m, op->inst, differs ? "given arguments by" : "reached by",
                         twin_item_actor(m, waiting));
    fault.sites[1] = twin_faults_site(faults, m, twin_item_pause(m, done ? waiting : other)->inst,
                                      verb, twin_item_actor(m, other));
    const char *group = op->code == TWIN_BC_BARRIER ? "group" : "sub-group";
    const char *what = twin_op_meets(op) ? op->inst->text : "barrier";
    if (differs) {
        twin_faults_add(faults, m, fault,
                        "the work-items of a %s give this %s different arguments, where all must "
                        "give the same",
                        group, what);
    } else {
        twin_faults_add(faults, m, fault,
                        "barrier divergence: only some work-items of a %s reach this %s", group,
                        what);
    }
}

/* `first` is the first of the members that waits where it does. */
static const twin_item *check(twin_fault_list *faults, twin_machine *m, const twin_item *first,
                              const twin_item *members, const twin_item *end)
{
    for (const twin_item *item = members; item < end; item++) {
        if (item->state == TWIN_ITEM_STUCK ||
            (are_together(m, first, item) && agree(twin_item_pause(m, first), first, item))) {
            continue;
        }
        if (twin_faults_want(faults, m, first->at - 1, TWIN_FINDING_BARRIER_DIVERGENCE)) {
            report(faults, m, first, item);
        }
        return item;
    }
    return NULL;
}

bool twin_barriers_check(twin_fault_list *faults, twin_machine *m, const twin_item *first)
{
    return !check(faults, m, first, m->items, m->items + m->count);
}

void twin_barriers_check_team(twin_fault_list *faults, twin_machine *m, const twin_item *first,
                              const twin_item *team, uint32_t count)
{
    uint32_t size = m->vm->sub_group_size;
    for (uint32_t i = 0; twin_op_meets(twin_item_pause(m, first)) && i < count; i += size) {
        const twin_item *end = team + (count - i < size ? count : i + size);
        const twin_item *own = team + i;
        while (own < end && own->at != first->at) {
            own++;
        }
        if (own < end) {
            check(faults, m, own, team + i, end);
        }
    }
}
