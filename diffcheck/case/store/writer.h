/* What the parts that store a case share. A failure jumps to the arena's `escape`. */
#ifndef TWIN_DIFFCHECK_STORE_WRITER_H
#define TWIN_DIFFCHECK_STORE_WRITER_H

#include "core/datum.h"
#include "diffcheck/case/store.h"

typedef struct twin_case_writer {
    const twin_store_request *request;
    const twin_store_target *target;
    twin_arena arena;
    twin_text json;
    twin_source_file *files;
    size_t file_count;
} twin_case_writer;

/* Appends a JSON string. */
void twin_store_string(twin_case_writer *writer, const char *text);
void twin_store_number(twin_case_writer *writer, twin_datum number, twin_scalar type);
void twin_store_sizes(twin_case_writer *writer, const uint64_t *sizes, size_t count);

/* Adds the file NAME`suffix`, whose bytes are borrowed, and gives its path from the case. */
const char *twin_store_file(twin_case_writer *writer, const char *suffix, const void *bytes,
                            size_t size);

/* Appends the value of one of the launch's arguments. */
void twin_store_argument(twin_case_writer *writer, size_t index);

#endif
