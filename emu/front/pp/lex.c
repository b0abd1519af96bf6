/* Text to preprocessing tokens (C99 6.4). */
#include "emu/front/pp/pp.h"

#include <string.h>

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Text pasted from a web page holds these, and Clang takes them for spaces. */
static bool is_no_break_space(const char *p)
{
    return (unsigned char)p[0] == 0xc2 && (unsigned char)p[1] == 0xa0;
}

/* As in Clang, names may hold dollars and UTF-8. */
static inline bool is_name_char(const char *p)
{
    const unsigned char c = (unsigned char)*p;
    return (unsigned)(c | 0x20) - 'a' < 26 || c == '_' || is_digit(*p) || c == '$' ||
           (c >= 0x80 && !is_no_break_space(p));
}

static twin_pos position(const twin_lexer *lexer, const char *p)
{
    return lexer->made ? lexer->base : lexer->base + (twin_pos)(p - lexer->text);
}

/* `p` is at the two characters that open a comment of either kind. */
static const char *skip_comment(const twin_lexer *lexer, const char *p)
{
    if (p[1] == '/') {
        return p + strcspn(p, "\n");
    }
    const char *end = p + 2;
    while (*end && (end[0] != '*' || end[1] != '/')) {
        end++;
    }
    if (!*end) {
        twin_diag_error(lexer->diag, position(lexer, p), "this comment is never closed");
    }
    return end + 2;
}

static bool opens_comment(const char *p)
{
    return p[0] == '/' && (p[1] == '/' || p[1] == '*');
}

static inline void skip_space(twin_lexer *lexer)
{
    const char *p = lexer->next;
    for (;;) {
        if (*p == ' ' || *p == '\t' || *p == '\v' || *p == '\f') {
            p++;
        } else if (*p == '\n' && !lexer->in_directive) {
            lexer->flags |= TWIN_TOKEN_LINE_START;
            p++;
        } else if (opens_comment(p)) {
            p = skip_comment(lexer, p);
        } else if (is_no_break_space(p)) {
            p += 2;
        } else {
            break;
        }
    }
    if (p != lexer->next) {
        lexer->flags |= TWIN_TOKEN_SPACED;
        lexer->next = p;
    }
}

/* The closing quote, or the end of the line where there is none. */
static const char *find_closing_quote(const char *p)
{
    const char quote = *p++;
    while (*p != quote && *p != '\n' && *p) {
        p += p[0] == '\\' && p[1] && p[1] != '\n' ? 2 : 1;
    }
    return p;
}

static const char *scan_quoted(const char *p, twin_token *out)
{
    const char *end = find_closing_quote(p);
    if (*end != *p) {
        out->kind = TWIN_TOKEN_OTHER;
        return end;
    }
    out->kind = *p == '"' ? TWIN_TOKEN_STRING : TWIN_TOKEN_CHAR;
    return end + 1;
}

static const char *scan_number(const char *p)
{
    for (p++;; p++) {
        const int before = p[-1] | 0x20;
        const bool is_sign = (*p == '+' || *p == '-') && (before == 'e' || before == 'p');
        if (!is_name_char(p) && *p != '.' && !is_sign) {
            return p;
        }
    }
}

typedef struct punctuator {
    twin_token_kind kind;
    const char *text;
    size_t length;
} punctuator;

#define PUNCTUATOR(kind, text) {TWIN_TOKEN_##kind, text, sizeof(text) - 1},
#define DIGRAPHS(X)                                                                                \
    X(LBRACKET, "<:")                                                                              \
    X(RBRACKET, ":>")                                                                              \
    X(LBRACE, "<%")                                                                                \
    X(RBRACE, "%>")                                                                                \
    X(HASH, "%:")                                                                                  \
    X(HASH_HASH, "%:%:")

/* The longest punctuator at `p`. Otherwise the end of the line, or a stray character. */
static punctuator scan_punctuator(const char *p)
{
    static const punctuator all[] = {TWIN_PUNCTUATORS(PUNCTUATOR) DIGRAPHS(PUNCTUATOR)};
    if (*p == '\0' || *p == '\n') {
        return (punctuator){TWIN_TOKEN_END, p, 0};
    }
    const bool may_go_on = strchr("=<>+-&|#:%.", p[1]) != NULL;
    punctuator longest = {TWIN_TOKEN_OTHER, p, 1};
    for (const punctuator *each = all; each < all + TWIN_COUNT(all); each++) {
        if (*each->text == *p && each->length >= longest.length &&
            strncmp(each->text, p, each->length) == 0) {
            longest = *each;
            if (!may_go_on) {
                break;
            }
        }
    }
    return longest;
}

static bool is_quote(char c)
{
    return c == '"' || c == '\'';
}

void twin_lex_token(twin_lexer *lexer, twin_token *out)
{
    skip_space(lexer);
    const char *start = lexer->next;
    const char *p = start;
    out->name = NULL;
    if (is_digit(*p) || (*p == '.' && is_digit(p[1]))) {
        out->kind = TWIN_TOKEN_NUMBER;
        p = scan_number(p);
    } else if (is_quote(*p) || (*p == 'L' && is_quote(p[1]))) {
        p = scan_quoted(*p == 'L' ? p + 1 : p, out);
    } else if (is_name_char(p)) {
        do {
            p++;
        } while (is_name_char(p));
        out->kind = TWIN_TOKEN_NAME;
        out->name = twin_name_intern(lexer->diag->lexicon, start, (size_t)(p - start));
    } else {
        const punctuator found = scan_punctuator(p);
        out->kind = (uint8_t)found.kind;
        p += found.length;
    }
    out->flags = lexer->flags;
    out->text = start;
    out->length = (uint32_t)(p - start);
    out->at = out->spelled = out->begin = position(lexer, start);
    out->end = position(lexer, p);
    lexer->next = p;
    lexer->flags = 0;
}

char twin_lex_peek(twin_lexer *lexer)
{
    skip_space(lexer);
    return *lexer->next;
}

void twin_lex_skip_line(twin_lexer *lexer)
{
    const char *p = lexer->next;
    while (*p && *p != '\n') {
        if (is_quote(*p)) {
            const char *end = find_closing_quote(p);
            p = *end == *p ? end + 1 : end;
        } else {
            p = opens_comment(p) ? skip_comment(lexer, p) : p + 1;
        }
    }
    lexer->next = p;
}

bool twin_lex_find_directive(twin_lexer *lexer)
{
    lexer->in_directive = false;
    for (char c = twin_lex_peek(lexer); c; c = twin_lex_peek(lexer)) {
        if (c == '#' || c == '%') {
            const punctuator found = scan_punctuator(lexer->next);
            if (found.kind == TWIN_TOKEN_HASH) {
                lexer->next += found.length;
                lexer->in_directive = true;
                return true;
            }
        }
        twin_lex_skip_line(lexer);
    }
    return false;
}
