/* Works out what a kernel does from its IR. */
#ifndef TWIN_EMU_MODULE_FACTS_H
#define TWIN_EMU_MODULE_FACTS_H

#include "emu/emu.h"
#include "emu/front/options.h"
#include "emu/ir/ir.h"

/* `options` are those of the kernel's unit. What `out` points to is in `arena`; `scratch` may be
 * released afterwards. Both have their `escape` set. */
void twin_facts_find(twin_kernel_facts *out, twin_arena *arena, twin_arena *scratch,
                     const twin_ir_kernel *kernel, const twin_build_options *options,
                     const twin_profile *target);

#endif
