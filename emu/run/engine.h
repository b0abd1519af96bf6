/* What a program needs of the file that gets its kernels' code. */
#ifndef TWIN_EMU_RUN_ENGINE_H
#define TWIN_EMU_RUN_ENGINE_H

#include "emu/run/program.h"

/* The only engine that $CLTWIN_ENGINE allows, or TWIN_ENGINE_NONE if it is not set. */
twin_status twin_engine_choose(twin_engine *out);

/* Unloads the code of one kernel's list. */
void twin_variants_release(struct twin_variant *variants);

#endif
