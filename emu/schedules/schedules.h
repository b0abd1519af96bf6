/* Judges the output of a launch that depends on the order of atomics, by running it in many legal
 * schedules. What they all have in common must hold of a device's output too. */
#ifndef TWIN_EMU_SCHEDULES_SCHEDULES_H
#define TWIN_EMU_SCHEDULES_SCHEDULES_H

#include "emu/emu.h"

/* A column is one scalar of every element of a buffer: `out[].pos.x`. Each kind of invariant is
 * about facts that a column shows, or two columns do. The plainest come first. */
typedef enum twin_invariant_kind {
    TWIN_INVARIANT_VALUE,     /* a[i] */
    TWIN_INVARIANT_MULTISET,  /* the values of a */
    TWIN_INVARIANT_RANK,      /* the i-th least float of a, or of those with one value of b */
    TWIN_INVARIANT_RECORD,    /* the pairs of a[i] and b[i] */
    TWIN_INVARIANT_ROW,       /* the pairs of a[i] and b[k * i], where b is k times as long */
    TWIN_INVARIANT_NEIGHBOUR, /* the pairs of a[i] and a[i + 1] */
    TWIN_INVARIANT_PREFIX,    /* the values of a up to i */
    TWIN_INVARIANT_GATHER,    /* b[a[i]] */
    TWIN_INVARIANT_LINKED,    /* the indices, or the values of b, that links from i to a[i] join */
    TWIN_INVARIANT_LIST,      /* the same of the index a[i], where a third column has the links */
    TWIN_INVARIANT_TOTAL,     /* a total of a is constant, or linear in one of b */
    TWIN_INVARIANT_RANGE,     /* a[i] keeps to a range */
    TWIN_INVARIANT_ORDER      /* a search finds a schedule that gives the output */
} twin_invariant_kind;

/* One scalar in one of the launch's buffers. */
typedef struct twin_cell {
    size_t arg;
    uint64_t offset; /* in the argument */
    twin_scalar type;
} twin_cell;

typedef struct twin_broken_invariant {
    twin_invariant_kind kind;

    /* The first fact that breaks it: a cell of a, and perhaps one of b, with their values. */
    twin_cell cells[2];
    uint64_t bits[2];
    size_t cell_count;
    bool is_missing; /* the device lacks the fact, and the cells are of the twin's first schedule */
} twin_broken_invariant;

typedef enum twin_schedules_answer {
    TWIN_SCHEDULES_UNKNOWN,    /* too few could be run, or the kernel has a fault in one */
    TWIN_SCHEDULES_CONSISTENT, /* no invariant is broken */
    TWIN_SCHEDULES_BROKEN,
    TWIN_SCHEDULES_WITNESS /* a schedule gives just that output */
} twin_schedules_answer;

typedef struct twin_schedules_request {
    const twin_module *module;
    const twin_launch *launch;        /* in which the checks found no fault */
    const twin_tolerance *tolerances; /* by argument */
    const uint8_t *const *actual;     /* what the device left, by memory */
    uint64_t operations;              /* that the checks were charged */
    uint64_t budget;                  /* of operations, for the fewest schedules that will do */
    double deadline;

    /* Called for each cell that the answer rests on: those that break the invariant, or else
     * those that an invariant or a schedule accounts for. */
    void (*visit)(void *context, twin_cell cell);
    void *context;
} twin_schedules_request;

typedef struct twin_schedules_report {
    twin_schedules_answer answer;
    size_t count;   /* of schedules */
    bool has_fault; /* one of them goes out of bounds */
    twin_broken_invariant broken;
} twin_schedules_report;

/* The schedules are seeded and the budgets count operations, so the answer always repeats. */
twin_status twin_schedules_judge(const twin_schedules_request *request, twin_schedules_report *out);

#endif
