/* Finds totals that are constant, or that keep a linear relation: a counter equals the length of
 * its list, what is granted is missing from the stock, each key is in the table or in the stash. */
#include "core/datum.h"
#include "emu/schedules/survey.h"

enum {
    FEWEST_POINTS = 4, /* distinct ones, that a line must pass through */
    MOST_TOTALS = 96
};

typedef enum measure {
    SUM,
    CHANGED, /* the count of values that are not the initial ones */
    HASH,    /* of the multiset of those */
    MEASURE_COUNT
} measure;

typedef struct total {
    twin_column *column;
    measure measure;
    uint64_t *by_row; /* modulo 2^64 */
} total;

static void add_up(const twin_survey *s, const twin_column *c, total *out)
{
    const uint8_t *initial = (const uint8_t *)s->launch.memories[c->memory].bytes + c->start;
    unsigned size = twin_scalars[c->first.type].size;
    for (size_t row = 0; row <= s->output_count; row++) {
        for (uint64_t i = 0; i < c->count; i++) {
            uint64_t bits = c->keys[row * c->count + i];
            bool has_changed = bits != twin_bytes_read(initial + i * c->stride, size);
            out[SUM].by_row[row] += (uint64_t)twin_signed_of(bits, 64 - 8 * size);
            out[CHANGED].by_row[row] += has_changed;
            out[HASH].by_row[row] += has_changed ? twin_random_bits(0, bits) : 0;
        }
    }
}

static size_t count_distinct(const uint64_t *values, size_t count)
{
    size_t distinct = 0;
    for (size_t i = 0; i < count && distinct < FEWEST_POINTS; i++) {
        size_t first = 0;
        while (values[first] != values[i]) {
            first++;
        }
        distinct += first == i;
    }
    return distinct;
}

/* The first row that is off the line through the first two distinct points, or off `y`'s one value.
 */
static size_t first_off_line(const uint64_t *x, const uint64_t *y, size_t rows)
{
    size_t other = 0;
    while (x && x[other] == x[0]) {
        other++;
    }
    size_t row = 0;
    while (row < rows &&
           (x ? (y[row] - y[0]) * (x[other] - x[0]) == (y[other] - y[0]) * (x[row] - x[0])
              : y[row] == y[0])) {
        row++;
    }
    return row;
}

/* A total may be constant, or a function of another that varies. Gives the first row in which it
 * is not. */
static size_t first_exception(const twin_survey *s, const total *x, const total *y)
{
    size_t rows = s->output_count;
    if (x == y) {
        return first_off_line(NULL, y->by_row, rows + 1);
    }
    bool vary = count_distinct(x->by_row, rows) == FEWEST_POINTS &&
                count_distinct(y->by_row, rows) == FEWEST_POINTS;
    return vary ? first_off_line(x->by_row, y->by_row, rows + 1) : 0;
}

bool twin_totals_test(twin_survey *s, twin_broken_invariant *out)
{
    total totals[MOST_TOTALS];
    size_t count = 0;
    for (twin_column *c = s->columns; c < s->columns + s->column_count; c++) {
        if (c->varies && !c->is_real && count < MOST_TOTALS) {
            for (measure m = 0; m < MEASURE_COUNT; m++) {
                totals[count++] =
                    (total){c, m, TWIN_NEW_ARRAY(&s->scratch, uint64_t, s->output_count + 1)};
            }
            add_up(s, c, &totals[count - MEASURE_COUNT]);
        }
    }
    for (const total *y = totals; y < totals + count; y++) {
        for (const total *x = totals; x <= y; x++) {
            size_t row = first_exception(s, x, y);
            /* A fixed sum accounts for how it is shared out. */
            if (row > s->output_count && x == y && y->measure == SUM) {
                memset(y->column->is_covered, true, y->column->count);
            }
            if (row == s->output_count) {
                *out = (twin_broken_invariant){.kind = TWIN_INVARIANT_TOTAL};
                twin_broken_add(out, s, y->column, s->output_count, 0);
                if (x->column != y->column) {
                    twin_broken_add(out, s, x->column, s->output_count, 0);
                }
                return true;
            }
        }
    }
    return false;
}
