/* What the user can ask of a check. */
#ifndef TWIN_DIFFCHECK_CHECK_OPTIONS_H
#define TWIN_DIFFCHECK_CHECK_OPTIONS_H

#include "core/text.h"

enum {
    TWIN_MOST_LANES = 128 /* of a sub-group, and of work-items in lock-step */
};

/* What the user declares of every device that a kernel is meant for. 0 declares nothing. */
typedef struct twin_assumptions {
    uint32_t lockstep; /* this many work-items run in lock-step */
    uint32_t sub_group_size;
    uint32_t address_bits;
} twin_assumptions;

/* TWIN_ERR_ARGUMENT for a value that no device has. */
twin_status twin_assumptions_check(uint64_t lockstep, uint64_t sub_group_size,
                                   uint64_t address_bits, twin_assumptions *out);

/* Zeroed, these are the defaults. */
typedef struct twin_check_options {
    twin_tolerance tolerance; /* for floating-point values */
    bool quick;               /* examine the kernel only after a difference */
    bool strict;              /* warnings are errors */
    uint64_t budget;          /* operations for an examination; 0 for the default */
    double timeout;           /* seconds for a launch; 0 scales it from the twin's time */
    double build_timeout;     /* seconds for a build; 0 for the default */
    uint32_t threads;         /* of the twin; 0 as OpenMP chooses */
    twin_assumptions assumed;
    const char *suppressions; /* checked rules, as in diffcheck/policy/suppress.h; or NULL */

    /* Optional. Told now and then how many work-groups have been examined. */
    void (*progress)(void *context, uint64_t done, uint64_t groups);
    void *progress_context;
} twin_check_options;

/* Appends those that a trust record is keyed by. The text is part of the records' format. */
void twin_check_options_write(const twin_check_options *checks, twin_text *out);

#endif
