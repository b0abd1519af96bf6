/* The two conclusions that are drawn from a result: its verdict, and whose outputs stand. Nothing
 * else in cltwin draws either. */
#ifndef TWIN_DIFFCHECK_CHECK_VERDICT_H
#define TWIN_DIFFCHECK_CHECK_VERDICT_H

#include "diffcheck/check/result.h"
#include "diffcheck/policy/policy.h"

/* Statistical evidence is no proof: it neither blames a device nor lets its result stand. */
bool twin_evidence_is_proof(twin_evidence evidence);

/* `match` needs evidence for the device's result, an examined kernel unless the user asked for
 * less, and no gap. So a result that nothing has filled in does not pass. */
twin_verdict twin_result_verdict(const twin_result *result);

/* Whether the verdict is kernel-bug, non-portable, device-bug or mismatch. */
bool twin_result_is_failure(const twin_result *result);

/* Whether it is one of those, or inconclusive. */
bool twin_result_needs_attention(const twin_result *result);

typedef enum twin_kept_side {
    TWIN_KEEP_NEITHER,
    TWIN_KEEP_TWIN,
    TWIN_KEEP_DEVICE
} twin_kept_side;

typedef struct twin_decision {
    twin_kept_side kept;
    twin_reason reason; /* NONE if the device's outputs were acquitted */
} twin_decision;

/* Whose outputs the application gets, of the sides that have any: the twin's, unless the
 * device's were acquitted. */
twin_decision twin_result_decide(const twin_result *result, bool has_twin, bool has_device);

/* What a policy learns from a check that cost `seconds`. It borrows from the result. */
twin_verification twin_result_verification(const twin_result *result, double seconds);

#endif
