/* Judges values that were stored at tickets, and so may be in any order, by pairing each of the
 * twin's with one of the device's. */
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
    bool has_loose; /* members that may be anything, or nearly */
} set;

/* Gives whether the value may be anything. */
static bool add_wanted(const twin_judge *j, set *all, const twin_stored_scalar *own)
{
    const twin_bound_shadow *shadow = j->shadow;
    twin_stored_scalar s = {.index = own->index, .size = own->size, .is_float = all->like.is_float};
    key_range range = {key_of(shadow->low, &s), key_of(shadow->high, &s), s.index};
    bool exact = twin_scalar_bits(shadow->low, &s) == twin_scalar_bits(shadow->high, &s);
    bool is_unbounded = range.low > range.high || (!exact && own->is_float != s.is_float);
    all->has_loose |= is_unbounded || isfinite(twin_judge_trusted_distance(j, &s));
    all->wanted[all->wanted_count++] =
        is_unbounded ? (key_range){INT64_MIN, INT64_MAX, s.index} : range;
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
        twin_stored_scalar s = twin_scalar_at(j->shadow, at);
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
        *s = twin_scalar_at(shadow, at);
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
        j->out->unchecked += add_wanted(j, all, &s);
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
            twin_stored_scalar s = twin_scalar_at(shadow, at);
            bool open = !s.written || (s.kind == TWIN_BYTE_SHUFFLED && s.size == size);
            if (open) {
                memcpy(j->nearest + at, j->actual + at, s.size);
            }
            at += s.size;
        }
    }
}

/* The right multiset vouches only for a plain list of tightly bounded values, of a known length. */
static void count_undecided(const twin_judge *j, const set *all)
{
    unsigned size = all->like.size;
    bool is_plain = !all->has_loose && !j->bounds->results.is_linked && !j->out->unplaced_stores;
    for (uint64_t at = 0; !is_plain && (at = next_place(j, all, at)) != UINT64_MAX; at += size) {
        if (memcmp(j->actual + at, j->shadow->memory->data + at, size) != 0) {
            twin_judge_count_undecided(j, at, false);
        }
    }
}

static void count_member(set sets[4], const twin_stored_scalar *s)
{
    set *same_size = &sets[__builtin_ctz(s->size)];
    same_size->like = same_size->like.is_float ? same_size->like : *s;
    same_size->wanted_count++;
}

twin_status twin_judge_shuffled(const twin_judge *j)
{
    const twin_bound_shadow *shadow = j->shadow;
    set sets[4] = {0};
    for (uint64_t at = 0; j->out->shuffled && at < shadow->memory->size;) {
        twin_stored_scalar s = twin_scalar_at(shadow, at);
        if (s.kind == TWIN_BYTE_SHUFFLED) {
            count_member(sets, &s);
        }
        at += s.size;
    }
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
            judge_set(j, &all);
            count_undecided(j, &all);
        }
        free(all.wanted);
        free(all.values);
        free(all.next);
    }
    return status;
}
