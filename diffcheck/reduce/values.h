/* The values that a candidate's expressions really take. */
#ifndef TWIN_DIFFCHECK_REDUCE_VALUES_H
#define TWIN_DIFFCHECK_REDUCE_VALUES_H

#include "diffcheck/reduce/pass.h"

typedef struct twin_value_profile {
    bool is_profiled, is_seen;
    bool is_constant; /* the same each time, in every work-item */
    uint64_t bits;    /* that value, or else much like one of the greatest */
} twin_value_profile;

/* Never NULL. Only scalars are profiled, and only in a program of one unit. The first call for a
 * candidate runs it on the instrumented twin. */
const twin_value_profile *twin_rewriter_profile(twin_rewriter *rw, const twin_syntax_node *node);

#endif
