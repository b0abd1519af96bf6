/* What the rest of emu/ may see of a module. */
#ifndef TWIN_EMU_MODULE_MODULE_H
#define TWIN_EMU_MODULE_MODULE_H

#include "emu/emu.h"
#include "emu/front/options.h"
#include "emu/ir/ir.h"

/* Never changed once the module is in use. Its kernels are numbered as the module's are. */
const twin_ir_module *twin_module_ir(const twin_module *module);

const struct twin_tokens *twin_module_tokens(const twin_module *module, size_t unit);

/* The profile that the module was made for. */
const twin_profile *twin_module_target(const twin_module *module);

/* Works out what a kernel does. `options` are those of its unit. What `out` points to is in
 * `arena`; `scratch` may be released afterwards. Both have their `escape` set. */
void twin_facts_find(twin_kernel_facts *out, twin_arena *arena, twin_arena *scratch,
                     const twin_ir_kernel *kernel, const twin_build_options *options,
                     const twin_profile *target);

#endif
