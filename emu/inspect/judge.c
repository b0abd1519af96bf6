/* Judges a device's bytes against the bounds that a memory was left with. */
#include "emu/inspect/machine.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static const double VAGUE = 0.01;
static const double LEAST_INTEGER_TOLERANCE = 2;

enum {
    MAGNITUDE_SHIFT = 46, /* leaves a double's exponent, and 6 bits of its fraction */
    MAGNITUDES = 1 << (63 - MAGNITUDE_SHIFT)
};

/* One stored scalar, or one byte that is no whole part of one. */
typedef struct scalar {
    uint64_t index;
    unsigned size, kind;
    bool is_float, written, is_padding, is_optional;
} scalar;

/* Values in an order in which every bound is an interval. */
typedef struct keyed {
    int64_t low, high;
    uint64_t index;
} keyed;

typedef struct judge {
    const twin_inspection *in;
    const twin_storage *storage;
    uint64_t strays; /* that may be in any memory */
    const uint8_t *actual;
    uint8_t *nearest;
    twin_judgement *out;
    double medians[2]; /* of the magnitudes that were written: integers, then floats */
    bool is_strict;    /* a loose bound on a shuffled value is cut down to its tolerance */
} judge;

static scalar scalar_at(const twin_inspection *in, const twin_storage *storage, uint64_t index)
{
    unsigned state = storage->state ? storage->state[index] : 0;
    scalar s = {.index = index,
                .size = 1u << (state & TWIN_BYTE_SIZE),
                .kind = state & TWIN_BYTE_KIND,
                .is_float = (state & TWIN_BYTE_FLOAT) != 0,
                .written = state != 0};
    bool whole = index % s.size == 0 && s.size <= storage->size - index;
    for (unsigned i = 1; whole && i < s.size; i++) {
        whole = storage->state[index + i] == state;
    }
    if (!whole) {
        s.size = 1;
        s.is_float = false;
        s.kind = s.kind == TWIN_BYTE_EXACT ? s.kind : TWIN_BYTE_WILD;
    }
    /* Only all of a staged set is the same set in any order. */
    bool partial = s.kind == TWIN_BYTE_SHUFFLED && in->delivered && in->delivered != in->staged;
    s.kind = s.kind > TWIN_BYTE_WILD || partial ? TWIN_BYTE_WILD : s.kind;
    s.is_optional = s.kind == TWIN_BYTE_SHUFFLED && (state & TWIN_BYTE_OPTIONAL);
    s.is_padding = state == TWIN_BYTE_PADDING;
    return s;
}

static uint64_t bits_at(const uint8_t *bytes, const scalar *s)
{
    return twin_bytes_read(bytes + s->index, s->size);
}

static double float_at(const uint8_t *bytes, const scalar *s)
{
    return twin_float_of(twin_float_type(s->size), bits_at(bytes, s));
}

static uint64_t mask_of(const scalar *s)
{
    return UINT64_MAX >> (64 - 8 * s->size);
}

static bool allows(const judge *j, const scalar *s)
{
    const twin_storage *storage = j->storage;
    const twin_freedom *freedom = &j->in->freedom;
    bool exact = s->kind == TWIN_BYTE_EXACT;
    if (!s->is_float) {
        uint64_t low = exact ? 0 : bits_at(storage->low, s);
        return !exact && ((bits_at(j->actual, s) - low) & mask_of(s)) <=
                             ((bits_at(storage->high, s) - low) & mask_of(s));
    }
    double value = float_at(j->actual, s);
    double low = float_at(exact ? storage->data : storage->low, s);
    double high = exact ? low : float_at(storage->high, s);
    double normal = twin_float_least_normal(twin_float_type(s->size));
    bool flushes = s->size == 4 ? freedom->flushes : freedom->flushes_all;
    if (value == 0 && low < normal && high > -normal && flushes && (low != 0 || high != 0)) {
        return true;
    }
    if (exact) {
        return (isnan(value) && isnan(low)) || (value == low && freedom->unsigned_zeros);
    }
    return value >= low && value <= high;
}

static bool is_vague(const twin_storage *storage, const scalar *s)
{
    if (!s->is_float) {
        return ((bits_at(storage->high, s) - bits_at(storage->low, s)) & mask_of(s)) >
               mask_of(s) / 2;
    }
    return float_at(storage->high, s) - float_at(storage->low, s) >
           VAGUE * fabs(float_at(storage->data, s)) + 1e-30;
}

/* A buffer does not say whether its integers have a sign. The narrow ones seldom do. */
static double magnitude_at(const uint8_t *bytes, const scalar *s)
{
    uint64_t bits = bits_at(bytes, s);
    return s->is_float   ? fabs(float_at(bytes, s))
           : s->size < 4 ? (double)bits
                         : fabs((double)twin_signed_of(bits, 64 - 8 * s->size));
}

/* To within 2%, by counting, so that a large buffer needs neither a copy nor a sort. */
static twin_status find_medians(judge *j)
{
    uint64_t(*counts)[MAGNITUDES] = calloc(2, sizeof *counts);
    uint64_t totals[2] = {0};
    if (!counts) {
        return twin_fail_memory();
    }
    for (uint64_t at = 0; at < j->storage->size;) {
        scalar s = scalar_at(j->in, j->storage, at);
        double magnitude = magnitude_at(j->storage->data, &s);
        if (s.written && !s.is_padding && isfinite(magnitude)) {
            counts[s.is_float][twin_bits_of_f64(magnitude) >> MAGNITUDE_SHIFT]++;
            totals[s.is_float]++;
        }
        at += s.size;
    }
    for (int kind = 0; kind < 2; kind++) {
        uint64_t bucket = 0;
        for (uint64_t seen = counts[kind][0]; 2 * seen < totals[kind];) {
            seen += counts[kind][++bucket];
        }
        j->medians[kind] = twin_f64_of(bucket << MAGNITUDE_SHIFT);
    }
    free(counts);
    return TWIN_OK;
}

/* How far a device may be from the twin's value for the bound to vouch for it: infinite if the
 * bound is tight, and 0 if it has blown up. See `differing_vague`. */
static double trusted_distance(const judge *j, const twin_storage *storage, const scalar *s)
{
    double own = magnitude_at(storage->data, s);
    double scale = fmax(isfinite(own) ? own : 0, j->medians[s->is_float]);
    double tolerance = fmax(VAGUE * scale, s->is_float ? 0 : LEAST_INTEGER_TOLERANCE);
    uint64_t span = (bits_at(storage->high, s) - bits_at(storage->low, s)) & mask_of(s);
    double width =
        s->is_float && span ? float_at(storage->high, s) - float_at(storage->low, s) : (double)span;
    return width <= tolerance ? INFINITY : width <= scale ? tolerance : 0;
}

static bool is_vouched_for(const judge *j, const scalar *s)
{
    uint64_t difference = bits_at(j->actual, s) - bits_at(j->storage->data, s);
    double distance = s->is_float ? float_at(j->actual, s) - float_at(j->storage->data, s)
                                  : (double)twin_signed_of(difference, 64 - 8 * s->size);
    return fabs(distance) <= trusted_distance(j, j->storage, s);
}

static void count_undecided(const judge *j, uint64_t index, bool is_unchecked)
{
    twin_judgement *out = j->out;
    bool is_first = !out->differing_unchecked && !out->differing_vague;
    out->first_undecided = is_first || index < out->first_undecided ? index : out->first_undecided;
    out->differing_unchecked += is_unchecked;
    out->differing_vague += !is_unchecked;
}

static void count(const judge *j, const scalar *s)
{
    twin_judgement *out = j->out;
    out->written += s->written;
    out->unchecked += s->kind == TWIN_BYTE_WILD;
    out->shuffled += s->kind == TWIN_BYTE_SHUFFLED;
    if (s->kind == TWIN_BYTE_RANGE || s->kind == TWIN_BYTE_TICKET) {
        out->bounded++;
        out->vague += is_vague(j->storage, s);
    }
}

static void reject(const judge *j, const scalar *s)
{
    memcpy(j->nearest + s->index, j->storage->data + s->index, s->size);
}

static int64_t key_of(const uint8_t *bytes, const scalar *s)
{
    uint64_t bits = bits_at(bytes, s);
    if (!s->is_float) {
        return twin_signed_of(bits, 64 - 8 * s->size);
    }
    int64_t size = (int64_t)(bits & mask_of(s) >> 1);
    return isnan(float_at(bytes, s)) ? INT64_MAX : bits > mask_of(s) >> 1 ? -size : size;
}

static int by_high(const void *a, const void *b)
{
    const keyed *x = a;
    const keyed *y = b;
    return x->high != y->high ? (x->high > y->high) - (x->high < y->high)
                              : (x->index > y->index) - (x->index < y->index);
}

/* Gives each wanted interval, by its upper end, the least value still free that it holds, which
 * pairs as many as can be. `next` leads to the free values; a taken one points past itself. */
static uint64_t count_unpaired(keyed *wanted, size_t wanted_count, keyed *values, size_t count,
                               size_t *next)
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
    scalar like;
    keyed *wanted, *values;
    size_t *next;
    size_t wanted_count, value_count;
    bool has_wild, has_loose; /* members that may be anything, or nearly */
} set;

/* The part of a member's range that is within `distance` of the twin's value. */
static keyed cut_down(const twin_storage *storage, const scalar *s, keyed range, double distance)
{
    int64_t own = key_of(storage->data, s);
    int64_t ends[2] = {own, own};
    for (int i = 0; i < 2 && distance > 0; i++) {
        double step = i ? distance : -distance;
        uint8_t bytes[sizeof(uint64_t)];
        twin_bytes_write(bytes, s->size,
                         s->is_float ? twin_bits_of_float(twin_float_type(s->size),
                                                          float_at(storage->data, s) + step)
                                     : (uint64_t)own + (uint64_t)(int64_t)step);
        ends[i] = key_of(bytes, &(scalar){.size = s->size, .is_float = s->is_float});
    }
    return (keyed){ends[0] > range.low && ends[0] <= own ? ends[0] : range.low,
                   ends[1] < range.high && ends[1] >= own ? ends[1] : range.high, range.index};
}

/* Gives whether the value may be anything. */
static bool add_wanted(const judge *j, const twin_storage *storage, set *all, const scalar *own)
{
    scalar s = {.index = own->index, .size = own->size, .is_float = all->like.is_float};
    keyed range = {key_of(storage->low, &s), key_of(storage->high, &s), s.index};
    bool exact = bits_at(storage->low, &s) == bits_at(storage->high, &s);
    bool is_wild = range.low > range.high || (!exact && own->is_float != s.is_float);
    double distance = is_wild ? 0 : trusted_distance(j, storage, &s);
    range = is_wild ? (keyed){INT64_MIN, INT64_MAX, s.index} : range;
    all->has_wild |= is_wild;
    all->has_loose |= isfinite(distance);
    all->wanted[all->wanted_count++] =
        j->is_strict && isfinite(distance) ? cut_down(storage, &s, range, distance) : range;
    return is_wild;
}

static void add_value(const judge *j, set *all, uint64_t index)
{
    scalar s = {.index = index, .size = all->like.size, .is_float = all->like.is_float};
    all->values[all->value_count++] = (keyed){0, key_of(j->actual, &s), index};
}

/* The first place from `at` on that a member of the set may have, or UINT64_MAX. */
static uint64_t next_place(const judge *j, const set *all, uint64_t at)
{
    unsigned size = all->like.size;
    uint64_t first = j->storage->shuffle_start / size * size;
    for (at = at > first ? at : first; at + size <= j->storage->shuffle_end; at += size) {
        scalar s = scalar_at(j->in, j->storage, at);
        if (!s.written || (s.kind == TWIN_BYTE_SHUFFLED && s.size == size)) {
            return at;
        }
    }
    return UINT64_MAX;
}

/* Which places get a value can depend on the order too. Then the device must have changed just as
 * many, to the right values. A value that a place held before leaves no trace, so an unchanged
 * place makes up the number. */
static bool fits_elsewhere(const judge *j, set *all)
{
    unsigned size = all->like.size;
    uint64_t unchanged = UINT64_MAX;
    all->value_count = 0;
    for (uint64_t at = 0; (at = next_place(j, all, at)) != UINT64_MAX; at += size) {
        if (memcmp(j->actual + at, j->storage->initial + at, size) == 0) {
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
static void reject_surplus(const judge *j, const scalar *s)
{
    reject(j, s);
    if (bits_at(j->nearest, s) == bits_at(j->actual, s)) {
        twin_bytes_write(j->nearest + s->index, s->size, bits_at(j->actual, s) ^ 1);
    }
}

/* Moves on to the next of the twin's own members of a set. `s` starts zeroed. */
static bool next_member(const judge *j, const set *all, scalar *s)
{
    const twin_storage *storage = j->storage;
    unsigned size = all->like.size;
    uint64_t at = s->size ? s->index + size : storage->shuffle_start / size * size;
    for (; at < storage->shuffle_end; at += size) {
        *s = scalar_at(j->in, storage, at);
        if (s->kind == TWIN_BYTE_SHUFFLED && s->size == size) {
            return true;
        }
    }
    return false;
}

static void judge_set(const judge *j, set *all)
{
    const twin_storage *storage = j->storage;
    unsigned size = all->like.size;
    for (scalar s = {0}; next_member(j, all, &s);) {
        j->out->unchecked += add_wanted(j, storage, all, &s);
        add_value(j, all, s.index);
    }
    uint64_t missing =
        count_unpaired(all->wanted, all->wanted_count, all->values, all->value_count, all->next);
    for (size_t i = 0; i < all->value_count; i++) {
        if (all->next[i] == i) {
            reject_surplus(j, &(scalar){.index = all->values[i].index, .size = size});
        }
    }
    j->out->missing += missing;
    if (missing && fits_elsewhere(j, all)) {
        j->out->missing -= missing;
        for (uint64_t at = storage->shuffle_start; at < storage->shuffle_end;) {
            scalar s = scalar_at(j->in, storage, at);
            bool open = !s.written || (s.kind == TWIN_BYTE_SHUFFLED && s.size == size);
            if (open) {
                memcpy(j->nearest + at, j->actual + at, s.size);
            }
            at += s.size;
        }
    }
}

static void add_own(const judge *j, set *all, bool optional)
{
    for (scalar s = {0}; next_member(j, all, &s);) {
        if (s.is_optional == optional) {
            j->out->unchecked += add_wanted(j, j->storage, all, &s);
        }
    }
}

/* Lists the places that the device has changed and that a member may have, as far as `room`, and
 * takes them as allowed. Gives one that it has not changed, or UINT64_MAX. */
static uint64_t add_changed(const judge *j, set *all, size_t room)
{
    const twin_storage *storage = j->storage;
    unsigned size = all->like.size;
    uint64_t unchanged = UINT64_MAX;
    all->value_count = 0;
    for (uint64_t at = 0; (at = next_place(j, all, at)) != UINT64_MAX; at += size) {
        if (memcmp(j->actual + at, storage->initial + at, size) == 0) {
            unchanged = at;
        } else if (all->value_count == room) {
            reject_surplus(j, &(scalar){.index = at, .size = size});
        } else {
            memcpy(j->nearest + at, j->actual + at, size);
            add_value(j, all, at);
        }
    }
    return unchanged;
}

/* For a set with members that a device may add or leave out. It must have all of the others, and
 * nothing else; one pairing does both if each can be done (Mendelsohn and Dulmage). */
static void judge_open_set(const judge *j, set *all, size_t room)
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
    for (uint64_t i = 0; i < j->storage->spare_count; i++) {
        scalar s = scalar_at(j->in, j->storage->spares, i * TWIN_SPARE_BYTES);
        add_wanted(j, j->storage->spares, all, &s);
    }
    count_unpaired(all->wanted, all->wanted_count, all->values, all->value_count, all->next);
    for (size_t i = 0; i < all->value_count; i++) {
        if (all->next[i] == i) {
            reject_surplus(j, &(scalar){.index = all->values[i].index, .size = all->like.size});
        }
    }
}

/* A place that the twin left alone has no type, so that takes members of one size. */
static bool is_open_set(const twin_storage *storage, const set sets[4])
{
    int sizes = 0;
    for (int i = 0; i < 4; i++) {
        sizes += sets[i].wanted_count != 0;
    }
    return sizes == 1 && storage->spare_count + storage->optional_count;
}

static void judge_any_set(const judge *j, set *all, size_t count, bool is_open)
{
    all->wanted_count = all->value_count = 0;
    if (is_open) {
        judge_open_set(j, all, count);
    } else {
        judge_set(j, all);
    }
}

/* Judges a set again, strictly. What fails only now was let through by a loose member. */
static twin_status count_loose_members(const judge *j, set *all, size_t count, bool is_open)
{
    judge strict = *j;
    strict.is_strict = true;
    strict.out = &(twin_judgement){0};
    strict.nearest = malloc(j->storage->size);
    if (!strict.nearest) {
        return twin_fail_memory();
    }
    memcpy(strict.nearest, j->nearest, j->storage->size);
    judge_any_set(&strict, all, count, is_open);
    unsigned size = all->like.size;
    for (uint64_t at = 0; (at = next_place(j, all, at)) != UINT64_MAX; at += size) {
        if (memcmp(j->nearest + at, j->actual + at, size) == 0 &&
            memcmp(strict.nearest + at, j->actual + at, size) != 0) {
            count_undecided(j, at, all->has_wild);
        }
    }
    free(strict.nearest);
    return TWIN_OK;
}

static twin_status judge_shuffled(const judge *j, const set sets[4], bool is_open)
{
    twin_status status = TWIN_OK;
    for (int i = 0; i < 4 && status == TWIN_OK; i++) {
        size_t count = sets[i].wanted_count;
        set all = {.like = sets[i].like,
                   .wanted = calloc(count + 1, sizeof(keyed)),
                   .values = calloc(count + 1, sizeof(keyed)),
                   .next = calloc(count + 1, sizeof(size_t))};
        if (!all.wanted || !all.values || !all.next) {
            status = twin_fail_memory();
        } else if (count) {
            judge_any_set(j, &all, count, is_open);
            status = all.has_loose ? count_loose_members(j, &all, count, is_open) : TWIN_OK;
        }
        free(all.wanted);
        free(all.values);
        free(all.next);
    }
    return status;
}

static bool can_be_written(const twin_inspection *in, const twin_storage *storage)
{
    for (size_t i = 0; i < in->view_count; i++) {
        if (in->views[i].storage == storage && !in->views[i].read_only) {
            return true;
        }
    }
    return false;
}

static uint64_t saturated_sum(uint64_t a, uint64_t b)
{
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

/* An item that a device adds to a shuffled set also pushes another out of the set's places. */
static uint64_t strays_of(const judge *j, bool is_open)
{
    const twin_storage *storage = j->storage;
    uint64_t own = storage->strays + (is_open ? 0 : storage->spare_count + storage->optional_count);
    uint64_t strays = saturated_sum(j->strays, own);
    return storage->shuffle_end ? saturated_sum(strays, strays) : strays;
}

/* Bytes that the twin never wrote have no type, so those that one store could cover count once. */
static uint64_t count_outside(const judge *j)
{
    uint64_t count = 0;
    uint64_t counted_word = UINT64_MAX;
    if (memcmp(j->nearest, j->actual, j->storage->size) == 0) {
        return 0;
    }
    for (uint64_t at = 0; at < j->storage->size;) {
        scalar s = scalar_at(j->in, j->storage, at);
        if (bits_at(j->nearest, &s) != bits_at(j->actual, &s)) {
            count += s.written || at / sizeof(uint64_t) != counted_word;
            counted_word = at / sizeof(uint64_t);
        }
        at += s.size;
    }
    return count;
}

static void enrol(set sets[4], const scalar *s)
{
    set *same_size = &sets[__builtin_ctz(s->size)];
    same_size->like = same_size->like.is_float ? same_size->like : *s;
    same_size->wanted_count++;
}

/* For a scalar that differs from the twin's, and is not shuffled. */
static void judge_scalar(const judge *j, const scalar *s, const uint8_t *unset)
{
    if (s->kind == TWIN_BYTE_WILD) {
        bool are_nans =
            s->is_float && isnan(float_at(j->actual, s)) && isnan(float_at(j->storage->data, s));
        if (!are_nans && !twin_byte_is_unset(unset, s->index)) {
            count_undecided(j, s->index, true);
        }
    } else if (!allows(j, s)) {
        reject(j, s);
    } else if (s->kind != TWIN_BYTE_EXACT && !is_vouched_for(j, s)) {
        count_undecided(j, s->index, false);
    }
}

static twin_status judge_by(const twin_inspection *inspection, twin_account account, size_t memory,
                            const void *actual, void *nearest, twin_judgement *out)
{
    const twin_storage *storage = &account.storages[memory];
    bool is_writable = can_be_written(inspection, &inspection->storages[memory]);
    judge j = {inspection, storage, is_writable ? account.strays : 0, actual, nearest, .out = out};
    set sets[4] = {0};
    *out = (twin_judgement){.strays = strays_of(&j, false)};
    memcpy(nearest, actual, storage->size);
    if (!storage->state && memcmp(storage->data, actual, storage->size) == 0) {
        return TWIN_OK;
    }
    if (storage->state && find_medians(&j) != TWIN_OK) {
        return TWIN_ERR_MEMORY;
    }
    for (uint64_t at = 0; at < storage->size;) {
        scalar s = scalar_at(inspection, storage, at);
        bool differs = !s.is_padding && bits_at(actual, &s) != bits_at(storage->data, &s);
        if (!s.is_padding) {
            count(&j, &s);
        }
        out->differing += differs;
        if (s.kind == TWIN_BYTE_SHUFFLED) {
            enrol(sets, &s);
        } else if (differs) {
            judge_scalar(&j, &s, inspection->left_unset[memory]);
        }
        at += s.size;
    }
    for (uint64_t i = 0; i < storage->spare_count; i++) {
        scalar s = scalar_at(inspection, storage->spares, i * TWIN_SPARE_BYTES);
        enrol(sets, &s);
    }
    bool is_open = is_open_set(storage, sets) && inspection->delivered == 0;
    twin_status status = judge_shuffled(&j, sets, is_open);
    out->strays = strays_of(&j, is_open);
    out->outside = count_outside(&j);
    return status;
}

static bool is_proof(const twin_judgement *judgement)
{
    return judgement->outside > judgement->strays || judgement->missing > judgement->strays;
}

twin_status twin_inspection_judge(const twin_inspection *inspection, size_t memory,
                                  const void *actual, void *nearest, twin_judgement *out)
{
    twin_account usual = {inspection->storages, inspection->strays};
    twin_judgement second = {0};
    twin_status status = TWIN_OK;
    if (inspection->by_ticket.storages) {
        status = judge_by(inspection, inspection->by_ticket, memory, actual, nearest, &second);
    }
    status = status == TWIN_OK ? judge_by(inspection, usual, memory, actual, nearest, out) : status;
    /* Both accounts hold, so the one that says more decides. */
    bool acquits = inspection->by_ticket.storages && !second.outside;
    uint64_t undecided = out->differing_unchecked + out->differing_vague;
    uint64_t left = second.differing_unchecked + second.differing_vague;
    bool is_surer = left != undecided ? left < undecided : second.unchecked < out->unchecked;
    bool says_more = is_proof(&second) || (acquits && (out->outside || is_surer));
    return status == TWIN_OK && !is_proof(out) && says_more
               ? judge_by(inspection, inspection->by_ticket, memory, actual, nearest, out)
               : status;
}

static scalar scalar_around(const twin_inspection *in, const twin_storage *storage, uint64_t offset)
{
    unsigned size = storage->state ? 1u << (storage->state[offset] & TWIN_BYTE_SIZE) : 1;
    return scalar_at(in, storage, offset - offset % size);
}

/* Widens a float's allowance by the zeros that allows() takes beside its bound. */
static void allow_zero(const twin_inspection *in, const scalar *s, twin_allowance *out)
{
    twin_ir_type type = twin_float_type(s->size);
    double low = twin_float_of(type, out->low), high = twin_float_of(type, out->high);
    double normal = twin_float_least_normal(type);
    bool flushes = s->size == 4 ? in->freedom.flushes : in->freedom.flushes_all;
    bool is_zero = low == 0 && high == 0;
    if (is_zero ? in->freedom.unsigned_zeros : flushes && low < normal && high > -normal) {
        out->kind = TWIN_ALLOW_RANGE;
        out->low = low > 0 ? 0 : out->low;
        out->high = high < 0 ? 0 : out->high;
    }
}

static twin_allowance allowance_in(const twin_inspection *in, const twin_storage *storage,
                                   uint64_t offset)
{
    scalar s = scalar_around(in, storage, offset);
    s = offset < s.index + s.size ? s : scalar_at(in, storage, offset);
    twin_allowance out = {TWIN_ALLOW_ANY, s.index, s.size, .is_float = s.is_float};
    if (s.kind == TWIN_BYTE_WILD) {
        return out;
    }
    bool exact = s.kind == TWIN_BYTE_EXACT;
    out.low = bits_at(exact ? storage->data : storage->low, &s);
    out.high = bits_at(exact ? storage->data : storage->high, &s);
    if (s.kind == TWIN_BYTE_SHUFFLED) {
        out.kind = out.low == out.high && !s.is_optional ? TWIN_ALLOW_MEMBER : TWIN_ALLOW_PLACE;
    } else if (!s.written && offset + sizeof(uint64_t) > storage->shuffle_start &&
               offset < storage->shuffle_end) {
        out.kind = TWIN_ALLOW_PLACE;
    } else {
        out.kind = exact ? TWIN_ALLOW_EXACT : TWIN_ALLOW_RANGE;
        if (s.is_float) {
            allow_zero(in, &s, &out);
        }
    }
    return out;
}

static uint64_t strays_by(const twin_inspection *in, twin_account account, size_t memory)
{
    bool is_writable = can_be_written(in, &in->storages[memory]);
    return strays_of(
        &(judge){in, &account.storages[memory], .strays = is_writable ? account.strays : 0}, false);
}

twin_allowance twin_inspection_allowance(const twin_inspection *inspection, size_t memory,
                                         uint64_t offset)
{
    twin_allowance usual = allowance_in(inspection, &inspection->storages[memory], offset);
    if (usual.kind != TWIN_ALLOW_ANY || !inspection->by_ticket.storages ||
        strays_by(inspection, inspection->by_ticket, memory)) {
        return usual;
    }
    twin_allowance second =
        allowance_in(inspection, &inspection->by_ticket.storages[memory], offset);
    second.kind = second.kind == TWIN_ALLOW_EXACT ? TWIN_ALLOW_RANGE : second.kind;
    bool is_alike = second.size == usual.size && second.offset == usual.offset;
    return second.kind == TWIN_ALLOW_RANGE && is_alike && !second.is_float ? second : usual;
}

uint64_t twin_inspection_strays(const twin_inspection *inspection, size_t memory)
{
    return strays_by(inspection, (twin_account){inspection->storages, inspection->strays}, memory);
}

static void describe(const twin_storage *storage, scalar s, twin_text *out)
{
    if (s.kind == TWIN_BYTE_EXACT) {
        twin_text_add(out, s.written ? "exactly the twin's value"
                                     : "no change, as nothing stores there");
    } else if (s.kind == TWIN_BYTE_WILD) {
        twin_text_add(out, "anything");
    } else if (s.kind == TWIN_BYTE_SHUFFLED) {
        twin_text_add(out, "the twin's values, each once, in any order");
    } else if (s.is_float) {
        int digits = s.size == 8 ? 17 : 9;
        twin_text_format(out, "%.*g to %.*g", digits, float_at(storage->low, &s), digits,
                         float_at(storage->high, &s));
    } else {
        uint64_t own = bits_at(storage->data, &s);
        twin_text_format(out, "from %" PRIu64 " below the twin's value to %" PRIu64 " above it",
                         (own - bits_at(storage->low, &s)) & mask_of(&s),
                         (bits_at(storage->high, &s) - own) & mask_of(&s));
    }
}

void twin_inspection_describe(const twin_inspection *inspection, size_t memory, uint64_t offset,
                              twin_text *out)
{
    const twin_storage *usual = &inspection->storages[memory];
    const twin_storage *second =
        inspection->by_ticket.storages ? &inspection->by_ticket.storages[memory] : usual;
    scalar s = scalar_around(inspection, usual, offset);
    scalar by_ticket = scalar_around(inspection, second, offset);
    if (by_ticket.kind == TWIN_BYTE_EXACT || s.kind == TWIN_BYTE_WILD) {
        describe(second, by_ticket, out);
        return;
    }
    describe(usual, s, out);
    if (s.kind == TWIN_BYTE_SHUFFLED && by_ticket.kind == TWIN_BYTE_RANGE) {
        twin_text_add(out, ", and here ");
        describe(second, by_ticket, out);
    }
}
