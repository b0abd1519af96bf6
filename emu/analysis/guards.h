/* Finds what is done only because of a value that an atomic returned.
 *   if (atomic_inc(done) == groups - 1) { *done = 0; } */
#ifndef TWIN_EMU_ANALYSIS_GUARDS_H
#define TWIN_EMU_ANALYSIS_GUARDS_H

#include "emu/ir/ir.h"

/* By id: whether an instruction may be so guarded. For an arena whose `escape` is set. */
const bool *twin_guards_find(twin_arena *arena, const twin_ir_func *func);

#endif
