/* The buffer that a device records into, in 32-bit words.
 *
 * It starts with two words for each group of the launch: where its area is, and the distance
 * between its work-items' parts. A part holds a count, a capacity, and that many records and one
 * more, which takes all that do not fit. A record is a point's number and 32 bits; a wider value
 * takes two. Groups that are not selected share some spare areas, with no capacity, which nothing
 * reads. */
#ifndef TWIN_EMU_REPLAY_TRACE_H
#define TWIN_EMU_REPLAY_TRACE_H

#include "emu/vm/vm.h"

typedef struct twin_trace_record {
    uint32_t point, bits;
} twin_trace_record;

typedef struct twin_trace_layout {
    const uint64_t *groups; /* that are selected */
    size_t count;
    uint32_t capacity, group_items;
    uint64_t first_area, words;
} twin_trace_layout;

/* One work-item's records. */
typedef struct twin_item_trace {
    const twin_trace_record *records;
    uint32_t count;
    bool is_cut; /* it made more */
} twin_item_trace;

/* Gives the buffer as it is before the launch, which the caller frees; NULL if it is too large. */
uint32_t *twin_trace_create(twin_trace_layout *out, const twin_vm *vm, const uint64_t *groups,
                            size_t count, uint32_t capacity);

/* `selected` counts the selected groups. */
twin_item_trace twin_trace_of_item(const twin_trace_layout *layout, const void *trace,
                                   size_t selected, uint32_t item);
uint32_t twin_trace_longest(const twin_trace_layout *layout, const void *trace);

#endif
