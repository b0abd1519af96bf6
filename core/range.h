/* Which ranges a kernel can be launched over. */
#ifndef TWIN_CORE_RANGE_H
#define TWIN_CORE_RANGE_H

#include "core/backend.h"

/* What a range has to satisfy. Any pointer may be NULL, and then sets no rule. */
typedef struct twin_range_rules {
    const twin_profile *profile;
    const twin_kernel_limits *limits;
    const uint64_t *required_local; /* the three of twin_signature, which may be zeros */
    bool non_uniform_groups;        /* the kernel allows them; the profile must too */
} twin_range_rules;

bool twin_range_has_local(const twin_range *range);

/* Sets the entries past `dims`: sizes of 1 (local sizes of 0 where none is given), offsets of 0. */
void twin_range_normalize(twin_range *range);

/* A range that no device could run is TWIN_ERR_ARGUMENT. One that is only beyond this profile or
 * these limits is TWIN_ERR_UNSUPPORTED. */
twin_status twin_range_check(const twin_range *range, const twin_range_rules *rules);

/* Normalizes a valid range and, if it has no local size, gives it the required one, or else one of
 * at most 256 work-items that divides the global size and keeps to the rules. */
void twin_range_choose_local(twin_range *range, const twin_range_rules *rules);

/* For a valid range: work-items in all, and in a full group (0 where no local size is given). */
uint64_t twin_range_items(const twin_range *range);
uint64_t twin_range_group_items(const twin_range *range);

#endif
