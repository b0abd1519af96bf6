/* What a standalone program is to accept in one memory, scalar by scalar. */
#ifndef TWIN_DIFFCHECK_STANDALONE_EXPECTATION_H
#define TWIN_DIFFCHECK_STANDALONE_EXPECTATION_H

#include "diffcheck/check/check.h"
#include "diffcheck/check/examination.h"

enum {
    TWIN_EXPECT_IGNORED = TWIN_ALLOW_MEMBER + 1 /* padding, or bytes that were never set */
};

typedef struct twin_expected_run {
    twin_scalar type;
    unsigned rule; /* a twin_allowance_kind, or TWIN_EXPECT_IGNORED */
    uint64_t count;
} twin_expected_run;

typedef struct twin_expectation {
    const char *name; /* of the argument that shows it best; NULL if none has it */
    uint64_t first, element_size;
    twin_scalar type; /* of all its scalars, or else a byte */

    const void *expected;    /* NULL where nothing is known */
    void *low, *high;        /* NULL unless some value has a range */
    twin_expected_run *runs; /* repeated up to the memory's end */
    size_t run_count;
    uint64_t strays; /* `unplaced_stores` in twin_judgement */
    bool is_loose;   /* some range has values that the checker would not accept as right */
} twin_expectation;

/* `args` is as in twin_check_request. The arena's `escape` is set. */
twin_expectation twin_expectation_of(twin_arena *arena, const twin_examination *exam,
                                     const twin_arg_check *args, size_t memory);

#endif
