/* The policies' settings. */
#ifndef TWIN_DIFFCHECK_POLICY_H
#define TWIN_DIFFCHECK_POLICY_H

#include "core/status.h"

#include <stdbool.h>

typedef struct twin_policy_settings {
    twin_policy policy;        /* CLTWIN_POLICY; never TWIN_POLICY_DEFAULT */
    uint64_t verify_first;     /* CLTWIN_VERIFY_FIRST; at least 1 */
    double sample_percent;     /* CLTWIN_SAMPLE_PERCENT; 0 for no samples */
    bool keeps_records;        /* CLTWIN_TRUST */
    const char *trust_folder;  /* CLTWIN_TRUST_DIR; NULL for `trust` in the cache folder */
    bool isolates;             /* CLTWIN_ISOLATE */
    double hang_seconds;       /* CLTWIN_HANG_SECONDS */
    double verdict_seconds;    /* CLTWIN_VERDICT_SECONDS */
    double slow_check_seconds; /* after a sample that took longer, samples back off faster */
    bool logs;                 /* CLTWIN_LOG: each fallback is to be printed on standard error */
} twin_policy_settings;

twin_policy_settings twin_policy_defaults(void);

/* Lays those of the variables that are set and not empty over `settings`. A bad value is
 * TWIN_ERR_ARGUMENT, naming the variable. */
twin_status twin_policy_read_environment(twin_policy_settings *settings);

/* What the verification of one launch came to. */
typedef struct twin_verification {
    twin_reason reason; /* NONE for a pass; KERNEL_FAULT, WRONG_RESULT or UNVERIFIED */
    twin_verdict verdict;
    const char *finding; /* the gravest one's message, or "" */
    bool changed_nothing, bits_differ;
    double seconds; /* that judging took */
} twin_verification;

#endif
