/* The expression of an #if (C99 6.10.1). It is computed in the widest integer type, which to Clang,
 * and so to the drivers, is the `long long` of 128 bits that OpenCL C reserves. */
#include "emu/front/pp/pp.h"

typedef unsigned __int128 wide;
typedef __int128 signed_wide;

enum {
    WIDE_BITS = 128
};

typedef struct value {
    wide bits;
    bool is_unsigned;
} value;

typedef struct evaluator {
    twin_pp *pp;
    twin_token token;
    twin_pos directive;
    unsigned depth;
} evaluator;

/* In each function, `live` is false within an operand that &&, || or ?: does not evaluate. */
static value read_comma(evaluator *e, bool live);

bool twin_pp_test_defined(twin_pp *pp, twin_name *name)
{
    if (pp->unit && pp->stage == TWIN_PP_PROGRAM && !name->macro &&
        !(name->marks & (TWIN_MARK_DEFINED | TWIN_MARK_TESTED))) {
        name->marks |= TWIN_MARK_TESTED;
        TWIN_PUSH(pp->arena, pp->out->undefined, pp->out->undefined_count, name->text);
    }
    return name->macro != NULL;
}

static value truth(bool holds)
{
    return (value){holds, false};
}

static _Noreturn void expected(evaluator *e, const char *what)
{
    if (e->token.kind == TWIN_TOKEN_END) {
        twin_diag_error(e->pp->diag, e->directive, "expected %s before the end of this #if", what);
    }
    twin_diag_token_error(e->pp->diag, &e->token, "expected %s in #if, not `%.*s`", what,
                          (int)e->token.length, e->token.text);
}

static void advance(evaluator *e)
{
    twin_pp_read(e->pp, &e->token);
}

static void take(evaluator *e, twin_token_kind kind, const char *what)
{
    if (e->token.kind != kind) {
        expected(e, what);
    }
    advance(e);
}

static void descend(evaluator *e)
{
    if (++e->depth > TWIN_MAX_MACRO_NESTING) {
        twin_diag_error(e->pp->diag, e->directive, "this #if is nested more than %d deep",
                        TWIN_MAX_MACRO_NESTING);
    }
}

static uint32_t read_base(const char **p, const char *end)
{
    const int letter = end - *p > 2 && **p == '0' ? (*p)[1] | 0x20 : 0;
    const uint32_t base = letter == 'x' ? 16 : letter == 'b' ? 2 : 0;
    if (base && twin_digit_value((*p)[2]) < base) {
        *p += 2;
        return base;
    }
    return **p == '0' ? 8 : 10;
}

static value read_number(evaluator *e)
{
    const char *p = e->token.text;
    const char *end = p + e->token.length;
    const uint32_t base = read_base(&p, end);
    value result = {0};
    for (; p < end && twin_digit_value(*p) < base; p++) {
        if (__builtin_mul_overflow(result.bits, base, &result.bits) ||
            __builtin_add_overflow(result.bits, twin_digit_value(*p), &result.bits)) {
            expected(e, "a number that fits in 128 bits");
        }
    }
    unsigned longs = 0;
    for (; p < end; p++) {
        if ((*p | 0x20) == 'u' && !result.is_unsigned) {
            result.is_unsigned = true;
        } else if ((*p | 0x20) != 'l' || ++longs > 2) {
            expected(e, "an integer");
        }
    }
    result.is_unsigned |= (signed_wide)result.bits < 0;
    return result;
}

/* char is signed, and several characters make an int. */
static value read_char(evaluator *e)
{
    const bool is_long = *e->token.text == 'L';
    const char *end = e->token.text + e->token.length - 1;
    uint32_t bits = 0;
    unsigned count = 0;
    for (const char *p = e->token.text + (is_long ? 2 : 1); p < end; count++) {
        const uint32_t c = twin_literal_next(&p, end);
        bits = is_long ? c : bits << 8 | (c & 0xff);
    }
    if (count == 0) {
        expected(e, "a character");
    }
    const signed_wide number = count == 1 && !is_long ? (int8_t)bits : (int32_t)bits;
    return (value){(wide)number, false};
}

/* defined: 'defined' name | 'defined' '(' name ')' */
static value read_defined(evaluator *e)
{
    twin_pp_read_raw(e->pp, &e->token);
    const bool parenthesised = e->token.kind == TWIN_TOKEN_LPAREN;
    if (parenthesised) {
        twin_pp_read_raw(e->pp, &e->token);
    }
    if (e->token.kind != TWIN_TOKEN_NAME) {
        expected(e, "a macro's name");
    }
    const value result = truth(twin_pp_test_defined(e->pp, e->token.name));
    if (parenthesised) {
        twin_pp_read_raw(e->pp, &e->token);
        if (e->token.kind != TWIN_TOKEN_RPAREN) {
            expected(e, "`)`");
        }
    }
    return result;
}

/* Clang knows `true` here, since OpenCL C has it as a keyword. */
static value read_name(evaluator *e)
{
    if (twin_pp_is_word(&e->token, "defined")) {
        return read_defined(e);
    }
    if (twin_pp_is_word(&e->token, "true") || twin_pp_is_word(&e->token, "false")) {
        return truth(*e->token.text == 't');
    }
    twin_pp_test_defined(e->pp, e->token.name);
    return truth(false);
}

static value read_primary(evaluator *e, bool live)
{
    value result;
    switch (e->token.kind) {
    case TWIN_TOKEN_NUMBER:
        result = read_number(e);
        break;
    case TWIN_TOKEN_CHAR:
        result = read_char(e);
        break;
    case TWIN_TOKEN_NAME:
        result = read_name(e);
        break;
    case TWIN_TOKEN_LPAREN:
        advance(e);
        result = read_comma(e, live);
        if (e->token.kind != TWIN_TOKEN_RPAREN) {
            expected(e, "`)`");
        }
        break;
    default:
        expected(e, "a value");
    }
    advance(e);
    return result;
}

static value read_unary(evaluator *e, bool live)
{
    const int op = e->token.kind;
    if (op != TWIN_TOKEN_PLUS && op != TWIN_TOKEN_MINUS && op != TWIN_TOKEN_TILDE &&
        op != TWIN_TOKEN_BANG) {
        return read_primary(e, live);
    }
    descend(e);
    advance(e);
    value operand = read_unary(e, live);
    e->depth--;
    if (op == TWIN_TOKEN_BANG) {
        return truth(!operand.bits);
    }
    if (op != TWIN_TOKEN_PLUS) {
        operand.bits = op == TWIN_TOKEN_MINUS ? -operand.bits : ~operand.bits;
    }
    return operand;
}

static bool is_negative(value v)
{
    return !v.is_unsigned && (signed_wide)v.bits < 0;
}

static value shift(int op, value left, wide count)
{
    if (op == TWIN_TOKEN_SHL) {
        left.bits = count < WIDE_BITS ? left.bits << count : 0;
    } else {
        const wide sign = is_negative(left) ? ~(wide)0 : 0;
        left.bits = ((left.bits ^ sign) >> (count < WIDE_BITS ? count : WIDE_BITS - 1)) ^ sign;
    }
    return left;
}

/* By magnitudes, so that the least number over -1 wraps and does not trap. */
static wide divide(int op, value left, value right)
{
    const wide a = is_negative(left) ? -left.bits : left.bits;
    const wide b = is_negative(right) ? -right.bits : right.bits;
    if (b == 0) {
        return 0;
    }
    if (op == TWIN_TOKEN_PERCENT) {
        return is_negative(left) ? -(a % b) : a % b;
    }
    return is_negative(left) != is_negative(right) ? -(a / b) : a / b;
}

static bool is_less(value left, value right)
{
    return left.is_unsigned ? left.bits < right.bits
                            : (signed_wide)left.bits < (signed_wide)right.bits;
}

static value apply(int op, value left, value right)
{
    if (op == TWIN_TOKEN_SHL || op == TWIN_TOKEN_SHR) {
        return shift(op, left, right.bits);
    }
    const bool is_unsigned = left.is_unsigned || right.is_unsigned;
    left.is_unsigned = right.is_unsigned = is_unsigned;
    switch (op) {
    case TWIN_TOKEN_STAR:
        return (value){left.bits * right.bits, is_unsigned};
    case TWIN_TOKEN_PLUS:
        return (value){left.bits + right.bits, is_unsigned};
    case TWIN_TOKEN_MINUS:
        return (value){left.bits - right.bits, is_unsigned};
    case TWIN_TOKEN_AMP:
        return (value){left.bits & right.bits, is_unsigned};
    case TWIN_TOKEN_CARET:
        return (value){left.bits ^ right.bits, is_unsigned};
    case TWIN_TOKEN_PIPE:
        return (value){left.bits | right.bits, is_unsigned};
    case TWIN_TOKEN_LT:
    case TWIN_TOKEN_GE:
        return truth(is_less(left, right) == (op == TWIN_TOKEN_LT));
    case TWIN_TOKEN_GT:
    case TWIN_TOKEN_LE:
        return truth((left.bits != right.bits && !is_less(left, right)) == (op == TWIN_TOKEN_GT));
    case TWIN_TOKEN_EQ:
    case TWIN_TOKEN_NE:
        return truth((left.bits == right.bits) == (op == TWIN_TOKEN_EQ));
    case TWIN_TOKEN_AND_AND:
        return truth(left.bits && right.bits);
    case TWIN_TOKEN_OR_OR:
        return truth(left.bits || right.bits);
    default:
        return (value){divide(op, left, right), is_unsigned};
    }
}

static value read_binary(evaluator *e, int lowest, bool live)
{
    value left = read_unary(e, live);
    while (twin_token_precedence(&e->token) >= lowest) {
        const int op = e->token.kind, precedence = twin_token_precedence(&e->token);
        const twin_pos at = e->token.at;
        const bool decided = op == (left.bits ? TWIN_TOKEN_OR_OR : TWIN_TOKEN_AND_AND);
        descend(e);
        advance(e);
        const value right = read_binary(e, precedence + 1, live && !decided);
        e->depth--;
        if (live && right.bits == 0 && (op == TWIN_TOKEN_SLASH || op == TWIN_TOKEN_PERCENT)) {
            twin_diag_error(e->pp->diag, at, "division by zero in #if");
        }
        left = apply(op, left, right);
    }
    return left;
}

static value read_conditional(evaluator *e, bool live)
{
    descend(e);
    value result = read_binary(e, 1, live);
    if (e->token.kind == TWIN_TOKEN_QUESTION) {
        advance(e);
        const value yes = read_comma(e, live && result.bits);
        take(e, TWIN_TOKEN_COLON, "`:`");
        const value no = read_conditional(e, live && !result.bits);
        result = (value){result.bits ? yes.bits : no.bits, yes.is_unsigned || no.is_unsigned};
    }
    e->depth--;
    return result;
}

static value read_comma(evaluator *e, bool live)
{
    value result = read_conditional(e, live);
    while (e->token.kind == TWIN_TOKEN_COMMA) {
        advance(e);
        result = read_conditional(e, live);
    }
    return result;
}

bool twin_pp_evaluate(twin_pp *pp, const twin_token *directive)
{
    evaluator e = {.pp = pp, .directive = directive->at};
    twin_token_list *line = twin_pp_read_line(pp);
    twin_pp_fence_open(pp, line->items, line->count, directive->at);
    advance(&e);
    const value result = read_comma(&e, true);
    take(&e, TWIN_TOKEN_END, "an operator");
    twin_pp_fence_close(pp);
    twin_pp_list_give(pp, line);
    return result.bits != 0;
}
