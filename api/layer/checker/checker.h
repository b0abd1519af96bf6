/* The checker: a process for each one that has the layer, which judges its launches. It outlives
 * the program, and so can report the launch that was in flight when that died. */
#ifndef TWIN_API_LAYER_CHECKER_CHECKER_H
#define TWIN_API_LAYER_CHECKER_CHECKER_H

#include "api/layer/protocol.h"
#include "api/layer/settings.h"
#include "core/map.h"
#include "core/os.h"
#include "diffcheck/check/check.h"
#include "diffcheck/policy/trust.h"
#include "diffcheck/report/report.h"
#include "opencl/worker.h"

#include <sys/types.h>

typedef struct twin_checker twin_checker;

/* A device that the program uses. Its runner reaches the same one from a worker. */
typedef struct twin_checked_device {
    twin_worker_options worker; /* first, as the runner's supplier has it */
    twin_profile profile;
    twin_runner *runner;
    twin_device_entry entry;
    bool is_found;
    twin_map choices; /* by range: the local size that the driver chooses */
} twin_checked_device;

/* A worker that runs the twin for one target, over one stretch of shared memory. */
typedef struct twin_performer twin_performer;

/* A program as one device sees it. */
typedef struct twin_checked_program {
    twin_checked_device *device;
    const twin_text *recipe;
    twin_cache_key key;       /* of the recipe, the device and all else that bears on a verdict */
    twin_cache_key trust_key; /* empty until a kernel's record is wanted */
    twin_map kernels;
    const char *problem; /* why the twin cannot take it, or NULL */

    /* Only the programs that were used last have these. */
    struct twin_checked_program *older;
    twin_arena arena;
    twin_source source;
    twin_profile *target;
    twin_module *module;
    bool macros_unknown;
    bool is_foreign; /* the device lacks what it needs, so the target is the twin's own */
    twin_performer *performer;
    twin_backend_program *built;
    uint64_t generation;
} twin_checked_program;

/* For each parameter, how far the device's floating-point results are from the rehearsal's,
 * relative to their size. Infinite if anything else differs. The last serves all later parameters.
 */
typedef struct twin_gaps {
    double of[32];
} twin_gaps;

/* What is worth keeping between runs of how a kernel's results differ from the twin's. */
typedef struct twin_precedent {
    twin_gaps gaps;          /* the widest that were shown to be allowed */
    double seconds_per_item; /* that showing it took */
} twin_precedent;

typedef struct twin_checked_kernel {
    twin_checked_program *program;
    const char *name;
    uint64_t launches;
    double seconds_per_item; /* of the latest look at it; 0 if there has been none */
    bool has_precedent;      /* it has been looked for */
    twin_precedent precedent;
    twin_map faults;        /* by the hash of a look's faults: the verdict that they led to */
    bool is_faulty;         /* there is a failure among those */
    bool defeats_rehearsal; /* the compiled twin has crashed or run out of time */
    uint64_t prepared;      /* the hash of the local size and worker that it is compiled for */

    /* For repairs. */
    twin_trust_entry *trust;
    bool has_failed; /* the twin has had to stand in, and this says why */
    twin_verdict failure;
    const char *failure_reason;
} twin_checked_kernel;

/* A launch that the layer has announced. It points into its message. */
typedef struct twin_flight {
    struct twin_flight *next;
    char *message;
    twin_launch_notice notice;
    const char *reason;
    const twin_call *call;
    const twin_snapshot *snapshots;
    size_t snapshot_count;
    bool is_done;
    twin_done_notice done;
    bool is_overtaken;   /* which of its bytes were unset is not known */
    bool has_lost_unset; /* and there may have been some */
    double started;      /* when it was first seen running; 0 before that */
    bool is_overdue, is_reported;
} twin_flight;

/* A launch that is being judged. */
typedef struct twin_hearing {
    twin_checker *checker;
    twin_flight *flight;
    twin_arena arena;
    twin_checked_kernel *kernel;
    twin_launch launch;
    twin_check_request request;
    void **after;       /* what the device left in each memory */
    const char *doubt;  /* why that may not be the result of `launch` alone, or NULL */
    const void **twin;  /* what the rehearsal left in each memory, or NULL */
    bool *is_settled;   /* by memory: its unset bytes have been brought up to date */
    twin_result result; /* which starts as a match */
    twin_check_outputs outputs;
    const char *saved; /* the case file, once there is one */

    twin_text patches, printed; /* for the layer */
    bool failed;
} twin_hearing;

struct twin_checker {
    twin_arena arena; /* the process ends if it runs out */
    twin_run_settings settings;
    twin_check_options options;
    twin_worker_options worker;
    twin_shared space;
    pid_t program;
    bool is_watched; /* `cltwin run` started the program */
    bool is_bypassed, said_goodbye;
    twin_text outbox;

    twin_checked_device **devices;
    size_t device_count;
    twin_map recipes, programs;
    twin_checked_program *latest;
    twin_performer *performers;
    twin_flight *flights; /* in the order of their announcement */

    void *memories;          /* those with unset bytes */
    struct twin_deed *deeds; /* what has happened to them since the oldest flight */
    struct twin_deed **last_deed;
    size_t deed_count;

    double start, spent; /* on looks at kernels */
    twin_policy_settings policy;
    twin_trust *trust;
    double last_advice;
    twin_report report;
};

/* devices.c */

void twin_checker_add_device(twin_checker *checker, const twin_profile *profile);

/* Gives a range the local size that the driver chooses for a trivial kernel. False if it cannot. */
bool twin_checked_device_choose(twin_checker *checker, twin_checked_device *device,
                                twin_range *range);

/* programs.c */

void twin_checker_add_recipe(twin_checker *checker, const twin_cache_key *key, const void *bytes,
                             size_t size);

/* It has a module unless it has a problem. */
twin_checked_program *twin_checker_program(twin_checker *checker, uint32_t device,
                                           const twin_cache_key *key);
twin_checked_kernel *twin_checker_kernel(twin_checker *checker, twin_checked_program *program,
                                         const char *name);
void twin_checker_release_programs(twin_checker *checker);

/* hearing.c */

/* Sets up the launch and the request. False, with the result skipped, if it cannot be checked. */
bool twin_hearing_open(twin_hearing *self);
void twin_hearing_release(twin_hearing *self);

/* twin_check(), in place of any earlier result. With `observed` NULL, a worker runs the device. */
void twin_hearing_check(twin_hearing *self, const twin_outcome *observed, bool quick);

/* rehearsal.c: the quickest way to the twin's result. */

/* Sets `twin`, unless the twin fails. A twin that `stands_in` has no time limit, and prints. */
twin_status twin_hearing_rehearse(twin_hearing *self, bool stands_in);
void twin_rehearsal_forget(twin_checked_program *program);
void twin_checker_release_performers(twin_checker *checker);

/* judge.c */

/* For a launch that the device has run to its end. */
void twin_hearing_judge(twin_hearing *self);

/* budget.c: which checks are affordable. */

/* A check that takes less is always repeated, and not worth a note in the cache. */
#define TWIN_CHEAP_SECONDS 0.03

double twin_hearing_items(const twin_hearing *self);

/* How long to look at the kernel with the instrumented twin; 0 for not at all. */
double twin_hearing_allowance(twin_hearing *self);

/* A look has taken this long, and got through this share of the launch. It is final if a later run
 * would learn nothing from another, not even which bytes stay unset. */
void twin_hearing_charge(twin_hearing *self, double seconds, double done, bool is_final);

/* Whether the budget has this long left, or that is too little to count. */
bool twin_hearing_can_afford(const twin_hearing *self, double seconds);

/* Stands for the kernel on its device, and for `traits`, which it releases. */
twin_cache_key twin_hearing_key(const twin_hearing *self, twin_text *traits);

/* precedent.c: differences in rounding that pass for being like earlier ones. */

twin_gaps twin_hearing_gaps(const twin_hearing *self);

/* Whether each gap is like one that was shown to be allowed, and showing that again costs too much.
 */
bool twin_hearing_has_precedent(twin_hearing *self, const twin_gaps *gaps);
void twin_hearing_set_precedent(twin_hearing *self, const twin_gaps *gaps, double seconds);

/* unset.c: the bytes that nothing has set. */

/* Both come in the order in which the program enqueued them. */
void twin_unset_note_change(twin_checker *checker, const twin_memory_change *change);
void twin_unset_note_flight(twin_checker *checker, twin_flight *flight);

/* Brings the records up to a flight. Those that it overtakes lose their own. */
void twin_unset_reach(twin_checker *checker, const twin_flight *flight);

/* A snapshot's, as in twin_memory, in the arena. */
const uint8_t *twin_unset_get(twin_checker *checker, const twin_snapshot *snapshot,
                              twin_arena *arena);
void twin_unset_put(twin_checker *checker, const twin_snapshot *snapshot, const uint8_t *unset);

/* After a flight that was reached: goes on to the next. */
void twin_unset_pass(twin_checker *checker);
void twin_unset_release(twin_checker *checker);

/* repair.c */

twin_status twin_repair_start(twin_checker *checker);
void twin_repair_answer(twin_checker *checker, const twin_question *question, const char *kernel,
                        twin_text *answer);

/* After a verdict: puts the twin's result in place of a wrong one. */
void twin_hearing_repair(twin_hearing *self, double seconds);

/* For a launch that the device has not run: `failure` says why, or is NULL if it was not asked. */
void twin_hearing_stand_in(twin_hearing *self, const twin_outcome *failure);

/* tally.c */

/* Each does its work once: writing the case, if there is a folder for that, and quoting the source
 * and drawing the buffers for the reports. */
void twin_hearing_save(twin_hearing *self);
void twin_hearing_exhibit(twin_hearing *self);

/* Adds the result to the report, and saves the launch if it is to be. */
void twin_hearing_tally(twin_hearing *self);

/* Leaves a file of this process's in the reports' folder, if there is one. NULL removes it. */
twin_status twin_checker_leave(twin_checker *checker, const char *suffix, const twin_text *text);
twin_status twin_checker_leave_report(twin_checker *checker);

/* Leaves the report with the result as it stands, before a check that the user may not wait for. */
void twin_hearing_leave_draft(twin_hearing *self);

/* flights.c */

/* Takes over the message. */
void twin_checker_add_flight(twin_checker *checker, char *message);
void twin_checker_land_flight(twin_checker *checker, const twin_done_notice *done);

/* Looks for a launch that the device has been on for too long. */
void twin_checker_watch(twin_checker *checker);

/* The program is gone. */
void twin_checker_salvage(twin_checker *checker);

#endif
