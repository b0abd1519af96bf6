/* Running the preprocessor from a test. What a run returns lasts until the next one. */
#ifndef TWIN_TESTS_PREPROCESS_RUN_H
#define TWIN_TESTS_PREPROCESS_RUN_H

#include "emu/front/preprocess.h"

typedef struct pp_result {
    twin_status status;
    twin_arena arena;
    twin_lexicon lexicon;
    twin_tokens tokens;
    const twin_token *first; /* of the user's */
    twin_text log;
    twin_text spelled; /* the user's tokens, with one space between each two */
} pp_result;

/* A NULL `target` is the twin's own. */
const pp_result *pp_run_unit(const twin_source_unit *unit, const twin_profile *target);

/* The text is named k.cl. */
const pp_result *pp_run(const char *text, const char *options);

void pp_expect(const char *text, const char *options, const char *spelled);
void pp_expect_error(const char *text, const char *part_of_message);

/* A folder that goes when the test ends. */
const char *pp_folder(void);

/* Writes a file there, making its folders, and returns its path. */
const char *pp_write(const char *name, const char *text);

/* For TestSuite's `fini`. */
void pp_clean_up(void);

#endif
