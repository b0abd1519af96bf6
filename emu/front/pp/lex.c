/* Text to preprocessing tokens (C99 6.4). */
#include "emu/front/pp/lex.h"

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
    size_t length;
} punctuator;

/* An operator that may be followed by '='. */
static punctuator or_assign(const char *p, size_t length, twin_token_kind alone,
                            twin_token_kind with_equals)
{
    return p[length] == '=' ? (punctuator){with_equals, length + 1} : (punctuator){alone, length};
}

/* One that may also be doubled. */
static punctuator or_doubled(const char *p, twin_token_kind alone, twin_token_kind with_equals,
                             twin_token_kind doubled)
{
    return p[1] == p[0] ? (punctuator){doubled, 2} : or_assign(p, 1, alone, with_equals);
}

static punctuator scan_less(const char *p)
{
    switch (p[1]) {
    case '<':
        return or_assign(p, 2, TWIN_TOKEN_SHL, TWIN_TOKEN_SHL_ASSIGN);
    case ':':
        return (punctuator){TWIN_TOKEN_LBRACKET, 2};
    case '%':
        return (punctuator){TWIN_TOKEN_LBRACE, 2};
    default:
        return or_assign(p, 1, TWIN_TOKEN_LT, TWIN_TOKEN_LE);
    }
}

static punctuator scan_percent(const char *p)
{
    if (p[1] == ':') {
        return p[2] == '%' && p[3] == ':' ? (punctuator){TWIN_TOKEN_HASH_HASH, 4}
                                          : (punctuator){TWIN_TOKEN_HASH, 2};
    }
    return p[1] == '>' ? (punctuator){TWIN_TOKEN_RBRACE, 2}
                       : or_assign(p, 1, TWIN_TOKEN_PERCENT, TWIN_TOKEN_PERCENT_ASSIGN);
}

static punctuator scan_punctuator(const char *p)
{
    static const uint8_t single[128] = {
        ['('] = TWIN_TOKEN_LPAREN,   [')'] = TWIN_TOKEN_RPAREN,    ['['] = TWIN_TOKEN_LBRACKET,
        [']'] = TWIN_TOKEN_RBRACKET, ['{'] = TWIN_TOKEN_LBRACE,    ['}'] = TWIN_TOKEN_RBRACE,
        [','] = TWIN_TOKEN_COMMA,    [';'] = TWIN_TOKEN_SEMICOLON, ['?'] = TWIN_TOKEN_QUESTION,
        ['~'] = TWIN_TOKEN_TILDE,
    };
    const twin_token_kind kind = single[*p & 0x7f];
    if (kind != TWIN_TOKEN_END) {
        return (punctuator){kind, 1};
    }
    switch (*p) {
    case '.':
        return p[1] == '.' && p[2] == '.' ? (punctuator){TWIN_TOKEN_ELLIPSIS, 3}
                                          : (punctuator){TWIN_TOKEN_DOT, 1};
    case ':':
        return p[1] == '>' ? (punctuator){TWIN_TOKEN_RBRACKET, 2}
                           : (punctuator){TWIN_TOKEN_COLON, 1};
    case '#':
        return p[1] == '#' ? (punctuator){TWIN_TOKEN_HASH_HASH, 2}
                           : (punctuator){TWIN_TOKEN_HASH, 1};
    case '+':
        return or_doubled(p, TWIN_TOKEN_PLUS, TWIN_TOKEN_PLUS_ASSIGN, TWIN_TOKEN_INC);
    case '-':
        return p[1] == '>'
                   ? (punctuator){TWIN_TOKEN_ARROW, 2}
                   : or_doubled(p, TWIN_TOKEN_MINUS, TWIN_TOKEN_MINUS_ASSIGN, TWIN_TOKEN_DEC);
    case '&':
        return or_doubled(p, TWIN_TOKEN_AMP, TWIN_TOKEN_AMP_ASSIGN, TWIN_TOKEN_AND_AND);
    case '|':
        return or_doubled(p, TWIN_TOKEN_PIPE, TWIN_TOKEN_PIPE_ASSIGN, TWIN_TOKEN_OR_OR);
    case '*':
        return or_assign(p, 1, TWIN_TOKEN_STAR, TWIN_TOKEN_STAR_ASSIGN);
    case '/':
        return or_assign(p, 1, TWIN_TOKEN_SLASH, TWIN_TOKEN_SLASH_ASSIGN);
    case '^':
        return or_assign(p, 1, TWIN_TOKEN_CARET, TWIN_TOKEN_CARET_ASSIGN);
    case '!':
        return or_assign(p, 1, TWIN_TOKEN_BANG, TWIN_TOKEN_NE);
    case '=':
        return or_assign(p, 1, TWIN_TOKEN_ASSIGN, TWIN_TOKEN_EQ);
    case '>':
        return p[1] == '>' ? or_assign(p, 2, TWIN_TOKEN_SHR, TWIN_TOKEN_SHR_ASSIGN)
                           : or_assign(p, 1, TWIN_TOKEN_GT, TWIN_TOKEN_GE);
    case '<':
        return scan_less(p);
    case '%':
        return scan_percent(p);
    case '\n':
    case '\0':
        return (punctuator){TWIN_TOKEN_END, 0};
    default:
        return (punctuator){TWIN_TOKEN_OTHER, 1};
    }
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
