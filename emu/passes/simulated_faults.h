/* The faults that are planted in a program's IR. Every arena here has its `escape` set. */
#ifndef TWIN_EMU_PASSES_SIMULATED_FAULTS_H
#define TWIN_EMU_PASSES_SIMULATED_FAULTS_H

#include "emu/analysis/cas.h"
#include "emu/emu.h"

/* A copy of the module with the fault in it, or the module itself for a fault of another kind. */
const twin_ir_module *twin_defect_plant(twin_arena *arena, const twin_ir_module *module,
                                        twin_defect fault);

/* Plants TWIN_DEFECT_LOCAL_CAS in a kernel's entry, into which all that swaps has been inlined. */
void twin_defect_plant_local_cas(twin_arena *arena, twin_ir_func *entry,
                                 const twin_signature *signature, const twin_cas_facts *facts);

#endif
