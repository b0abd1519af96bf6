/* What the rest of emu/ may see of a module. */
#ifndef TWIN_EMU_MODULE_MODULE_H
#define TWIN_EMU_MODULE_MODULE_H

#include "emu/emu.h"
#include "emu/ir/ir.h"

/* Never changed after twin_module_create(). Its kernels are numbered as the module's are. */
const twin_ir_module *twin_module_ir(const twin_module *module);

/* The profile that the module was made for. */
const struct twin_tokens *twin_module_tokens(const twin_module *module, size_t unit);
const struct twin_lexicon *twin_module_lexicon(const twin_module *module, size_t unit);
const twin_profile *twin_module_target(const twin_module *module);

#endif
