/* A departure in words. */
#ifndef TWIN_DIFFCHECK_CHECK_DEPARTURE_H
#define TWIN_DIFFCHECK_CHECK_DEPARTURE_H

#include "diffcheck/check/result.h"

/* Lines for a finding's detail, in the result's arena. */
const char *twin_departure_text(twin_result *result, const twin_departure *departure,
                                uint32_t dims);

#endif
