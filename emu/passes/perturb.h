/* A variant of a program with randomly perturbed arithmetic. The arena has its `escape` set. */
#ifndef TWIN_EMU_PASSES_PERTURB_H
#define TWIN_EMU_PASSES_PERTURB_H

#include "emu/ir/freedom.h"

/* Each kernel of the copy takes one more argument: see twin_perturbation_seed(). */
const twin_ir_module *twin_pass_perturb(twin_arena *arena, const twin_ir_module *module,
                                        twin_freedom freedom);

#endif
