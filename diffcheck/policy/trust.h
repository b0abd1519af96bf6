/* What is known of each kernel on each device, in memory and on disk. Safe to share between
 * threads, and its folder between processes. A folder that cannot be used is never an error. */
#ifndef TWIN_DIFFCHECK_TRUST_H
#define TWIN_DIFFCHECK_TRUST_H

#include "core/launch.h"
#include "core/profile.h"
#include "diffcheck/policy/policy.h"
#include "emu/run/cache.h"

typedef struct twin_trust twin_trust;

/* One kernel on one device. It lives as long as its twin_trust. */
typedef struct twin_trust_entry twin_trust_entry;

twin_status twin_trust_create(twin_trust **out, const twin_policy_settings *settings);
void twin_trust_destroy(twin_trust *trust);

/* Stands for the source with all that it includes, its options, the device and its driver's
 * version. It costs a parse, so keep it with the program. `target` is the device as it sees the
 * source. Fails as twin_module_create() does. */
twin_status twin_trust_program_key(const twin_source *source, const twin_profile *target,
                                   twin_cache_key *out);

typedef struct twin_trust_subject {
    twin_cache_key program;
    const char *kernel;
    const char *terms; /* whatever else bears on a verdict, such as a tolerance; or NULL */

    /* For `cltwin trust` to show. */
    const char *source_name;
    const twin_profile *device;
} twin_trust_subject;

/* Reads the kernel's record the first time. Fails only for want of memory. */
twin_status twin_trust_find(twin_trust *trust, const twin_trust_subject *subject,
                            twin_trust_entry **out);

typedef enum twin_advice {
    TWIN_ADVICE_RUN,    /* on the device, then twin_trust_ran() */
    TWIN_ADVICE_VERIFY, /* on both sides, then twin_trust_checked() */
    TWIN_ADVICE_AVOID   /* on the twin, for the reason that twin_trust_objection() gives */
} twin_advice;

/* `range` is as the device gets it. */
twin_advice twin_trust_advise(twin_trust_entry *entry, const twin_range *range);

/* `seconds` is what the launch took. */
void twin_trust_ran(twin_trust_entry *entry, double seconds);

/* After a wrong result, the kernel is to be avoided from then on. */
void twin_trust_checked(twin_trust_entry *entry, const twin_range *range,
                        const twin_verification *check);

/* What was wrong with the kernel's result, or NULL. */
const char *twin_trust_objection(twin_trust_entry *entry);

/* How many times as long as the device the twin took in the latest check; 0 if that is unknown. */
double twin_trust_twin_ratio(twin_trust_entry *entry);

#endif
