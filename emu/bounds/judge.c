/* Judges a device's bytes against the bounds that a memory was left with. */
#include "emu/bounds/judge.h"

#include "core/os/parallel.h"

#include <math.h>
#include <pthread.h>

twin_stored_scalar twin_scalar_at(const twin_bound_shadow *shadow, uint64_t index)
{
    unsigned state = shadow->state ? shadow->state[index] : 0;
    twin_stored_scalar s = {.index = index,
                            .size = 1u << (state & TWIN_BYTE_SIZE),
                            .kind = state & TWIN_BYTE_KIND,
                            .is_float = (state & TWIN_BYTE_FLOAT) != 0,
                            .written = state != 0};
    if (s.size > 1 && (index & (s.size - 1) || s.size > shadow->memory->size - index ||
                       twin_scalar_bits(shadow->state, &s) !=
                           (state * (UINT64_MAX / UINT8_MAX) & twin_scalar_mask(&s)))) {
        s.size = 1;
        s.is_float = false;
        s.kind = s.kind == TWIN_BYTE_EXACT ? s.kind : TWIN_BYTE_ANY;
    }
    s.is_stated = s.kind == TWIN_BYTE_STATED_RANGE || s.kind == TWIN_BYTE_STATED_ANY;
    s.kind = s.kind == TWIN_BYTE_STATED_RANGE ? TWIN_BYTE_RANGE : s.kind;
    s.kind = s.kind > TWIN_BYTE_ANY ? TWIN_BYTE_ANY : s.kind;
    s.is_padding = state == TWIN_BYTE_PADDING;
    return s;
}

bool twin_judge_allows(const twin_judge *j, const twin_stored_scalar *s)
{
    const twin_bound_shadow *shadow = j->shadow;
    const twin_freedom *freedom = &j->bounds->freedom;
    bool exact = s->kind == TWIN_BYTE_EXACT;
    if (!s->is_float) {
        uint64_t apart = twin_scalar_bits(j->actual, s) - twin_scalar_bits(shadow->memory->data, s);
        if (s->is_stated && apart % TWIN_QUOTIENT_STEP) {
            return false;
        }
        uint64_t low = exact ? 0 : twin_scalar_bits(shadow->low, s);
        return !exact && ((twin_scalar_bits(j->actual, s) - low) & twin_scalar_mask(s)) <=
                             ((twin_scalar_bits(shadow->high, s) - low) & twin_scalar_mask(s));
    }
    double value = twin_scalar_float(j->actual, s);
    double low = twin_scalar_float(exact ? shadow->memory->data : shadow->low, s);
    double high = exact ? low : twin_scalar_float(shadow->high, s);
    double normal = twin_float_least_normal(twin_float_type(s->size));
    bool flushes = twin_freedom_flushes(freedom, twin_float_type(s->size));
    if (value == 0 && low < normal && high > -normal && flushes && (low != 0 || high != 0)) {
        return true;
    }
    if (exact) {
        return (isnan(value) && isnan(low)) || (value == low && freedom->unsigned_zeros);
    }
    return value >= low && value <= high;
}

void twin_judge_count_undecided(const twin_judge *j, uint64_t index, bool is_unchecked)
{
    twin_judgement *out = j->out;
    bool is_first = !out->differing_unchecked && !out->differing_vague;
    out->first_undecided = is_first || index < out->first_undecided ? index : out->first_undecided;
    out->differing_unchecked += is_unchecked;
    out->differing_vague += !is_unchecked;
    if (j->undecided) {
        j->undecided[index] = is_unchecked ? TWIN_UNDECIDED_UNCHECKED : TWIN_UNDECIDED_VAGUE;
    }
}

static void count(const twin_judge *j, const twin_stored_scalar *s)
{
    twin_judgement *out = j->out;
    out->written += s->written;
    out->unchecked += s->kind == TWIN_BYTE_ANY;
    out->shuffled += s->kind == TWIN_BYTE_SHUFFLED;
    if (s->kind == TWIN_BYTE_RANGE || s->kind == TWIN_BYTE_TICKET) {
        out->bounded++;
        out->vague += twin_scalar_is_vague(j->shadow, s);
    }
}

static bool can_be_written(const twin_vm *vm, size_t memory)
{
    for (size_t i = 0; i < vm->region_count; i++) {
        if (vm->regions[i].memory == &vm->memories[memory] && !vm->regions[i].read_only) {
            return true;
        }
    }
    return false;
}

/* An item that a device adds to a shuffled set also pushes another out of the set's places. */
uint64_t twin_bounds_unplaced_stores(const twin_bounds *b, size_t memory)
{
    const twin_bound_shadow *shadow = &b->results.shadows[memory];
    uint64_t stores = twin_saturated_sum(
        can_be_written(b->vm, memory) ? b->results.unplaced_stores : 0, shadow->unplaced_stores);
    return shadow->shuffle_end ? twin_saturated_sum(stores, stores) : stores;
}

/* Bytes that the twin never wrote have no type, so those that one store could cover count once. */
static uint64_t count_outside(const twin_judge *j)
{
    uint64_t count = 0;
    uint64_t counted_word = UINT64_MAX;
    if (memcmp(j->nearest, j->actual, j->shadow->memory->size) == 0) {
        return 0;
    }
    for (uint64_t at = 0; at < j->shadow->memory->size;) {
        uint64_t word = sizeof(uint64_t);
        if (at % word == 0 && j->shadow->memory->size - at >= word &&
            memcmp(j->nearest + at, j->actual + at, word) == 0) {
            at += word;
            continue;
        }
        twin_stored_scalar s = twin_scalar_at(j->shadow, at);
        if (twin_scalar_bits(j->nearest, &s) != twin_scalar_bits(j->actual, &s)) {
            count += s.written || at / sizeof(uint64_t) != counted_word;
            counted_word = at / sizeof(uint64_t);
        }
        at += s.size;
    }
    return count;
}

/* For a scalar that differs from the twin's, and is not shuffled. */
static void judge_scalar(const twin_judge *j, const twin_stored_scalar *s, const uint8_t *unset)
{
    if (s->kind == TWIN_BYTE_ANY) {
        bool are_nans = s->is_float && isnan(twin_scalar_float(j->actual, s)) &&
                        isnan(twin_scalar_float(j->shadow->memory->data, s));
        if (!are_nans && !s->is_stated && !twin_byte_is_unset(unset, s->index)) {
            j->out->differing_far += twin_judge_is_far(j, s);
            twin_judge_count_undecided(j, s->index, true);
        }
    } else if (!twin_judge_allows(j, s)) {
        twin_judge_reject(j, s);
    } else if (s->kind != TWIN_BYTE_EXACT && !s->is_stated && !twin_judge_is_vouched_for(j, s)) {
        j->out->differing_far += twin_judge_is_far(j, s);
        twin_judge_count_undecided(j, s->index, false);
    }
}

/* A judge whose parts run at once. */
typedef struct panel {
    const twin_judge *judge;
    const uint8_t *unset;
    pthread_mutex_t lock; /* of the judgement */
} panel;

static void add_judgement(twin_judgement *total, const twin_judgement *part)
{
    if ((part->differing_unchecked || part->differing_vague) &&
        (!(total->differing_unchecked || total->differing_vague) ||
         part->first_undecided < total->first_undecided)) {
        total->first_undecided = part->first_undecided;
    }
    total->written += part->written;
    total->bounded += part->bounded;
    total->vague += part->vague;
    total->unchecked += part->unchecked;
    total->shuffled += part->shuffled;
    total->differing += part->differing;
    total->differing_unchecked += part->differing_unchecked;
    total->differing_vague += part->differing_vague;
    total->differing_far += part->differing_far;
}

static void judge_part(void *context, uint64_t start, uint64_t end)
{
    panel *all = context;
    twin_judgement part = {0};
    twin_judge j = *all->judge;
    j.out = &part;
    for (uint64_t at = start; at < end;) {
        twin_stored_scalar s = twin_scalar_at(j.shadow, at);
        bool differs = !s.is_padding && twin_scalar_bits(j.actual, &s) !=
                                            twin_scalar_bits(j.shadow->memory->data, &s);
        if (!s.is_padding) {
            count(&j, &s);
        }
        part.differing += differs;
        if (differs && s.kind != TWIN_BYTE_SHUFFLED) {
            judge_scalar(&j, &s, all->unset);
        }
        at += s.size;
    }
    pthread_mutex_lock(&all->lock);
    add_judgement(all->judge->out, &part);
    pthread_mutex_unlock(&all->lock);
}

twin_status twin_bounds_judge(const twin_bounds *b, size_t memory, const uint8_t *unset,
                              const void *actual, void *nearest, uint8_t *undecided,
                              twin_judgement *out)
{
    const twin_bound_shadow *shadow = &b->results.shadows[memory];
    const twin_vm_memory *own = shadow->memory;
    twin_judge j = {b, shadow, actual, nearest, .undecided = undecided, .out = out};
    *out = (twin_judgement){.unplaced_stores = twin_bounds_unplaced_stores(b, memory)};
    twin_parallel_copy(j.nearest, j.actual, own->size);
    if (j.undecided) {
        memset(j.undecided, TWIN_DECIDED, own->size);
    }
    if (!shadow->state && memcmp(own->data, j.actual, own->size) == 0) {
        return TWIN_OK;
    }
    if (shadow->state && twin_judge_find_medians(&j) != TWIN_OK) {
        return TWIN_ERR_MEMORY;
    }
    twin_parallel_split(own->size, judge_part, &(panel){&j, unset, PTHREAD_MUTEX_INITIALIZER});
    twin_status status = twin_judge_shuffled(&j);
    j.out->outside = count_outside(&j);
    return status;
}
