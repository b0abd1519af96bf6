/* The pattern of the elements that differ, which often points at the cause. */
#ifndef TWIN_DIFFCHECK_PATTERN_H
#define TWIN_DIFFCHECK_PATTERN_H

#include "core/text.h"

/* What is true of one scalar that differs. */
enum {
    TWIN_TRAIT_ZERO = 1,      /* the actual value */
    TWIN_TRAIT_NAN = 2,       /* the actual value */
    TWIN_TRAIT_UNCHANGED = 4, /* the actual value is the initial one */
    TWIN_TRAIT_STRAY = 8      /* the reference value is the initial one */
};

/* A zeroed one has seen nothing. A run is a stretch of adjacent elements. */
typedef struct twin_pattern {
    uint64_t count, first, last;
    uint64_t runs, run_start, run_length, period;
    bool irregular;
    unsigned broken_traits; /* those that some scalar lacks */
} twin_pattern;

/* Notes a scalar of an element. Elements come in ascending order. */
void twin_pattern_add(twin_pattern *pattern, uint64_t element, unsigned traits);

/* Says where they lie among the elements from `begin` up to `end`, and what they have in common on
 * the actual side, which `phrase` names. */
void twin_pattern_describe(const twin_pattern *pattern, uint64_t begin, uint64_t end,
                           const char *phrase, twin_text *out);

#endif
