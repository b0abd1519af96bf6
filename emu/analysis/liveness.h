/* Over which stretch of a function each value and variable may be needed. */
#ifndef TWIN_EMU_ANALYSIS_LIVENESS_H
#define TWIN_EMU_ANALYSIS_LIVENESS_H

#include "emu/ir/ir.h"

/* Positions count instructions in the order of the text, from 1. Position 0 is before the body,
 * and the end of a loop has one of its own. */
typedef struct twin_span {
    uint32_t start, end;
} twin_span;

typedef struct twin_liveness {
    twin_span *extent;         /* by id: an instruction's position, and the last one inside it */
    twin_span *value;          /* by id: from where it is made to where it is last needed */
    twin_span *var;            /* by variable; `end` is 0 if it is never mentioned */
    uint32_t *uses;            /* by id */
    uint32_t *barriers_before; /* by position */
    uint32_t end;              /* past the last position */
} twin_liveness;

void twin_liveness_find(twin_liveness *out, twin_arena *arena, const twin_ir_func *func);

/* Whether a BARRIER or SUB_GROUP_BARRIER stands after the span's start and not after its end. */
bool twin_span_has_barrier(const twin_liveness *liveness, twin_span span);

#endif
