/* The loader layer: the part of `cltwin run` that lives in the program. It follows the program's
 * objects, and copies each launch's memory before and after. All else, the twin included, happens
 * in a checker process, so nothing that a kernel does to the twin can reach the program.
 *
 * A driver may call back into the layer while it holds locks of its own, so the driver is never
 * called with `lock` held. */
#ifndef TWIN_API_LAYER_HOOKS_LAYER_H
#define TWIN_API_LAYER_HOOKS_LAYER_H

#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include "api/layer/protocol.h"
#include "api/layer/settings.h"
#include "core/map.h"
#include "core/query.h"
#include "opencl/loader.h"

#include <CL/cl_layer.h>
#include <pthread.h>
#include <stdatomic.h>

/* A layer's entry points have no argument of their own, so there is one of these. */
typedef struct twin_layer_state {
    const cl_icd_dispatch *below; /* what the hooks call */
    cl_icd_dispatch hooks;        /* NULL where a call is not hooked */
    cl_icd_dispatch loader_table; /* of the first loader with layers; or all NULL */
    char *loader_path;            /* of that loader, or else of the first; or NULL */
    twin_run_settings settings;

    pthread_mutex_t lock; /* for the rest, and for every record */
    void *records;
    uint64_t memory_count, launch_count;
    twin_arena arena;
    twin_map kernel_launch_counts; /* by kernel name: the launches that have passed the filters */

    atomic_size_t open_user_events;
    atomic_bool has_callbacks; /* the program has code that runs as part of a command */
    atomic_bool is_bypassed;   /* the program can run commands that the layer does not see */
} twin_layer_state;

extern twin_layer_state twin_layer;

/* The path of this process's file with that suffix in the reports' folder. Empty if there is none.
 */
twin_text twin_layer_report_path(const char *suffix);

/* Tells `cltwin run` that launches went unchecked, with the latest error as the cause. */
void twin_layer_report_unfinished(void);

/* Puts the hooks into the dispatch tables of the drivers that a loader is about to use. */
twin_status twin_layer_interpose(void);

/* Each puts its hooks into the table. */
void twin_layer_hook_references(cl_icd_dispatch *table);
void twin_layer_hook_memory(cl_icd_dispatch *table);
void twin_layer_hook_transfers(cl_icd_dispatch *table);
void twin_layer_hook_programs(cl_icd_dispatch *table);
void twin_layer_hook_kernels(cl_icd_dispatch *table);
void twin_layer_hook_events(cl_icd_dispatch *table);
void twin_layer_hook_launches(cl_icd_dispatch *table);

/* handover.c: for repairs, sets hooks that hand the program to the guarded driver instead. */
void twin_layer_hand_over(void);

/* guarded_launches.c: has the checker report that driver's launches. */
void twin_layer_report_guarded_launches(void);

/* records.c: what is known of the program's objects. */

typedef enum twin_record_kind {
    TWIN_RECORD_MEMORY,
    TWIN_RECORD_SAMPLER,
    TWIN_RECORD_PROGRAM,
    TWIN_RECORD_KERNEL,
    TWIN_RECORD_EVENT
} twin_record_kind;

/* The first member of each kind's record. */
typedef struct twin_record {
    const void *handle;
    twin_record_kind kind;
    size_t references;                           /* the program's, and the layer's */
    struct twin_record *parent;                  /* held by this one; or NULL */
    void (*dispose)(struct twin_record *record); /* of all but the record itself; or NULL */
} twin_record;

/* Lists a record from malloc(), with one reference. It takes over one to its parent. */
void twin_record_add(twin_record *record);

/* With a reference for the caller, or NULL. */
void *twin_record_hold(const void *handle, twin_record_kind kind);
void twin_record_drop(void *record); /* takes NULL */

/* The program releases an object. */
void twin_record_release(const void *handle, twin_record_kind kind);

/* memory.c and transfers.c: buffers and images. */

typedef struct twin_memory_record {
    twin_record record;
    struct twin_memory_record *root; /* what owns its bytes: itself, or an ancestor */
    uint64_t offset, size;           /* in the root */
    twin_image_layout image;         /* an image that is a root counts as tightly packed */
    twin_access access;              /* what its flags let a kernel do; NONE for anything */

    /* Of a root. */
    uint64_t number;
    uintptr_t host;    /* the memory of CL_MEM_USE_HOST_PTR under a buffer, or 0 */
    bool is_hidden;    /* the host may not both read and write it */
    bool may_be_unset; /* the checker follows which bytes are */
    size_t captures;   /* launches on it whose snapshots are not yet whole */
    size_t write_maps; /* that are open */
    bool is_contended; /* commands that nothing orders may write it */
    bool is_written;   /* the last writer's command may not be complete */
    cl_command_queue writer;
    pthread_t writer_thread;
} twin_memory_record;

typedef struct twin_sampler_record {
    twin_record record;
    uint32_t bits;
} twin_sampler_record;

/* Who is enqueueing a command. */
typedef struct twin_writer {
    cl_command_queue queue;
    bool is_in_order;
} twin_writer;

twin_writer twin_writer_of(cl_command_queue queue);

/* A command that may write a root is about to be enqueued. `is_captured` is for a launch that is
 * ordered with the other captured ones. With the lock held. */
void twin_memory_claim(twin_memory_record *root, twin_writer writer, bool is_captured);

/* Has the checker stop following a root's unset bytes. */
void twin_memory_forget(twin_memory_record *root);

/* programs.c and kernels.c. */

typedef struct twin_build {
    struct twin_build *next; /* an earlier one, for other devices */
    cl_device_id device;     /* NULL for all */
    twin_text recipe;        /* empty where the source is not known */
    twin_cache_key key;
} twin_build;

typedef struct twin_program_record {
    twin_record record;
    bool has_text;
    twin_text text;
    twin_build *builds; /* which do not change while it has kernels */
    atomic_size_t kernel_count;
} twin_program_record;

/* NULL if it has none. A `device` of NULL asks for the latest. */
twin_build *twin_program_build_for(const twin_program_record *program, cl_device_id device);

/* binaries.c */

void twin_binary_remember(const twin_text *recipe, const void *binary, size_t size);

/* Appends the binary's recipe, if it is known. */
bool twin_binary_recall(twin_text *out, const void *binary, size_t size);

/* Whether --rebuild refuses these arguments of clCreateProgramWithBinary. */
bool twin_binaries_refuse(cl_uint count, const size_t *lengths, const unsigned char **binaries);

/* The program has made a program from source, which answers any refusal. */
void twin_binaries_note_source(void);

/* Why there is no source, and what the user can do, for a build that is NULL or has no recipe. */
const char *twin_binary_why_no_source(const twin_build *build);

typedef struct twin_layer_arg {
    enum {
        TWIN_ARGUMENT_UNSET,
        TWIN_ARGUMENT_GIVEN,
        TWIN_ARGUMENT_SHARED /* a pointer to shared virtual memory */
    } state;
    size_t size;
    void *bytes; /* NULL where the program gave none */
} twin_layer_arg;

/* Its parent is its program. */
typedef struct twin_kernel_record {
    twin_record record;
    twin_layer_arg *args;
    size_t arg_count;
    bool reaches_shared; /* clSetKernelExecInfo has given it pointers */
    char name[];
} twin_kernel_record;

/* events.c */

/* 0 or less once its command has ended. */
cl_int twin_event_status(cl_event event);

/* Makes queries about the program's `event` answer for a launch. Takes over `real`, which is the
 * event of the kernel on the device. */
void twin_event_redirect(cl_event event, cl_event real, cl_command_type type);

/* link.c: the checker process, which starts when it is first needed. If it is lost, messages are
 * dropped. */

/* Sends the message, or may keep it until the next `urgent` one. Releases the body. */
void twin_link_post(twin_message_kind kind, twin_text *body, bool urgent);
void twin_link_post_record(twin_message_kind kind, const void *record, size_t size, bool urgent);

/* Tells the checker of the device and of the build, which may be NULL, unless it knows them. The
 * device is asked for its profile if that is NULL. False if the checker is lost. */
bool twin_link_register(cl_device_id device, const twin_profile *profile, const twin_build *build,
                        uint32_t *number);

/* The shared space, once twin_link_register() has succeeded. Under the layer's lock. */
struct twin_shared *twin_link_space(void);

void twin_link_reset_after_fork(void);

/* spawn.c */

/* The changes to the environment, each "NAME=VALUE", that give another process the program's loader
 * and its layers other than this one. In the arena. False for want of memory. */
bool twin_layer_environment(twin_arena *arena, const char *out[2]);

/* The file of a platform's driver, or NULL. */
const char *twin_layer_driver_of(cl_platform_id platform);

/* Starts a checker that is no child of the program's, and that has these two descriptors. */
twin_status twin_checker_spawn(const twin_channel *channel);

#endif
