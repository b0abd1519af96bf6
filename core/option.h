/* OpenCL build options as words, with their quoting. */
#ifndef TWIN_CORE_OPTION_H
#define TWIN_CORE_OPTION_H

#include "core/text.h"

typedef struct twin_option_reader {
    const char *next;
    char *store; /* has room for all the words */
    bool unclosed;
} twin_option_reader;

/* For an arena whose `escape` is set. */
twin_option_reader twin_option_reader_of(twin_arena *arena, const char *options);

/* The next word without its quotes, or NULL at the end. */
char *twin_option_read(twin_option_reader *reader);

/* Appends a word, quoted if it has to be. */
void twin_option_write(twin_text *out, const char *word);

/* What gives a program the library's twin_index, of 32 or 64 bits. */
const char *twin_index_options(uint32_t bits);

/* Appends `options`, with `write` appending each folder of a -I in place of its old spelling. */
twin_status twin_option_rewrite_folders(twin_text *out, const char *options,
                                        twin_status (*write)(void *context, const char *folder,
                                                             twin_text *out),
                                        void *context);

#endif
