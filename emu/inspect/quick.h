/* The plain loads and stores at which the checks have nothing to say, for the interpreter's loop.
 * Each gives false where access.c must look closer. */
#ifndef TWIN_EMU_INSPECT_QUICK_H
#define TWIN_EMU_INSPECT_QUICK_H

#include "emu/inspect/stamps.h"

TWIN_INLINE bool twin_quick_locate(const twin_machine *m, const twin_item *item, const twin_op *op,
                                   const twin_register *r, unsigned size, twin_spot *spot)
{
    uint64_t pointer = twin_op_address(op, r);
    return twin_spot_find(m, item, pointer, size, spot) &&
           !(r[op->a].poison | r[op->c].poison | (pointer & op->align_mask));
}

/* Whether an access covers whole granules, which have their records. */
TWIN_INLINE bool twin_quick_has_records(const twin_spot *spot, unsigned size)
{
    const twin_storage *storage = spot->storage;
    return storage->writes && !((spot->index | size) & ((1u << storage->granule_shift) - 1));
}

TWIN_INLINE bool twin_quick_is_shared(const twin_machine *m, const twin_storage *storage)
{
    return m->shares && storage->space != TWIN_SPACE_LOCAL;
}

/* Reads of local memory that nothing has stored to since the last barrier can race only with a
 * store before the next. Batches leave them unrecorded until such a store has been seen. */
TWIN_INLINE bool twin_quick_skips_reads(const twin_machine *m, const twin_view *view)
{
    uint32_t barrier = m->barrier_met[TWIN_SHARED_LOCAL];
    if (view->space != TWIN_SPACE_LOCAL || view->is_mixed ||
        view->storage->stored_after == barrier) {
        return false;
    }
    view->storage->skipped_after = barrier;
    return true;
}

/* False if it is such a store. */
TWIN_INLINE bool twin_quick_note_store(const twin_machine *m, twin_storage *storage)
{
    if (storage->space != TWIN_SPACE_LOCAL) {
        return true;
    }
    storage->stored_after = m->barrier_met[TWIN_SHARED_LOCAL];
    return storage->skipped_after != storage->stored_after;
}

/* Where this or the next fails, it may have left records, which access.c then makes again. */
TWIN_INLINE bool twin_quick_record_read(const twin_machine *m, const twin_item *item,
                                        const twin_op *op, const twin_spot *spot, unsigned size)
{
    const twin_storage *storage = spot->storage;
    int kind = storage->space != TWIN_SPACE_LOCAL;
    twin_entries entries = twin_storage_entries(storage, spot->index, size);
    if (!twin_quick_has_records(spot, size) || !storage->tracks_reads ||
        twin_quick_is_shared(m, storage)) {
        return false;
    }
    for (uint64_t at = entries.first; at < entries.end; at++) {
        twin_stamp *kept = &storage->reads[at];
        if (!twin_stamp_is_before(m, item, storage->writes[at], kind)) {
            return false;
        }
        if (twin_stamp_is_before(m, item, *kept, kind)) {
            *kept = twin_stamp_make(m, item, op);
        } else if (m->orders_softly) {
            return false;
        } else if (!(*kept & TWIN_STAMP_FAR)) {
            *kept = twin_stamp_join(m, item, *kept);
        }
    }
    return true;
}

TWIN_INLINE bool twin_quick_load(twin_machine *m, const twin_item *item, const twin_op *op,
                                 twin_register *r, unsigned size)
{
    twin_spot spot;
    if (!twin_quick_locate(m, item, op, r, size, &spot)) {
        return false;
    }
    const twin_storage *storage = spot.storage;
    if (storage->state && twin_bytes_read(storage->state + spot.index, size)) {
        return false;
    }
    if (storage->races && !storage->read_untracked &&
        !twin_quick_record_read(m, item, op, &spot, size)) {
        return false;
    }
    if (storage->space != TWIN_SPACE_PRIVATE && !spot.view->read_only) {
        m->polled = spot.view;
    }
    r[op->d].bits = twin_bytes_read(storage->data + spot.index, size);
    r[op->d].poison = 0;
    return true;
}

TWIN_INLINE bool twin_quick_record_write(const twin_machine *m, const twin_item *item,
                                         const twin_op *op, const twin_spot *spot, unsigned size)
{
    const twin_storage *storage = spot->storage;
    int kind = storage->space != TWIN_SPACE_LOCAL;
    twin_entries entries = twin_storage_entries(storage, spot->index, size);
    if (!twin_quick_has_records(spot, size) || storage->read_untracked ||
        twin_quick_is_shared(m, storage)) {
        return false;
    }
    for (uint64_t at = entries.first; at < entries.end; at++) {
        if (!twin_stamp_is_before(m, item, storage->writes[at], kind) ||
            (storage->tracks_reads && !twin_stamp_is_before(m, item, storage->reads[at], kind))) {
            return false;
        }
        storage->writes[at] = twin_stamp_make(m, item, op);
    }
    return true;
}

/* Whether an atomic has nothing to add to the records: it joins a crowd that it is known to contend
 * with, and no fence can have ordered any of them. */
TWIN_INLINE bool twin_quick_record_atomic(const twin_machine *m, const twin_item *item,
                                          const twin_op *op, const twin_spot *spot)
{
    const twin_storage *storage = spot->storage;
    int kind = storage->space != TWIN_SPACE_LOCAL;
    if (!twin_quick_has_records(spot, op->shift) || op->shift != 1u << storage->granule_shift ||
        storage->sharing_shift || storage->read_untracked || m->has_fenced[kind]) {
        return false;
    }
    uint64_t at = spot->index >> storage->granule_shift;
    twin_stamp stamp = storage->writes[at];
    twin_stamp read = storage->tracks_reads ? storage->reads[at] : 0;
    return (stamp & TWIN_STAMP_FAR) && m->code->sites[twin_stamp_site(stamp)].writes &&
           m->in->facts[op->number].met == twin_stamp_site(stamp) + 1 &&
           !twin_stamp_is_before(m, item, stamp, kind) && twin_stamp_is_before(m, item, read, kind);
}

TWIN_INLINE bool twin_quick_store(twin_machine *m, const twin_item *item, const twin_op *op,
                                  const twin_register *r, unsigned size)
{
    twin_spot spot;
    if (!twin_quick_locate(m, item, op, r, size, &spot) || r[op->b].poison) {
        return false;
    }
    twin_storage *storage = spot.storage;
    if (storage->data == storage->initial || m->in->options.watches ||
        (storage->races && !twin_quick_record_write(m, item, op, &spot, size))) {
        return false;
    }
    bool changes = twin_bytes_read(storage->data + spot.index, size) != r[op->b].bits;
    m->changes += changes;
    storage->changes += changes;
    twin_bytes_write(storage->data + spot.index, size, r[op->b].bits);
    if (storage->state) {
        twin_bytes_write(storage->state + spot.index, size, 0);
    }
    return true;
}

#endif
