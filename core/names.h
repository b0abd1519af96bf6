/* The words that reports use for the public enumerations, by value. */
#ifndef TWIN_CORE_NAMES_H
#define TWIN_CORE_NAMES_H

#include "core/status.h"

enum {
    TWIN_VERDICT_COUNT = TWIN_VERDICT_INCONCLUSIVE + 1,
    TWIN_FINDING_KIND_COUNT = TWIN_FINDING_ALIASING + 1,
    TWIN_GAP_COUNT = TWIN_GAP_UNFINISHED + 1,
    TWIN_EVIDENCE_COUNT = TWIN_EVIDENCE_SPREAD + 1,
    TWIN_SEVERITY_COUNT = TWIN_SEVERITY_NOTE + 1
};

extern const char *const twin_verdict_names[TWIN_VERDICT_COUNT];
extern const char *const twin_finding_kind_names[TWIN_FINDING_KIND_COUNT];
extern const char *const twin_gap_names[TWIN_GAP_COUNT];
extern const char *const twin_evidence_names[TWIN_EVIDENCE_COUNT];
extern const char *const twin_severity_names[TWIN_SEVERITY_COUNT];

#endif
