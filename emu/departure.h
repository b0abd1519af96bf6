/* The first statement at which a device does what the specification does not allow. */
#ifndef TWIN_EMU_DEPARTURE_H
#define TWIN_EMU_DEPARTURE_H

#include "core/type.h"

typedef enum twin_departure_kind {
    TWIN_DEPARTURE_VALUE,  /* it assigns a wrong value */
    TWIN_DEPARTURE_BRANCH, /* it takes a condition the wrong way */
    TWIN_DEPARTURE_PATH,   /* it leaves a statement out, or runs another */
    TWIN_DEPARTURE_STORE,  /* no record shows the fault: this is where the twin stores the value */
    TWIN_DEPARTURE_KIND_COUNT
} twin_departure_kind;

/* A variant of the statement that gives the device's bits. */
typedef enum twin_departure_cause {
    TWIN_CAUSE_UNKNOWN,
    TWIN_CAUSE_NO_EFFECT,
    TWIN_CAUSE_FUSED,
    TWIN_CAUSE_REGROUPED_SUM,
    TWIN_CAUSE_REGROUPED_PRODUCT,
    TWIN_CAUSE_32_BITS,
    TWIN_CAUSE_16_BITS,
    TWIN_CAUSE_FLUSHED,
    TWIN_CAUSE_COUNT
} twin_departure_cause;

/* A scalar that a statement reads or assigns, or a condition. */
typedef struct twin_traced_value {
    twin_place place;
    const char *name; /* as the source spells it */
    const char *type, *value;
} twin_traced_value;

typedef struct twin_departure {
    twin_departure_kind kind;
    twin_place place;
    const char *function, *statement;
    uint64_t work_item[3], group[3]; /* ids, the first of them global */
    uint64_t iteration;              /* of the innermost loop, from 1; 0 outside any */

    /* All NULL for a STORE. For a PATH, the two values say where each side goes next. */
    const char *name, *type;
    const char *reference, *actual; /* the twin's, from the device's operands; and the device's */
    const char *allowed;            /* "0.99 to 1.01"; NULL where only the twin's is */
    twin_departure_cause cause;

    const twin_traced_value *operands;
    size_t operand_count;
    const twin_traced_value *steps; /* what the work-item did just before, on the device */
    size_t step_count;

    bool is_after_loop; /* its loop had no records, so the values are those at the loop's end */
    bool is_repeat;     /* the recorded run gave the first run's bits */
} twin_departure;

#endif
