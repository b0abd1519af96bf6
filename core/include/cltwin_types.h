/* The plain types that every layer of cltwin shares with its users. Include cltwin.h. */
#ifndef CLTWIN_TYPES_H
#define CLTWIN_TYPES_H

#include <stddef.h>
#include <stdint.h>

#define TWIN_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/** What a call came to. Values keep their numbers; new ones are added at the end. */
typedef enum twin_status {
    TWIN_OK = 0,
    TWIN_ERR_ARGUMENT,    /**< a wrong argument, range, option or case file */
    TWIN_ERR_SOURCE,      /**< the program is not valid OpenCL C */
    TWIN_ERR_UNSUPPORTED, /**< valid, but beyond what this device or the twin offers */
    TWIN_ERR_MEMORY,      /**< an allocation failed */
    TWIN_ERR_IO,          /**< a file or a process could not be used */
    TWIN_ERR_NO_DEVICE,   /**< no OpenCL loader, or no such device */
    TWIN_ERR_BUILD,       /**< a driver, or the host's C compiler, failed to build */
    TWIN_ERR_DEVICE,      /**< an OpenCL call failed */
    TWIN_ERR_CRASH,       /**< a worker process died */
    TWIN_ERR_TIMEOUT,     /**< a worker process ran past its time limit */
    TWIN_ERR_INTERNAL     /**< a fault in cltwin */
} twin_status;

/** What the calling thread's latest failed call reported. Valid until its next failure. */
TWIN_API const char *twin_last_error(void);

/** The work-items of a launch. Entries past `dims` are ignored. */
typedef struct twin_range {
    uint32_t dims;      /**< 1 to 3 */
    uint64_t global[3]; /**< work-items in each dimension */
    uint64_t local[3];  /**< work-items in a group; all 0 leaves the choice open */
    uint64_t offset[3]; /**< the first global id */
} twin_range;

/** Where a box of bytes lies in linear memory. Its extent is given beside it, as bytes in a row,
 * rows in a slice, and slices. */
typedef struct twin_region {
    uint64_t origin[3];   /**< its first byte, row and slice */
    uint64_t row_pitch;   /**< bytes from one row to the next; 0 for the box's width */
    uint64_t slice_pitch; /**< bytes from one slice to the next; 0 for the box's rows, packed */
} twin_region;

typedef enum twin_image_kind {
    TWIN_IMAGE_NONE = 0,
    TWIN_IMAGE_1D,
    TWIN_IMAGE_1D_BUFFER,
    TWIN_IMAGE_1D_ARRAY,
    TWIN_IMAGE_2D,
    TWIN_IMAGE_2D_ARRAY,
    TWIN_IMAGE_3D
} twin_image_kind;

/** How an image lies in linear memory. Sizes that its kind does not have are 1. */
typedef struct twin_image_layout {
    twin_image_kind kind;
    uint32_t channel_order; /**< OpenCL's number: CL_RGBA is 0x10B5 */
    uint32_t channel_type;  /**< OpenCL's number: CL_FLOAT is 0x10DE */
    uint64_t width, height, depth, layers;
    uint64_t row_pitch;   /**< bytes from one row to the next */
    uint64_t slice_pitch; /**< bytes from one slice or layer to the next */
} twin_image_layout;

/** A sampler is one value of each group, or-ed. These are the CLK_ values of OpenCL C. */
enum {
    TWIN_SAMPLER_UNNORMALIZED = 0x0,
    TWIN_SAMPLER_NORMALIZED = 0x1,

    TWIN_SAMPLER_ADDRESS_NONE = 0x0,
    TWIN_SAMPLER_CLAMP_TO_EDGE = 0x2,
    TWIN_SAMPLER_CLAMP = 0x4,
    TWIN_SAMPLER_REPEAT = 0x6,
    TWIN_SAMPLER_MIRRORED_REPEAT = 0x8,

    TWIN_SAMPLER_NEAREST = 0x10,
    TWIN_SAMPLER_LINEAR = 0x20
};

/** How the twin runs a kernel's work-items. */
typedef enum twin_emitter {
    TWIN_EMITTER_LANES = 0, /**< several at once in SIMD lanes; what it cannot take goes to plain */
    TWIN_EMITTER_PLAIN      /**< one at a time */
} twin_emitter;

/** Where the code that ran a twin came from. */
typedef enum twin_engine {
    TWIN_ENGINE_NONE = 0,   /**< no translated twin ran */
    TWIN_ENGINE_EMBEDDED,   /**< it was compiled with the application */
    TWIN_ENGINE_COMPILED,   /**< from the C compiler at run time, or from the cache of its work */
    TWIN_ENGINE_INTERPRETED /**< nothing could be compiled, so it ran many times more slowly */
} twin_engine;

/** A program's source and twins, which cltwin_embed() in CMake puts into an application. */
typedef struct twin_embedded twin_embedded;

/** What a check came to. Values keep their numbers; new ones are added at the end. */
typedef enum twin_verdict {
    TWIN_VERDICT_MATCH = 0,    /**< the device's result is one that the specification allows */
    TWIN_VERDICT_KERNEL_BUG,   /**< the kernel or its launch is wrong on every device */
    TWIN_VERDICT_NON_PORTABLE, /**< right only on some devices */
    TWIN_VERDICT_DEVICE_BUG,   /**< the kernel is clean and the device is wrong */
    TWIN_VERDICT_MISMATCH,     /**< the runs differ and the cause is not established */
    TWIN_VERDICT_SKIPPED,      /**< nothing was compared */
    TWIN_VERDICT_INCONCLUSIVE  /**< no fault was found, but something went unchecked */
} twin_verdict;

/** Why something went unchecked. Values keep their numbers; new ones are added at the end. */
typedef enum twin_gap {
    TWIN_GAP_NONE = 0,
    TWIN_GAP_LOOSE_BOUND,    /**< a value differs, and its bound is too loose to judge it */
    TWIN_GAP_BUDGET,         /**< the launch takes more operations than the budget */
    TWIN_GAP_TIME_LIMIT,     /**< a wall-clock limit passed */
    TWIN_GAP_RESOURCES,      /**< the machine lacked memory, disk space or processes */
    TWIN_GAP_UNSUPPORTED,    /**< the launch uses something that cltwin cannot follow */
    TWIN_GAP_UNKNOWN_SOURCE, /**< the program came from a binary whose source is not known */
    TWIN_GAP_DEVICE_CHOICE,  /**< the result depends on a choice that the device does not tell */
    TWIN_GAP_INTERFERENCE,   /**< other commands may have changed the launch's memory */
    TWIN_GAP_PRINTED,        /**< what the kernel printed could not be judged */
    TWIN_GAP_UNFINISHED      /**< the application ended during the launch */
} twin_gap;

/** What the verdict on a device's outputs rests on. Values keep their numbers; new ones are added
 * at the end. */
typedef enum twin_evidence {
    TWIN_EVIDENCE_NONE = 0,
    TWIN_EVIDENCE_BITS,      /**< the twin's bits */
    TWIN_EVIDENCE_WITNESS,   /**< the bits of another legal evaluation, such as an unfused one */
    TWIN_EVIDENCE_REPLAY,    /**< each step of a recorded run of the device, judged by itself */
    TWIN_EVIDENCE_BOUND,     /**< what the specification allows for these inputs */
    TWIN_EVIDENCE_TOLERANCE, /**< the tolerance that the user gave */
    TWIN_EVIDENCE_SCHEDULES, /**< statistical: what runs of the twin in many orders share */
    TWIN_EVIDENCE_SPREAD     /**< statistical: how far runs with other legal roundings scatter */
} twin_evidence;

/** How much a finding matters. Only an error decides the verdict. */
typedef enum twin_severity {
    TWIN_SEVERITY_ERROR = 0,
    TWIN_SEVERITY_WARNING,
    TWIN_SEVERITY_NOTE
} twin_severity;

/** What a finding is about. Values keep their numbers; new ones are added at the end. */
typedef enum twin_finding_kind {
    TWIN_FINDING_NOTE = 0,
    TWIN_FINDING_ORDER_DEPENDENT,
    TWIN_FINDING_WRONG_RESULT,
    TWIN_FINDING_CRASH,
    TWIN_FINDING_HANG,
    TWIN_FINDING_BUILD_FAILURE,
    TWIN_FINDING_DATA_RACE,
    TWIN_FINDING_OUT_OF_BOUNDS,
    TWIN_FINDING_UNINITIALIZED,
    TWIN_FINDING_MISALIGNED,
    TWIN_FINDING_BARRIER_DIVERGENCE,
    TWIN_FINDING_INDEX_OVERFLOW,
    TWIN_FINDING_UNDEFINED_VALUE,
    TWIN_FINDING_LAYOUT_MISMATCH,
    TWIN_FINDING_ADDRESS_WIDTH,
    TWIN_FINDING_LOCKSTEP,
    TWIN_FINDING_FORWARD_PROGRESS,
    TWIN_FINDING_IMPLEMENTATION_DEFINED,
    TWIN_FINDING_ALIASING
} twin_finding_kind;

/** How the outputs of two runs compare. */
typedef enum twin_agreement {
    TWIN_OUTPUTS_UNKNOWN = 0, /**< one side gave none */
    TWIN_OUTPUTS_IDENTICAL,
    TWIN_OUTPUTS_CLOSE, /**< not the same bits, but accepted */
    TWIN_OUTPUTS_DIFFERENT
} twin_agreement;

/** The words of the reports: "kernel-bug", "data-race". Never NULL. */
TWIN_API const char *twin_verdict_name(twin_verdict verdict);
TWIN_API const char *twin_finding_kind_name(twin_finding_kind kind);
TWIN_API const char *twin_gap_name(twin_gap gap);
TWIN_API const char *twin_evidence_name(twin_evidence evidence);
TWIN_API const char *twin_severity_name(twin_severity severity);

/** How far a device is believed. Under each, the twin runs what the device cannot. */
typedef enum twin_policy {
    TWIN_POLICY_DEFAULT = 0, /**< TWIN_POLICY_VERIFY */
    TWIN_POLICY_HOST,        /**< use the twin alone, and never load OpenCL */
    TWIN_POLICY_FALLBACK,    /**< use the device, and verify nothing */
    TWIN_POLICY_VERIFY,      /**< verify every launch, at about the twin's pace */
    TWIN_POLICY_SAMPLE       /**< verify a kernel until it is trusted, and then a sample */
} twin_policy;

/** Why the twin stood in, or a result is in doubt. Values keep their numbers; new ones are added at
 * the end. */
typedef enum twin_reason {
    TWIN_REASON_NONE = 0,
    TWIN_REASON_NO_DEVICE,     /**< no loader, no device, or a driver that failed to start */
    TWIN_REASON_UNSUPPORTED,   /**< the device lacks a feature, or the launch is past its limits */
    TWIN_REASON_BUILD_FAILED,  /**< the driver did not build the program */
    TWIN_REASON_NO_MEMORY,     /**< an allocation on the device failed */
    TWIN_REASON_LAUNCH_FAILED, /**< the driver gave an error for the launch */
    TWIN_REASON_WRONG_RESULT,  /**< the device's result in this launch was not an allowed one */
    TWIN_REASON_DISTRUSTED,    /**< it was not in an earlier launch, perhaps of another process */
    TWIN_REASON_CRASH,         /**< the driver's process died */
    TWIN_REASON_HANG,          /**< the driver's process was killed at its time limit */
    TWIN_REASON_DEVICE_LOST,   /**< the device stopped answering, and its buffers are gone */
    TWIN_REASON_KERNEL_FAULT,  /**< the two sides differ through the kernel's own fault */
    TWIN_REASON_UNVERIFIED     /**< the device's result could not be compared, or not judged */
} twin_reason;

/** "sample", "host", "fallback" and "verify"; "no-device", "wrong-result" and so on. Never NULL. */
TWIN_API const char *twin_policy_name(twin_policy policy);
TWIN_API const char *twin_reason_name(twin_reason reason);

/** Where one member lies in a struct, in bytes. */
typedef struct twin_struct_member {
    const char *name;
    uint64_t offset, size;
} twin_struct_member;

/** A value passes if it is within `absolute + relative * |reference|` of the reference, or within
 * `ulps` representable values of it. All zero asks for the same bits. */
typedef struct twin_tolerance {
    double relative, absolute;
    uint64_t ulps;
} twin_tolerance;

#ifdef __cplusplus
}
#endif

#endif
