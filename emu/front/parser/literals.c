/* Numbers, characters and strings. */
#include "emu/front/parser/parser.h"

#include <stdlib.h>

enum {
    EXPONENT_CAP = 100000000 /* far past any that gives a finite number other than 0 */
};

/* A number's token, taken apart. */
typedef struct numeral {
    const twin_token *token;
    unsigned base;
    const char *whole, *fraction, *suffix;
    size_t whole_length, fraction_length, suffix_length;
    long exponent;
    bool is_float;
} numeral;

static _Noreturn void refuse_number(twin_parser *p, const twin_token *token)
{
    twin_parser_error(p, token, "`%.*s` is not a valid number",
                      (int)(token->length < 80 ? token->length : 80), token->text);
}

static size_t count_digits(const char *text, const char *end, unsigned base)
{
    size_t count = 0;
    while (text + count < end && twin_digit_value(text[count]) < base) {
        count++;
    }
    return count;
}

static bool is_letter(const char *text, const char *end, char lower)
{
    return text < end && (*text | ' ') == lower;
}

static const char *read_exponent(twin_parser *p, numeral *n, const char *text, const char *end)
{
    const bool negative = text < end && *text == '-';
    text += negative || (text < end && *text == '+');
    const size_t digits = count_digits(text, end, 10);
    if (digits == 0) {
        refuse_number(p, n->token);
    }
    for (size_t i = 0; i < digits && n->exponent < EXPONENT_CAP; i++) {
        n->exponent = n->exponent * 10 + (text[i] - '0');
    }
    n->exponent = negative ? -n->exponent : n->exponent;
    n->is_float = true;
    return text + digits;
}

static numeral split(twin_parser *p, const twin_token *token)
{
    const char *text = token->text, *end = text + token->length;
    numeral n = {.token = token, .base = 10, .fraction = ""};
    if (*text == '0' && (is_letter(text + 1, end, 'x') || is_letter(text + 1, end, 'b'))) {
        n.base = is_letter(text + 1, end, 'x') ? 16 : 2;
        text += 2;
    }
    n.whole = text;
    text += n.whole_length = count_digits(text, end, n.base);
    if (n.base != 2 && text < end && *text == '.') {
        n.is_float = true;
        n.fraction = ++text;
        text += n.fraction_length = count_digits(text, end, n.base);
    }
    const bool has_exponent = n.base != 2 && is_letter(text, end, n.base == 16 ? 'p' : 'e');
    if (n.whole_length + n.fraction_length == 0 || (n.base == 16 && n.is_float && !has_exponent)) {
        refuse_number(p, token);
    }
    n.suffix = has_exponent ? read_exponent(p, &n, text + 1, end) : text;
    n.suffix_length = (size_t)(end - n.suffix);
    return n;
}

/* The digits with the point taken out, since its spelling is all that strtod() takes from the
 * locale. */
static const char *without_point(twin_parser *p, const numeral *n)
{
    const bool hex = n->base == 16;
    return twin_arena_format(p->arena, "%s%.*s%.*s%c%ld", hex ? "0x" : "", (int)n->whole_length,
                             n->whole, (int)n->fraction_length, n->fraction, hex ? 'p' : 'e',
                             n->exponent - (long)n->fraction_length * (hex ? 4 : 1));
}

static twin_scalar float_type(twin_parser *p, const numeral *n)
{
    const char *end = n->suffix + n->suffix_length;
    if (n->suffix_length == 1 && is_letter(n->suffix, end, 'f')) {
        return TWIN_SCALAR_FLOAT;
    }
    if (n->suffix_length == 1 && is_letter(n->suffix, end, 'h')) {
        twin_require_half(p, twin_type_scalar(p->types, TWIN_SCALAR_HALF), n->token);
        return TWIN_SCALAR_HALF;
    }
    if (n->suffix_length > 0) {
        refuse_number(p, n->token);
    }
    const bool has_double = p->has_double && (p->options->c_version >= 120 || p->in.double_enabled);
    const bool is_double = p->in.library || (has_double && !p->options->single_precision_constant);
    return is_double ? TWIN_SCALAR_DOUBLE : TWIN_SCALAR_FLOAT;
}

/* As in Clang, a literal with no suffix is read as a double even where it then becomes a float. */
static twin_expr *float_literal(twin_parser *p, const numeral *n)
{
    const twin_scalar scalar = float_type(p, n);
    const char *text = without_point(p, n);
    const bool says_float = scalar == TWIN_SCALAR_FLOAT && n->suffix_length > 0;
    const twin_number read = {.real = says_float ? strtof(text, NULL) : strtod(text, NULL)};
    twin_expr *expr = twin_expr_integer(p, twin_type_scalar(p->types, scalar), n->token, 0);
    expr->value = twin_number_convert(TWIN_SCALAR_DOUBLE, scalar, read);
    return expr;
}

/* C99 6.4.4.1, with `ll` as `l`. */
static twin_scalar integer_type(twin_parser *p, const numeral *n, unsigned base, uint64_t value)
{
    const char *text = n->suffix, *end = text + n->suffix_length;
    bool is_unsigned = false, is_long = false;
    for (; text < end; text++) {
        if (!is_unsigned && is_letter(text, end, 'u')) {
            is_unsigned = true;
        } else if (!is_long && is_letter(text, end, 'l')) {
            is_long = true;
            if (text + 1 < end && text[1] == text[0]) {
                twin_parser_note_long_long(p, n->token);
                text++;
            }
        } else {
            refuse_number(p, n->token);
        }
    }
    if (!is_long && !is_unsigned && value <= INT32_MAX) {
        return TWIN_SCALAR_INT;
    }
    if (!is_long && (is_unsigned || base != 10) && value <= UINT32_MAX) {
        return TWIN_SCALAR_UINT;
    }
    return !is_unsigned && value <= INT64_MAX ? TWIN_SCALAR_LONG : TWIN_SCALAR_ULONG;
}

static twin_expr *integer_literal(twin_parser *p, const numeral *n)
{
    const unsigned base = n->base == 10 && n->whole[0] == '0' ? 8 : n->base;
    uint64_t value = 0;
    for (size_t i = 0; i < n->whole_length; i++) {
        const uint32_t digit = twin_digit_value(n->whole[i]);
        if (digit >= base) {
            refuse_number(p, n->token);
        }
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit, &value)) {
            twin_parser_error(p, n->token, "this integer does not fit in 64 bits");
        }
    }
    return twin_expr_integer(p, twin_type_scalar(p->types, integer_type(p, n, base, value)),
                             n->token, value);
}

twin_expr *twin_parse_number(twin_parser *p)
{
    /* Splits a number's token. This comes before the token is consumed, since a pragma may follow
     * it. */
    const numeral n = split(p, p->in.token);
    twin_expr *expr = n.is_float ? float_literal(p, &n) : integer_literal(p, &n);
    twin_parser_take(p);
    return expr;
}

static size_t put_utf8(char *out, uint32_t code)
{
    const size_t count = 1U + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    for (size_t i = count - 1; i > 0; i--, code >>= 6) {
        out[i] = (char)(0x80 | (code & 0x3F));
    }
    out[0] = (char)(count == 1 ? code : (0xF00U >> count) | code);
    return count;
}

/* Writes what is between the quotes, which is never longer than its spelling. */
static size_t decode(twin_parser *p, const twin_token *token, char *out)
{
    const char *text = token->text + 1, *end = token->text + token->length - 1;
    size_t length = 0;
    if (token->text[0] != '"' && token->text[0] != '\'') {
        twin_parser_error(p, token, "OpenCL C has no wide characters");
    }
    while (text < end) {
        const bool universal = text[0] == '\\' && is_letter(text + 1, end, 'u');
        const uint32_t code = twin_literal_next(&text, end);
        if (code > (universal ? 0x10FFFF : UINT8_MAX)) {
            twin_parser_error(p, token, "an escape sequence here is out of range");
        }
        if (universal) {
            length += put_utf8(out + length, code);
        } else {
            out[length++] = (char)code;
        }
    }
    return length;
}

twin_expr *twin_parse_character(twin_parser *p)
{
    const twin_token *token = twin_parser_take(p);
    char *bytes = twin_arena_alloc(p->arena, token->length, 1);
    const size_t length = decode(p, token, bytes);
    if (length == 0) {
        twin_parser_error(p, token, "this character constant is empty");
    } else if (length > 1) {
        twin_parser_note_nonstandard(
            p, token, "a constant of several characters has a value that the device chooses");
    }
    uint64_t value = 0;
    for (size_t i = 0; i < length; i++) {
        value = value << 8 | (uint8_t)bytes[i];
    }
    return twin_expr_int(p, token,
                         length == 1 ? twin_number_decode(TWIN_SCALAR_CHAR, value).bits : value);
}

/* string+ */
const char *twin_parse_string_text(twin_parser *p, size_t *length)
{
    size_t room = 1;
    for (const twin_token *token = p->in.cursor;
         token->kind == TWIN_TOKEN_STRING || token->kind == TWIN_TOKEN_PRAGMA; token++) {
        room += token->length;
    }
    char *text = twin_arena_alloc(p->arena, room, 1);
    *length = 0;
    do {
        *length += decode(p, twin_parser_expect(p, TWIN_TOKEN_STRING), text + *length);
    } while (twin_parser_at(p, TWIN_TOKEN_STRING));
    return text;
}

twin_expr *twin_expr_string(twin_parser *p, const twin_token *at, const char *text, size_t length)
{
    const twin_type *element = twin_type_in_space(
        p->types, twin_type_scalar(p->types, TWIN_SCALAR_CHAR), TWIN_SPACE_CONSTANT);
    twin_var *var = twin_var_create(p, NULL, at, twin_type_array(p->types, element, length + 1));
    var->string = text;
    return twin_expr_var(p, var, at);
}

twin_expr *twin_parse_string(twin_parser *p)
{
    const twin_token *at = p->in.token;
    size_t length;
    const char *text = twin_parse_string_text(p, &length);
    return twin_expr_string(p, at, text, length);
}
