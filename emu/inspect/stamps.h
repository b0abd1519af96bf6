/* The records that races are found by, and the order that needs no more than a look at one. */
#ifndef TWIN_EMU_INSPECT_STAMPS_H
#define TWIN_EMU_INSPECT_STAMPS_H

#include "emu/inspect/machine.h"

/* A stamp is, from the top: clock, work-item, site, and two flags. */
enum {
    TWIN_STAMP_MANY = 1, /* others have accessed it too */
    TWIN_STAMP_FAR = 2,  /* from outside the first one's team */
    TWIN_STAMP_SITE_SHIFT = 2,
    TWIN_STAMP_ITEM_SHIFT = 20,
    TWIN_STAMP_CLOCK_SHIFT = 33
};

static inline uint32_t twin_stamp_clock(twin_stamp stamp)
{
    return (uint32_t)(stamp >> TWIN_STAMP_CLOCK_SHIFT);
}

static inline uint32_t twin_stamp_item(twin_stamp stamp)
{
    return (uint32_t)(stamp >> TWIN_STAMP_ITEM_SHIFT) % TWIN_MOST_GROUP_ITEMS;
}

static inline uint32_t twin_stamp_site(twin_stamp stamp)
{
    return (uint32_t)(stamp >> TWIN_STAMP_SITE_SHIFT) % TWIN_MOST_SITES;
}

static inline twin_stamp twin_stamp_make(const twin_machine *m, const twin_item *item,
                                         const twin_op *op)
{
    return (twin_stamp)m->clock << TWIN_STAMP_CLOCK_SHIFT |
           (twin_stamp)item->linear << TWIN_STAMP_ITEM_SHIFT | op->number << TWIN_STAMP_SITE_SHIFT;
}

/* Machines that run at once have stretches of the clock of their own. */
static inline bool twin_stamp_is_of_group(const twin_machine *m, twin_stamp stamp)
{
    return twin_stamp_clock(stamp) - m->group_began <= m->clock - m->group_began;
}

/* By a barrier, or as the work-item's own. An empty stamp is ordered before everything, as is an
 * earlier group's in local memory. */
static inline bool twin_stamp_is_before(const twin_machine *m, const twin_item *item,
                                        twin_stamp stamp, int kind)
{
    if (twin_stamp_clock(stamp) < m->barrier_met[kind]) {
        return kind == TWIN_SHARED_LOCAL || !stamp || twin_stamp_is_of_group(m, stamp);
    }
    return !(stamp & TWIN_STAMP_MANY) && twin_stamp_item(stamp) == item->linear &&
           twin_stamp_is_of_group(m, stamp);
}

/* The stamp, once this work-item has made an access that is not ordered with it. */
static inline twin_stamp twin_stamp_join(const twin_machine *m, const twin_item *item,
                                         twin_stamp stamp)
{
    bool near =
        twin_stamp_item(stamp) - item->team < m->team_size && twin_stamp_is_of_group(m, stamp);
    return stamp | TWIN_STAMP_MANY | (near ? 0 : TWIN_STAMP_FAR);
}

#endif
