/* The checker: a process for each one that has the layer, which judges its launches. It outlives
 * the program, and so can report the launch that was running when that died. */
#ifndef TWIN_API_LAYER_CHECKER_CHECKER_H
#define TWIN_API_LAYER_CHECKER_CHECKER_H

#include "api/layer/protocol.h"
#include "api/layer/settings.h"
#include "core/map.h"
#include "core/os/channel.h"
#include "core/os/memory.h"
#include "diffcheck/check/check.h"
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

/* A program as one device sees it. */
typedef struct twin_checked_program {
    twin_checked_device *device;
    const twin_text *recipe;
    twin_cache_key key;     /* of the recipe and the device */
    twin_map first_repairs; /* by kernel: the number of the first launch that needed one */
    const char *problem;    /* why the twin cannot take it, or NULL */

    /* Only the programs that were used last have these. */
    struct twin_checked_program *older;
    twin_arena arena;
    twin_source source;
    twin_profile *target;
    twin_module *module;
    bool macros_unknown;
} twin_checked_program;

/* A launch that the layer has announced. It points into its message. */
typedef struct twin_pending_launch {
    struct twin_pending_launch *next;
    char *message;
    twin_launch_notice notice;
    const char *reason, *build_log;
    const twin_call *call;
    const twin_snapshot *snapshots;
    size_t snapshot_count;
    bool is_done;
    twin_done_notice done;
    bool is_unordered;   /* which of its bytes were unset is not known */
    bool has_lost_unset; /* and there may have been some */
    double started;      /* when it was first seen running; 0 before that */
    bool is_overdue, is_reported;
} twin_pending_launch;

/* A launch that is being checked. */
typedef struct twin_launch_check {
    twin_checker *checker;
    twin_pending_launch *pending;
    twin_arena arena;
    twin_checked_program *program;
    twin_launch launch;
    twin_check_request request;
    void **after;           /* what the device left in each memory */
    bool *is_unset_updated; /* by memory: its unset bytes have been brought up to date */
    twin_result result;
    twin_check_outputs outputs;
    double next_progress; /* when to show it next */
    bool shows_progress;
    const char *saved; /* the case file, once there is one */
} twin_launch_check;

struct twin_checker {
    twin_arena arena; /* the process ends if it runs out */
    twin_run_settings settings;
    twin_check_options options;
    twin_worker_options worker;
    twin_channel channel;
    twin_shared space;
    long program;
    bool is_watched; /* `cltwin run` started the program */
    bool is_bypassed, said_goodbye;
    twin_text outbox;

    twin_checked_device **devices;
    size_t device_count;
    twin_map recipes, programs;
    twin_checked_program *latest;
    twin_pending_launch *pending; /* in the order of their announcement */

    void *memories;              /* those with unset bytes */
    struct twin_pending_op *ops; /* what has happened to them since the oldest pending launch */
    struct twin_pending_op **last_op;
    size_t op_count;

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

/* launch_check.c */

/* Sets up the launch and the request. False, with a gap in the result, if it cannot be checked. */
bool twin_launch_check_open(twin_launch_check *self);
void twin_launch_check_release(twin_launch_check *self);

/* twin_check(), in place of any earlier result. With `observed` NULL, a worker runs the device. */
void twin_launch_check_run(twin_launch_check *self, const twin_outcome *observed, bool quick);

/* The same for a launch that the device has run to its end. */
void twin_launch_check_run_observed(twin_launch_check *self);

/* Runs the twin alone. A limit of 0 seconds is none. The caller releases `out`. */
void twin_launch_check_run_twin(twin_launch_check *self, double seconds, twin_outcome *out);

/* unset.c: the bytes that nothing has set. */

/* Both come in the order in which the program enqueued them. */
void twin_unset_note_change(twin_checker *checker, const twin_memory_change *change);
void twin_unset_note_launch(twin_checker *checker, twin_pending_launch *pending);

/* Applies all that was queued before a launch. Earlier launches that are still pending are marked
 * as unordered, and their memories count as set. */
void twin_unset_advance_to(twin_checker *checker, const twin_pending_launch *pending);

/* A snapshot's, as in twin_memory, in the arena. */
const uint8_t *twin_unset_get(twin_checker *checker, const twin_snapshot *snapshot,
                              twin_arena *arena);
void twin_unset_put(twin_checker *checker, const twin_snapshot *snapshot, const uint8_t *unset);

/* Removes the launch that twin_unset_advance_to() reached, and applies the writes after it. */
void twin_unset_advance_past(twin_checker *checker);

/* record.c */

/* Each does its work once: writing the case, if there is a folder for that, and quoting the source
 * and drawing the buffers for the reports. */
void twin_launch_check_save(twin_launch_check *self);
void twin_launch_check_exhibit(twin_launch_check *self);

/* Adds the result to the report, and saves the launch if it is to be. */
void twin_launch_check_record(twin_launch_check *self);

/* Writes a file of this process's in the reports' folder, if there is one. NULL removes it. */
twin_status twin_checker_write_file(twin_checker *checker, const char *suffix,
                                    const twin_text *text);
twin_status twin_checker_write_report(twin_checker *checker);

/* Writes the report with the result as it stands, before a check that the user may not wait for. */
void twin_launch_check_write_draft(twin_launch_check *self);

/* launches.c */

/* Takes over the message. */
void twin_checker_add_launch(twin_checker *checker, char *message);
void twin_checker_end_launch(twin_checker *checker, const twin_done_notice *done);

/* Looks for a launch that the device has been on for too long. */
void twin_checker_watch(twin_checker *checker);

/* Reports the launches that are still pending once the program has ended. */
void twin_checker_end_pending(twin_checker *checker);

#endif
