/* Telling whether a case is still the one that an earlier result was for. */
#ifndef TWIN_DIFFCHECK_FINGERPRINT_H
#define TWIN_DIFFCHECK_FINGERPRINT_H

#include "diffcheck/case/case.h"
#include "emu/run/cache.h"

/* Covers the case file, its sources with their headers, and its data files. */
twin_status twin_case_fingerprint(const twin_case *self, twin_arena *arena, twin_cache_key *out);

#endif
