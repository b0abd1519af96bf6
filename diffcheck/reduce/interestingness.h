/* The interestingness test: whether a candidate still has the failure that is being reduced. */
#ifndef TWIN_DIFFCHECK_REDUCE_INTERESTINGNESS_H
#define TWIN_DIFFCHECK_REDUCE_INTERESTINGNESS_H

#include "diffcheck/reduce/candidate.h"

/* How candidates are tested, from the cheapest method to the dearest. */
typedef enum twin_test_method {
    TWIN_TEST_KERNEL, /* screening alone */
    TWIN_TEST_DEVICE, /* screening, and the device against the instrumented twin */
    TWIN_TEST_CHECK   /* the whole of twin_check(), for what neither of those shows */
} twin_test_method;

/* When a device's failure shows. */
typedef enum twin_recurrence {
    TWIN_RECURS_ALWAYS,
    TWIN_RECURS_AFRESH, /* on a device that has just been opened: it depends on what memory held */
    TWIN_RECURS_SOMETIMES
} twin_recurrence;

enum {
    TWIN_SYMPTOM_BYTES = 256
};

/* The failure that a reduction keeps, and how it is tested for. */
typedef struct twin_goal {
    const twin_reduce_request *request;

    twin_verdict verdict;
    twin_finding_kind kind;
    char symptom[TWIN_SYMPTOM_BYTES]; /* the variable at fault, or the gist of the driver's error */
    uint64_t kinds;                   /* a bit for each kind of finding that may be there */
    bool has_suppressed;

    twin_test_method method;
    twin_recurrence recurrence;
} twin_goal;

typedef enum twin_interest {
    TWIN_CANDIDATE_INVALID, /* the device was not asked */
    TWIN_CANDIDATE_UNINTERESTING,
    TWIN_CANDIDATE_INTERESTING
} twin_interest;

/* One thread's device. */
typedef struct twin_tester {
    twin_runner *runner;
    double slowest; /* the longest that the device has taken to build and finish a launch */
} twin_tester;

twin_check_request twin_goal_request(const twin_goal *goal, const twin_candidate *candidate);

/* twin_check() on a parsed candidate and a fresh device. The caller releases both results. */
twin_status twin_goal_check(const twin_goal *goal, twin_runner *runner,
                            const twin_candidate *candidate, twin_result *result,
                            twin_check_outputs *outputs);

/* Takes the failure from such a check of the original, and finds the cheapest test for it. */
void twin_goal_set(twin_goal *goal, twin_tester *tester, twin_candidate *original,
                   const twin_result *result, const twin_outcome *device);

/* Whether a check has found the same failure, and no new kind of fault. */
bool twin_goal_is_met(const twin_goal *goal, const twin_result *result, const twin_outcome *device);

twin_interest twin_goal_test(const twin_goal *goal, twin_tester *tester, twin_candidate *candidate);

#endif
