/* The head of a generated C file. */
#ifndef TWIN_EMU_EMIT_FILE_H
#define TWIN_EMU_EMIT_FILE_H

#include "emu/emit/writer.h"

/* Puts the support headers that the text from `start` on needs in front of it. `lanes` is the
 * work-items in one of its vectors, or 0 if it has none. */
void twin_write_head(twin_writer *w, size_t start, uint32_t lanes);

#endif
