/* Structs as lists of their members, to compare two layouts and show them side by side. */
#ifndef TWIN_DIFFCHECK_VERDICT_LAYOUTS_H
#define TWIN_DIFFCHECK_VERDICT_LAYOUTS_H

#include "diffcheck/check/result.h"

typedef struct twin_members {
    twin_struct_member *items; /* one inside another has a path for its name: "box.low" */
    size_t count;
    uint64_t size; /* of the whole */
} twin_members;

/* What these return is in the result's arena. */

/* Every named member of a struct or union, each followed by its own. */
twin_members twin_members_list(twin_result *result, const twin_layout *record);

/* A row for each of `left`, marked where the member of that name in `right` differs. */
const char *twin_members_table(twin_result *result, const char *left_title,
                               const twin_members *left, const char *right_title,
                               const twin_members *right);

/* Adds a `layout-mismatch` unless the host's struct has the size of the parameter's, and each of
 * `host` is where the kernel has it. A member that the kernel lacks must lie in its padding. */
void twin_members_check(twin_result *result, const twin_param *param, const twin_members *host);

bool twin_layout_is_same(const twin_layout *a, const twin_layout *b);

#endif
