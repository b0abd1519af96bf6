/* The values that a specimen's expressions really take. */
#ifndef TWIN_DIFFCHECK_REDUCE_VALUES_H
#define TWIN_DIFFCHECK_REDUCE_VALUES_H

#include "diffcheck/reduce/pass.h"

typedef struct twin_sighting {
    bool is_watched, is_seen;
    bool is_constant; /* the same each time, in every work-item */
    uint64_t bits;    /* that value, or else much like one of the greatest */
} twin_sighting;

/* Never NULL. Only scalars are watched, and only in a program of one unit. The first call for a
 * specimen runs it on the instrumented twin. */
const twin_sighting *twin_survey_sighting(twin_survey *s, const twin_syntax_node *node);

#endif
