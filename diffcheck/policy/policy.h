/* The policies that the library and the loader layer share: their settings, and the schedule that
 * says which of a kernel's launches to verify. diffcheck/policy/trust.h keeps a schedule for each
 * kernel.
 */
#ifndef TWIN_DIFFCHECK_POLICY_H
#define TWIN_DIFFCHECK_POLICY_H

#include "core/status.h"

#include <stdbool.h>

typedef struct twin_policy_settings {
    twin_policy policy;       /* CLTWIN_POLICY */
    uint64_t verify_first;    /* CLTWIN_VERIFY_FIRST; at least 1 */
    double sample_percent;    /* CLTWIN_SAMPLE_PERCENT; 0 for no samples */
    bool keeps_records;       /* CLTWIN_TRUST */
    const char *trust_folder; /* CLTWIN_TRUST_DIR; NULL for `trust` in the cache folder */
    bool isolates;            /* CLTWIN_ISOLATE */
    double hang_seconds;      /* CLTWIN_HANG_SECONDS */
    bool logs;                /* CLTWIN_LOG: each fallback is to be printed on standard error */
} twin_policy_settings;

twin_policy_settings twin_policy_defaults(void);

/* Lays those of the variables that are set and not empty over `settings`. A bad value is
 * TWIN_ERR_ARGUMENT, naming the variable. */
twin_status twin_policy_read_environment(twin_policy_settings *settings);

/* What the check of one launch came to. */
typedef struct twin_verification {
    twin_reason reason; /* NONE for a pass; KERNEL_FAULT, WRONG_RESULT or UNVERIFIED */
    twin_verdict verdict;
    const char *finding; /* the gravest one's message, or "" */
    bool changed_nothing, bits_differ;
    double seconds;    /* that it cost beyond the launch */
    double twin_ratio; /* the twin's time over the device's; 0 if that is not known */
} twin_verification;

enum {
    TWIN_MOST_SHAPES = 32
};

/* Stands for all that a driver may compile a kernel anew for: the local size or, where the driver
 * chooses that, the global size; whether there is an offset; and how many bits the ids need. */
uint32_t twin_range_shape(const twin_range *range);

/* A zeroed one is of a kernel that has never run. */
typedef struct twin_sampling {
    /* What is worth keeping between processes. */
    uint64_t passes;
    bool is_costly; /* one pass took so long that it has to do for all the first launches */
    uint32_t shapes[TWIN_MOST_SHAPES]; /* those that have passed */
    size_t shape_count;
    double check_seconds; /* what the latest check cost */

    double credit; /* seconds that samples may take */
    double next;   /* the next is due when the credit is this share of a check's cost */
    unsigned short random[3];
} twin_sampling;

/* Seeds the choice of samples. Call it once `check_seconds` is that of earlier processes, if any.
 */
void twin_sampling_start(twin_sampling *self, uint64_t seed);

bool twin_sampling_is_trusted(const twin_sampling *self, const twin_policy_settings *settings);

/* Whether the policy has this launch verified. */
bool twin_sampling_is_due(const twin_sampling *self, const twin_policy_settings *settings,
                          uint32_t shape);

/* A launch that was not verified took this long. */
void twin_sampling_ran(twin_sampling *self, const twin_policy_settings *settings, double seconds);

/* Only a pass earns trust. */
void twin_sampling_checked(twin_sampling *self, uint32_t shape, const twin_verification *check);

#endif
