/* Twins that are derived from a program of the twin's back end: one that runs in lock-step, and one
 * that measures branch coverage. Each is launched as any program is, and must not outlive its
 * parent. */
#ifndef TWIN_EMU_DERIVED_H
#define TWIN_EMU_DERIVED_H

#include "emu/emu.h"

enum {
    TWIN_MOST_BRANCHES = 256 /* of a kernel, whose coverage is measured */
};

/* For each `if`, loop condition, `?:` and the like: 1 if it has been false, plus 2 if true. */
typedef struct twin_branch_coverage {
    uint8_t ways[TWIN_MOST_BRANCHES];
} twin_branch_coverage;

/* What steers a branch is a set of bits: these two, and below them one for each parameter that is
 * passed by value. */
#define TWIN_STEERED_BY_RANGE (UINT64_C(1) << 62)
#define TWIN_STEERED_BY_DATA (UINT64_C(1) << 63)

/* A kernel's branches, and what steers each. */
typedef struct twin_branches twin_branches;

/* What steers the branches that have gone only one way; or all, if none has been reached. */
uint64_t twin_branches_open(const twin_branches *branches, const twin_branch_coverage *coverage);

/* A hash of what in a call may lead the kernel into other code: the outcome of each comparison that
 * depends on arguments alone, which buffers are null or the same, and what `open` names. The last
 * counts by its values if `exactly`, and else by their magnitudes. */
uint32_t twin_branches_path(const twin_branches *branches, const twin_call *call, uint64_t open,
                            bool exactly);

/* Each `width` consecutive work-items run in lock-step, or each sub-group in a kernel that has any.
 */
twin_status twin_emu_derive_lockstep(twin_backend_program **out, twin_backend_program *parent,
                                     uint32_t width);

/* Only for that kernel, and for one launch at a time. `*branches` lives as long as `*out`. */
twin_status twin_emu_derive_covering(twin_backend_program **out, const twin_branches **branches,
                                     twin_backend_program *parent, const char *kernel);

/* Gives the coverage of its launches since the last such call. */
void twin_emu_coverage_take(twin_backend_program *covering, twin_branch_coverage *out);

/* Accepts NULL. */
void twin_emu_derived_destroy(twin_backend_program *derived_program);

#endif
