/* The head of a generated C file. */
#ifndef TWIN_EMU_EMIT_FILE_H
#define TWIN_EMU_EMIT_FILE_H

#include "emu/emit/writer.h"

/* Append the support headers that are alike for every instruction set, and those of the others that
 * the writer's text needs. */
void twin_write_shared_support(twin_text *out);
void twin_write_isa_support(twin_c_writer *w);

/* Puts the support headers that the text from `start` on needs in front of it. */
void twin_write_head(twin_c_writer *w, size_t start);

#endif
