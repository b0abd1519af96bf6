/* The rules of clEnqueueNDRangeKernel for a range, and a choice of local size within them. */
#include "core/range.h"

#include <inttypes.h>

enum {
    PREFERRED_GROUP_ITEMS = 256
};

/* Saturates, which is past every limit. */
static uint64_t product(const uint64_t *sizes, uint32_t count)
{
    uint64_t result = 1;
    for (uint32_t i = 0; i < count; i++) {
        if (__builtin_mul_overflow(result, sizes[i], &result)) {
            return UINT64_MAX;
        }
    }
    return result;
}

uint64_t twin_range_items(const twin_range *range)
{
    return product(range->global, range->dims);
}

uint64_t twin_range_group_items(const twin_range *range)
{
    return product(range->local, range->dims);
}

bool twin_range_has_local(const twin_range *range)
{
    for (uint32_t i = 0; i < range->dims && i < 3; i++) {
        if (range->local[i]) {
            return true;
        }
    }
    return false;
}

void twin_range_normalize(twin_range *range)
{
    bool has_local = twin_range_has_local(range);
    for (uint32_t i = range->dims; i < 3; i++) {
        range->global[i] = 1;
        range->local[i] = has_local ? 1 : 0;
        range->offset[i] = 0;
    }
}

static bool requires_local(const twin_range_rules *rules)
{
    return rules->required_local && rules->required_local[0];
}

static twin_status check_global(const twin_range *range)
{
    for (uint32_t i = 0; i < range->dims; i++) {
        if (range->global[i] == 0) {
            return twin_fail(TWIN_ERR_ARGUMENT, "the global size is 0 in dimension %u", i);
        }
        if (range->offset[i] > UINT64_MAX - range->global[i]) {
            return twin_fail(TWIN_ERR_ARGUMENT,
                             "the offset %" PRIu64 " plus the global size %" PRIu64
                             " overflows 64 bits in dimension %u",
                             range->offset[i], range->global[i], i);
        }
    }
    if (twin_range_items(range) == UINT64_MAX) {
        return twin_fail(TWIN_ERR_ARGUMENT, "the number of work-items overflows 64 bits");
    }
    return TWIN_OK;
}

/* Gives a range with no local size the required one. */
static twin_status check_required(twin_range *range, const uint64_t required[3])
{
    bool given = twin_range_has_local(range);
    for (uint32_t i = 0; i < 3; i++) {
        uint64_t local = i >= range->dims ? 1 : given ? range->local[i] : required[i];
        if (local != required[i]) {
            return twin_fail(TWIN_ERR_ARGUMENT,
                             "the local size is %" PRIu64 " in dimension %u, but the kernel has "
                             "reqd_work_group_size(%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")",
                             local, i, required[0], required[1], required[2]);
        }
        range->local[i] = local;
    }
    return TWIN_OK;
}

static twin_status check_division(const twin_range *range, bool may_be_uneven, twin_status failure,
                                  const char *reason)
{
    for (uint32_t i = 0; i < range->dims; i++) {
        if (range->local[i] == 0) {
            return twin_fail(TWIN_ERR_ARGUMENT, "the local size is 0 in dimension %u", i);
        }
        if (!may_be_uneven && range->global[i] % range->local[i] != 0) {
            return twin_fail(failure,
                             "the local size %" PRIu64 " does not divide the global size %" PRIu64
                             " in dimension %u%s",
                             range->local[i], range->global[i], i, reason);
        }
    }
    return TWIN_OK;
}

static twin_status check_group_items(const twin_range *range, uint64_t limit, const char *whose)
{
    if (twin_range_group_items(range) > limit) {
        return twin_fail(TWIN_ERR_UNSUPPORTED,
                         "the local size makes groups of %" PRIu64
                         " work-items, but %s allows at most %" PRIu64,
                         twin_range_group_items(range), whose, limit);
    }
    return TWIN_OK;
}

static twin_status check_profile(const twin_range *range, const twin_profile *profile)
{
    for (uint32_t i = 0; i < range->dims; i++) {
        if (profile->address_bits == 32 && range->offset[i] + range->global[i] > UINT32_MAX) {
            return twin_fail(TWIN_ERR_UNSUPPORTED,
                             "the range ends at %" PRIu64 " in dimension %u, beyond the 32-bit "
                             "size_t of %s",
                             range->offset[i] + range->global[i], i, profile->name);
        }
        if (range->local[i] > profile->max_group_dims[i]) {
            return twin_fail(TWIN_ERR_UNSUPPORTED,
                             "the local size is %" PRIu64
                             " in dimension %u, but %s allows at most %" PRIu64,
                             range->local[i], i, profile->name, profile->max_group_dims[i]);
        }
    }
    if (!twin_range_has_local(range)) {
        return TWIN_OK;
    }
    twin_status status = check_group_items(range, profile->max_group_size, profile->name);
    return status != TWIN_OK
               ? status
               : check_division(range, profile->non_uniform_groups, TWIN_ERR_UNSUPPORTED,
                                ", and the device has no non-uniform work-groups");
}

twin_status twin_range_check(const twin_range *range, const twin_range_rules *rules)
{
    if (range->dims < 1 || range->dims > 3) {
        return twin_fail(TWIN_ERR_ARGUMENT, "a range has 1 to 3 dimensions, not %u", range->dims);
    }
    twin_range full = *range;
    twin_status status = check_global(&full);
    if (status == TWIN_OK && requires_local(rules)) {
        status = check_required(&full, rules->required_local);
    }
    if (status == TWIN_OK && twin_range_has_local(&full)) {
        status = check_division(&full, rules->non_uniform_groups, TWIN_ERR_ARGUMENT, "");
    }
    if (status == TWIN_OK && rules->profile) {
        status = check_profile(&full, rules->profile);
    }
    if (status == TWIN_OK && rules->limits) {
        status = check_group_items(&full, rules->limits->max_group_size, "this kernel");
    }
    return status;
}

static uint64_t largest_divisor(uint64_t number, uint64_t limit)
{
    uint64_t divisor = twin_min(number, limit);
    while (divisor > 1 && number % divisor != 0) {
        divisor--;
    }
    return divisor ? divisor : 1;
}

void twin_range_choose_local(twin_range *range, const twin_range_rules *rules)
{
    twin_range_normalize(range);
    if (twin_range_has_local(range)) {
        return;
    }
    uint64_t room = PREFERRED_GROUP_ITEMS;
    room = rules->profile ? twin_min(room, rules->profile->max_group_size) : room;
    room = rules->limits ? twin_min(room, rules->limits->max_group_size) : room;

    /* The first dimension is served first, since it runs along memory. */
    for (uint32_t i = 0; i < 3; i++) {
        uint64_t limit = rules->profile ? twin_min(room, rules->profile->max_group_dims[i]) : room;
        range->local[i] = requires_local(rules) ? rules->required_local[i]
                                                : largest_divisor(range->global[i], limit);
        room /= range->local[i];
    }
}
