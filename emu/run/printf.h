/* OpenCL C's printf. */
#ifndef TWIN_EMU_RUN_PRINTF_H
#define TWIN_EMU_RUN_PRINTF_H

#include "core/text.h"

/* Appends what one call prints, whatever the locale. `words` are as PRINTF in emu/ir/ops.def has
 * them; the word of a %s is the host's address of a string. Returns 0, or -1 with nothing appended
 * for a bad format or too few words. */
int twin_printf_format(twin_text *out, const char *format, const uint64_t *words, uint32_t count);

#endif
