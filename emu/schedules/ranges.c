/* Judges values that differ in nearly every schedule and yet keep to a range, as a count of
 * successful updates does. */
#include "core/datum.h"
#include "emu/schedules/survey.h"

#include <math.h>

enum {
    FEWEST_VALUES = 8 /* distinct ones, for a range to be more than a few alternatives */
};

/* In widths of the range: a device is like the schedules within the first, and unlike them past the
 * second. */
static const double NEAR = 0.5;
static const double FAR = 3;

/* The most of its magnitude, or of the whole column's range, that a range with a meaning spans. */
static const double NARROW = 0.5;

typedef struct range {
    double low, high;
    double seen[FEWEST_VALUES];
    size_t seen_count;
} range;

static double value_at(const twin_survey *s, const twin_column *c, size_t row, uint64_t index)
{
    return twin_datum_load(c->first.type, twin_column_bytes(s, c, row, index)).real;
}

static range range_at(const twin_survey *s, const twin_column *c, uint64_t index)
{
    range r = {INFINITY, .high = -INFINITY};
    for (size_t row = 0; row < s->output_count; row++) {
        double value = value_at(s, c, row, index);
        bool is_new = r.seen_count < FEWEST_VALUES;
        for (size_t i = 0; is_new && i < r.seen_count; i++) {
            is_new = r.seen[i] != value;
        }
        if (is_new) {
            r.seen[r.seen_count++] = value;
        }
        r.low = fmin(r.low, value);
        r.high = fmax(r.high, value);
    }
    return r;
}

static bool is_broken(twin_survey *s, twin_column *c, twin_broken_invariant *out)
{
    range whole = {INFINITY, .high = -INFINITY};
    for (uint64_t i = 0; i < c->count; i++) {
        whole.low = fmin(whole.low, value_at(s, c, 0, i));
        whole.high = fmax(whole.high, value_at(s, c, 0, i));
    }
    for (uint64_t i = 0; i < c->count; i++) {
        if (c->is_covered[i]) {
            continue;
        }
        range r = range_at(s, c, i);
        double value = value_at(s, c, s->output_count, i);
        double width = r.high - r.low;
        double distance = fmax(r.low - value, value - r.high);
        c->is_covered[i] =
            distance <= NEAR * width &&
            width <= NARROW * fmax(fmax(fabs(r.low), fabs(r.high)), whole.high - whole.low);
        if (distance > FAR * width && r.seen_count == FEWEST_VALUES &&
            !(c->counts_retries && value > r.high)) {
            *out = (twin_broken_invariant){.kind = TWIN_INVARIANT_RANGE};
            twin_broken_add(out, s, c, s->output_count, i);
            return true;
        }
    }
    return false;
}

bool twin_ranges_test(twin_survey *s, twin_broken_invariant *out)
{
    for (twin_column *c = s->columns; c < s->columns + s->column_count; c++) {
        if (c->varies && !c->is_real && is_broken(s, c, out)) {
            return true;
        }
    }
    return false;
}
