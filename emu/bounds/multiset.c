/* Judges values that were stored at tickets, and so may be in any order, by pairing each of the
 * twin's with one of the device's. A set is open if a device may add or leave out some members. */
#include "emu/bounds/judge.h"

#include <math.h>

/* Values in an order in which every bound is an interval. */
typedef struct key_range {
    int64_t low, high;
    uint64_t index;
} key_range;

static int64_t key_of(const uint8_t *bytes, const twin_stored_scalar *s)
{
    uint64_t bits = twin_scalar_bits(bytes, s);
    if (!s->is_float) {
        return twin_signed_of(bits, 64 - 8 * s->size);
    }
    int64_t size = (int64_t)(bits & twin_scalar_mask(s) >> 1);
    return isnan(twin_scalar_float(bytes, s)) ? INT64_MAX
           : bits > twin_scalar_mask(s) >> 1  ? -size
                                              : size;
}

static int by_high(const void *a, const void *b)
{
    const key_range *x = a;
    const key_range *y = b;
    return x->high != y->high ? (x->high > y->high) - (x->high < y->high)
                              : (x->index > y->index) - (x->index < y->index);
}

/* Gives each wanted interval, by its upper end, the least value still free that it holds, which
 * pairs as many as can be. `next` leads to the free values; a taken one points past itself. */
static uint64_t count_unpaired(key_range *wanted, size_t wanted_count, key_range *values,
                               size_t count, size_t *next)
{
    uint64_t unpaired = 0;
    qsort(wanted, wanted_count, sizeof *wanted, by_high);
    qsort(values, count, sizeof *values, by_high);
    for (size_t i = 0; i <= count; i++) {
        next[i] = i;
    }
    for (size_t w = 0; w < wanted_count; w++) {
        size_t at = 0;
        for (size_t end = count; at < end;) {
            size_t middle = at + (end - at) / 2;
            if (values[middle].high < wanted[w].low) {
                at = middle + 1;
            } else {
                end = middle;
            }
        }
        while (next[at] != at) {
            at = next[at] = next[next[at]];
        }
        if (at < count && values[at].high <= wanted[w].high) {
            next[at] = at + 1;
        } else {
            unpaired++;
        }
    }
    return unpaired;
}

/* The shuffled scalars of one size. */
typedef struct set {
    twin_stored_scalar like;
    key_range *wanted, *values;
    size_t *next;
    size_t wanted_count, value_count;
    bool has_unbounded, has_loose; /* members that may be anything, or nearly */
} set;

/* The part of a member's range that is within `distance` of the twin's value. */
static key_range cut_down(const twin_bound_shadow *shadow, const twin_stored_scalar *s,
                          key_range range, double distance)
{
    int64_t own = key_of(shadow->memory->data, s);
    int64_t ends[2] = {own, own};
    for (int i = 0; i < 2 && distance > 0; i++) {
        double step = i ? distance : -distance;
        uint8_t bytes[sizeof(uint64_t)];
        twin_bytes_write(bytes, s->size,
                         s->is_float
                             ? twin_bits_of_float(twin_float_type(s->size),
                                                  twin_scalar_float(shadow->memory->data, s) + step)
                             : (uint64_t)own + (uint64_t)(int64_t)step);
        ends[i] = key_of(bytes, &(twin_stored_scalar){.size = s->size, .is_float = s->is_float});
    }
    return (key_range){ends[0] > range.low && ends[0] <= own ? ends[0] : range.low,
                       ends[1] < range.high && ends[1] >= own ? ends[1] : range.high, range.index};
}

/* Gives whether the value may be anything. */
static bool add_wanted(const twin_judge *j, const twin_bound_shadow *shadow, set *all,
                       const twin_stored_scalar *own)
{
    twin_stored_scalar s = {.index = own->index, .size = own->size, .is_float = all->like.is_float};
    key_range range = {key_of(shadow->low, &s), key_of(shadow->high, &s), s.index};
    bool exact = twin_scalar_bits(shadow->low, &s) == twin_scalar_bits(shadow->high, &s);
    bool is_unbounded = range.low > range.high || (!exact && own->is_float != s.is_float);
    double distance = is_unbounded ? 0 : twin_judge_trusted_distance(j, shadow, &s);
    range = is_unbounded ? (key_range){INT64_MIN, INT64_MAX, s.index} : range;
    all->has_unbounded |= is_unbounded;
    all->has_loose |= isfinite(distance);
    all->wanted[all->wanted_count++] =
        j->is_strict && isfinite(distance) ? cut_down(shadow, &s, range, distance) : range;
    return is_unbounded;
}

static void add_value(const twin_judge *j, set *all, uint64_t index)
{
    twin_stored_scalar s = {.index = index, .size = all->like.size, .is_float = all->like.is_float};
    all->values[all->value_count++] = (key_range){0, key_of(j->actual, &s), index};
}

/* The first place from `at` on that a member of the set may have, or UINT64_MAX. */
static uint64_t next_place(const twin_judge *j, const set *all, uint64_t at)
{
    unsigned size = all->like.size;
    uint64_t first = j->shadow->shuffle_start / size * size;
    for (at = at > first ? at : first; at + size <= j->shadow->shuffle_end; at += size) {
        twin_stored_scalar s = twin_scalar_at(j->all, j->shadow, at);
        if (!s.written || (s.kind == TWIN_BYTE_SHUFFLED && s.size == size)) {
            return at;
        }
    }
    return UINT64_MAX;
}

/* Which places get a value can depend on the order too. Then the device must have changed just as
 * many, to the right values. A value that a place held before leaves no trace, so an unchanged
 * place makes up the number. */
static bool fits_elsewhere(const twin_judge *j, set *all)
{
    unsigned size = all->like.size;
    uint64_t unchanged = UINT64_MAX;
    all->value_count = 0;
    for (uint64_t at = 0; (at = next_place(j, all, at)) != UINT64_MAX; at += size) {
        if (memcmp(j->actual + at, j->shadow->memory->initial + at, size) == 0) {
            unchanged = at;
        } else if (all->value_count == all->wanted_count) {
            return false;
        } else {
            add_value(j, all, at);
        }
    }
    while (unchanged != UINT64_MAX && all->value_count < all->wanted_count) {
        add_value(j, all, unchanged);
    }
    return !count_unpaired(all->wanted, all->wanted_count, all->values, all->value_count,
                           all->next);
}

/* A value that the set has no room for may be the very one that the twin has in that place. */
static void reject_surplus(const twin_judge *j, const twin_stored_scalar *s)
{
    twin_judge_reject(j, s);
    if (twin_scalar_bits(j->nearest, s) == twin_scalar_bits(j->actual, s)) {
        twin_bytes_write(j->nearest + s->index, s->size, twin_scalar_bits(j->actual, s) ^ 1);
    }
}

/* Moves on to the next of the twin's own members of a set. `s` starts zeroed. */
static bool next_member(const twin_judge *j, const set *all, twin_stored_scalar *s)
{
    const twin_bound_shadow *shadow = j->shadow;
    unsigned size = all->like.size;
    uint64_t at = s->size ? s->index + size : shadow->shuffle_start / size * size;
    for (; at < shadow->shuffle_end; at += size) {
        *s = twin_scalar_at(j->all, shadow, at);
        if (s->kind == TWIN_BYTE_SHUFFLED && s->size == size) {
            return true;
        }
    }
    return false;
}

static void judge_set(const twin_judge *j, set *all)
{
    const twin_bound_shadow *shadow = j->shadow;
    unsigned size = all->like.size;
    for (twin_stored_scalar s = {0}; next_member(j, all, &s);) {
        j->out->unchecked += add_wanted(j, shadow, all, &s);
        add_value(j, all, s.index);
    }
    uint64_t missing =
        count_unpaired(all->wanted, all->wanted_count, all->values, all->value_count, all->next);
    for (size_t i = 0; i < all->value_count; i++) {
        if (all->next[i] == i) {
            reject_surplus(j, &(twin_stored_scalar){.index = all->values[i].index, .size = size});
        }
    }
    j->out->missing += missing;
    if (missing && fits_elsewhere(j, all)) {
        j->out->missing -= missing;
        for (uint64_t at = shadow->shuffle_start; at < shadow->shuffle_end;) {
            twin_stored_scalar s = twin_scalar_at(j->all, shadow, at);
            bool open = !s.written || (s.kind == TWIN_BYTE_SHUFFLED && s.size == size);
            if (open) {
                memcpy(j->nearest + at, j->actual + at, s.size);
            }
            at += s.size;
        }
    }
}

static void add_own(const twin_judge *j, set *all, bool optional)
{
    for (twin_stored_scalar s = {0}; next_member(j, all, &s);) {
        if (s.is_optional == optional) {
            j->out->unchecked += add_wanted(j, j->shadow, all, &s);
        }
    }
}

/* Lists the places that the device has changed and that a member may have, as far as `room`, and
 * takes them as allowed. Gives one that it has not changed, or UINT64_MAX. */
static uint64_t add_changed(const twin_judge *j, set *all, size_t room)
{
    const twin_bound_shadow *shadow = j->shadow;
    unsigned size = all->like.size;
    uint64_t unchanged = UINT64_MAX;
    all->value_count = 0;
    for (uint64_t at = 0; (at = next_place(j, all, at)) != UINT64_MAX; at += size) {
        if (memcmp(j->actual + at, shadow->memory->initial + at, size) == 0) {
            unchanged = at;
        } else if (all->value_count == room) {
            reject_surplus(j, &(twin_stored_scalar){.index = at, .size = size});
        } else {
            memcpy(j->nearest + at, j->actual + at, size);
            add_value(j, all, at);
        }
    }
    return unchanged;
}

/* For a set with members that a device may add or leave out. It must have all of the others, and
 * nothing else; one pairing does both if each can be done (Mendelsohn and Dulmage). */
static void judge_open_set(const twin_judge *j, set *all, size_t room)
{
    uint64_t unchanged = add_changed(j, all, room);
    add_own(j, all, false);
    while (unchanged != UINT64_MAX && all->value_count < room) {
        add_value(j, all, unchanged);
    }
    j->out->missing +=
        count_unpaired(all->wanted, all->wanted_count, all->values, all->value_count, all->next);
    add_changed(j, all, room);
    add_own(j, all, true);
    for (uint64_t i = 0; i < j->shadow->extra_count; i++) {
        twin_stored_scalar s = twin_scalar_at(j->all, j->shadow->extras, i * TWIN_EXTRA_BYTES);
        add_wanted(j, j->shadow->extras, all, &s);
    }
    count_unpaired(all->wanted, all->wanted_count, all->values, all->value_count, all->next);
    for (size_t i = 0; i < all->value_count; i++) {
        if (all->next[i] == i) {
            reject_surplus(
                j, &(twin_stored_scalar){.index = all->values[i].index, .size = all->like.size});
        }
    }
}

/* A place that the twin left alone has no type, so that takes members of one size. */
static bool is_open_set(const twin_bound_shadow *shadow, const set sets[4])
{
    int sizes = 0;
    for (int i = 0; i < 4; i++) {
        sizes += sets[i].wanted_count != 0;
    }
    return sizes == 1 && shadow->extra_count + shadow->optional_count;
}

static void judge_any_set(const twin_judge *j, set *all, size_t count, bool is_open)
{
    all->wanted_count = all->value_count = 0;
    if (is_open) {
        judge_open_set(j, all, count);
    } else {
        judge_set(j, all);
    }
}

/* Judges a set again, strictly. What fails only now was let through by a loose member. */
static twin_status count_loose_members(const twin_judge *j, set *all, size_t count, bool is_open)
{
    twin_judge strict = *j;
    strict.is_strict = true;
    strict.out = &(twin_judgement){0};
    strict.nearest = malloc(j->shadow->memory->size);
    if (!strict.nearest) {
        return twin_fail_memory();
    }
    memcpy(strict.nearest, j->nearest, j->shadow->memory->size);
    judge_any_set(&strict, all, count, is_open);
    unsigned size = all->like.size;
    for (uint64_t at = 0; (at = next_place(j, all, at)) != UINT64_MAX; at += size) {
        if (memcmp(j->nearest + at, j->actual + at, size) == 0 &&
            memcmp(strict.nearest + at, j->actual + at, size) != 0) {
            twin_judge_count_undecided(j, at, all->has_unbounded);
        }
    }
    free(strict.nearest);
    return TWIN_OK;
}

static void count_member(set sets[4], const twin_stored_scalar *s)
{
    set *same_size = &sets[__builtin_ctz(s->size)];
    same_size->like = same_size->like.is_float ? same_size->like : *s;
    same_size->wanted_count++;
}

twin_status twin_judge_shuffled(const twin_judge *j, bool *is_open)
{
    const twin_bound_shadow *shadow = j->shadow;
    set sets[4] = {0};
    for (uint64_t at = 0; j->out->shuffled && at < shadow->memory->size;) {
        twin_stored_scalar s = twin_scalar_at(j->all, shadow, at);
        if (s.kind == TWIN_BYTE_SHUFFLED) {
            count_member(sets, &s);
        }
        at += s.size;
    }
    for (uint64_t i = 0; i < shadow->extra_count; i++) {
        twin_stored_scalar s = twin_scalar_at(j->all, shadow->extras, i * TWIN_EXTRA_BYTES);
        count_member(sets, &s);
    }
    *is_open = is_open_set(shadow, sets) && j->all->delivered == 0;
    twin_status status = TWIN_OK;
    for (int i = 0; i < 4 && status == TWIN_OK; i++) {
        size_t count = sets[i].wanted_count;
        set all = {.like = sets[i].like,
                   .wanted = calloc(count + 1, sizeof(key_range)),
                   .values = calloc(count + 1, sizeof(key_range)),
                   .next = calloc(count + 1, sizeof(size_t))};
        if (!all.wanted || !all.values || !all.next) {
            status = twin_fail_memory();
        } else if (count) {
            judge_any_set(j, &all, count, *is_open);
            status = all.has_loose ? count_loose_members(j, &all, count, *is_open) : TWIN_OK;
        }
        free(all.wanted);
        free(all.values);
        free(all.next);
    }
    return status;
}
