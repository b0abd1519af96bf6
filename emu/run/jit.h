/* Compiles C with the host's compiler and loads the result, through a cache on disk.
 * Safe in any number of threads and processes. */
#ifndef TWIN_EMU_RUN_JIT_H
#define TWIN_EMU_RUN_JIT_H

#include "core/status.h"

typedef struct twin_jit_library twin_jit_library;

/* Runs `cc`, or $CLTWIN_CC, with `flags` (which end in NULL) and those that make a shared library,
 * unless the cache has the result. The code may call libm and SLEEF. On failure *out is NULL and
 * the message holds the compiler's output. Two loads of one text may share its variables. */
twin_status twin_jit_load(twin_jit_library **out, const char *c_text, size_t length,
                          const char *const *flags);

/* Whether any twin can be compiled and loaded here. If not, the message says why. */
twin_status twin_jit_probe(void);

/* NULL where the library exports no such name. */
void *twin_jit_symbol(twin_jit_library *library, const char *name);

/* Accepts NULL. */
void twin_jit_unload(twin_jit_library *library);

#endif
