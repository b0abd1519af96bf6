/* Program binaries: source in a container. docs/driver.md gives the format. */
#ifndef TWIN_API_ICD_BINARY_H
#define TWIN_API_ICD_BINARY_H

#include "core/arena.h"
#include "core/launch.h"
#include "core/text.h"

/* A program's units are kept as a run of records, and linking joins such runs. */
void twin_icd_units_add(twin_text *units, const char *options, const twin_text *preprocessed);

/* The same for a unit that includes no file, as the program wrote it and with all of its options.
 */
void twin_icd_units_add_source(twin_text *units, const char *options, const char *text);

/* What `out` points to lies in `units` and in the arena. */
twin_status twin_icd_units_read(twin_source *out, twin_arena *arena, const twin_text *units);

typedef struct twin_icd_binary_info {
    uint32_t type;   /* a cl_program_binary_type */
    uint64_t target; /* a hash of the settings that preprocessing depends on */
} twin_icd_binary_info;

void twin_icd_binary_write(twin_text *out, twin_icd_binary_info info, const twin_text *units);

/* Whether it starts as one of cltwin's does. */
bool twin_icd_binary_is_own(const unsigned char *bytes, size_t size);

/* Appends its units. Refuses a binary that is damaged, or is not cltwin's. */
twin_status twin_icd_binary_read(const unsigned char *bytes, size_t size,
                                 twin_icd_binary_info *info, twin_text *units);

#endif
