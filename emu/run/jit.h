/* Compiles C with the host's compiler and loads the result, through a cache on disk.
 * Safe in any number of threads and processes. */
#ifndef TWIN_EMU_RUN_JIT_H
#define TWIN_EMU_RUN_JIT_H

#include "core/arena.h"
#include "core/os/library.h"
#include "core/text.h"

/* Runs `cc`, or $CLTWIN_CC, with `flags` (which end in NULL) and those that make a shared library,
 * unless the cache has the result. The code may call libm and SLEEF. On failure *out is NULL and
 * the message holds the compiler's output. Two loads of one text may share its variables.
 * If the cache cannot be used, the cause is appended to `why_uncached`, which may be NULL. */
twin_status twin_jit_load(twin_library **out, const char *c_text, size_t length,
                          const char *const *flags, twin_text *why_uncached);

/* Removes what compilations that were killed have left in the cache. */
void twin_jit_sweep(twin_arena *arena);

#endif
