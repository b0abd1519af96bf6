/* A source tree as the scan sees it: tokens, and the functions and macros among them. Everything is
 * in the scan's arena, and a failure leaves through its `escape`. */
#ifndef TWIN_DIFFCHECK_SCAN_TREE_H
#define TWIN_DIFFCHECK_SCAN_TREE_H

#include "diffcheck/scan/scan.h"
#include "emu/front/token.h"

typedef struct twin_scan_routine twin_scan_routine;

typedef struct twin_scan_name {
    const char *text;
    twin_scan_routine **routines; /* all that have this name, in any file */
    size_t routine_count;

    /* For idioms.c: its traits as a word, and as a variable of the call that `owner` stands for. */
    bool has_traits;
    unsigned traits, variable;
    const void *owner;
} twin_scan_name;

enum {
    TWIN_SCAN_WORD = 'a',  /* a name or a number */
    TWIN_SCAN_PASTE = 'p', /* ## */
    TWIN_SCAN_OTHER = '?'
};

/* A token of kind 0 follows the last of a file, a macro or an expansion. */
typedef struct twin_scan_token {
    char kind;      /* one of the above, or the first character of a punctuator */
    uint8_t traits; /* for idioms.c */
    twin_pos at;
    twin_scan_name *name;          /* of a word */
    struct twin_scan_token *close; /* an opening bracket's partner; else the token itself */
} twin_scan_token;

typedef struct twin_scan_tokens {
    twin_scan_token *begin, *end;
} twin_scan_tokens;

typedef struct twin_scan_file {
    const char *path;
    twin_scan_tokens code; /* all but its directives */
    const char **includes; /* without their folders */
    size_t include_count;
} twin_scan_file;

/* A function or a macro. */
struct twin_scan_routine {
    const twin_scan_token *title; /* its name */
    const twin_scan_file *file;
    bool is_macro, takes_arguments;
    twin_scan_tokens head; /* of a function: what comes before its name */
    twin_scan_tokens *params;
    size_t param_count;
    twin_scan_tokens body;
};

struct twin_scan {
    twin_arena *arena;
    twin_lexicon lexicon;
    twin_scan_file **files;
    size_t file_count;
    twin_scan_routine **functions;
    size_t function_count;
    size_t expanded_tokens;
    twin_map summaries;
};

twin_scan_name *twin_scan_intern(twin_scan *scan, const char *text, size_t length);

/* Ends an array that TWIN_PUSH() made, and pairs its brackets. */
twin_scan_tokens twin_scan_pair(twin_arena *arena, twin_scan_token *tokens, size_t count);

bool twin_scan_is(const twin_scan_token *token, const char *word);

/* The token after this one, or after its partner. */
twin_scan_token *twin_scan_skip(const twin_scan_token *token);

/* The items between the commas inside a bracket. */
twin_scan_tokens *twin_scan_split(twin_arena *arena, twin_scan_token *bracket, size_t *count);

void twin_scan_define(twin_scan *scan, const twin_scan_routine *routine);

/* Defines the functions of a file, with those that its uses of macros make. */
void twin_scan_find_functions(twin_scan *scan, const twin_scan_file *file);

/* The routines that a word may stand for in a file, up to a NULL. */
twin_scan_routine **twin_scan_resolve(twin_scan *scan, const twin_scan_token *use,
                                      const twin_scan_file *from);

#endif
