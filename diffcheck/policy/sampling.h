/* The schedule of the policy `sample` for one kernel: what earns trust, and when it is checked.
 * docs/fallback.md gives the rules. */
#ifndef TWIN_DIFFCHECK_POLICY_SAMPLING_H
#define TWIN_DIFFCHECK_POLICY_SAMPLING_H

#include "diffcheck/policy/policy.h"
#include "emu/derived.h"

enum {
    TWIN_MOST_KEYS = 256
};

/* A set of hashes. Once it is full, it counts as having every one. */
typedef struct twin_key_set {
    uint32_t keys[TWIN_MOST_KEYS];
    size_t count;
} twin_key_set;

/* Launches of one class vouch for each other. */
typedef struct twin_launch_class {
    uint32_t shape; /* of the range: all that a driver may compile the kernel anew for */
    uint32_t path;  /* of the arguments: all that may lead the kernel into other code */
    bool data_may_lead_elsewhere; /* a branch on a buffer's contents has gone only one way */
} twin_launch_class;

typedef struct twin_sampling {
    /* What is kept between processes. */
    uint64_t passes;
    uint64_t passes_at_coverage; /* the count when the coverage last grew */
    bool is_costly;   /* one verdict took so long that it has to do for all the first launches */
    bool bits_differ; /* the device has been acquitted with other bits than the twin's */
    twin_key_set shapes, paths; /* those that have passed */
    twin_branch_coverage coverage;
    uint64_t gap;         /* launches between checks, while they back off */
    double check_seconds; /* what the latest whole check cost */

    bool is_checked;      /* since the driver was last started */
    bool has_run;         /* without verification, in this process */
    bool awaits_verdict;  /* on a launch whose bits differ */
    uint64_t waited;      /* launches since the latest check */
    uint64_t spot_checks; /* since the latest whole check */
    double twin_seconds;  /* of the latest whole check's cost */
    double spot_seconds;  /* what the latest spot check cost */
    double credit;        /* seconds that samples may take */
    double next;          /* the next is due when the credit is this share of its cost */
    unsigned short random[3];
} twin_sampling;

typedef enum twin_advice {
    TWIN_ADVICE_RUN,        /* on the device alone */
    TWIN_ADVICE_SPOT_CHECK, /* the kernel is trusted; compare a few of its groups */
    TWIN_ADVICE_SAMPLE,     /* likewise; compare all */
    TWIN_ADVICE_VERIFY      /* nothing vouches for this launch */
} twin_advice;

/* Seeds the choice of samples. */
void twin_sampling_start(twin_sampling *self, uint64_t seed);

/* `call` is as the device gets it, and `branches` may be NULL. Unless `taken` is NULL, the class is
 * that which the launch has once that coverage is added. */
twin_launch_class twin_sampling_classify(const twin_sampling *self, const twin_call *call,
                                         const twin_branches *branches,
                                         const twin_branch_coverage *taken);

twin_advice twin_sampling_advise(const twin_sampling *self, const twin_policy_settings *settings,
                                 twin_launch_class class, bool has_independent_groups);

/* A launch that was not verified took this long. */
void twin_sampling_ran(twin_sampling *self, const twin_policy_settings *settings, double seconds);

/* A launch was compared as advised, at this cost. True if what is kept has changed. */
bool twin_sampling_compared(twin_sampling *self, const twin_policy_settings *settings,
                            twin_launch_class class, twin_advice advice, double seconds);

/* Only a pass earns trust. True if what is kept has changed, other than by a count that is enough.
 */
bool twin_sampling_passed(twin_sampling *self, const twin_policy_settings *settings,
                          twin_launch_class class, const twin_branch_coverage *taken,
                          const twin_verification *check);

/* The kernel has to earn its trust again, from nothing. */
void twin_sampling_revoke(twin_sampling *self);

#endif
