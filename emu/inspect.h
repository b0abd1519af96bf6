/* The instrumented twin: checks one launch against the rules of OpenCL, and works out which results
 * the specification allows for it. It interprets the IR, so it needs no compiler, but compiles the
 * checks of a large launch if it can. No kernel can
 * crash it or keep it past its time limit: it is safe in the caller's own process.
 *
 * This and emu/schedules/schedules.h are the only doors to emu/vm, emu/sanitize, emu/instrument and
 * emu/bounds. */
#ifndef TWIN_EMU_INSPECT_H
#define TWIN_EMU_INSPECT_H

#include "emu/bounds/judgement.h"
#include "emu/emu.h"
#include "emu/sanitize/fault.h"

typedef struct twin_inspection twin_inspection;

typedef enum twin_checks_engine {
    TWIN_CHECKS_BY_SIZE, /* a large launch is compiled, if it can be */
    TWIN_CHECKS_INTERPRETED,
    TWIN_CHECKS_COMPILED /* any launch is, if it can be */
} twin_checks_engine;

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

    twin_checks_engine engine;

    /* Goes on to the end of a large launch though a fault has been found, as it must if that may be
     * suppressed. */
    bool always_finishes;

    /* Runs one work-item at a time, never in batches. That is slower, and finds the same. */
    bool singly;

    /* The most shadow words of a buffer that is accessed in parts of words. One that needs more is
     * checked in up to four runs. */
    uint64_t most_records;

    /* Has twin_inspection_last_store() follow this byte of one of the launch's memories. */
    bool watches;
    size_t watched_memory;
    uint64_t watched_offset;
} twin_inspect_options;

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
    const twin_fault *warnings; /* likewise, those that are not TWIN_HARM_ANY */
    size_t warning_count;
    bool complete; /* every work-item ran to its end, under every check */
    twin_inspect_stop stop;
    twin_inspect_stop bounds_stop; /* after twin_inspection_bound() has failed */
    twin_place loop_place;         /* of a long loop that was running then; else its line is 0 */
    uint64_t operations;           /* that the checks were charged, up to their budget */
    uint64_t groups_run, groups;
    bool order_dependent; /* a value depends on the order in which work-items reach an atomic */
    twin_place order_place;

    /* After twin_inspection_bound(). The place is one where unsafe maths lets a device go outside
     * the bounds, by regrouping or a derived formula; its line is 0 if there is none. */
    twin_place relaxed_place;
    bool prints_exactly; /* every device makes the twin's calls of printf, with its arguments */

    bool in_batches;    /* it was interpreted in the faster way */
    bool is_compiled;   /* compiled checks have shown it clean. `operations` is then an estimate */
    bool suspects_only; /* only the groups that they suspected were interpreted, and have a fault */
    double seconds;
} twin_inspect_report;

/* Runs the checks. The launch is valid for the module's target and has a local size; its source is
 * not read. Module and launch must outlive the inspection. A kernel that is too large for it is
 * TWIN_ERR_UNSUPPORTED. */
twin_status twin_inspection_create(twin_inspection **out, const twin_module *module,
                                   const twin_launch *launch, const twin_inspect_options *options);
void twin_inspection_destroy(twin_inspection *inspection);

const twin_inspect_report *twin_inspection_report(const twin_inspection *inspection);

/* What the checks took or, if they were compiled, a generous guess of what interpreting them would.
 */
double twin_report_interpreter_seconds(const twin_inspect_report *report);

/* Whether the launch is proved to be as clean for another target, and to leave the same results
 * there. It can be only after compiled checks. */
bool twin_inspection_covers(const twin_inspection *inspection, const twin_module *other);

/* What the run left in one of the launch's memories. Valid until twin_inspection_bound(). */
const void *twin_inspection_memory(const twin_inspection *inspection, size_t memory);

/* After a complete run: the bytes of a memory that are still unset, or are copies of unset ones, as
 * in twin_memory. NULL if there are none. */
const uint8_t *twin_inspection_unset(const twin_inspection *inspection, size_t memory);

/* The last statement that stored to the watched byte. False if none did. */
bool twin_inspection_last_store(const twin_inspection *inspection, twin_fault_site *out);

/* Runs a complete launch again, carrying beside each value a bound on what a device may compute
 * instead. Whatever a fault can reach is left unchecked. Fails with TWIN_ERR_UNSUPPORTED past the
 * budget, TWIN_ERR_TIMEOUT or TWIN_ERR_MEMORY, and sets the report's `bounds_stop`.
 *
 * Unless `actual` is NULL, it has what a device left in each memory. The bounds of a large launch
 * then serve only to judge that, and are far quicker. */
twin_status twin_inspection_bound(twin_inspection *inspection, const void *const *actual);

/* A byte for each group, which is 0 if the twin's group writes to none of some bytes. `marks` has,
 * for each memory, NULL or a byte for each of its own, which is 1 for those. Gives NULL if that is
 * not known; only compiled bounds learn it. The caller frees the result. */
uint8_t *twin_inspection_writers(const twin_inspection *inspection, const uint8_t *const *marks);

/* After twin_inspection_bound(): judges what a device left in one memory. `nearest`, of the same
 * size, gets the device's bytes where they are allowed and the twin's elsewhere, so that comparing
 * the two gives just what is wrong. Padding is the caller's to skip. Unless `undecided` is NULL, it
 * has a byte for each of the memory's, and the first of each scalar gets a twin_undecided. */
twin_status twin_inspection_judge(const twin_inspection *inspection, size_t memory,
                                  const void *actual, void *nearest, uint8_t *undecided,
                                  twin_judgement *out);

/* For one byte's scalar, after twin_inspection_bound(). It allows all that twin_inspection_judge()
 * does, but for as many values as twin_inspection_unplaced_stores() gives. */
twin_allowance twin_inspection_allowance(const twin_inspection *inspection, size_t memory,
                                         uint64_t offset);
uint64_t twin_inspection_unplaced_stores(const twin_inspection *inspection, size_t memory);

/* Appends what is allowed at one byte's scalar: "exactly this", "0.99999 to 1.00001"... */
void twin_inspection_describe(const twin_inspection *inspection, size_t memory, uint64_t offset,
                              twin_text *out);

#endif
