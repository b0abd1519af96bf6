/* Code for several instruction sets in one C file. Each has a section with its own copy of the
 * support headers, whose names get a letter so that they cannot clash. */
#ifndef TWIN_EMU_AHEAD_SECTION_H
#define TWIN_EMU_AHEAD_SECTION_H

#include "emu/emit/writer.h"
#include "emu/run/isa.h"

/* Starts a writer for the section's code. */
void twin_section_start(twin_c_writer *w, const twin_c_writer *outer, const twin_isa *isa);

/* Makes a section of what that writer has written from `start` on. The file must already have the
 * support headers that depend on no instruction set. */
void twin_section_finish(twin_c_writer *w, size_t start, const twin_isa *isa);

#endif
