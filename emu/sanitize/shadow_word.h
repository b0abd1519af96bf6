/* The encoding of a shadow word. Of several accesses that are not ordered with each other, it keeps
 * the first, and that there were more. */
#ifndef TWIN_EMU_SANITIZE_SHADOW_WORD_H
#define TWIN_EMU_SANITIZE_SHADOW_WORD_H

#include "emu/sanitize/races.h"

/* A shadow word is, from the top: clock, work-item, site, and two flags. */
enum {
    TWIN_SHADOW_MANY = 1, /* others have accessed it too */
    TWIN_SHADOW_FAR = 2,  /* from outside the first one's team */
    TWIN_SHADOW_SITE_SHIFT = 2,
    TWIN_SHADOW_ITEM_SHIFT = 20,
    TWIN_SHADOW_CLOCK_SHIFT = 33
};

static inline uint32_t twin_shadow_clock(twin_shadow_word word)
{
    return (uint32_t)(word >> TWIN_SHADOW_CLOCK_SHIFT);
}

static inline uint32_t twin_shadow_item(twin_shadow_word word)
{
    return (uint32_t)(word >> TWIN_SHADOW_ITEM_SHIFT) % TWIN_MOST_GROUP_ITEMS;
}

static inline uint32_t twin_shadow_site(twin_shadow_word word)
{
    return (uint32_t)(word >> TWIN_SHADOW_SITE_SHIFT) % TWIN_MOST_SITES;
}

static inline twin_shadow_word twin_shadow_make(const twin_race_detector *d, const twin_item *item,
                                                const twin_op *op)
{
    return (twin_shadow_word)d->clock << TWIN_SHADOW_CLOCK_SHIFT |
           (twin_shadow_word)item->linear << TWIN_SHADOW_ITEM_SHIFT |
           op->number << TWIN_SHADOW_SITE_SHIFT;
}

static inline bool twin_shadow_is_of_group(const twin_race_detector *d, twin_shadow_word word)
{
    return twin_shadow_clock(word) - d->group_began <= d->clock - d->group_began;
}

/* Whether it happens before by a barrier, or as the work-item's own. An empty word happens before
 * everything, as does an earlier group's in local memory. */
TWIN_INLINE bool twin_shadow_is_before(const twin_race_detector *d, const twin_item *item,
                                       twin_shadow_word word, int kind)
{
    if (twin_shadow_clock(word) < d->barrier_met[kind]) {
        return kind == TWIN_SHARED_LOCAL || !word || twin_shadow_is_of_group(d, word);
    }
    return !(word & TWIN_SHADOW_MANY) && twin_shadow_item(word) == item->linear &&
           twin_shadow_is_of_group(d, word);
}

/* The word, once this work-item has made an access that is not ordered with it. */
static inline twin_shadow_word twin_shadow_join(const twin_race_detector *d, const twin_item *item,
                                                twin_shadow_word word)
{
    bool near =
        twin_shadow_item(word) - item->team < d->m->team_size && twin_shadow_is_of_group(d, word);
    return word | TWIN_SHADOW_MANY | (near ? 0 : TWIN_SHADOW_FAR);
}

/* The entries of `writes` and `reads` that an access of whole granules has, which may be none. */
typedef struct twin_shadow_span {
    uint64_t first, end;
} twin_shadow_span;

static inline twin_shadow_span twin_shadow_entries(const twin_race_shadow *shadow, uint64_t index,
                                                   unsigned size)
{
    unsigned shift = shadow->granule_shift + shadow->sharing_shift;
    index += (1u << shift) - 1 - (shadow->slice << shadow->granule_shift);
    return (twin_shadow_span){index >> shift, (index + size) >> shift};
}

#endif
