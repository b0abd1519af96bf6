/* The host's processor, and how twins are compiled for it. */
#ifndef TWIN_EMU_RUN_HOST_H
#define TWIN_EMU_RUN_HOST_H

#include "emu/run/jit.h"

typedef struct twin_isa twin_isa;

/* The best that the processor has, or the lesser one that $CLTWIN_ISA names. */
twin_status twin_isa_choose(const twin_isa **out);

/* How many floats its widest vector holds. */
uint32_t twin_isa_lanes(const twin_isa *isa);

twin_status twin_isa_compile(twin_jit_library **out, const twin_isa *isa, const char *c_text,
                             size_t length);

#endif
