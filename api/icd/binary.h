/* Program binaries: preprocessed source in a container. docs/driver.md gives the format. */
#ifndef TWIN_API_ICD_BINARY_H
#define TWIN_API_ICD_BINARY_H

#include "api/icd/object.h"
#include "core/arena.h"
#include "core/launch.h"
#include "core/text.h"

/* A program's units are kept as a run of records, and linking joins such runs. */
void twin_icd_units_add(twin_text *units, const char *options, const twin_text *preprocessed);

/* What `out` points to lies in `units` and in the arena. */
twin_status twin_icd_units_read(twin_source *out, twin_arena *arena, const twin_text *units);

void twin_icd_binary_write(twin_text *out, cl_program_binary_type type, const twin_text *units);

/* Refuses a binary that is damaged, or was made for a device that sees source differently. */
twin_status twin_icd_binary_read(const unsigned char *bytes, size_t size,
                                 cl_program_binary_type *type, twin_text *units);

#endif
