/* A source tree as the scan sees it: words, and the functions and macros among them. Everything is
 * in the scan's arena, and a failure leaves through its `escape`. */
#ifndef TWIN_DIFFCHECK_SCAN_TREE_H
#define TWIN_DIFFCHECK_SCAN_TREE_H

#include "core/map.h"
#include "diffcheck/scan/scan.h"

typedef struct twin_routine twin_routine;

typedef struct twin_scan_name {
    const char *text;
    twin_routine **routines; /* all that have this name, in any file */
    size_t routine_count;
} twin_scan_name;

enum {
    TWIN_WORD_NAME = 'a',
    TWIN_WORD_NUMBER = '0',
    TWIN_WORD_PASTE = 'p' /* ## */
};

typedef struct twin_word {
    char mark;            /* one of the above, or a punctuator's character */
    twin_scan_name *name; /* the spelling of a name or a number */
    uint32_t line;
    uint32_t span; /* of an opening bracket: the words up to its partner, or else to the last */
} twin_word;

typedef struct twin_words {
    twin_word *begin, *end;
} twin_words;

typedef struct twin_scan_file {
    const char *path;
    twin_words code;       /* all but its directives */
    const char **includes; /* without their folders */
    size_t include_count;
} twin_scan_file;

/* A function or a macro. */
struct twin_routine {
    twin_scan_name *name;
    const twin_scan_file *file;
    uint32_t line;
    bool is_macro, takes_arguments;
    twin_words head; /* of a function: what comes before its name */
    twin_words *params;
    size_t param_count;
    twin_words body;
};

struct twin_scan {
    twin_arena arena;
    twin_map names;
    twin_scan_file **files;
    size_t file_count;
    twin_routine **functions;
    size_t function_count;
    size_t expanded_words;
    twin_map summaries;
};

twin_scan_name *twin_scan_intern(twin_scan *scan, const char *text, size_t length);

/* Whether a word, which may be `within.end`, is that name or has that mark. */
bool twin_word_is(twin_words within, const twin_word *word, const char *name);
bool twin_word_has_mark(twin_words within, const twin_word *word, char mark);

/* The word after this one, or after its partner. */
twin_word *twin_word_skip(twin_words within, twin_word *word);

/* What a bracket holds. */
twin_words twin_word_inside(twin_words within, twin_word *bracket);

/* Sets each `span`. */
void twin_words_pair(twin_arena *arena, twin_words words);

/* The items between commas. */
twin_words *twin_words_split(twin_arena *arena, twin_words list, size_t *count);

/* Fills in the file, and defines its macros. With `in_strings`, quotes count as spaces. */
void twin_scan_read(twin_scan *scan, twin_scan_file *file, const char *text, size_t length,
                    bool in_strings);

void twin_scan_define(twin_scan *scan, const twin_routine *routine);

/* Defines the functions of a file, with those that its uses of macros make. */
void twin_scan_find_functions(twin_scan *scan, const twin_scan_file *file);

/* How well a routine fits a use of its name in `from`: only the nearest are meant. */
unsigned twin_routine_nearness(const twin_routine *routine, const twin_scan_file *from);
unsigned twin_name_nearness(const twin_scan_name *name, const twin_scan_file *from);

/* Whether a word is one of `names`, which end in NULL, or a macro that may give one. */
bool twin_word_means(const twin_word *word, const char *const *names);

bool twin_routine_is_kernel(const twin_routine *routine);

/* The address spaces that something may be in: a set of these. */
enum {
    TWIN_MAY_BE_LOCAL = 1,
    TWIN_MAY_BE_ELSEWHERE = 2,
    TWIN_MAY_BE_ANYWHERE = 3
};

/* A routine as it is called. */
typedef struct twin_scan_call {
    const twin_routine *routine;
    const uint8_t *spaces; /* of each argument */
} twin_scan_call;

/* What the qualifiers among some words say; 0 if there are none. */
uint8_t twin_words_space(twin_words words);

/* Where an expression of the routine's points. */
uint8_t twin_expression_space(const twin_scan_call *call, twin_words expression);

/* Whether some words of the routine, or the declarations of their names, have to do with floats. */
bool twin_words_use_floats(const twin_routine *routine, twin_words words);

/* Puts the kernel's first use of each idiom into `uses`; one with no place is absent. */
void twin_scan_kernel(twin_scan *scan, const twin_routine *kernel,
                      twin_idiom_use uses[TWIN_IDIOM_COUNT]);

#endif
