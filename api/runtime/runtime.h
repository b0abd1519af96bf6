/* The records behind the public handles, and what the runtime's files ask of each other.
 *
 * Each handle counts its owner and the handles that depend on it. The files are listed below from
 * the lowest to the highest, and each calls only those before it. */
#ifndef TWIN_API_RUNTIME_RUNTIME_H
#define TWIN_API_RUNTIME_RUNTIME_H

#include "api/runtime/journal.h"
#include "diffcheck/check/check.h"
#include "diffcheck/judge/judge.h"
#include "diffcheck/policy/trust.h"
#include "opencl/worker.h"

#include <sys/queue.h>

/* Contexts, buffers and programs keep a record for each. */
typedef enum twin_side {
    TWIN_SIDE_HOST,
    TWIN_SIDE_DEVICE,
    TWIN_SIDE_COUNT
} twin_side;

/* A hand-written twin. */
typedef struct twin_hand_written {
    twin_host_function function;
    void *user;
} twin_hand_written;

/* The back end over one. It has the translated twin's buffers, and needs no program. */
typedef struct twin_hand_written_backend {
    twin_backend backend;
    twin_backend_ops ops;
    twin_hand_written current;
} twin_hand_written_backend;

/* Why the device is not used. A zeroed one is no cause. */
typedef struct twin_cause {
    twin_reason reason;
    twin_text message;
} twin_cause;

/* What is held against a program or a kernel, for as long as it lives. */
typedef struct twin_refusal {
    twin_cause cause;
    unsigned failures; /* in a row */
} twin_refusal;

/* What it takes to open a context's device again. */
typedef struct twin_device_slot {
    twin_device_entry entry;     /* its profile has no name if there never was a device */
    twin_emu_options simulation; /* if that has a fault */
    twin_worker_options worker;
    bool is_given; /* the caller has set `entry` and `worker` */
    unsigned losses;
    twin_cause absence; /* once it is not to be opened again */
} twin_device_slot;

/* Launches that the device has been given, and may not have run yet. */
typedef struct twin_device_queue {
    uint64_t launches;
    double seconds;    /* that they are expected to take */
    double twin_ratio; /* of the latest */
} twin_device_queue;

struct twin_context {
    size_t references;
    twin_arena arena;
    twin_mode mode; /* TWIN_MODE_DEFAULT only under a policy that uses the device */
    uint32_t index_bits;
    twin_emu_options twin_options;           /* of the twin when it runs alone */
    twin_backend *backends[TWIN_SIDE_COUNT]; /* the device's may be NULL */
    twin_hand_written_backend hand_written;
    twin_device_slot device;
    twin_storage_pool storages;
    LIST_HEAD(, twin_buffer) buffers;
    LIST_HEAD(, twin_program) programs;
    size_t stranded; /* buffers whose host copy is not current */
    uint64_t moved;  /* bytes, in the launch in hand */

    /* For comparing: with the translated twin as the reference, and with a hand-written one. */
    twin_runner *runner, *hand_written_runner;

    /* The rest stay zero without a policy. */
    bool has_policy;
    twin_policy_settings settings;
    twin_fallback_function on_fallback;
    void *user;
    twin_trust *trust;
    twin_journal journal;
    bool journal_grows; /* its limit, with the buffers */
    twin_counts counts;
    twin_device_queue queue;
    struct twin_guarded_launch *running; /* the launch that the device is being waited for */

    /* The launches that wait for a verdict, oldest first. Only the first one's judge runs. */
    struct twin_pending_verdict *pending;
    double next_poll;

    /* Unless NULL, it gets each launch that is verified or that the device fails, in place of a
     * judge. What it is given lasts until it returns. */
    void (*observer)(void *user, const twin_check_request *request);
    void *observer_user;
};

/* At least one side is current, unless the device is lost and the journal's replay has failed. */
struct twin_buffer {
    size_t references;
    twin_context *context;
    LIST_ENTRY(twin_buffer) link;
    uint64_t size;
    twin_storage *storage;          /* the host's copy */
    twin_backend_buffer *on_device; /* made when first needed */
    bool current[TWIN_SIDE_COUNT];

    /* It is stranded, and a replay might give it other values by more than rounding. */
    bool is_unrepeatable;
    twin_storage *incoming; /* during a checkpoint */
};

/* A program as one side sees it. The pointers are NULL until they are needed. */
typedef struct twin_program_view {
    twin_profile target;
    twin_module *module;
    twin_backend_program *built;
    twin_backend *own_twin; /* the host's, under a policy: it sees the source as the device does */
    bool macros_unknown;
} twin_program_view;

/* The twins that have been derived for one kernel of a program. They are NULL until needed. */
typedef struct twin_derived {
    struct twin_derived *next;
    const twin_signature *signature;
    const twin_kernel_facts *facts;

    twin_backend_program *in_lockstep;
    uint64_t latest_call; /* a hash of its range and values */
    uint64_t occasions;   /* for twin_derived_examine(), so far */

    twin_backend_program *covering;
    const twin_branches *branches;
} twin_derived;

struct twin_program {
    size_t references;
    twin_context *context;
    LIST_ENTRY(twin_program) link;
    twin_arena arena;
    twin_source_unit unit;
    twin_source source;
    twin_program *parent; /* whose source it borrows, or NULL */
    twin_text log;
    twin_program_view views[TWIN_SIDE_COUNT];
    twin_derived *derived;
    double build_seconds; /* on the device */

    /* Under a policy. Without a view for the device, it is refused from the start. */
    twin_cache_key key;
    twin_trust_entry *trust; /* of its build; NULL until the first launch */
    twin_refusal refusal;
};

/* What a twin_argument's kind_ holds. 0 is none. */
typedef enum twin_argument_kind {
    TWIN_ARGUMENT_NONE,
    TWIN_ARGUMENT_INT,
    TWIN_ARGUMENT_UINT,
    TWIN_ARGUMENT_FLOAT,
    TWIN_ARGUMENT_DOUBLE,
    TWIN_ARGUMENT_BYTES,
    TWIN_ARGUMENT_BUFFER,
    TWIN_ARGUMENT_LOCAL,
    TWIN_ARGUMENT_IMAGE,
    TWIN_ARGUMENT_SAMPLER,
    TWIN_ARGUMENT_TEXT,
    TWIN_ARGUMENT_KIND_COUNT
} twin_argument_kind;

/* An argument that a kernel holds, as the host gave it. It owns `bytes`, and counts in `buffer`. */
typedef struct twin_held_arg {
    twin_argument_kind kind;
    uint64_t bits; /* of a number or a sampler */
    void *bytes;
    twin_buffer *buffer;
    uint64_t offset, size;
    twin_image_layout image;
} twin_held_arg;

/* The public record of a launch, with what it points to. */
typedef struct twin_run_record {
    twin_run run;
    struct twin_finding_record *findings; /* in the result's arena */
    twin_result result;
    twin_text printed;
    bool printed_elsewhere; /* as in twin_launch_output */
} twin_run_record;

/* A kernel as one side sees it. `signature` is NULL until that is needed. */
typedef struct twin_kernel_view {
    const twin_signature *signature;
    const twin_kernel_facts *facts;
    bool has_limits;
    twin_kernel_limits limits;
} twin_kernel_view;

struct twin_kernel {
    twin_program *program;
    const twin_signature *signature; /* on the program's main side */
    twin_kernel_view views[TWIN_SIDE_COUNT];
    twin_hand_written hand_written;
    bool launched;
    twin_run_record last;

    /* Under a policy. */
    twin_trust_entry *trust; /* for the `terms` of the latest launch */
    twin_text terms;
    twin_refusal refusal;
    bool keeps_its_limit; /* the driver has refused a group beyond the limit that it states */
    twin_reason last_reason;
    uint64_t repeats;

    twin_held_arg args[];
};

/* A kernel's arguments made ready for one side. `buffers` are the distinct ones that they name. */
typedef struct twin_bound_call {
    twin_arena arena;
    twin_call call;
    twin_kernel_facts facts; /* a hand-written twin lifts `unsupported` */
    twin_buffer **buffers;
    bool *written;
    twin_storage **storages;       /* room for each buffer's */
    twin_backend_buffer **handles; /* likewise */
    size_t buffer_count;
} twin_bound_call;

/* Fails for a NULL `pointer`, naming the function and its parameter. */
#define TWIN_REQUIRE(pointer)                                                                      \
    ((pointer) ? (twin_status)TWIN_OK                                                              \
               : twin_fail(TWIN_ERR_ARGUMENT, "%s: %s is NULL", __func__, #pointer))

/* options.c */

/* Copies a caller's options, which may be NULL or of another version's size. */
twin_status twin_options_read(void *out, size_t size, const void *given, const char *type);
twin_status twin_mode_check(twin_mode mode);

/* Reads and checks a context's options. `settings` gets what they and the environment ask of a
 * policy, and is zero in a mode that has none. */
twin_status twin_context_options_read(twin_context_options *out, twin_policy_settings *settings,
                                      const twin_context_options *given);
twin_status twin_launch_options_checks(const twin_launch_options *options,
                                       const twin_context *context, twin_check_options *out);

/* record.c */

/* Fills in the public record from `result`. */
twin_status twin_run_publish(twin_run_record *record);
void twin_run_release(twin_run_record *record);

/* cause.c */

void twin_cause_set(twin_cause *cause, twin_reason reason, const char *message);

/* The reason that a failed call of the device gives, where its status says enough. */
twin_reason twin_reason_of(twin_status status, twin_reason otherwise);

/* The cause that a verdict gives: its gravest finding, or why it has none. */
void twin_cause_describe(twin_cause *cause, twin_reason reason, const twin_result *result);

/* Prints it on standard error, unless it is a repeat. */
void twin_fallback_log(const twin_fallback *fallback);

/* Calls the application's function. `fallback.device` is filled in. */
void twin_context_notify(const twin_context *context, twin_fallback fallback);

/* runners.c */

/* Whether there is a device that is not the twin behind its own driver. */
bool twin_context_has_other_device(const twin_context *context);

/* A runner that borrows that device, if there is one. It must not outlive a loss of it. */
twin_status twin_context_create_runner(twin_context *context, twin_runner **out);
twin_status twin_context_create_runners(twin_context *context);

/* derived.c */

/* The record of the twin's kernel of that name. */
twin_status twin_program_find_derived(twin_program *program, const char *kernel,
                                      twin_derived **out);

/* Examines the call's first groups, and derives a twin in lock-step if they need one. It does so
 * for a kernel that may need it, where the call is new or `is_doubted`; and ever more rarely. */
twin_status twin_derived_examine(twin_derived *derived, const twin_program *program,
                                 const twin_call *call, twin_storage *const *storages, size_t count,
                                 bool is_doubted);

/* host.c; then storage.c, release.c and journal.c */

void twin_hand_written_open(twin_hand_written_backend *self, const twin_backend *twin);

/* How a call is to run on the host. Zeroed, the translated twin runs all of it. */
typedef struct twin_host_run {
    twin_hand_written hand_written;
    twin_branch_coverage *taken; /* gets the launch's, where that can be measured */
    const double *few;           /* as the `place` of twin_emu_launch_few() */
} twin_host_run;

/* `output` may be NULL. */
twin_status twin_program_run(twin_program *program, twin_host_run how, const twin_call *call,
                             twin_storage *const *storages, size_t count,
                             twin_launch_output *output);

/* Drops a reference, as the handles that depend on a context do. */
void twin_context_release(twin_context *context);

/* copies.c */

/* Records that only that side's copy is current. */
void twin_buffer_changed(twin_buffer *buffer, twin_side side);

/* Each does nothing if it has been done. */
twin_status twin_buffer_allocate_on_device(twin_buffer *buffer);
void twin_buffer_free_on_device(twin_buffer *buffer);

/* Makes that side's copy current, from the other's. */
twin_status twin_buffer_move(twin_buffer *buffer, twin_side side);

/* Whether the journal needs the host's copy as it is. Thawing gives it one that may be changed. */
bool twin_buffer_is_frozen(const twin_buffer *buffer);
twin_status twin_buffer_thaw(twin_buffer *buffer, bool keeps_contents);

/* Storages of the buffer's size: with a copy of `bytes`, or for NULL to be overwritten; and with
 * what the device holds. The caller releases `out`, whatever the status. */
twin_status twin_buffer_new_storage(const twin_buffer *buffer, const void *bytes,
                                    twin_storage **out);
twin_status twin_buffer_download(twin_buffer *buffer, twin_storage **out);

/* Takes over `storage` as the host's current copy. `on_device` says that the device's is the same.
 */
void twin_buffer_adopt(twin_buffer *buffer, twin_storage *storage, bool on_device);

/* Adopts or drops what has been downloaded into `incoming`, if anything. */
void twin_buffer_receive(twin_buffer *buffer, bool adopts);

/* Makes every stranded buffer current on the host alone, by replaying the journal. */
twin_status twin_context_recover(twin_context *context);

/* device.c; then devices.c */

/* Under a policy, a device that cannot be had is no error. */
twin_status twin_context_find_device(twin_context *context, const twin_context_options *options);

/* Under a policy: waits for the queued launches. Fails as twin_context_lose_device() does. */
twin_status twin_context_finish(twin_context *context);

/* Under a policy: opens a lost device again. If false, the context's `absence` says why. */
bool twin_context_ready_device(twin_context *context);

/* Under a policy: closes the device after the latest error, and restores what only it held. Fails
 * only if the twin cannot do that. */
twin_status twin_context_lose_device(twin_context *context, twin_status failure);

/* In multiples of `hang_seconds`. */
typedef enum twin_call_length {
    TWIN_CALL_BRIEF = 1,
    TWIN_CALL_BUILD = 10
} twin_call_length;

/* Sets the time limit of an isolated device's calls. */
void twin_context_limit_calls(const twin_context *context, twin_call_length length);

/* residence.c; then buffer.c */

/* Makes that side's copy current. Under a policy, bringing it to the host may lose the device. */
twin_status twin_buffer_bring(twin_buffer *buffer, twin_side side);
twin_status twin_bound_call_bring(const twin_bound_call *bound, twin_side side);

/* Brings every stranded buffer to the host, which empties the journal. */
twin_status twin_context_checkpoint(twin_context *context);

/* Brings every stranded buffer to the host if the journal would be full with `more` bytes. */
twin_status twin_context_checkpoint_if_full(twin_context *context, uint64_t more);

/* argument.c */

/* twin_arg_image() for texels that start `offset` bytes into the buffer. */
twin_argument twin_arg_image_at(twin_buffer *buffer, uint64_t offset,
                                const twin_image_layout *layout);

/* Appends " -Dname=value". */
twin_status twin_define_write(twin_text *options, const twin_define *define);

/* `out` starts zeroed, and is released whatever the status. */
twin_status twin_held_arg_create(twin_held_arg *out, twin_context *context,
                                 const twin_argument *argument);
void twin_held_arg_release(twin_held_arg *held);

/* Checks an argument against its parameter and converts it. `out->memory` is left to the caller. */
twin_status twin_held_arg_bind(const twin_held_arg *held, const twin_param *param,
                               uint32_t index_bits, twin_arena *arena, twin_arg *out);

/* view.c */

/* The device if that can take the source, and else the host. Arguments are checked for it at once,
 * and for the other side when a launch goes there. */
twin_side twin_program_main_side(const twin_program *program);

/* Does for a new program what its context's mode does at once. */
twin_status twin_program_prepare(twin_program *program);

/* Parses the program for a side, and builds it there, unless that has been done. */
twin_status twin_program_parse(twin_program *program, twin_side side);
twin_status twin_program_build(twin_program *program, twin_side side);

/* program.c */

/* From several units, whose options get nothing added. The source is copied. */
twin_status twin_program_create_from_source(twin_program **out, twin_context *context,
                                            const twin_source *source);

/* The same source for the twin alone, with all of its own features. The latest error is why. */
twin_status twin_program_create_for_twin(twin_program **out, twin_program *parent);

/* kernel.c; then members.c */

/* The caller releases the arena of `out`, whatever the status. */
twin_status twin_kernel_bind(twin_kernel *kernel, twin_side side, const twin_range *range,
                             twin_bound_call *out);

/* Fails with a message that suggests another name. */
twin_status twin_kernel_find_param(const twin_kernel *kernel, const char *name, size_t *index);

/* one_side.c */

/* Valid until one of the buffers takes another. */
twin_storage *const *twin_bound_call_storages(twin_bound_call *bound);

/* The program is built, and the buffers are there. Where they are current is left to the caller. */
twin_status twin_kernel_run_on_device(twin_kernel *kernel, twin_bound_call *bound);
twin_status twin_kernel_launch_on(twin_kernel *kernel, twin_side side, const twin_range *range);

/* compare.c */

/* Describes a call on these storages to the checker. `out` points to `launch`. */
twin_status twin_kernel_request(twin_kernel *kernel, twin_side side, twin_bound_call *bound,
                                twin_storage *const *storages, twin_launch *launch,
                                twin_check_request *out);

/* The runner whose twin is the kernel's. */
twin_runner *twin_kernel_runner(const twin_kernel *kernel);

/* A launch in TWIN_MODE_BOTH. */
twin_status twin_kernel_compare(twin_kernel *kernel, const twin_range *range,
                                const twin_launch_options *options);

/* verdicts.c */

/* What a policy needs of a launch whose results differ, once it has a verdict. */
typedef struct twin_difference_note {
    twin_trust_entry *trust;
    twin_launch_class class;
    twin_branch_coverage taken;
    twin_mode kept;
} twin_difference_note;

/* A launch that waits for its judge. */
typedef struct twin_pending_verdict {
    struct twin_pending_verdict *next;
    twin_difference_note note;
    twin_judge_process *judge;
    uint64_t bytes;
} twin_pending_verdict;

/* Whether there is time and memory to judge one more launch of that kernel. */
bool twin_context_can_judge(const twin_context *context, const twin_trust_entry *trust,
                            const twin_launch *launch);

/* Hands a launch to a judge, whose verdict comes in a later call. */
twin_status twin_context_defer_verdict(twin_context *context, const twin_program *program,
                                       const twin_check_request *request,
                                       const twin_difference_note *note);

/* Judges a launch now, for `record`, and learns from the verdict. `cause` gets what the
 * application is to be told. With a runner, that happens in this process. */
void twin_context_judge(twin_context *context, const twin_program *program, twin_runner *runner,
                        const twin_check_request *request, const twin_difference_note *note,
                        twin_run_record *record, twin_cause *cause);

/* Takes in the verdicts that arrive within that time, which may be 0 or infinite, and tells the
 * application. */
void twin_context_collect_verdicts(twin_context *context, double seconds);

/* Ends the judges, and tells the application of the launches that are left without a verdict. */
void twin_context_abandon_verdicts(twin_context *context);

/* Has the twin compute again what only the device holds, since a kernel that ran there
 * unverified has gone wrong. */
void twin_context_repair(twin_context *context, const twin_trust_entry *trust);

/* attempt.c */

/* Under a policy: builds it, and asks for the limits of `kernel` unless that is NULL. */
twin_status twin_program_build_on_device(twin_program *program, twin_kernel_view *kernel);

/* A crash or a hang is too dear to risk again, in any process. For those, this records the latest
 * error and loses the device. */
twin_status twin_context_note_fatal(twin_context *context, twin_status failure,
                                    twin_refusal *refusal, twin_trust_entry *trust);

/* One launch under a policy. A step that finds the device of no use sets `cause`, and the twin then
 * runs. A step fails only for the caller's own mistake, or where the twin cannot restore buffers.
 */
typedef struct twin_guarded_launch {
    twin_context *context;
    twin_kernel *kernel;
    twin_check_options checks;
    bool on_demand;        /* the caller has asked for it to be verified */
    twin_bound_call bound; /* for the device, and so for the twin that sees the source as it does */
    const twin_branches *branches; /* under `sample`; else NULL */
    twin_launch_class class;
    twin_cause cause;      /* what the application is to be told */
    twin_outcome failure;  /* the step at which the device failed, and its status */
    double device_seconds; /* that it was waited for */
    double twin_seconds;   /* 0 until the twin has run it */
} twin_guarded_launch;

/* Whether the kernel has a twin, translated or hand-written. */
bool twin_guarded_launch_has_twin(const twin_guarded_launch *guarded);

/* Waits for the queued launches, so that their failure is not taken for this one's. */
twin_status twin_guarded_launch_finish_queue(twin_guarded_launch *guarded);

/* Builds the program on the device, and settles the range. */
twin_status twin_guarded_launch_prepare(twin_guarded_launch *guarded);

/* Runs it on the device. If it `queues`, that may not have happened yet. */
twin_status twin_guarded_launch_run(twin_guarded_launch *guarded, bool queues);

/* Deals with the status of a transfer, which may be TWIN_OK. */
twin_status twin_guarded_launch_transferred(twin_guarded_launch *guarded, twin_status status);

/* Undoes what the device has written. */
twin_status twin_guarded_launch_restore(twin_guarded_launch *guarded);

/* unverified.c */

/* A launch whose results stay on the device is drafted before it runs, and entered afterwards. */
twin_status twin_guarded_launch_draft(twin_guarded_launch *guarded, twin_journal_entry **out);
void twin_guarded_launch_enter(twin_guarded_launch *guarded, twin_journal_entry *entry);

/* On the device alone: with the journal, or with its results brought to the host at once. The
 * second is for a launch that the twin cannot repeat; `why_not` is NULL if a hand-written one can.
 */
twin_status twin_guarded_launch_trust(twin_guarded_launch *guarded);
twin_status twin_guarded_launch_watch(twin_guarded_launch *guarded, const char *why_not);

/* readback.c */

/* Whether the device's copy of a buffer differs from `expected`. */
twin_status twin_buffer_differs(twin_buffer *buffer, const twin_storage *expected, bool *differs);

/* Whether the device differs in what a few groups have changed on the twin, from `inputs` to
 * `outputs`. The latter are spoilt. */
twin_status twin_guarded_launch_spot_check(const twin_guarded_launch *guarded,
                                           twin_storage *const *inputs,
                                           twin_storage *const *outputs, bool *differs);

/* verify.c */

/* On both sides, for any advice but TWIN_ADVICE_RUN. */
twin_status twin_guarded_launch_verify(twin_guarded_launch *guarded, twin_advice advice);

/* guard.c; then launch.c and context.c */

/* Under a policy: builds the program on the device now, and not at its first launch. */
void twin_program_build_early(twin_program *program);

/* Under a policy: the largest work-group that the driver states for the kernel, which is built for
 * that. 0 if the device cannot say. */
uint64_t twin_kernel_device_group_limit(twin_kernel *kernel);

/* A launch under a policy. */
twin_status twin_kernel_guard(twin_kernel *kernel, const twin_range *range,
                              const twin_launch_options *options);

/* twin_context_create() for a device that has been listed, which runs in such a worker. With a
 * `device` of NULL, the twin runs everything. What `worker` points to must outlive the context. */
twin_status twin_context_create_on(twin_context **out, const twin_context_options *options,
                                   const twin_device_entry *device,
                                   const twin_worker_options *worker);

#endif
