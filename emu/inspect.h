/* The instrumented twin: checks one launch against the rules of OpenCL, and works out which results
 * the specification allows for it. It interprets the IR, so it needs no compiler, and no kernel can
 * crash it or keep it past its time limit: it is safe in the caller's own process. */
#ifndef TWIN_EMU_INSPECT_H
#define TWIN_EMU_INSPECT_H

#include "emu/emu.h"

typedef struct twin_inspection twin_inspection;

/* Zeroed, these are the defaults. */
typedef struct twin_inspect_options {
    /* The budget of the checks, or 0 for none; the bounds get four times as much. A work-item is
     * charged the length in bytecode of the kernel, of each function that it calls, and of each
     * iteration of a loop. So whether a launch is within it depends on nothing but the launch.
     * Whatever the budget, a work-item gets 2^30 iterations between two barriers, and a group's
     * work-items together pass 2^30 barriers. */
    uint64_t operations;

    /* A wall-clock limit, or 0 for none, which can only stop the run. The bounds get at least as
     * much again. */
    double seconds;

    /* If set, it is called now and then from the calling thread. The count starts again with each
     * run over the launch. */
    void (*progress)(void *context, uint64_t groups_done, uint64_t groups);
    void *progress_context;

    /* Runs each `lockstep` consecutive work-items in lock-step, which orders their volatile
     * accesses. 0 for none. */
    uint32_t lockstep;

    /* Runs one work-item at a time, never in batches. That is slower, and finds the same. */
    bool singly;

    /* The most race records of a buffer that is accessed in parts of words. One that needs more is
     * checked in up to four runs. */
    uint64_t most_records;

    /* Has twin_inspection_last_store() follow this byte of one of the launch's memories. */
    bool watches;
    size_t watched_memory;
    uint64_t watched_offset;
} twin_inspect_options;

/* One of the statements that take part in a fault. */
typedef struct twin_fault_site {
    twin_place place;
    const char *function, *statement; /* never NULL */
    const char *action;               /* "written by work-item 3 of group 0" */
} twin_fault_site;

/* What is wrong at one place, as it was first met. */
typedef struct twin_fault {
    /* data-race, out-of-bounds, uninitialized, misaligned, barrier-divergence, index-overflow,
     * undefined-value, implementation-defined, forward-progress or hang. */
    twin_finding_kind kind;
    const char *message;  /* one line: "data race on local `tmp[3]`" */
    const char *variable; /* "tmp", or "" */
    twin_fault_site sites[2];
    size_t site_count;
    bool is_volatile; /* a race between volatile accesses in one group, which lock-step may cure */
} twin_fault;

/* Why a run over the launch did not check all of it. */
typedef enum twin_inspect_stop {
    TWIN_INSPECT_FINISHED, /* it did */
    TWIN_INSPECT_FAULT,    /* a `hang` or `forward-progress` fault, past which it cannot go */
    TWIN_INSPECT_BUDGET,   /* `operations`, or the budget of one loop */
    TWIN_INSPECT_CAPACITY, /* too many findings, or too many barriers for the race detector */
    TWIN_INSPECT_TIME,
    TWIN_INSPECT_MEMORY
} twin_inspect_stop;

typedef struct twin_inspect_report {
    const twin_fault *faults; /* in the order met; at most TWIN_MOST_FAULTS */
    size_t fault_count;
    bool complete; /* every work-item ran to its end, under every check */
    twin_inspect_stop stop;
    twin_inspect_stop bounds_stop; /* after twin_inspection_bound() has failed */
    twin_place loop_place;         /* of a long loop that was running then; else its line is 0 */
    uint64_t operations;           /* that the checks were charged, up to their budget */
    uint64_t groups_run, groups;
    bool order_dependent; /* a value depends on the order in which work-items reach an atomic */
    twin_place order_place;
    bool in_batches; /* it was checked in the faster way */
    double seconds;
} twin_inspect_report;

enum {
    TWIN_MOST_FAULTS = 200
};

/* Runs the checks. The launch is valid for the module's target and has a local size; its source is
 * not read. Module and launch must outlive the inspection. A kernel that is too large for it is
 * TWIN_ERR_UNSUPPORTED. */
twin_status twin_inspection_create(twin_inspection **out, const twin_module *module,
                                   const twin_launch *launch, const twin_inspect_options *options);
void twin_inspection_destroy(twin_inspection *inspection);

const twin_inspect_report *twin_inspection_report(const twin_inspection *inspection);

/* What the run left in one of the launch's memories. Valid until twin_inspection_bound(). */
const void *twin_inspection_memory(const twin_inspection *inspection, size_t memory);

/* After a complete run: the bytes of a memory that are still unset, or are copies of unset ones, as
 * in twin_memory. NULL if there are none. */
const uint8_t *twin_inspection_unset(const twin_inspection *inspection, size_t memory);

/* The last statement that stored to the watched byte. False if none did. */
bool twin_inspection_last_store(const twin_inspection *inspection, twin_fault_site *out);

/* Runs a complete launch again, carrying beside each value a bound on what a device may compute
 * instead. Whatever a fault can reach is left unchecked. Fails with TWIN_ERR_UNSUPPORTED past the
 * budget, TWIN_ERR_TIMEOUT or TWIN_ERR_MEMORY, and sets the report's `bounds_stop`. */
twin_status twin_inspection_bound(twin_inspection *inspection);

/* Counts are of scalars, as the kernel stored them. */
typedef struct twin_judgement {
    uint64_t written;
    uint64_t bounded; /* of those: may differ from the twin's, within a bound */
    uint64_t vague;   /* of those: floats within no less than 1%, and integers within half of their
                         range */
    uint64_t unchecked; /* written: may hold anything */
    uint64_t shuffled;  /* written: in an order that depends on atomics */

    uint64_t differing;           /* from the twin's */
    uint64_t differing_unchecked; /* of those: may hold anything */

    /* Of those that differ: inside a bound that is too loose to mean anything. A value's scale is
     * its magnitude or, if greater, the median of those written to the memory. Its tolerance is 1%
     * of that, and for an integer at least 2. Its bound is wider than the tolerance, and either the
     * device is further off than that too, or the bound is wider than the scale itself. */
    uint64_t differing_vague;
    uint64_t first_undecided; /* the offset of the first of either kind, if there is one */

    uint64_t outside; /* of what is allowed; 8 bytes that the kernel never wrote count as one */
    uint64_t missing; /* of the shuffled values, those that the device lacks */

    /* Stores that a device may make on a path that the twin did not take, at places unknown. This
     * many `outside` prove nothing. UINT64_MAX where there is no limit. */
    uint64_t strays;
} twin_judgement;

/* After twin_inspection_bound(): judges what a device left in one memory. `nearest`, of the same
 * size, gets the device's bytes where they are allowed and the twin's elsewhere, so that comparing
 * the two gives just what is wrong. Padding is the caller's to skip. */
twin_status twin_inspection_judge(const twin_inspection *inspection, size_t memory,
                                  const void *actual, void *nearest, twin_judgement *out);

/* What can be said of one scalar without looking at the others. */
typedef enum twin_allowance_kind {
    TWIN_ALLOW_EXACT, /* the twin's bits, or for a NaN any NaN */
    TWIN_ALLOW_RANGE, /* from `low` to `high`: floats by their values, and integers wrapping */
    TWIN_ALLOW_ANY,
    TWIN_ALLOW_PLACE, /* anything, and a shuffled value may be here */
    TWIN_ALLOW_MEMBER /* likewise, and `low` has to be in some such place */
} twin_allowance_kind;

typedef struct twin_allowance {
    twin_allowance_kind kind;
    uint64_t offset;
    unsigned size;
    bool is_float;
    uint64_t low, high; /* bits */
} twin_allowance;

/* For one byte's scalar, after twin_inspection_bound(). It allows all that twin_inspection_judge()
 * does, but for as many values as twin_inspection_strays() gives. */
twin_allowance twin_inspection_allowance(const twin_inspection *inspection, size_t memory,
                                         uint64_t offset);
uint64_t twin_inspection_strays(const twin_inspection *inspection, size_t memory);

/* Appends what is allowed at one byte's scalar: "exactly this", "0.99999 to 1.00001"... */
void twin_inspection_describe(const twin_inspection *inspection, size_t memory, uint64_t offset,
                              twin_text *out);

#endif
