/* The words that reports use for the public enumerations. */
#include "core/names.h"

const char *const twin_verdict_names[TWIN_VERDICT_COUNT] = {
    [TWIN_VERDICT_MATCH] = "match",
    [TWIN_VERDICT_KERNEL_BUG] = "kernel-bug",
    [TWIN_VERDICT_NON_PORTABLE] = "non-portable",
    [TWIN_VERDICT_DEVICE_BUG] = "device-bug",
    [TWIN_VERDICT_MISMATCH] = "mismatch",
    [TWIN_VERDICT_SKIPPED] = "skipped",
    [TWIN_VERDICT_INCONCLUSIVE] = "inconclusive",
};

const char *const twin_finding_kind_names[TWIN_FINDING_KIND_COUNT] = {
    [TWIN_FINDING_NOTE] = "note",
    [TWIN_FINDING_ORDER_DEPENDENT] = "order-dependent",
    [TWIN_FINDING_WRONG_RESULT] = "wrong-result",
    [TWIN_FINDING_CRASH] = "crash",
    [TWIN_FINDING_HANG] = "hang",
    [TWIN_FINDING_BUILD_FAILURE] = "build-failure",
    [TWIN_FINDING_DATA_RACE] = "data-race",
    [TWIN_FINDING_OUT_OF_BOUNDS] = "out-of-bounds",
    [TWIN_FINDING_UNINITIALIZED] = "uninitialized",
    [TWIN_FINDING_MISALIGNED] = "misaligned",
    [TWIN_FINDING_BARRIER_DIVERGENCE] = "barrier-divergence",
    [TWIN_FINDING_INDEX_OVERFLOW] = "index-overflow",
    [TWIN_FINDING_UNDEFINED_VALUE] = "undefined-value",
    [TWIN_FINDING_LAYOUT_MISMATCH] = "layout-mismatch",
    [TWIN_FINDING_ADDRESS_WIDTH] = "address-width",
    [TWIN_FINDING_LOCKSTEP] = "lockstep",
    [TWIN_FINDING_FORWARD_PROGRESS] = "forward-progress",
    [TWIN_FINDING_IMPLEMENTATION_DEFINED] = "implementation-defined",
    [TWIN_FINDING_ALIASING] = "aliasing",
};

const char *const twin_gap_names[TWIN_GAP_COUNT] = {
    [TWIN_GAP_NONE] = "none",
    [TWIN_GAP_LOOSE_BOUND] = "loose-bound",
    [TWIN_GAP_BUDGET] = "budget",
    [TWIN_GAP_TIME_LIMIT] = "time-limit",
    [TWIN_GAP_RESOURCES] = "resources",
    [TWIN_GAP_UNSUPPORTED] = "unsupported",
    [TWIN_GAP_UNKNOWN_SOURCE] = "unknown-source",
    [TWIN_GAP_DEVICE_CHOICE] = "device-choice",
    [TWIN_GAP_INTERFERENCE] = "interference",
    [TWIN_GAP_PRINTED] = "printed",
    [TWIN_GAP_UNFINISHED] = "unfinished",
};

const char *const twin_evidence_names[TWIN_EVIDENCE_COUNT] = {
    [TWIN_EVIDENCE_NONE] = "none",           [TWIN_EVIDENCE_BITS] = "bits",
    [TWIN_EVIDENCE_WITNESS] = "witness",     [TWIN_EVIDENCE_BOUND] = "bound",
    [TWIN_EVIDENCE_TOLERANCE] = "tolerance", [TWIN_EVIDENCE_REPLAY] = "replay",
    [TWIN_EVIDENCE_SCHEDULES] = "schedules", [TWIN_EVIDENCE_SPREAD] = "spread",
};

const char *const twin_severity_names[TWIN_SEVERITY_COUNT] = {"error", "warning", "note"};

static const char *const reason_names[] = {
    [TWIN_REASON_NONE] = "none",
    [TWIN_REASON_NO_DEVICE] = "no-device",
    [TWIN_REASON_UNSUPPORTED] = "unsupported",
    [TWIN_REASON_BUILD_FAILED] = "build-failed",
    [TWIN_REASON_NO_MEMORY] = "no-memory",
    [TWIN_REASON_LAUNCH_FAILED] = "launch-failed",
    [TWIN_REASON_WRONG_RESULT] = "wrong-result",
    [TWIN_REASON_DISTRUSTED] = "distrusted",
    [TWIN_REASON_CRASH] = "crash",
    [TWIN_REASON_HANG] = "hang",
    [TWIN_REASON_DEVICE_LOST] = "device-lost",
    [TWIN_REASON_KERNEL_FAULT] = "kernel-fault",
    [TWIN_REASON_UNVERIFIED] = "unverified",
};

static const char *name_of(size_t value, const char *const *names, size_t count)
{
    return value < count ? names[value] : "unknown";
}

const char *twin_verdict_name(twin_verdict verdict)
{
    return name_of(verdict, twin_verdict_names, TWIN_COUNT(twin_verdict_names));
}

const char *twin_finding_kind_name(twin_finding_kind kind)
{
    return name_of(kind, twin_finding_kind_names, TWIN_COUNT(twin_finding_kind_names));
}

const char *twin_gap_name(twin_gap gap)
{
    return name_of(gap, twin_gap_names, TWIN_COUNT(twin_gap_names));
}

const char *twin_evidence_name(twin_evidence evidence)
{
    return name_of(evidence, twin_evidence_names, TWIN_COUNT(twin_evidence_names));
}

const char *twin_severity_name(twin_severity severity)
{
    return name_of(severity, twin_severity_names, TWIN_COUNT(twin_severity_names));
}

const char *twin_reason_name(twin_reason reason)
{
    return name_of(reason, reason_names, TWIN_COUNT(reason_names));
}
