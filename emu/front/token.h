/* Tokens, the names that they share, and their positions in the source. */
#ifndef TWIN_EMU_FRONT_TOKEN_H
#define TWIN_EMU_FRONT_TOKEN_H

#include "core/map.h"
#include "core/type.h"

/* One byte of all the text that a lexicon has read. 0 is no position. */
typedef uint32_t twin_pos;

/* An identifier. A lexicon has one record for each spelling, so names compare as pointers. */
typedef struct twin_name {
    const char *text; /* ends in a NUL */
    uint32_t length;
    struct twin_name *older; /* the one that its lexicon took in before it */

    struct twin_macro *macro; /* the preprocessor's */
    uint32_t marks;           /* the preprocessor's */

    /* The parser's, zero until it sets them. */
    int keyword;
    void *binding; /* the innermost variable, function, typedef or enumerator */
    void *tag;     /* the innermost struct, union or enum */
    void *builtin; /* the built-in library's definitions */
} twin_name;

/* X(KIND, spelling). Digraphs become what they stand for. */
#define TWIN_PUNCTUATORS(X)                                                                        \
    X(LPAREN, "(")                                                                                 \
    X(RPAREN, ")")                                                                                 \
    X(LBRACKET, "[")                                                                               \
    X(RBRACKET, "]")                                                                               \
    X(LBRACE, "{")                                                                                 \
    X(RBRACE, "}")                                                                                 \
    X(DOT, ".")                                                                                    \
    X(ARROW, "->")                                                                                 \
    X(ELLIPSIS, "...")                                                                             \
    X(COMMA, ",")                                                                                  \
    X(SEMICOLON, ";")                                                                              \
    X(COLON, ":")                                                                                  \
    X(QUESTION, "?")                                                                               \
    X(PLUS, "+")                                                                                   \
    X(MINUS, "-")                                                                                  \
    X(STAR, "*")                                                                                   \
    X(SLASH, "/")                                                                                  \
    X(PERCENT, "%")                                                                                \
    X(AMP, "&")                                                                                    \
    X(PIPE, "|")                                                                                   \
    X(CARET, "^")                                                                                  \
    X(TILDE, "~")                                                                                  \
    X(BANG, "!")                                                                                   \
    X(SHL, "<<")                                                                                   \
    X(SHR, ">>")                                                                                   \
    X(LT, "<")                                                                                     \
    X(GT, ">")                                                                                     \
    X(LE, "<=")                                                                                    \
    X(GE, ">=")                                                                                    \
    X(EQ, "==")                                                                                    \
    X(NE, "!=")                                                                                    \
    X(AND_AND, "&&")                                                                               \
    X(OR_OR, "||")                                                                                 \
    X(INC, "++")                                                                                   \
    X(DEC, "--")                                                                                   \
    X(ASSIGN, "=")                                                                                 \
    X(PLUS_ASSIGN, "+=")                                                                           \
    X(MINUS_ASSIGN, "-=")                                                                          \
    X(STAR_ASSIGN, "*=")                                                                           \
    X(SLASH_ASSIGN, "/=")                                                                          \
    X(PERCENT_ASSIGN, "%=")                                                                        \
    X(AMP_ASSIGN, "&=")                                                                            \
    X(PIPE_ASSIGN, "|=")                                                                           \
    X(CARET_ASSIGN, "^=")                                                                          \
    X(SHL_ASSIGN, "<<=")                                                                           \
    X(SHR_ASSIGN, ">>=")                                                                           \
    X(HASH, "#")                                                                                   \
    X(HASH_HASH, "##")

#define TWIN_PUNCTUATOR_KIND(kind, spelling) TWIN_TOKEN_##kind,

typedef enum twin_token_kind {
    TWIN_TOKEN_END,
    TWIN_TOKEN_NAME,   /* keywords too */
    TWIN_TOKEN_NUMBER, /* a preprocessing number, not yet checked */
    TWIN_TOKEN_CHAR,   /* with its quotes and any L */
    TWIN_TOKEN_STRING, /* likewise; neighbours are not joined */
    TWIN_TOKEN_PRAGMA, /* a whole pragma: see twin_pragma */
    TWIN_TOKEN_OTHER,  /* a stray character or an unclosed quote, which no grammar rule takes */
    TWIN_PUNCTUATORS(TWIN_PUNCTUATOR_KIND) TWIN_TOKEN_KIND_COUNT
} twin_token_kind;

typedef enum twin_pragma_kind {
    TWIN_PRAGMA_EXTENSION,   /* `name`, which may be "all"; `value` is 1 for enable */
    TWIN_PRAGMA_FP_CONTRACT, /* `value` is 0 for OFF, and 1 for ON or DEFAULT */
    TWIN_PRAGMA_UNROLL,      /* also nounroll; only kept, for devices */
    TWIN_PRAGMA_PACK         /* `value` is the packing from here on, after any pop; 0 for none */
} twin_pragma_kind;

/* Pragmas of other kinds, and malformed ones, never reach the parser. */
typedef struct twin_pragma {
    twin_pragma_kind kind;
    twin_name *name;
    uint32_t value;
} twin_pragma;

enum {
    TWIN_TOKEN_SPACED = 1,     /* white space comes before it */
    TWIN_TOKEN_LINE_START = 2, /* the first of a line of source */
    TWIN_TOKEN_NO_EXPAND = 4   /* the name of a macro, met inside that macro (C99 6.10.3.4) */
};

typedef struct twin_token {
    uint8_t kind; /* a twin_token_kind */
    uint8_t flags;
    uint32_t length;
    const char *text; /* without line splices; no NUL need follow */
    union {
        twin_name *name;           /* NAME; NULL for all other kinds but PRAGMA */
        const twin_pragma *pragma; /* PRAGMA */
    };
    twin_pos at;         /* the place to report: for a token of a macro's body, that macro's use */
    twin_pos spelled;    /* where its characters are written, be that in a #define */
    twin_pos begin, end; /* the token, or the whole of the outermost macro use that gave it */
} twin_token;

/* The names and texts of one translation, shared by its units and the built-in library. Zero it
 * and set `arena`, whose `escape` must be set whenever something is added. */
typedef struct twin_lexicon {
    twin_arena *arena;
    twin_map names;
    twin_name *newest;
    struct twin_input **inputs; /* in order of position */
    size_t input_count;
} twin_lexicon;

twin_name *twin_name_intern(twin_lexicon *lexicon, const char *text, size_t length);

/* For messages: "(" for a punctuator, else words such as "a name". */
const char *twin_token_kind_text(twin_token_kind kind);

/* The higher, the tighter a binary operator binds. 0 for any other token. */
int twin_token_precedence(const twin_token *token);

/* Compares the names of attributes, where GNU C takes `__name__` for any `name`. */
bool twin_attribute_is(const char *spelled, const char *wanted);

/* Of a digit up to base 16; 16 for any other character. */
uint32_t twin_digit_value(char c);

/* Reads one character or escape sequence of a literal at *cursor, and moves past it. A character
 * outside ASCII comes byte by byte; a universal character name comes as its code point. */
uint32_t twin_literal_next(const char **cursor, const char *end);

/* These only read the lexicon. What they return lives as long as its arena. */

/* The file, line and column, with #line applied. */
twin_place twin_pos_place(const twin_lexicon *lexicon, twin_pos pos);

/* The line of source that holds `pos`, without its ending. */
const char *twin_pos_line(const twin_lexicon *lexicon, twin_pos pos, size_t *length);

/* The source as written, from a first token's `begin` to a last token's `end`: a statement, say.
 * Where they lie in different files, the rest of the first one's line. No NUL need follow. */
const char *twin_pos_text(const twin_lexicon *lexicon, twin_pos begin, twin_pos end,
                          size_t *length);

/* Whether `pos` is in the built-in library, its prelude or the predefined macros. */
bool twin_pos_is_builtin(const twin_lexicon *lexicon, twin_pos pos);

#endif
