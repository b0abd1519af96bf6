/* Code for several instruction sets in one C file. Each has a section with its own copy of the
 * support headers, whose names get a letter so that they cannot clash. */
#ifndef TWIN_EMU_EMIT_SECTION_H
#define TWIN_EMU_EMIT_SECTION_H

#include "emu/emit/writer.h"

typedef struct twin_section {
    const char *name;
    uint32_t lanes;
    const char *letter;
    const char *features; /* as the attribute `target` takes them */
    const char *macros;   /* that a compiler defines for those, separated by spaces */
} twin_section;

/* Those beyond baseline x86-64, numbered as tw_isa_best() has them, less 1. */
extern const twin_section twin_sections[2];

/* Starts a writer for the section's code. */
void twin_section_start(twin_c_writer *w, const twin_c_writer *outer, const twin_section *section);

/* Makes a section of what that writer has written from `start` on. The file must already have the
 * support headers that depend on no instruction set. */
void twin_section_finish(twin_c_writer *w, size_t start, const twin_section *section);

#endif
