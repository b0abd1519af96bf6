/* Where a kernel's pointers, and the old values that its atomics give, can go. */
#ifndef TWIN_EMU_ANALYSIS_ESCAPE_H
#define TWIN_EMU_ANALYSIS_ESCAPE_H

#include "emu/analysis/reach.h"

typedef struct twin_escapes {
    uint64_t only_read; /* bit i: nothing can be written through the entry's parameter i */
    bool uses_old_values;
} twin_escapes;

/* Errs on the safe side: a pointer that is stored or made an integer counts as written. For an
 * arena whose `escape` is set. */
twin_escapes twin_escapes_find(twin_arena *arena, const twin_reach *reach);

#endif
