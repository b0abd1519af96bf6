/* The head of a generated C file. */
#ifndef TWIN_EMU_EMIT_FILE_H
#define TWIN_EMU_EMIT_FILE_H

#include "emu/emit/writer.h"

/* The first appends the support headers that are the same for every instruction set. The second
 * appends the other headers that the written code needs. */
void twin_write_shared_support(twin_text *out);
void twin_write_isa_support(twin_c_writer *w);

/* Puts the support headers that the text from `start` on needs in front of it. */
void twin_write_head(twin_c_writer *w, size_t start);

#endif
