/* Source text as the lexer reads it, and the way back from a position to a file and line. */
#ifndef TWIN_EMU_FRONT_INPUT_H
#define TWIN_EMU_FRONT_INPUT_H

#include "core/launch.h"
#include "emu/front/token.h"

/* From `offset` on, the text counts as `file`, and the line that holds `offset` as `line`. */
typedef struct twin_line_mark {
    uint32_t offset, line_index;
    const char *file;
    uint32_t line;
} twin_line_mark;

/* One reading of some text: a header that is included twice has two. */
typedef struct twin_input {
    const char *text; /* after phases 1 and 2 of C99 5.1.1.2; its only NUL ends it */
    uint32_t length;
    uint32_t *line_starts; /* a spliced line still starts here, with no newline before it */
    size_t line_count;
    twin_line_mark *parts; /* the files that were joined */
    size_t part_count;

    twin_pos base;         /* of the first byte */
    twin_line_mark *marks; /* from #line */
    size_t mark_count;
    bool builtin;
} twin_input;

/* Joins and cleans the files, of which there is at least one and under 4 GiB in all. Line endings
 * become '\n'; byte-order marks, line splices and trailing NULs go; trigraphs are replaced. */
void twin_input_read(twin_input *out, twin_arena *arena, const twin_source_file *files,
                     size_t count);

/* The position that the next input would start at. */
twin_pos twin_input_next_base(const twin_lexicon *lexicon);

/* Gives positions to a copy of what twin_input_read() made. */
twin_input *twin_input_add(twin_lexicon *lexicon, const twin_input *text, bool builtin);

/* #line: `offset` lies past every earlier mark. */
void twin_input_mark(twin_input *input, twin_arena *arena, uint32_t offset, const char *file,
                     uint32_t line);

/* The name that the file holding `offset` was read under, whatever #line says. */
const char *twin_input_file(const twin_input *input, uint32_t offset);

/* __LINE__, which as on a device counts straight through joined files. */
uint32_t twin_pos_joined_line(const twin_lexicon *lexicon, twin_pos pos);

#endif
