/* The plain loads and stores at which the checks have nothing to say, for the interpreter's loop.
 * Each gives false, and has changed nothing, where access.c must look closer. */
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

/* Whether an access covers just one granule that has its records, which no other thread uses. */
TWIN_INLINE bool twin_quick_is_granule(const twin_machine *m, const twin_spot *spot, unsigned size)
{
    const twin_storage *storage = spot->storage;
    return storage->writes && size == 1u << storage->granule_shift && !(spot->index & (size - 1)) &&
           (!m->shares || storage->space == TWIN_SPACE_LOCAL);
}

TWIN_INLINE bool twin_quick_record_read(const twin_machine *m, const twin_item *item,
                                        const twin_op *op, const twin_spot *spot, unsigned size)
{
    const twin_storage *storage = spot->storage;
    int kind = storage->space != TWIN_SPACE_LOCAL;
    uint64_t at = spot->index >> __builtin_ctz(size);
    if (!twin_quick_is_granule(m, spot, size) || !storage->tracks_reads ||
        !twin_stamp_is_before(m, item, storage->writes[at], kind)) {
        return false;
    }
    twin_stamp *kept = &storage->reads[at];
    if (twin_stamp_is_before(m, item, *kept, kind)) {
        *kept = twin_stamp_make(m, item, op);
    } else if (m->orders_softly) {
        return false;
    } else if (!(*kept & TWIN_STAMP_FAR)) {
        *kept = twin_stamp_join(m, item, *kept);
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
    uint64_t at = spot->index >> __builtin_ctz(size);
    if (!twin_quick_is_granule(m, spot, size) || storage->read_untracked ||
        !twin_stamp_is_before(m, item, storage->writes[at], kind) ||
        (storage->tracks_reads && !twin_stamp_is_before(m, item, storage->reads[at], kind))) {
        return false;
    }
    storage->writes[at] = twin_stamp_make(m, item, op);
    return true;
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
