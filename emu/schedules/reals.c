/* Gives floats keys, so that two count as equal if they are about as close as the schedules' own.
 * That closeness is learnt at each index, and at each rank of the sorted column, since neither a
 * shuffle nor a near tie moves the i-th least value by more than rounding does. */
#include "core/datum.h"
#include "emu/bounds/shadow.h"
#include "emu/schedules/survey.h"

#include <math.h>

/* An envelope that is wider than this part of its scale shows a choice, and not rounding. */
static const double TIGHT = 0.01;

/* A device may be outside an envelope by so many of its widths, and so many ULPs. */
static const double MARGIN_WIDTHS = 2;
static const double MARGIN_ULPS = 4;

/* The key of what is inside an envelope. As bits it is a NaN that key_of() never gives. */
static const uint64_t INSIDE = UINT64_C(0xfff8) << 48;

typedef struct ranked {
    double value;
    uint64_t index;
    uint64_t group; /* which is sorted by first */
} ranked;

static double value_of(const twin_column *c, const void *bytes)
{
    return twin_datum_load(c->first.type, bytes).real;
}

static uint64_t key_of(double value)
{
    return isnan(value) ? UINT64_MAX : value == 0 ? 0 : twin_bits_of_f64(value);
}

static int by_value(const void *a, const void *b)
{
    const ranked *x = a, *y = b;
    if (x->group != y->group) {
        return x->group > y->group ? 1 : -1;
    }
    int order = isnan(x->value) || isnan(y->value) ? !!isnan(x->value) - !!isnan(y->value)
                                                   : (x->value > y->value) - (x->value < y->value);
    return order ? order : (x->index > y->index) - (x->index < y->index);
}

static double ulp_of(const twin_column *c, double value)
{
    const twin_scalar_info *type = &twin_scalars[c->first.type];
    return type->is_float ? twin_float_ulp(twin_float_type(type->size), value) : 1;
}

static double scale_of(const twin_column *c, double value)
{
    return fmax(fabs(value), c->typical);
}

static double tolerance_at(const twin_column *c, double value)
{
    return fmax(c->tolerance.absolute + c->tolerance.relative * fabs(value),
                (double)c->tolerance.ulps * ulp_of(c, value));
}

bool twin_column_agrees(const twin_column *c, const uint8_t *a, const uint8_t *b)
{
    if (!c->is_real) {
        return memcmp(a, b, twin_scalars[c->first.type].size) == 0;
    }
    double x = value_of(c, a), y = value_of(c, b);
    return key_of(x) == key_of(y) ||
           (isfinite(x) && fabs(x - y) <= c->noise * scale_of(c, x) + tolerance_at(c, x));
}

static void find_typical(twin_survey *s, twin_column *c)
{
    ranked *room = TWIN_NEW_ARRAY(&s->scratch, ranked, c->count);
    const uint8_t *initial = s->launch.memories[c->memory].bytes;
    uint64_t count = 0;
    for (uint64_t i = 0; i < c->count; i++) {
        double value = value_of(c, twin_column_bytes(s, c, 0, i));
        if (isfinite(value) && value != value_of(c, initial + c->start + i * c->stride)) {
            room[count++] = (ranked){fabs(value), .index = i};
        }
    }
    qsort(room, count, sizeof *room, by_value);
    c->typical = count ? room[(count - 1) / 2].value : 0;
}

/* From the runs that repeat one schedule with other roundings. */
static void find_noise(const twin_survey *s, twin_column *c)
{
    const double *values = c->values;
    for (size_t row = 0; row < s->output_count; row++) {
        size_t own = 0;
        while (s->outputs[own].schedule != s->outputs[row].schedule) {
            own++;
        }
        for (uint64_t i = 0; s->outputs[row].rounding && i < c->count; i++) {
            double value = values[own * c->count + i];
            double moved = fabs(values[row * c->count + i] - value) / scale_of(c, value);
            c->noise = moved <= TIGHT ? fmax(c->noise, MARGIN_WIDTHS * moved) : c->noise;
        }
    }
}

/* For each place, the interval that a device's value should be in; NaNs where there is none. */
static twin_interval *find_envelopes(twin_survey *s, const twin_column *c, const double *values)
{
    twin_interval *all = TWIN_NEW_ARRAY(&s->scratch, twin_interval, c->count);
    for (size_t row = 0; row < s->output_count; row++) {
        for (uint64_t i = 0; i < c->count; i++) {
            double value = values[row * c->count + i];
            all[i].low = !row || value < all[i].low || isnan(value) ? value : all[i].low;
            all[i].high = !row || value > all[i].high ? value : all[i].high;
        }
    }
    bool rounds = false;
    for (twin_interval *x = all; x < all + c->count; x++) {
        bool is_tight = isfinite(x->low) && x->high - x->low <= TIGHT * scale_of(c, x->low);
        *x = is_tight ? *x : (twin_interval){NAN, NAN};
        rounds |= x->high > x->low;
    }
    for (twin_interval *x = all; x < all + c->count; x++) {
        double margin = MARGIN_WIDTHS * (x->high - x->low) + tolerance_at(c, x->low) +
                        (rounds ? MARGIN_ULPS * ulp_of(c, scale_of(c, x->low)) : 0);
        *x = (twin_interval){x->low - margin, x->high + margin};
    }
    return all;
}

/* A value outside its envelope keeps its bits, and one that has none takes its key from `others`.
 */
static uint64_t *keys_within(twin_survey *s, const twin_column *c, const double *values,
                             const twin_interval *envelopes, const uint64_t *others)
{
    uint64_t *keys = TWIN_NEW_ARRAY(&s->scratch, uint64_t, (s->output_count + 1) * c->count);
    for (uint64_t at = 0; at < (s->output_count + 1) * c->count; at++) {
        twin_interval x = envelopes[at % c->count];
        keys[at] = isnan(x.low) && others                        ? others[at]
                   : values[at] >= x.low && values[at] <= x.high ? INSIDE
                                                                 : key_of(values[at]);
    }
    return keys;
}

/* Joins the ranks' envelopes where they overlap, and gives the count of what is left. */
static uint64_t make_clusters(twin_column *c)
{
    twin_interval *all = c->ranking.envelopes, last = {NAN, NAN};
    uint64_t clusters = 0, distinct = 0;
    for (uint64_t i = 0; i < c->count; i++) {
        twin_interval x = all[i];
        distinct += !isnan(x.low) && x.low != last.low ? 1 : 0;
        last = x;
        for (; clusters && x.low <= all[clusters - 1].high; clusters--) {
            x = (twin_interval){fmin(x.low, all[clusters - 1].low),
                                fmax(x.high, all[clusters - 1].high)};
        }
        all[clusters] = x;
        clusters += isnan(x.low) ? 0 : 1;
    }
    c->is_coarse = 2 * clusters < distinct;
    return clusters;
}

static int locate(const void *value, const void *cluster)
{
    const twin_interval *x = cluster;
    return *(const double *)value < x->low ? -1 : !(*(const double *)value <= x->high);
}

twin_ranking twin_reals_rank(twin_survey *s, const twin_column *c, const twin_column *by)
{
    size_t rows = s->output_count + 1;
    double *sorted = TWIN_NEW_ARRAY(&s->scratch, double, rows * c->count);
    uint64_t *indices = TWIN_NEW_ARRAY(&s->scratch, uint64_t, c->count);
    ranked *room = TWIN_NEW_ARRAY(&s->scratch, ranked, c->count);
    for (uint64_t start = 0; start < rows * c->count; start += c->count) {
        for (uint64_t i = 0; i < c->count; i++) {
            room[i] = (ranked){c->values[start + i], i, by ? by->keys[start + i] : 0};
        }
        qsort(room, c->count, sizeof *room, by_value);
        for (uint64_t i = 0; i < c->count; i++) {
            sorted[start + i] = room[i].value;
            indices[i] = room[i].index;
        }
    }
    twin_interval *envelopes = find_envelopes(s, c, sorted);
    return (twin_ranking){keys_within(s, c, sorted, envelopes, NULL), indices, envelopes};
}

void twin_reals_make_keys(twin_survey *s, twin_column *c)
{
    uint64_t count = (s->output_count + 1) * c->count;
    c->values = TWIN_NEW_ARRAY(&s->scratch, double, count);
    for (uint64_t at = 0; at < count; at++) {
        c->values[at] = value_of(c, &c->keys[at]);
    }
    find_typical(s, c);
    find_noise(s, c);
    if (c->varies) {
        c->ranking = twin_reals_rank(s, c, NULL);
        twin_interval *all = c->ranking.envelopes;
        uint64_t clusters = make_clusters(c);
        for (uint64_t at = 0; at < count; at++) {
            const twin_interval *x = bsearch(&c->values[at], all, clusters, sizeof *all, locate);
            c->keys[at] = key_of(x ? x->low : c->values[at]);
        }
    }
    c->keys_by_index = keys_within(s, c, c->values, find_envelopes(s, c, c->values), c->keys);
}
