/* Value ranges. */
#ifndef TWIN_EMU_ANALYSIS_RANGES_H
#define TWIN_EMU_ANALYSIS_RANGES_H

#include "emu/ir/ir.h"

/* The most that an I32 can be, taken as unsigned. It need not hold in a lane with no work-item. */
uint64_t twin_value_maximum(const twin_ir_inst *value);

#endif
