/* What checking one launch on one device came to: a verdict, and the findings behind it. */
#ifndef TWIN_DIFFCHECK_RESULT_H
#define TWIN_DIFFCHECK_RESULT_H

#include "core/arena.h"
#include "core/launch.h"
#include "core/profile.h"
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
    const char *variable; /* or NULL */
} twin_finding;

/* A zeroed one is an empty match. Everything that it points to is in its arena. */
typedef struct twin_result {
    twin_arena arena;
    bool failed; /* an allocation did: later additions may be lost, so check once at the end */

    const char *case_name, *kernel;
    const char *device, *device_version, *driver_version, *platform;
    twin_range range; /* as it ran */
    twin_verdict verdict;
    const char *reason; /* why it was skipped */
    twin_agreement agreement;
    bool says_little;  /* the kernel changed nothing, or nearly any result was allowed */
    uint64_t compared; /* elements and texels */
    double twin_seconds, device_seconds;
    twin_finding *findings; /* the gravest first */
    size_t finding_count;
    uint64_t examined, glanced; /* launches whose kernel was checked: to its end, and in part */
    size_t suppressed;          /* findings that the user has set aside */

    /* Set by the door that asked for the check, where it has them. */
    bool has_seed;
    uint64_t seed;
    uint64_t launches;     /* that this result stands for, under `cltwin run`; else 0 */
    uint64_t first_launch; /* the number of the first of those, from 1 */
    uint64_t repaired;     /* of those: were given the twin's result */
    uint64_t tolerated;    /* of those: passed by a precedent, and not by a bound of their own */
    const char *again;     /* the command that repeats it */
    const struct twin_exhibits *exhibits; /* quoted source and pictures, for the reports */
} twin_result;

/* Text in the result's arena. Never NULL. */
const char *twin_result_format(twin_result *result, const char *format, ...) TWIN_PRINTF(2, 3);

/* Adds a finding, copying its texts, place and sites; a difference must be in the arena already.
 * The result takes on the gravest verdict of its findings: kernel-bug, non-portable, device-bug,
 * mismatch, in that order. */
void twin_result_add(twin_result *result, const twin_finding *finding);

/* The same, for a finding that is only a message. */
void twin_result_report(twin_result *result, twin_verdict verdict, twin_finding_kind kind,
                        twin_place place, const char *format, ...) TWIN_PRINTF(5, 6);
void twin_result_note(twin_result *result, const char *format, ...) TWIN_PRINTF(2, 3);

/* Makes the verdict `skipped`, unless a finding has decided it or later does. */
void twin_result_skip(twin_result *result, const char *format, ...) TWIN_PRINTF(2, 3);

/* Names the device. If there is none, the name says that the twin's variants stood in. */
void twin_result_set_target(twin_result *result, const twin_profile *target, bool is_device);

/* Whether the verdict is neither `match` nor `skipped`. */
bool twin_result_is_failure(const twin_result *result);

void twin_result_release(twin_result *result);

#endif
