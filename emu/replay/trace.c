/* Lays out a trace, and reads it. */
#include "emu/replay/trace.h"

enum {
    SPARE_AREAS = 61, /* so that a device's threads seldom share one */
    SPARE_WORDS = 4,  /* of a part with no capacity */
    MOST_WORDS = 1 << 28
};

static uint64_t part_words(const twin_trace_layout *layout)
{
    return SPARE_WORDS + 2 * (uint64_t)layout->capacity;
}

static uint64_t part_at(const twin_trace_layout *layout, size_t selected, uint32_t item)
{
    return layout->first_area + (selected * layout->group_items + item) * part_words(layout);
}

uint32_t *twin_trace_create(twin_trace_layout *out, const twin_vm *vm, const uint64_t *groups,
                            size_t count, uint32_t capacity)
{
    uint64_t table = 2 * vm->group_count, spare_area = (uint64_t)SPARE_WORDS * vm->group_items;
    *out = (twin_trace_layout){groups, count, capacity, vm->group_items,
                               .first_area = table + SPARE_AREAS * spare_area};
    out->words = part_at(out, count, 0);
    uint32_t *words = out->words <= MOST_WORDS ? calloc(out->words, sizeof *words) : NULL;
    for (uint64_t group = 0; words && group < vm->group_count; group++) {
        words[2 * group] = (uint32_t)(table + group % SPARE_AREAS * spare_area);
        words[2 * group + 1] = SPARE_WORDS;
    }
    for (size_t i = 0; words && i < count; i++) {
        words[2 * groups[i]] = (uint32_t)part_at(out, i, 0);
        words[2 * groups[i] + 1] = (uint32_t)part_words(out);
        for (uint32_t item = 0; item < vm->group_items; item++) {
            words[part_at(out, i, item) + 1] = capacity;
        }
    }
    return words;
}

twin_item_trace twin_trace_of_item(const twin_trace_layout *layout, const void *trace,
                                   size_t selected, uint32_t item)
{
    const uint32_t *part = (const uint32_t *)trace + part_at(layout, selected, item);
    bool is_cut = part[0] > layout->capacity;
    return (twin_item_trace){(const twin_trace_record *)(part + 2),
                             is_cut ? layout->capacity : part[0], is_cut};
}

uint32_t twin_trace_longest(const twin_trace_layout *layout, const void *trace)
{
    uint32_t longest = 0;
    for (uint64_t at = layout->first_area; at < layout->words; at += part_words(layout)) {
        uint32_t count = ((const uint32_t *)trace)[at];
        longest = count > longest ? count : longest;
    }
    return longest;
}
