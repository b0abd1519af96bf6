/* The head of a generated C file. */
#ifndef TWIN_EMU_EMIT_FILE_H
#define TWIN_EMU_EMIT_FILE_H

#include "emu/emit/writer.h"

/* Puts the support headers that the text from `start` on needs in front of it. */
void twin_write_head(twin_writer *w, size_t start);

#endif
