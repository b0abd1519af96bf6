/* Follows which bytes of the program's memories have never been set.
 *
 * What a launch sets is known only once it has been judged, so later commands wait in a list until
 * then. Wherever the order is in doubt, bytes count as set: that can hide a fault, but not invent
 * one. */
#include "api/layer/checker/checker.h"
#include "core/region.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_OPS = 1 << 16
};

typedef struct memory_record {
    uint64_t number, size;
    uint8_t *unset; /* as in twin_memory, but NULL while every byte is */
} memory_record;

/* A queued write of the host's or, if `pending` is set, a launch that has not been checked yet. */
typedef struct twin_pending_op {
    struct twin_pending_op *next;
    twin_memory_change change;
    twin_pending_launch *pending;
} twin_pending_op;

static int compare(const void *left, const void *right)
{
    uint64_t a = ((const memory_record *)left)->number, b = ((const memory_record *)right)->number;
    return (a > b) - (a < b);
}

static memory_record *find(twin_checker *checker, uint64_t number)
{
    memory_record **place = tfind(&(memory_record){.number = number}, &checker->memories, compare);
    return place ? *place : NULL;
}

static void forget(twin_checker *checker, memory_record *record)
{
    tdelete(record, &checker->memories, compare);
    free(record->unset);
    free(record);
}

static void put_bit(uint8_t *bits, uint64_t at, bool value)
{
    bits[at / 8] = (uint8_t)((bits[at / 8] & ~(1U << at % 8)) | (unsigned)value << at % 8);
}

/* With `from` NULL, every bit gets `value`. */
static void copy_bits(uint8_t *to, uint64_t to_at, const uint8_t *from, uint64_t from_at,
                      uint64_t count, bool value)
{
    for (uint64_t done = 0; done < count;) {
        uint64_t bytes = (count - done) / 8;
        if (!bytes || (to_at + done) % 8 || (from && (from_at + done) % 8)) {
            put_bit(to, to_at + done, from ? twin_byte_is_unset(from, from_at + done) : value);
            done++;
        } else if (from) {
            memmove(to + (to_at + done) / 8, from + (from_at + done) / 8, bytes);
            done += 8 * bytes;
        } else {
            memset(to + (to_at + done) / 8, value ? 0xFF : 0, bytes);
            done += 8 * bytes;
        }
    }
}

/* False, having forgotten the memory, if there is no room for its bits. */
static bool allocate_bits(twin_checker *checker, memory_record *record)
{
    if (!record->unset) {
        record->unset = malloc(record->size / 8 + 1);
        if (!record->unset) {
            forget(checker, record);
            return false;
        }
        memset(record->unset, 0xFF, record->size / 8 + 1);
    }
    return true;
}

static void create(twin_checker *checker, uint64_t number, uint64_t size)
{
    memory_record *record = malloc(sizeof *record);
    if (record) {
        *record = (memory_record){number, size, NULL};
        if (!tsearch(record, &checker->memories, compare)) {
            free(record);
        }
    }
}

static uint64_t row_start(const twin_region *region, uint64_t row, uint64_t slice)
{
    return twin_region_start(region) + row * region->row_pitch + slice * region->slice_pitch;
}

static void apply(twin_checker *checker, const twin_memory_change *change)
{
    memory_record *to = find(checker, change->to);
    if (change->kind == TWIN_CHANGE_CREATE) {
        create(checker, change->to, change->extent[0]);
    } else if (to && change->kind == TWIN_CHANGE_FORGET) {
        forget(checker, to);
    } else if (to && allocate_bits(checker, to)) {
        const memory_record *from =
            change->kind == TWIN_CHANGE_COPY ? find(checker, change->from) : NULL;
        for (uint64_t z = 0; z < change->extent[2]; z++) {
            for (uint64_t y = 0; y < change->extent[1]; y++) {
                copy_bits(to->unset, row_start(&change->to_region, y, z), from ? from->unset : NULL,
                          row_start(&change->from_region, y, z), change->extent[0], from != NULL);
            }
        }
    }
}

const uint8_t *twin_unset_get(twin_checker *checker, const twin_snapshot *snapshot,
                              twin_arena *arena)
{
    const memory_record *record = find(checker, snapshot->memory);
    if (!record) {
        return NULL;
    }
    size_t size = snapshot->size / 8 + 1;
    uint8_t *bits = twin_arena_alloc(arena, size, 1);
    copy_bits(bits, 0, record->unset, snapshot->offset, snapshot->size, true);
    if (bits[0] || memcmp(bits, bits + 1, size - 1) != 0) {
        return bits;
    }
    twin_unset_put(checker, snapshot, NULL);
    return NULL;
}

void twin_unset_put(twin_checker *checker, const twin_snapshot *snapshot, const uint8_t *unset)
{
    memory_record *record = find(checker, snapshot->memory);
    if (record && !unset && snapshot->size == record->size) {
        forget(checker, record);
    } else if (record && allocate_bits(checker, record)) {
        copy_bits(record->unset, snapshot->offset, unset, 0, snapshot->size, false);
    }
}

static void mark_unordered(twin_checker *checker, twin_pending_launch *pending)
{
    pending->is_unordered = true;
    for (size_t i = 0; i < pending->snapshot_count; i++) {
        pending->has_lost_unset |= find(checker, pending->snapshots[i].memory) != NULL;
        twin_unset_put(checker, &pending->snapshots[i], NULL);
    }
}

static void drop_first(twin_checker *checker)
{
    twin_pending_op *op = checker->ops;
    checker->ops = op->next;
    checker->last_op = op->next ? checker->last_op : &checker->ops;
    checker->op_count--;
    free(op);
}

static void do_first(twin_checker *checker)
{
    if (checker->ops->pending) {
        mark_unordered(checker, checker->ops->pending);
    } else {
        apply(checker, &checker->ops->change);
    }
    drop_first(checker);
}

static void catch_up(twin_checker *checker)
{
    while (checker->ops && (!checker->ops->pending || checker->op_count > MOST_OPS)) {
        do_first(checker);
    }
}

static void append(twin_checker *checker, twin_pending_op op)
{
    twin_pending_op *kept = malloc(sizeof *kept);
    if (!kept) {
        twin_arena_escape(&checker->arena, twin_fail_memory());
    }
    *kept = op;
    *checker->last_op = kept;
    checker->last_op = &kept->next;
    checker->op_count++;
    catch_up(checker);
}

void twin_unset_note_change(twin_checker *checker, const twin_memory_change *change)
{
    append(checker, (twin_pending_op){.change = *change});
}

void twin_unset_note_launch(twin_checker *checker, twin_pending_launch *pending)
{
    if (pending->notice.role != TWIN_LAUNCH_UNCHECKED && !pending->notice.waits) {
        append(checker, (twin_pending_op){.pending = pending});
        return;
    }
    pending->is_unordered = true;
    for (size_t i = 0; i < pending->snapshot_count; i++) {
        pending->has_lost_unset |= checker->ops || find(checker, pending->snapshots[i].memory);
        twin_memory_change change = {TWIN_CHANGE_FORGET, .to = pending->snapshots[i].memory};
        twin_unset_note_change(checker, &change);
    }
}

void twin_unset_advance_to(twin_checker *checker, const twin_pending_launch *pending)
{
    while (!pending->is_unordered && checker->ops->pending != pending) {
        do_first(checker);
    }
}

void twin_unset_advance_past(twin_checker *checker)
{
    drop_first(checker);
    catch_up(checker);
}
