/* What checking one launch on one device established: the findings, the evidence for the device's
 * result, and how much was checked. verdict.h draws the conclusions. */
#ifndef TWIN_DIFFCHECK_RESULT_H
#define TWIN_DIFFCHECK_RESULT_H

#include "core/arena.h"
#include "core/launch.h"
#include "core/names.h"
#include "core/profile.h"
#include "emu/departure.h"
#include "emu/inspect.h"

/* One scalar that differs. */
typedef struct twin_sample {
    uint64_t element, offset; /* the element's index, and the scalar's offset in bytes */
    const char *path;         /* "out[3].pos.y", "picture(4, 7).g" */
    const char *reference, *actual;
    bool has_ulps; /* both are finite floating-point numbers */
    uint64_t ulps;
    const char *allowed; /* what the specification allows there: "0.99 to 1.01"; or NULL */
} twin_sample;

enum {
    TWIN_MAX_SAMPLES = 8
};

/* How one buffer or image differs between two sides. */
typedef struct twin_difference {
    const char *buffer;
    const char *reference_side, *actual_side; /* "twin", "device", "expected", "lanes", ... */
    uint64_t compared, differing;             /* elements or texels */
    uint64_t first, last;                     /* the indices of those that differ */
    const char *pattern;                      /* "the last 3, all zero on the device" */
    twin_sample samples[TWIN_MAX_SAMPLES];    /* the first that differ */
    size_t sample_count;
    twin_sample worst; /* the furthest in ULPs, where `worst.has_ulps` */
} twin_difference;

typedef struct twin_finding {
    twin_finding_kind kind;
    twin_verdict verdict;              /* what it alone would lead to; MATCH for a note */
    twin_place place;                  /* line 0 where it has none */
    const char *message;               /* one line */
    const char *detail;                /* evidence of several lines, such as a build log, or NULL */
    const twin_difference *difference; /* or NULL */
    const twin_fault_site *sites;      /* the statements that take part, where they are known */
    size_t site_count;
    const char *variable;            /* or NULL */
    bool is_warning;                 /* it is reported, and leaves the verdict as it is */
    const twin_departure *departure; /* of a wrong result, which is then placed there; or NULL */
} twin_finding;

twin_severity twin_finding_severity(const twin_finding *finding);

/* What a device did when a launch that it got wrong was run again. */
typedef enum twin_rerun {
    TWIN_RERUN_NOT_TRIED,
    TWIN_RERUN_SAME,      /* the same wrong result */
    TWIN_RERUN_DIFFERENT, /* another wrong result */
    TWIN_RERUN_RIGHT,     /* an allowed result or, after a failed build, a build */
    TWIN_RERUN_UNDECIDED, /* another result, which could not be judged */
    TWIN_RERUN_FAILS,
    TWIN_RERUN_HANGS,
    TWIN_RERUN_COUNT
} twin_rerun;

/* How much was checked. The counts of a result that stands for several launches are sums. */
typedef struct twin_coverage {
    uint64_t examined, examined_in_part; /* launches that the instrumented twin has run */
    uint64_t left_out;                   /* launches that the user's filter or policy left out */
    uint64_t groups, groups_examined;
    uint64_t compared;  /* elements and texels */
    uint64_t unchecked; /* values that differ, and that nothing acquits or convicts */
    uint64_t records;   /* that the kernel printed, and that were compared */
} twin_coverage;

void twin_coverage_add(twin_coverage *sum, const twin_coverage *part);

/* A zeroed one has established nothing. Everything that it points to is in its arena. */
typedef struct twin_result {
    twin_arena arena;
    bool failed; /* an allocation did: later additions may be lost, so check once at the end */

    const char *case_name, *kernel;
    const char *device, *device_version, *driver_version, *platform;
    twin_place place; /* the kernel's; line 0 where it is not known */
    twin_range range; /* as it ran */

    twin_finding *findings; /* the gravest first */
    size_t finding_count;
    size_t suppressed; /* findings that the user has set aside */
    twin_agreement agreement;
    twin_evidence evidence; /* for the device's outputs or, in a wrong result, against them */
    twin_coverage coverage;
    bool is_quick;                    /* the user did not ask for the kernel to be examined */
    bool is_skipped;                  /* there was nothing to compare */
    bool is_device_unusable;          /* that is because the device runs no kernel at all */
    twin_gap gap;                     /* the first reason why something went unchecked */
    const char *reason;               /* the gap, or why it was skipped, in words */
    bool changed_nothing;             /* the kernel left every buffer as it was */
    twin_rerun repeated, unoptimised; /* as it was, and with -cl-opt-disable */
    double twin_seconds, device_seconds;

    /* A result that is read from a report keeps the verdict that it was given then. */
    bool is_recorded;
    twin_verdict recorded;

    /* Set by the door that asked for the check, where it has them. */
    bool has_seed;
    uint64_t seed;
    uint64_t launches;     /* that this result stands for, under `cltwin run`; else 0 */
    uint64_t first_launch; /* the number of the first of those, from 1 */
    uint64_t repaired;     /* of those: were given the twin's result */
    uint64_t tolerated;    /* of those: passed by a precedent, which only 0.1.0's reports have */
    const char *cause;     /* of a finding of `cltwin fuzz`: see diffcheck/fuzz/cause.c */
    bool is_known;         /* the user's baseline has each of its errors, or its gap */
    const char *again;     /* the command that repeats it */
    const struct twin_exhibits *exhibits; /* quoted source and pictures, for the reports */
} twin_result;

/* Text in the result's arena. Never NULL. */
const char *twin_result_format(twin_result *result, const char *format, ...) TWIN_PRINTF(2, 3);

/* Adds a finding, copying its texts, place and sites; a difference or a departure must be in the
 * arena already. Errors are kept in the order kernel-bug, non-portable, device-bug, mismatch. */
void twin_result_add(twin_result *result, const twin_finding *finding);

/* The same, for a finding that is only a message. */
void twin_result_report(twin_result *result, twin_verdict verdict, twin_finding_kind kind,
                        twin_place place, const char *format, ...) TWIN_PRINTF(5, 6);
void twin_result_note(twin_result *result, const char *format, ...) TWIN_PRINTF(2, 3);

/* Records that there is nothing to compare, as when the device cannot take the launch. */
void twin_result_skip(twin_result *result, const char *format, ...) TWIN_PRINTF(2, 3);

/* Records that the user's filter or policy has left the launch out. */
void twin_result_leave_out(twin_result *result, const char *reason);

/* Records that something went unchecked: what, why, and what the user can do. The first gap is the
 * result's reason, and later ones are dropped, since they follow from it. */
void twin_result_give_up(twin_result *result, twin_gap gap, const char *format, ...)
    TWIN_PRINTF(3, 4);

/* Where the program ended during the result's launches, records that a signal killed it. */
void twin_result_note_crash(twin_result *result, const char *signal);

/* The gap that a failed call of ours leaves. */
twin_gap twin_gap_of(twin_status status);

/* Names the device. If there is none, the name says that the twin's variants stood in. */
void twin_result_set_target(twin_result *result, const twin_profile *target, bool is_device);

void twin_result_release(twin_result *result);

#endif
