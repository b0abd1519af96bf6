/* The race detector's fast paths, for accesses that a barrier or program order shows to be safe.
 * Each gives false where races.c must look closer. */
#ifndef TWIN_EMU_SANITIZE_RACES_INLINE_H
#define TWIN_EMU_SANITIZE_RACES_INLINE_H

#include "emu/sanitize/shadow_word.h"

/* Whether an access covers whole granules, which have their words and no async copy. */
TWIN_INLINE bool twin_races_covers(const twin_race_shadow *shadow, uint64_t index, unsigned size)
{
    return shadow->writes && !shadow->copy_count &&
           !((index | size) & ((1u << shadow->granule_shift) - 1));
}

/* Whether other machines are using this shadow memory. */
TWIN_INLINE bool twin_races_is_parallel(const twin_machine *m, const twin_race_shadow *shadow)
{
    return m->is_parallel && shadow->kind == TWIN_SHARED_GLOBAL;
}

/* Reads of local memory that nothing has stored to since the last barrier can race only with a
 * store before the next. Batches leave them unrecorded until such a store has been seen. */
TWIN_INLINE bool twin_races_skip_read(const twin_race_detector *d, twin_race_shadow *shadow)
{
    uint32_t barrier = d->barrier_met[TWIN_SHARED_LOCAL];
    if (shadow->kind != TWIN_SHARED_LOCAL || shadow->is_mixed || shadow->stored_after == barrier) {
        return false;
    }
    shadow->skipped_after = barrier;
    return true;
}

/* False if it is such a store. */
TWIN_INLINE bool twin_races_note_store(const twin_race_detector *d, twin_race_shadow *shadow)
{
    if (shadow->kind != TWIN_SHARED_LOCAL) {
        return true;
    }
    shadow->stored_after = d->barrier_met[TWIN_SHARED_LOCAL];
    return shadow->skipped_after != shadow->stored_after;
}

/* These two are for shadow memory that no other machine is using. Where they fail they may have
 * left words, which races.c then makes again. */
TWIN_INLINE bool twin_races_try_read(const twin_race_detector *d, const twin_item *item,
                                     const twin_op *op, const twin_race_shadow *shadow,
                                     uint64_t index, unsigned size)
{
    int kind = shadow->kind;
    twin_shadow_span entries = twin_shadow_entries(shadow, index, size);
    if (!twin_races_covers(shadow, index, size) || !shadow->tracks_reads) {
        return false;
    }
    for (uint64_t at = entries.first; at < entries.end; at++) {
        twin_shadow_word *kept = &shadow->reads[at];
        if (!twin_shadow_is_before(d, item, shadow->writes[at], kind)) {
            return false;
        }
        if (twin_shadow_is_before(d, item, *kept, kind)) {
            *kept = twin_shadow_make(d, item, op);
        } else if (d->has_fine_order) {
            return false;
        } else if (!(*kept & TWIN_SHADOW_FAR)) {
            *kept = twin_shadow_join(d, item, *kept);
        }
    }
    return true;
}

TWIN_INLINE bool twin_races_try_write(const twin_race_detector *d, const twin_item *item,
                                      const twin_op *op, const twin_race_shadow *shadow,
                                      uint64_t index, unsigned size)
{
    int kind = shadow->kind;
    twin_shadow_span entries = twin_shadow_entries(shadow, index, size);
    if (!twin_races_covers(shadow, index, size) || shadow->read_untracked) {
        return false;
    }
    for (uint64_t at = entries.first; at < entries.end; at++) {
        if (!twin_shadow_is_before(d, item, shadow->writes[at], kind) ||
            (shadow->tracks_reads && !twin_shadow_is_before(d, item, shadow->reads[at], kind))) {
            return false;
        }
        shadow->writes[at] = twin_shadow_make(d, item, op);
    }
    return true;
}

/* Whether an atomic has nothing to add: the word already stands for many work-items that it is
 * known to contend with, no release can have ordered any of them, and all scopes are wide. */
TWIN_INLINE bool twin_races_try_atomic(const twin_race_detector *d, const twin_item *item,
                                       const twin_op *op, const twin_race_shadow *shadow,
                                       uint64_t index)
{
    int kind = shadow->kind;
    if (!twin_races_covers(shadow, index, op->shift) || op->shift != 1u << shadow->granule_shift ||
        shadow->sharing_shift || shadow->read_untracked || d->has_published || d->scopes) {
        return false;
    }
    uint64_t at = index >> shadow->granule_shift;
    twin_shadow_word word = shadow->writes[at];
    twin_shadow_word read = shadow->tracks_reads ? shadow->reads[at] : 0;
    return (word & TWIN_SHADOW_FAR) && d->m->code->sites[twin_shadow_site(word)].writes &&
           d->history->last_contended[op->number] == twin_shadow_site(word) + 1 &&
           !twin_shadow_is_before(d, item, word, kind) &&
           twin_shadow_is_before(d, item, read, kind);
}

#endif
