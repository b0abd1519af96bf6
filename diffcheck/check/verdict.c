/* A result's verdict, and whose outputs stand. */
#include "diffcheck/check/verdict.h"

twin_verdict twin_result_verdict(const twin_result *result)
{
    if (result->finding_count && twin_finding_severity(result->findings) == TWIN_SEVERITY_ERROR) {
        return result->findings[0].verdict;
    }
    if (result->is_recorded) {
        return result->recorded;
    }
    if (result->gap || result->failed) {
        return TWIN_VERDICT_INCONCLUSIVE;
    }
    if (result->is_skipped) {
        return TWIN_VERDICT_SKIPPED;
    }
    return result->evidence && (result->coverage.examined || result->is_quick)
               ? TWIN_VERDICT_MATCH
               : TWIN_VERDICT_INCONCLUSIVE;
}

bool twin_result_is_failure(const twin_result *result)
{
    return twin_result_needs_attention(result) &&
           twin_result_verdict(result) != TWIN_VERDICT_INCONCLUSIVE;
}

bool twin_result_needs_attention(const twin_result *result)
{
    twin_verdict verdict = twin_result_verdict(result);
    return verdict != TWIN_VERDICT_MATCH && verdict != TWIN_VERDICT_SKIPPED;
}

bool twin_evidence_is_proof(twin_evidence evidence)
{
    return evidence != TWIN_EVIDENCE_NONE && evidence != TWIN_EVIDENCE_SCHEDULES &&
           evidence != TWIN_EVIDENCE_SPREAD;
}

/* A gap in the examination of the kernel, or in what it printed, leaves equal outputs equal. */
static twin_reason reason_of(const twin_result *result)
{
    switch (twin_result_verdict(result)) {
    case TWIN_VERDICT_KERNEL_BUG:
    case TWIN_VERDICT_NON_PORTABLE:
        return TWIN_REASON_KERNEL_FAULT;
    case TWIN_VERDICT_DEVICE_BUG:
    case TWIN_VERDICT_MISMATCH:
        return TWIN_REASON_WRONG_RESULT;
    default:
        return twin_evidence_is_proof(result->evidence) && !result->failed ? TWIN_REASON_NONE
                                                                           : TWIN_REASON_UNVERIFIED;
    }
}

twin_decision twin_result_decide(const twin_result *result, bool has_twin, bool has_device)
{
    twin_reason reason = reason_of(result);
    if (has_device && (reason == TWIN_REASON_NONE || !has_twin)) {
        return (twin_decision){TWIN_KEEP_DEVICE, reason};
    }
    return (twin_decision){has_twin ? TWIN_KEEP_TWIN : TWIN_KEEP_NEITHER, reason};
}

twin_verification twin_result_verification(const twin_result *result, double seconds)
{
    return (twin_verification){.reason = reason_of(result),
                               .verdict = twin_result_verdict(result),
                               .finding = result->finding_count ? result->findings[0].message : "",
                               .changed_nothing = result->changed_nothing,
                               .seconds = seconds};
}
