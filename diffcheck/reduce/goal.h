/* The failure that a reduction keeps, and the test of whether a specimen has it. */
#ifndef TWIN_DIFFCHECK_REDUCE_GOAL_H
#define TWIN_DIFFCHECK_REDUCE_GOAL_H

#include "diffcheck/reduce/specimen.h"

/* From the cheapest test to the dearest. */
typedef enum twin_goal_test {
    TWIN_TEST_KERNEL, /* the kernel's checks alone */
    TWIN_TEST_DEVICE, /* those, and the device against the instrumented twin */
    TWIN_TEST_CHECK   /* the whole of twin_check(), for what neither of those shows */
} twin_goal_test;

/* When a device's failure shows. */
typedef enum twin_recurrence {
    TWIN_RECURS_ALWAYS,
    TWIN_RECURS_AFRESH, /* on a device that has just been opened: it depends on what memory held */
    TWIN_RECURS_SOMETIMES
} twin_recurrence;

enum {
    TWIN_SYMPTOM_BYTES = 256
};

typedef struct twin_goal {
    const twin_profile *target;
    const twin_check_options *options;

    twin_verdict verdict;
    twin_finding_kind kind;
    char symptom[TWIN_SYMPTOM_BYTES]; /* the variable at fault, or the gist of the device's error */
    uint64_t kinds;                   /* a bit for each kind of finding that may be there */
    bool has_suppressed;

    twin_goal_test test;
    twin_recurrence recurrence;
} twin_goal;

typedef enum twin_tried {
    TWIN_TRIED_INVALID, /* the device was not asked */
    TWIN_TRIED_CURED,
    TWIN_TRIED_FAILS /* as the goal wants */
} twin_tried;

/* One thread's means of testing. */
typedef struct twin_bench {
    twin_runner *runner;
    double slowest; /* the longest that the device has taken to build and finish a launch */
} twin_bench;

/* twin_check() on a parsed specimen and a fresh device. The caller releases `result` and `outputs`.
 */
twin_status twin_goal_check(const twin_goal *goal, twin_runner *runner,
                            const twin_specimen *specimen, twin_result *result,
                            twin_check_outputs *outputs);

/* Takes the failure from such a check of the first specimen, and finds the cheapest test for it. */
void twin_goal_set(twin_goal *goal, twin_bench *bench, twin_specimen *specimen,
                   const twin_result *result, const twin_outcome *device);

/* Whether a check has found the same failure, and no new kind of fault. */
bool twin_goal_is_met(const twin_goal *goal, const twin_result *result, const twin_outcome *device);

twin_tried twin_goal_try(const twin_goal *goal, twin_bench *bench, twin_specimen *specimen);

#endif
