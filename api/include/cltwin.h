/* cltwin: runs an OpenCL kernel on a device, on the host as its OpenMP twin, or on both to compare.
 *
 * Errors. Whatever can fail returns a twin_status, and twin_last_error() then says why.
 *
 * Ownership. An `out` handle belongs to the caller, and is NULL after a failure; a returned pointer
 * is borrowed. Handles may be destroyed in any order, and destroying NULL does nothing.
 *
 * Threads. A context, with all that was made from it, is for one thread at a time. Separate
 * contexts are safe in separate threads. Every call has finished its work when it returns, but for
 * a launch that TWIN_POLICY_SAMPLE has queued on the device. Later calls see its results.
 *
 * Growth. An options struct starts from its _INIT macro, which records its size, and 0 is each
 * field's default. Those structs, and the records that the library returns, grow only at the end.
 */
#ifndef CLTWIN_H
#define CLTWIN_H

#include "cltwin_types.h"

/** The width of twin_index. Define it as 32 before including this header, or leave it at 64. */
#ifndef TWIN_INDEX_BITS
#define TWIN_INDEX_BITS 64
#endif

/** The index type that host and kernel share. A context passes twin_index, TWIN_INDEX_BITS and
 * TWIN_INDEX_MAX to each program. With 32 bits, it refuses a buffer argument with more elements,
 * or a range with more work-items, than the type can count. */
#if TWIN_INDEX_BITS == 32
typedef int32_t twin_index;
#define TWIN_INDEX_MAX INT32_MAX
#elif TWIN_INDEX_BITS == 64
typedef int64_t twin_index;
#define TWIN_INDEX_MAX INT64_MAX
#else
#error "TWIN_INDEX_BITS must be 32 or 64"
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct twin_context twin_context;
typedef struct twin_buffer twin_buffer;
typedef struct twin_program twin_program;
typedef struct twin_kernel twin_kernel;

/** The library's version, such as "0.1.0". */
TWIN_API const char *twin_version(void);

/* ---- Contexts ---- */

/** Where a launch runs. */
typedef enum twin_mode {
    TWIN_MODE_DEFAULT = 0, /**< a launch: as its context. A context: as its policy has it */
    TWIN_MODE_HOST,        /**< on the twin; such a context never loads OpenCL */
    TWIN_MODE_DEVICE,      /**< on the device; TWIN_ERR_NO_DEVICE where there is none */
    TWIN_MODE_BOTH         /**< on both, compared. With no device, the twin's variants are */
} twin_mode;

/** A time that the twin stood in for the device, or that a result is in doubt. */
typedef struct twin_fallback {
    twin_reason reason;
    twin_mode kept;      /**< whose results the buffers hold; DEFAULT if this is of no launch */
    const char *kernel;  /**< NULL if this is of no launch */
    const char *device;  /**< NULL if there never was one */
    const char *message; /**< the cause, in words */
    uint64_t repeats;    /**< how many of the kernel's launches in a row had this reason before */
    const struct twin_run *run; /**< the launch, with its findings; NULL if this is of none */
} twin_fallback;

/** Called on the thread that is using the context. The verdict on a launch whose results differ is
 * reached in the background, and told during a later launch, twin_context_counts() or
 * twin_context_destroy(). It must not use the context, or what was made
 * from it, other than to read `fallback->run`. The record is valid until it returns. */
typedef void (*twin_fallback_function)(const twin_fallback *fallback, void *user);

/** For twin_context_options.flags. */
enum {
    /** Neither reads nor writes trust records. */
    TWIN_NO_TRUST_RECORDS = 2,
    /** Loads the driver into this process, whose end a crash or a hang of the driver then is. */
    TWIN_IN_PROCESS = 8,

    /** These two are the defaults: the driver runs in a worker process, and the twin's result
     * stands unless the device's is acquitted. */
    TWIN_ISOLATE = 1,
    TWIN_PREFER_TWIN = 4
};

/* The CMake targets define this as where their own worker program is. */
#ifndef TWIN_WORKER_HINT
#define TWIN_WORKER_HINT NULL
#endif

typedef struct twin_context_options {
    size_t size;
    uint32_t index_bits; /**< TWIN_INDEX_BITS */
    twin_mode mode;

    /** A part of the device's name. NULL takes the first GPU, or else the first device. */
    const char *device;

    /* How the twin runs when it runs alone. To check a device, it takes on that device's traits. */
    const char *profile;     /**< a bundled device profile's name, or a profile's file */
    uint32_t address_bits;   /**< 32 or 64; by default the profile's, the device's or 64 */
    uint32_t sub_group_size; /**< 1 to 128 */
    twin_emitter emitter;
    uint32_t threads; /**< by default as OpenMP chooses */

    /** The fault of a simulated device to use in place of `device`, such as "device-lost:3". */
    const char *simulate;

    /* The rest are for TWIN_MODE_DEFAULT. A variable that is named overrides its field. */
    twin_policy policy; /**< CLTWIN_POLICY */
    uint32_t flags;     /**< or-ed. CLTWIN_ISOLATE, CLTWIN_TRUST */
    twin_fallback_function on_fallback;
    void *user; /**< for `on_fallback` */

    /** A kernel is trusted after this many verified launches; by default 3. CLTWIN_VERIFY_FIRST */
    uint64_t verify_first;
    /** The time spent on samples after that, in percent of the kernel's own; by default 0.2, and
     * none if negative. CLTWIN_SAMPLE_PERCENT */
    double sample_percent;
    const char *trust_folder; /**< by default `trust` in the cache folder. CLTWIN_TRUST_DIR */

    /** What only the device holds is copied to the host once the record of how to compute it again
     * passes this size (by default 32 MiB more than the buffers), or would take the twin this long
     * (by default 600). */
    uint64_t journal_bytes;
    double replay_seconds;

    /** The least time that an isolated driver gets for a call; by default 30. A long launch
     * gets more. CLTWIN_HANG_SECONDS */
    double hang_seconds;
    const char *worker; /**< the path of `cltwin-worker`. CLTWIN_WORKER */
    const char *worker_hint_;
} twin_context_options;

/* clang-format off */
#define TWIN_CONTEXT_OPTIONS_INIT(mode) \
    {sizeof(twin_context_options), TWIN_INDEX_BITS, mode, NULL, NULL, 0, 0, TWIN_EMITTER_LANES, 0, \
     NULL, TWIN_POLICY_DEFAULT, 0, NULL, NULL, 0, 0, NULL, 0, 0, 0, NULL, TWIN_WORKER_HINT}
/* clang-format on */

/** `options` is required, since it carries the width of twin_index.
 *
 * TWIN_MODE_DEFAULT is for applications: whatever the driver does, calls succeed and results are
 * right, and `on_fallback` hears when the twin had to stand in. Every launch then runs on both
 * sides, at about the twin's pace. TWIN_POLICY_SAMPLE trades that guarantee for the device's speed.
 */
TWIN_API twin_status twin_context_create(twin_context **out, const twin_context_options *options);

/** Waits up to a second for outstanding verdicts. CLTWIN_VERDICT_SECONDS */
TWIN_API void twin_context_destroy(twin_context *context);

/** NULL where the context has no device. */
TWIN_API const char *twin_context_device_name(const twin_context *context);

/** The launches that have followed a context's policy. Each is in one of these. */
typedef struct twin_counts {
    uint64_t verified;    /**< the device's result was the twin's, or was acquitted */
    uint64_t unverified;  /**< the device's result was kept with no check */
    uint64_t fallen_back; /**< the twin's was kept: the device was wrong, failed or was not used */
    uint64_t unjudged;    /**< the twin's was kept: the device's differs, and has no verdict */
} twin_counts;

/** Takes in the verdicts that have arrived. Valid until the context is next used. */
TWIN_API const twin_counts *twin_context_counts(twin_context *context);

/* ---- Devices ---- */

typedef struct twin_device_info {
    const char *name, *vendor, *platform, *driver_version;
    const char *extensions; /**< separated by spaces */
    uint32_t is_gpu, has_images;
    uint32_t address_bits, compute_units;
    uint64_t max_group_size, max_group_dims[3]; /**< in work-items */
    uint64_t global_bytes, local_bytes, constant_bytes, max_buffer_bytes;
    uint64_t alignment; /**< in bytes, of a part of a buffer */
} twin_device_info;

typedef struct twin_devices twin_devices;

/** The devices that a context with these options could choose from by name. The drivers are asked
 * in worker processes wherever that context's would be isolated, and one that fails is left out. */
TWIN_API twin_status twin_devices_list(twin_devices **out, const twin_context_options *options);
TWIN_API void twin_devices_destroy(twin_devices *devices);

/** Devices count from 0. NULL past the last. */
TWIN_API const twin_device_info *twin_devices_at(const twin_devices *devices, size_t index);

/* ---- Buffers ---- */

/** A buffer of `size` bytes, copied from `bytes` or, if that is NULL, zero. It stays on the side
 * that used it last, and moves only when a launch on the other side needs it. */
TWIN_API twin_status twin_buffer_create(twin_buffer **out, twin_context *context, uint64_t size,
                                        const void *bytes);
TWIN_API void twin_buffer_destroy(twin_buffer *buffer);
TWIN_API uint64_t twin_buffer_size(const twin_buffer *buffer);

/** Offsets and sizes are in bytes. The two ranges of a copy must not overlap. */
TWIN_API twin_status twin_buffer_write(twin_buffer *buffer, uint64_t offset, uint64_t size,
                                       const void *bytes);
TWIN_API twin_status twin_buffer_read(twin_buffer *buffer, uint64_t offset, uint64_t size,
                                      void *bytes);
TWIN_API twin_status twin_buffer_copy(twin_buffer *to, uint64_t to_offset, twin_buffer *from,
                                      uint64_t from_offset, uint64_t size);

/** Repeats `pattern` over a range, whose size must be a multiple of the pattern's. */
TWIN_API twin_status twin_buffer_fill(twin_buffer *buffer, uint64_t offset, uint64_t size,
                                      const void *pattern, uint64_t pattern_size);

/** A write, a read and a copy of a box of extent[0] bytes by extent[1] rows by extent[2] slices. A
 * NULL region is packed, and starts at the first byte. */
TWIN_API twin_status twin_buffer_write_region(twin_buffer *buffer, const twin_region *region,
                                              const void *bytes, const twin_region *bytes_region,
                                              const uint64_t extent[3]);
TWIN_API twin_status twin_buffer_read_region(twin_buffer *buffer, const twin_region *region,
                                             void *bytes, const twin_region *bytes_region,
                                             const uint64_t extent[3]);
TWIN_API twin_status twin_buffer_copy_region(twin_buffer *to, const twin_region *to_region,
                                             twin_buffer *from, const twin_region *from_region,
                                             const uint64_t extent[3]);

/** The bytes that a buffer needs to hold this image. A pitch of 0 is the tightest, and sizes that
 * the kind does not have may be 0. */
TWIN_API twin_status twin_image_size(const twin_image_layout *layout, uint64_t *out);

/* ---- Arguments ---- */

/** A value for a kernel's parameter or a program's constant. Make it with the functions below; its
 * fields are private. What it points to is copied by the call that takes it. */
typedef struct twin_argument {
    uint64_t kind_;
    const void *pointers_[2];
    uint64_t numbers_[3];
} twin_argument;

/** For a scalar of any type. It is converted to the type that the parameter has on the side that
 * runs, and refused if that type cannot hold it exactly. */
TWIN_API twin_argument twin_arg_int(int64_t value);
TWIN_API twin_argument twin_arg_uint(uint64_t value);

/** For a half, float or double. It is rounded to that type, and refused if it would overflow. */
TWIN_API twin_argument twin_arg_float(float value);
TWIN_API twin_argument twin_arg_double(double value);

/** For a vector, a struct or a scalar, as the kernel lays it out. The size must be the kernel's. */
TWIN_API twin_argument twin_arg_bytes(const void *bytes, uint64_t size);

/** For a global or constant pointer. A NULL buffer is a null pointer. A part starts at a multiple
 * of the device's alignment, which on the twin is 128 bytes. */
TWIN_API twin_argument twin_arg_buffer(twin_buffer *buffer);
TWIN_API twin_argument twin_arg_buffer_part(twin_buffer *buffer, uint64_t offset, uint64_t size);

/** For a local pointer: that many bytes for each work-group. */
TWIN_API twin_argument twin_arg_local(uint64_t size);

/** For an image: the buffer holds its texels, laid out as for twin_image_size(). */
TWIN_API twin_argument twin_arg_image(twin_buffer *buffer, const twin_image_layout *layout);

/** For a sampler: TWIN_SAMPLER_ values, or-ed. */
TWIN_API twin_argument twin_arg_sampler(uint32_t sampler);

/** For a constant only: OpenCL C with no space, quote or backslash, such as "float4". */
TWIN_API twin_argument twin_arg_text(const char *text);

/* ---- Programs ---- */

/** A macro for a program, as -D gives one. Its value is a number or text. */
typedef struct twin_define {
    const char *name;
    twin_argument value;
} twin_define;

/** A header held in memory, which `#include` finds by its name. */
typedef struct twin_include {
    const char *name, *text;
} twin_include;

typedef struct twin_program_options {
    size_t size;
    const char *build_options; /**< as for clBuildProgram */
    const twin_define *defines;
    size_t define_count;
    const twin_include *includes;
    size_t include_count;
    const char *name; /**< what messages call a program made from text */
} twin_program_options;

/* clang-format off */
#define TWIN_PROGRAM_OPTIONS_INIT {sizeof(twin_program_options), NULL, NULL, 0, NULL, 0, NULL}
/* clang-format on */

/** Invalid OpenCL C is TWIN_ERR_SOURCE, with the place in the message. A driver that fails to build
 * valid source is TWIN_ERR_BUILD, with its log; in TWIN_MODE_BOTH that is a launch's finding
 * instead. `options` may be NULL. */
TWIN_API twin_status twin_program_create(twin_program **out, twin_context *context,
                                         const char *text, const twin_program_options *options);

/** The files are joined in order. `#include "x"` looks beside the file first. */
TWIN_API twin_status twin_program_load(twin_program **out, twin_context *context,
                                       const char *const *paths, size_t path_count,
                                       const twin_program_options *options);

/** From what cltwin_embed() made, which must outlive the context. `options` come after those that
 * were embedded. A kernel runs its embedded twin wherever they give the kernel that was compiled.
 */
TWIN_API twin_status twin_program_create_embedded(twin_program **out, twin_context *context,
                                                  const twin_embedded *embedded,
                                                  const twin_program_options *options);
TWIN_API void twin_program_destroy(twin_program *program);

/** The warnings from building it so far. Valid until the program is next used. */
TWIN_API const char *twin_program_log(const twin_program *program);

/** Kernels count from 0, in source order. NULL past the last. */
TWIN_API const char *twin_program_kernel_name(const twin_program *program, size_t index);

/* ---- Kernels ---- */

TWIN_API twin_status twin_kernel_create(twin_kernel **out, twin_program *program, const char *name);
TWIN_API void twin_kernel_destroy(twin_kernel *kernel);

/** Parameters count from 0. NULL past the last. */
TWIN_API const char *twin_kernel_param_name(const twin_kernel *kernel, size_t index);

/** An argument is checked against the kernel's signature, and holds until it is set again. A kernel
 * keeps its buffers alive. After a failure, the arguments are as they were. */
TWIN_API twin_status twin_kernel_set(twin_kernel *kernel, const char *param, twin_argument value);
TWIN_API twin_status twin_kernel_set_at(twin_kernel *kernel, size_t index, twin_argument value);
TWIN_API twin_status twin_kernel_set_all(twin_kernel *kernel, const twin_argument *values,
                                         size_t count);

/** Describes a member of a host's struct. One inside another is written as in C: `box.low`. */
/* clang-format off */
#define TWIN_MEMBER(type, member) {#member, offsetof(type, member), sizeof(((type *)0)->member)}
/* clang-format on */

/** Compares a struct of the host's, of `size` bytes, with the one that a parameter is or points to.
 * Members are paired by name. A difference is TWIN_ERR_ARGUMENT, with both layouts in the message,
 * and twin_kernel_last_run() then has it as a finding. */
TWIN_API twin_status twin_kernel_check_struct(twin_kernel *kernel, const char *param, uint64_t size,
                                              const twin_struct_member *members, size_t count);

typedef struct twin_launch_options {
    size_t size;
    twin_mode mode; /**< only a context made for the device or for both has a device */
    uint32_t quick; /**< BOTH: if not 0, check the kernel itself only after a difference */
    twin_tolerance tolerance; /**< BOTH: for floating-point values */

    /** BOTH: findings to set aside, such as "data-race variable=flag; uninitialized line=12". */
    const char *suppress;

    /* BOTH: what holds on every device that the kernel is meant for. */
    uint32_t assume_lockstep;       /**< this many work-items run in lock-step */
    uint32_t assume_sub_group_size; /**< 1 to 128 */
    uint32_t assume_address_bits;   /**< 32 or 64 */

    /** Under a policy, if not 0: verifies this launch, and waits for its verdict. */
    uint32_t verify;

    uint64_t budget; /**< the most operations of a launch that is examined; 0 for 2^40 */
} twin_launch_options;

/* clang-format off */
#define TWIN_LAUNCH_OPTIONS_INIT(mode) \
    {sizeof(twin_launch_options), mode, 0, {0, 0, 0}, NULL, 0, 0, 0, 0, 0}
/* clang-format on */

/** Runs the kernel. `options` may be NULL.
 *
 * In TWIN_MODE_BOTH a difference is no error: see twin_kernel_last_run(). The buffers then hold the
 * device's results if those were acquitted, and the twin's otherwise. Where neither side gave
 * results, the call fails and the buffers are unchanged.
 *
 * In that mode and in TWIN_MODE_DEVICE, the driver runs in this process. Unless `quick` is set, the
 * kernel is checked first, and one with a fault that could crash the driver is kept from it. */
TWIN_API twin_status twin_kernel_launch(twin_kernel *kernel, const twin_range *range,
                                        const twin_launch_options *options);

/* ---- What a launch came to ---- */

typedef struct twin_run {
    twin_verdict verdict; /**< TWIN_VERDICT_SKIPPED where nothing was compared */
    twin_mode kept;       /**< whose results the buffers hold: HOST, DEVICE, or DEFAULT for none */
    const char *reason;   /**< why it was skipped or inconclusive; else NULL */
    const char *device;   /**< what the twin was compared with; else NULL */
    uint64_t compared;    /**< elements and texels */
    size_t finding_count;
    double host_seconds, device_seconds; /**< in the kernel alone; 0 for a side that did not run */
    uint64_t bytes_moved;                /**< to bring the buffers to the side that needed them */
    const char *printed;              /**< from printf; a driver in this process prints it itself */
    twin_agreement outputs;           /**< whether the two sides agreed, whatever the verdict */
    size_t suppressed;                /**< findings that were set aside */
    twin_engine engine;               /**< what ran the twin */
    const char *engine_note;          /**< why it was not embedded, or not compiled; else NULL */
    twin_reason fallback;             /**< what `on_fallback` was told of this launch */
    twin_evidence evidence;           /**< what the verdict on the outputs rests on */
    twin_gap gap;                     /**< why something went unchecked */
    uint64_t groups, groups_examined; /**< both 0 where the kernel itself was not examined */
    uint64_t unchecked; /**< values that differ, and that nothing acquits or convicts */
} twin_run;

/** How one buffer or image differs. */
typedef struct twin_run_difference {
    const char *param;
    uint64_t compared, differing; /**< elements or texels */
    uint64_t first, last;         /**< the indices of those that differ */
    const char *pattern;          /**< in words: "the last 3, all zero on the device" */
    size_t sample_count;
} twin_run_difference;

/** One of the first scalars that differ. */
typedef struct twin_run_sample {
    uint64_t element, offset;       /**< the element's index, and the scalar's offset in bytes */
    const char *path;               /**< "out[3].pos.y" */
    const char *reference, *actual; /**< the twin's value and the device's */
    uint64_t ulps;                  /**< their distance; 0 unless both are finite floats */
    const char *allowed;            /**< what the specification allows there, in words; or NULL */
} twin_run_sample;

/** One of the statements that take part in a finding. */
typedef struct twin_run_site {
    const char *file;
    uint32_t line, column;
    const char *function, *statement;
    const char *action; /**< "written by work-item 3 of group 0" */
} twin_run_site;

typedef struct twin_run_finding {
    twin_finding_kind kind;
    twin_verdict verdict; /**< what it alone would lead to; TWIN_VERDICT_MATCH for a note */
    const char *file;     /**< NULL where it has no place in the source */
    uint32_t line, column;
    const char *message;                   /**< one line */
    const char *detail;                    /**< more evidence, or NULL */
    const twin_run_difference *difference; /**< or NULL */
    const char *variable;                  /**< or NULL */
    size_t site_count;
    twin_severity severity;
} twin_run_finding;

/** The kernel's latest launch, failed or not; NULL before the first. It and all that it leads to
 * are valid until the kernel is launched again or destroyed. */
TWIN_API const twin_run *twin_kernel_last_run(const twin_kernel *kernel);

/** These count from 0, and give NULL past the last. */
TWIN_API const twin_run_finding *twin_run_finding_at(const twin_run *run, size_t index);
TWIN_API const twin_run_site *twin_run_site_at(const twin_run_finding *finding, size_t index);
TWIN_API const twin_run_sample *twin_run_sample_at(const twin_run_difference *difference,
                                                   size_t index);

/* ---- Hand-written twins ---- */

typedef struct twin_host_call twin_host_call;

/** Does the work of a whole launch, with OpenMP or as it likes. Any status but TWIN_OK fails it. */
typedef twin_status (*twin_host_function)(const twin_host_call *call, void *user);

/** Makes `function` this kernel's twin, or with NULL restores the translated one. A device is never
 * blamed on its word alone: a difference is a mismatch. In TWIN_MODE_BOTH with no device, it is
 * compared with the translated twin, and it may be called more than once, on copies of the buffers.
 */
TWIN_API twin_status twin_kernel_set_twin(twin_kernel *kernel, twin_host_function function,
                                          void *user);

/** The range, with a local size. Past its `dims`, sizes are 1 and offsets 0. */
TWIN_API const twin_range *twin_host_range(const twin_host_call *call);

/** Where a parameter's bytes are: a buffer's or an image's contents, a value in the parameter's own
 * type, or a sampler's uint32_t. NULL for a null pointer, for local memory, and past the last. */
TWIN_API void *twin_host_arg(const twin_host_call *call, size_t index);
TWIN_API uint64_t twin_host_arg_size(const twin_host_call *call, size_t index);

/** NULL for what is not an image. */
TWIN_API const twin_image_layout *twin_host_arg_image(const twin_host_call *call, size_t index);

#ifdef __cplusplus
}
#endif

#endif
