/* What the parts of twin_schedules_judge() share. They allocate from arenas whose `escape` is set.
 */
#ifndef TWIN_EMU_SCHEDULES_SURVEY_H
#define TWIN_EMU_SCHEDULES_SURVEY_H

#include "emu/schedules/interleaver.h"
#include "emu/schedules/schedules.h"

/* What a run left in the launch's memories. */
typedef struct twin_output {
    const uint8_t *const *memories;
    uint64_t schedule; /* its number; UINT64_MAX if a search found it */
    twin_rounding rounding;
    bool is_preempted;
} twin_output;

/* What the schedules have shown of one of the launch's memories. */
typedef struct twin_store_facts {
    uint8_t *is_rewritten; /* by byte: a store there was overwritten, with no work-item preempted */
    unsigned store_sizes;  /* the sum of the distinct ones */
    bool has_integers;     /* some store was not of a float */
} twin_store_facts;

/* A real column, with each of its rows sorted. */
typedef struct twin_ranking {
    uint64_t *keys;    /* by row and rank */
    uint64_t *indices; /* by rank, in the device's row */
    twin_interval *envelopes;
} twin_ranking;

typedef struct twin_column {
    twin_cell first;
    size_t memory;
    uint64_t start, stride, count; /* in the memory */
    twin_tolerance tolerance;
    bool is_real; /* its values are compared as numbers, and not by their bits */
    bool varies;  /* among the schedules */

    /* Its sum grows where work-items wait or retry, which a device may do without limit. */
    bool counts_retries;
    double typical; /* the median magnitude that was written */
    double noise;   /* how far other roundings move a value, relative to its scale */

    /* Each has a row of `count` for each output, and then the device's; NULL if all are equal.
     * Values that are about as close as the schedules' own have one key: anywhere in the column, or
     * at one index. */
    uint64_t *keys, *keys_by_index;
    double *values; /* likewise; these three are of a real column */
    twin_ranking ranking;
    bool is_coarse; /* many of its values share a key with a neighbour */

    bool *is_covered; /* by index: the device's value is accounted for */
} twin_column;

typedef struct twin_survey {
    const twin_schedules_request *request;
    twin_arena arena;
    twin_launch launch; /* the request's, with TWIN_UNSET_BYTE in the bytes that were never set */
    twin_interleaver in;
    twin_store_facts *stores;
    uint64_t *group_order; /* room for sample.c */
    twin_task *tasks;      /* and for witness.c */

    twin_output *outputs;
    size_t output_count;
    uint64_t serial_operations; /* of the first schedule */
    uint64_t spent;             /* operations, with a charge for judging each output */

    bool has_retries; /* in some schedule a work-item waited, or work-items retried much */

    /* These are made again whenever outputs have been added. */
    twin_arena scratch;
    twin_column *columns;
    size_t column_count;
    bool has_novelties; /* the device shows facts that no schedule does, if no more than chance may
                         */
} twin_survey;

enum {
    TWIN_UNSET_BYTE = 0xa7
};

/* sample.c: runs one schedule, and keeps its output unless it stops. */
twin_stop twin_survey_sample(twin_survey *s, uint64_t schedule, twin_rounding rounding);

/* Escapes if the run has stopped for want of time or memory, which must not sway the answer. */
void twin_survey_end_run(twin_survey *s);

/* Keeps what the interleaver's memories hold. */
void twin_survey_keep(twin_survey *s, uint64_t schedule);

/* columns.c: lists those in which some output, or the device's, differs from another. */
void twin_columns_make(twin_survey *s);

/* Row `output_count` is the device's. */
static inline const uint8_t *twin_column_bytes(const twin_survey *s, const twin_column *c,
                                               size_t row, uint64_t index)
{
    const uint8_t *const *memories =
        row < s->output_count ? s->outputs[row].memories : s->request->actual;
    return memories[c->memory] + c->start + index * c->stride;
}

static inline twin_cell twin_column_cell(const twin_column *c, uint64_t index)
{
    return (twin_cell){c->first.arg, c->first.offset + index * c->stride, c->first.type};
}

/* Adds a cell, with the value that a row has there. */
static inline void twin_broken_add(twin_broken_invariant *broken, const twin_survey *s,
                                   const twin_column *c, size_t row, uint64_t index)
{
    broken->cells[broken->cell_count] = twin_column_cell(c, index);
    broken->bits[broken->cell_count++] =
        twin_bytes_read(twin_column_bytes(s, c, row, index), twin_scalars[c->first.type].size);
}

/* reals.c: gives a real column its keys, `typical` and `noise`. */
void twin_reals_make_keys(twin_survey *s, twin_column *c);

/* Sorts each row by the keys of `by`, which may be NULL, and then by value. */
twin_ranking twin_reals_rank(twin_survey *s, const twin_column *c, const twin_column *by);

/* Whether two values of a column are equal, but for its noise and tolerance. */
bool twin_column_agrees(const twin_column *c, const uint8_t *a, const uint8_t *b);

/* invariants.c: sets `is_covered`. Where an invariant is broken, it gives true, and sets that for
 * the values that break it instead. */
bool twin_invariants_test(twin_survey *s, twin_broken_invariant *out);

/* totals.c and ranges.c: likewise, but they only add to `is_covered`.
 */
bool twin_totals_test(twin_survey *s, twin_broken_invariant *out);
bool twin_ranges_test(twin_survey *s, twin_broken_invariant *out);

/* The last of the bits that stand for columns is for a search that did not come to an end. */
#define TWIN_WITNESS_COLUMNS 63
#define TWIN_WITNESS_STUCK (UINT64_C(1) << TWIN_WITNESS_COLUMNS)

/* Attempts after so many repeat the same tactics, and try work-items in other orders. */
#define TWIN_WITNESS_TACTICS 3

typedef struct twin_witness {
    bool is_stopped; /* by its budget */
    uint64_t missed; /* the columns that it did not reproduce, as bits; all if it is stuck */
    uint64_t indices[TWIN_WITNESS_COLUMNS]; /* of the first such value in each */
    size_t obstacle; /* if it is stuck: a column whose value at `indices[0]` it could not store */
} twin_witness;

/* witness.c: looks for a schedule whose output is one row, until the interleaver has been charged
 * `end` operations. Unless it is stuck, the interleaver's memories hold what it found. */
twin_witness twin_witness_search(twin_survey *s, size_t row, unsigned attempt, uint64_t end);

#endif
