/* A source tree as the scan sees it: tokens, and the functions and macros among them. Everything is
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
    TWIN_RAW_NAME = 'a',
    TWIN_RAW_NUMBER = '0',
    TWIN_RAW_PASTE = 'p' /* ## */
};

typedef struct twin_raw_token {
    char kind;            /* one of the above, or a punctuator's character */
    twin_scan_name *name; /* the spelling of a name or a number */
    uint32_t line;
    uint32_t span; /* of an opening bracket: the tokens up to its partner, or else to the last */
} twin_raw_token;

typedef struct twin_raw_tokens {
    twin_raw_token *begin, *end;
} twin_raw_tokens;

typedef struct twin_scan_file {
    const char *path;
    twin_raw_tokens code;  /* all but its directives */
    const char **includes; /* without their folders */
    size_t include_count;
} twin_scan_file;

/* A function or a macro. */
struct twin_routine {
    twin_scan_name *name;
    const twin_scan_file *file;
    uint32_t line;
    bool is_macro, takes_arguments;
    twin_raw_tokens head; /* of a function: what comes before its name */
    twin_raw_tokens *params;
    size_t param_count;
    twin_raw_tokens body;
};

struct twin_scan {
    twin_arena *arena;
    twin_map names;
    twin_scan_file **files;
    size_t file_count;
    twin_routine **functions;
    size_t function_count;
    size_t expanded_tokens;
    twin_map summaries;
};

twin_scan_name *twin_scan_intern(twin_scan *scan, const char *text, size_t length);

/* Whether a token, which may be `within.end`, is that name or has that kind. */
bool twin_raw_token_is(twin_raw_tokens within, const twin_raw_token *token, const char *name);
bool twin_raw_token_has_kind(twin_raw_tokens within, const twin_raw_token *token, char kind);

/* The token after this one, or after its partner. */
twin_raw_token *twin_raw_token_skip(twin_raw_tokens within, twin_raw_token *token);

/* What a bracket holds. */
twin_raw_tokens twin_raw_token_inside(twin_raw_tokens within, twin_raw_token *bracket);

/* Sets each `span`. */
void twin_raw_tokens_pair(twin_arena *arena, twin_raw_tokens tokens);

/* The items between commas. */
twin_raw_tokens *twin_raw_tokens_split(twin_arena *arena, twin_raw_tokens list, size_t *count);

/* Fills in the file, and defines its macros. With `in_strings`, quotes count as spaces. */
void twin_scan_read(twin_scan *scan, twin_scan_file *file, const char *text, size_t length,
                    bool in_strings);

void twin_scan_define(twin_scan *scan, const twin_routine *routine);

/* Defines the functions of a file, with those that its uses of macros make. */
void twin_scan_find_functions(twin_scan *scan, const twin_scan_file *file);

/* How well a routine fits a use of its name in `from`: only the nearest are meant. */
unsigned twin_routine_nearness(const twin_routine *routine, const twin_scan_file *from);
unsigned twin_name_nearness(const twin_scan_name *name, const twin_scan_file *from);

/* Whether a token is one of `names`, which end in NULL, or a macro that may give one. A
 * name that ends in `*` is a prefix. */
bool twin_raw_token_means(const twin_raw_token *token, const char *const *names);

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

/* What the qualifiers among some tokens say; 0 if there are none. */
uint8_t twin_raw_tokens_space(twin_raw_tokens tokens);

/* Where an expression of the routine's points. */
uint8_t twin_expression_space(const twin_scan_call *call, twin_raw_tokens expression);

/* Whether an expression of the routine's mentions a floating-point type, or names a variable that
 * is declared with one or assigned from one. */
bool twin_raw_tokens_use_floats(const twin_routine *routine, twin_raw_tokens tokens);

#endif
