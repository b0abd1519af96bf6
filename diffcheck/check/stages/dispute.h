/* The values in which a device differs from the twin, and what each method makes of them. */
#ifndef TWIN_DIFFCHECK_CHECK_DISPUTE_H
#define TWIN_DIFFCHECK_CHECK_DISPUTE_H

#include "diffcheck/check/stages/stages.h"

/* What is known of a value. A later one outranks an earlier one. */
typedef enum twin_ruling {
    TWIN_RULING_OPEN,      /* no method has an opinion */
    TWIN_RULING_PLAUSIBLE, /* statistics: like legal runs, which are close enough to each other for
                              that to mean something */
    TWIN_RULING_BOUNDED,   /* inside a tight bound, which allows more than real devices do */
    TWIN_RULING_IMPLAUSIBLE, /* statistics: unlike every legal run */
    TWIN_RULING_ACQUITTED,   /* proof: a legal execution gives it */
    TWIN_RULING_CONVICTED,   /* proof: no legal execution gives it, or an illegal step did */
    TWIN_RULING_COUNT
} twin_ruling;

/* One scalar that differs, beyond any tolerance that the user gave. */
typedef struct twin_disputed_value {
    uint64_t offset; /* in the memory */
    uint32_t memory;
    twin_scalar type : 8; /* as declared or, in an arena of bytes, as stored */
    twin_ruling ruling : 8;
    twin_evidence evidence : 8;
} twin_disputed_value;

typedef struct twin_dispute {
    twin_named_outcome reference, actual;
    twin_disputed_value *values; /* by memory, then by offset */
    size_t count, capacity;
    uint64_t ruled[TWIN_RULING_COUNT]; /* how many values have each ruling */

    /* For the findings of a wrong result, in the result's arena. */
    const twin_departure *departure; /* NULL until a method finds the faulty statement */
    const char *detail;              /* see twin_dispute_explain() */
} twin_dispute;

/* Lists the values, all OPEN. The caller releases the dispute, whatever the status. */
twin_status twin_dispute_open(twin_dispute *out, twin_check_state *check,
                              twin_named_outcome reference, twin_named_outcome actual);
void twin_dispute_release(twin_dispute *dispute);

/* What one side has in the value's place. */
double twin_disputed_number(const twin_check_state *check, twin_named_outcome side,
                            const twin_disputed_value *value);

/* Each gives values a ruling, unless theirs outranks it: one value, those that overlap some bytes
 * of a memory, or all. */
void twin_dispute_rule(twin_dispute *dispute, twin_disputed_value *value, twin_ruling ruling,
                       twin_evidence evidence);
void twin_dispute_rule_bytes(twin_dispute *dispute, size_t memory, uint64_t offset, uint64_t size,
                             twin_ruling ruling, twin_evidence evidence);
void twin_dispute_rule_all(twin_dispute *dispute, twin_ruling ruling, twin_evidence evidence);

/* Takes back a value's ruling, whatever it is. */
void twin_dispute_reopen(twin_dispute *dispute, twin_disputed_value *value);

/* Calls `work` on parts of a large dispute at once, or on all of a small one. A part has some of
 * the values, in place, and they may be ruled on. */
typedef void twin_dispute_work(void *context, twin_dispute *part);
void twin_dispute_split(twin_dispute *dispute, twin_dispute_work *work, void *context);

/* Adds a line that says why values are wrong. It is shown only if the result is. */
void twin_dispute_explain(twin_dispute *dispute, twin_result *result, const char *line);

/* CONVICTED if any value is; else IMPLAUSIBLE, OPEN, PLAUSIBLE and BOUNDED likewise; else
 * ACQUITTED. Unless `evidence` is NULL, it gets the weakest on which a value has that ruling. */
twin_ruling twin_dispute_outcome(const twin_dispute *dispute, twin_evidence *evidence);

/* Whether a result could be told from one that unsafe maths has made overflow: it has no new
 * infinity or NaN, and the device is at hand to be run without the option. */
bool twin_dispute_can_exclude_overflow(const twin_dispute *dispute, const twin_check_state *check);

/* The differences in just the values that have a ruling. */
twin_differences twin_dispute_differences(const twin_dispute *dispute, twin_check_state *check,
                                          twin_ruling ruling);

/* A method is asked only about a kernel that was examined to its end and has no fault, not even a
 * suppressed one. It rules on the values that it can, and leaves the rest. A failure of its own is
 * no opinion, and no gap. Its runs are seeded, and do not depend on threads. blame.c has the
 * methods' order. */
typedef void twin_method(twin_check_state *check, twin_dispute *dispute);

twin_method twin_method_spread;
twin_method twin_method_schedules;
twin_method twin_method_replay;

/* bounds.c: twin_dispute_open(), with the rulings of the check's own bounds. A dispute that could
 * not be opened has no values, and the test says why. */
twin_bounds_test twin_dispute_open_with_bounds(twin_dispute *out, twin_check_state *check,
                                               twin_named_outcome reference,
                                               twin_named_outcome actual);

/* twin_check_record_undecided(), for just the values that are still OPEN. */
void twin_dispute_record_open(const twin_dispute *dispute, twin_check_state *check,
                              const twin_bounds_test *test);

#endif
