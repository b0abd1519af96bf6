/* Allocates and releases what a storage holds. */
#include "emu/inspect/storage.h"

#include <stdlib.h>

/* Never of size 0, so that NULL always means failure. */
static void *table(const twin_storage *storage, unsigned shift, size_t entry)
{
    return calloc((storage->size >> shift) + 1, entry);
}

bool twin_storage_own(twin_storage *storage)
{
    if (storage->data != storage->initial) {
        return true;
    }
    uint8_t *copy = table(storage, 0, 1);
    if (copy && storage->initial) {
        memcpy(copy, storage->initial, storage->size);
    }
    storage->data = copy ? copy : storage->data;
    storage->is_written = true;
    return copy != NULL;
}

bool twin_storage_add_state(twin_storage *storage)
{
    storage->state = storage->state ? storage->state : table(storage, 0, 1);
    return storage->state != NULL;
}

bool twin_storage_add_poison(twin_storage *storage)
{
    storage->poison = storage->poison ? storage->poison : table(storage, 0, sizeof(uint32_t));
    return storage->poison && twin_storage_add_state(storage);
}

bool twin_storage_add_stamps(twin_storage *storage)
{
    unsigned shift = storage->granule_shift + storage->sharing_shift;
    storage->writes = storage->writes ? storage->writes : table(storage, shift, sizeof(twin_stamp));
    storage->reads = storage->reads ? storage->reads : table(storage, shift, sizeof(twin_stamp));
    return storage->writes && storage->reads;
}

bool twin_storage_add_ranges(twin_storage *storage)
{
    storage->low = storage->low ? storage->low : table(storage, 0, 1);
    storage->high = storage->high ? storage->high : table(storage, 0, 1);
    return storage->low && storage->high && twin_storage_add_state(storage);
}

bool twin_storage_add_sums(twin_storage *storage)
{
    storage->sums = storage->sums ? storage->sums : table(storage, 2, sizeof(twin_sum));
    return storage->sums != NULL;
}

bool twin_storage_add_spares(twin_storage *storage)
{
    if (!storage->spares && (storage->spares = malloc(sizeof *storage->spares))) {
        *storage->spares = (twin_storage){.size = (uint64_t)TWIN_MOST_SPARES * TWIN_SPARE_BYTES,
                                          .space = storage->space};
    }
    return storage->spares && twin_storage_own(storage->spares) &&
           twin_storage_add_ranges(storage->spares);
}

bool twin_storage_mark_unset(twin_storage *storage)
{
    if (!storage->unset) {
        return true;
    }
    if (!twin_storage_add_state(storage)) {
        return false;
    }
    for (uint64_t at = 0; at < storage->size; at++) {
        if (at % 8 == 0 && storage->size - at >= 8 && storage->unset[at / 8] == UINT8_MAX) {
            twin_bytes_write(storage->state + at, 8, twin_state_word(TWIN_BYTE_UNSET));
            at += 7;
        } else if (twin_byte_is_unset(storage->unset, at)) {
            storage->state[at] = TWIN_BYTE_UNSET;
        }
    }
    return true;
}

bool twin_storage_list_unset(const twin_storage *storage, uint8_t **out)
{
    const uint8_t *state = storage->state;
    const uint8_t *first = state ? memchr(state, TWIN_BYTE_UNSET, storage->size) : NULL;
    *out = first ? table(storage, 3, 1) : NULL;
    for (uint64_t at = first ? (uint64_t)(first - state) : 0; *out && at < storage->size; at++) {
        (*out)[at / 8] |= (uint8_t)((state[at] == TWIN_BYTE_UNSET) << at % 8);
    }
    return !first || *out;
}

void twin_storage_drop_stamps(twin_storage *storage)
{
    free(storage->writes);
    free(storage->reads);
    storage->writes = storage->reads = NULL;
}

void twin_storage_reset(twin_storage *storage)
{
    if (storage->data != storage->initial) {
        free(storage->data);
    }
    free(storage->state);
    free(storage->poison);
    free(storage->low);
    free(storage->high);
    free(storage->sums);
    if (storage->spares) {
        twin_storage_reset(storage->spares);
        free(storage->spares);
    }
    twin_storage_drop_stamps(storage);
    twin_storage_take(storage);
}

twin_storage twin_storage_take(twin_storage *storage)
{
    twin_storage taken = *storage;
    *storage = (twin_storage){.size = storage->size,
                              .space = storage->space,
                              .initial = storage->initial,
                              .unset = storage->unset,
                              .data = (uint8_t *)storage->initial,
                              .granule_shift = storage->granule_shift,
                              .sharing_shift = storage->sharing_shift,
                              .turn = storage->turn,
                              .races = storage->races,
                              .is_written = storage->is_written,
                              .tracks_reads = storage->tracks_reads};
    return taken;
}
