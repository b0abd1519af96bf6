/* What the parts of the preprocessor share. */
#ifndef TWIN_EMU_FRONT_PP_PP_H
#define TWIN_EMU_FRONT_PP_PP_H

#include "core/map.h"
#include "emu/front/input.h"
#include "emu/front/preprocess.h"

/* Bits of twin_name's `marks`. */
enum {
    TWIN_MARK_DEFINED = 1,    /* it is or was a macro */
    TWIN_MARK_TESTED = 2,     /* it is among the undefined names */
    TWIN_MARK_PREDEFINED = 4, /* it is still the macro that the target or prelude.h made */
    TWIN_MARK_PARAM_SHIFT = 8 /* while a #define is read: a parameter's index + 1 */
};

/* Kinds of token found only in a macro's body. */
enum {
    TWIN_PP_PARAM = TWIN_TOKEN_KIND_COUNT, /* `length` is the parameter's index */
    TWIN_PP_STRINGIFY,
    TWIN_PP_PASTE,
    TWIN_PP_VA_OPT /* the next `length` tokens are what stood between its parentheses */
};

typedef struct twin_lexer {
    twin_diag *diag;
    const char *text; /* ends in a NUL */
    const char *next;
    twin_pos base;     /* of `text`; or, where `made` is set, of everything in it */
    bool made;         /* the text is no input's: it came from ## or _Pragma */
    bool in_directive; /* a newline gives TWIN_TOKEN_END, and stays unread */
    uint8_t flags;     /* of the next token, so far */
} twin_lexer;

typedef struct twin_pp twin_pp;

/* Turns the name of a macro such as __LINE__ into its value. */
typedef void twin_pp_compute(twin_pp *pp, twin_token *token);

typedef struct twin_macro {
    const twin_token *body;
    uint32_t body_count;
    uint32_t param_count; /* with the variadic one */
    bool is_function, is_variadic;
    bool is_plain;  /* its body is used as it stands */
    bool is_active; /* it is being rescanned */
    bool in_prelude;
    twin_pos at;
    twin_pp_compute *compute;
} twin_macro;

typedef struct twin_token_list {
    twin_token *items;
    size_t count, capacity;
    struct twin_token_list *next_spare;
} twin_token_list;

/* Tokens that are read before the file goes on. */
typedef struct twin_pp_context {
    const twin_token *next, *end;
    twin_macro *macro;        /* NULL for a fence: a list that is expanded alone, and then ends */
    twin_token_list *list;    /* to give back afterwards, or NULL */
    twin_pos use_at, use_end; /* unless 0, every token's `at` and `end` */
    uint8_t spacing;          /* owed to what follows, by empty arguments at the end */
} twin_pp_context;

/* A macro's argument, as ranges of its call's two lists. */
typedef struct twin_pp_arg {
    size_t start, count;
    size_t expanded_start, expanded_count;
    bool is_expanded;
} twin_pp_arg;

/* One use of a macro. */
typedef struct twin_pp_call {
    const twin_token *name;
    const twin_macro *macro;
    twin_token_list *raw, *expanded;
    size_t first_arg; /* in the preprocessor's `args` */
    bool rest_omitted;
    twin_pos end; /* of the use; the body's tokens carry it, for __LINE__ */
} twin_pp_call;

typedef struct twin_pp_header {
    twin_source_file source;
    twin_input text;
    bool once;
} twin_pp_header;

typedef struct twin_pp_file {
    twin_lexer lexer;
    twin_input *input;
    twin_pp_header *header; /* NULL unless it was included */
    const char *name;       /* of a header, as in twin_included */
    struct twin_pp_file *includer;
    unsigned depth;
    size_t outer_conditions;
    size_t next_folder; /* where #include_next starts looking */
} twin_pp_file;

/* An open #if. */
typedef struct twin_pp_condition {
    twin_pos at;
    bool taken, in_else;
} twin_pp_condition;

typedef enum twin_pp_stage {
    TWIN_PP_TARGET,
    TWIN_PP_PRELUDE,
    TWIN_PP_OPTIONS,
    TWIN_PP_PROGRAM
} twin_pp_stage;

struct twin_pp {
    twin_arena *arena;
    twin_lexicon *lexicon;
    twin_diag *diag;
    const twin_source_unit *unit; /* NULL for the built-in library */
    const twin_build_options *options;
    const twin_profile *target;
    twin_tokens *out;
    twin_pp_stage stage;
    bool holds_values; /* see twin_pp_is_held() */

    twin_pp_file *file;
    twin_map headers, header_names;
    size_t include_count;
    twin_pp_condition *conditions;
    size_t condition_count;

    twin_pp_context *contexts;
    size_t context_count, context_capacity;
    twin_pp_arg *args;
    size_t arg_count, arg_capacity;
    twin_token_list *spare_lists;
    unsigned fence_depth;
    uint8_t pending_flags;       /* a replaced name's spacing, for the token that comes next */
    twin_pos use_begin, use_end; /* of the outermost macro use, as far as it has been read */
    size_t work, use_work;       /* tokens handled by expansion: in all, and for that use */
    size_t list_capacity, made_bytes;

    uint32_t counter;
    uint32_t pack;
    struct twin_pp_saved *saved_packs;
    twin_map saved_macros;
    twin_map builtin_names; /* for __has_builtin; empty until it is asked */
    twin_name *va_args, *va_opt, *pragma_operator;
};

static inline bool twin_pp_is(const twin_token *token, const twin_name *name)
{
    return token->kind == TWIN_TOKEN_NAME && token->name == name;
}

/* For an outline, a macro such as M_PI is left until it reaches the output, where its name is
 * noted.
 */
static inline bool twin_pp_is_held(const twin_pp *pp, const twin_macro *macro)
{
    return pp->holds_values && macro->in_prelude && !macro->is_function &&
           !pp->file->lexer.in_directive;
}

/* lex.c */
void twin_lex_token(twin_lexer *lexer, twin_token *out);
/* The first character of the next token, or NUL or a newline where TWIN_TOKEN_END comes next. */
char twin_lex_peek(twin_lexer *lexer);
/* Moves to the newline that ends this line, or to the end, without making tokens. */
void twin_lex_skip_line(twin_lexer *lexer);
/* From the end of a line, moves past the # of the next directive. False at the end of the text. */
bool twin_lex_find_directive(twin_lexer *lexer);

/* list.c: lists of tokens, and text made from them. */
twin_token_list *twin_pp_list_take(twin_pp *pp);
void twin_pp_list_give(twin_pp *pp, twin_token_list *list);
void twin_pp_list_reserve(twin_pp *pp, twin_token_list *list, size_t more, twin_pos at);
void twin_pp_list_append(twin_pp *pp, twin_token_list *list, const twin_token *items, size_t count);
bool twin_pp_is_word(const twin_token *token, const char *word);
char *twin_pp_make_text(twin_pp *pp, size_t length, twin_pos at);
/* With a space where there was any. `quoted` makes it a string literal, as # does. */
char *twin_pp_spell(twin_pp *pp, const twin_token *items, size_t count, bool quoted);
/* What a string literal stands for. */
char *twin_pp_unquote(twin_pp *pp, const twin_token *string);

/* Room for the next token, not yet counted. Making a token in place is much faster than copying one
 * that has just been written. */
static inline twin_token *twin_pp_list_next(twin_pp *pp, twin_token_list *list)
{
    if (list->count == list->capacity) {
        twin_pp_list_reserve(pp, list, 1, list->count ? list->items[list->count - 1].at : 0);
    }
    return &list->items[list->count];
}

static inline void twin_pp_list_add(twin_pp *pp, twin_token_list *list, const twin_token *token)
{
    *twin_pp_list_next(pp, list) = *token;
    list->count++;
}

/* expand.c. Reading gives TWIN_TOKEN_END at a fence, and at the end of the outermost file. */
void twin_pp_read_raw(twin_pp *pp, twin_token *out);
void twin_pp_read(twin_pp *pp, twin_token *out);
void twin_pp_fence_open(twin_pp *pp, const twin_token *items, size_t count, twin_pos at);
void twin_pp_fence_close(twin_pp *pp);
void twin_pp_expand_into(twin_pp *pp, twin_token_list *out, const twin_token *items, size_t count);
void twin_pp_count_work(twin_pp *pp, size_t tokens, twin_pos at);

/* substitute.c: a macro's body with its arguments put in. Returns its context's `spacing`. */
uint8_t twin_pp_substitute(twin_pp *pp, const twin_pp_call *call, twin_token_list *out);

/* define.c: #define and #undef. */
void twin_pp_define(twin_pp *pp, const twin_token *directive);
void twin_pp_undefine(twin_pp *pp, const twin_token *directive);
twin_name *twin_pp_read_macro_name(twin_pp *pp, const twin_token *directive);

/* directive.c. Reading obeys directives, and gives only a pragma's token for them. */
void twin_pp_read_file(twin_pp *pp, twin_token *out);
twin_token_list *twin_pp_read_line(twin_pp *pp);
twin_token_list *twin_pp_read_expanded_line(twin_pp *pp);

/* evaluate.c: the rest of an #if line, and whether a name that it tests is a macro. */
bool twin_pp_evaluate(twin_pp *pp, const twin_token *directive);
bool twin_pp_test_defined(twin_pp *pp, twin_name *name);

/* include.c */
void twin_pp_open_files(twin_pp *pp, const twin_source_file *files, size_t count);
void twin_pp_include(twin_pp *pp, const twin_token *directive);
bool twin_pp_has_include(twin_pp *pp, const twin_token *keyword, const twin_token_list *operand);

/* pragma.c. Each obeys a pragma, and says whether it made `token` one for the parser. */
bool twin_pp_pragma_directive(twin_pp *pp, twin_token *token);
bool twin_pp_pragma_operator(twin_pp *pp, twin_token *token);

/* computed.c: __LINE__, __has_builtin and their kin. */
void twin_pp_define_computed(twin_pp *pp);

/* target.c: #define lines for the target and the options. */
const char *twin_pp_describe_target(twin_pp *pp);

#endif
