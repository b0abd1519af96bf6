/* What is known of each kernel on each device, in memory and on disk. Its folder is safe to share
 * between processes, and one that cannot be used is never an error. */
#ifndef TWIN_DIFFCHECK_TRUST_H
#define TWIN_DIFFCHECK_TRUST_H

#include "core/launch.h"
#include "core/profile.h"
#include "diffcheck/policy/record.h"

typedef struct twin_trust twin_trust;

/* One kernel on one device. It lives as long as its twin_trust. */
typedef struct twin_trust_entry {
    twin_trust *trust;
    struct twin_trust_entry *next;
    twin_trust_record record;
    double item_seconds;       /* that the device took for each work-item, when it was last timed */
    double next_judgement;     /* by twin_clock_now(): no difference is judged before */
    uint64_t adverse_verdicts; /* that the application has been told of */
} twin_trust_entry;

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

void twin_trust_save(twin_trust_entry *entry);

/* Learns from the verification of a launch, which took the branches `taken`. */
void twin_trust_learn(twin_trust_entry *entry, twin_launch_class class,
                      const twin_branch_coverage *taken, const twin_verification *check);

/* Keeps the subject from the device, in later processes too: see the record's `objection`. */
void twin_trust_object(twin_trust_entry *entry, const char *kind, const char *message);

/* A driver that hung as it started is kept from starting for an hour, since each try costs the
 * whole time limit. The first fails during that time; the second gives what it has recorded. */
twin_status twin_trust_admit_driver(twin_trust *trust, const char *driver);
const char *twin_trust_driver_hung(twin_trust *trust, const char *driver, const char *message);

/* Has each kernel's next launch verified. */
void twin_trust_recheck(twin_trust *trust);

#endif
