/* The specifiers that start a declaration: its base type, qualifiers and storage class. */
#include "emu/front/parser/parser.h"

/* What has been read of a type so far. */
typedef struct parts {
    const twin_type *named; /* by a typedef, a tag or an operator */
    twin_keyword base, sign;
    unsigned shorts, longs;
    bool is_pipe, is_atomic;
    twin_type qualifiers; /* only its qualifiers, space and access count */
} parts;

bool twin_parser_is_width(uint64_t count)
{
    return (count >= 1 && count <= 4) || count == 8 || count == 16;
}

static bool is_library_type(twin_keyword keyword)
{
    return keyword >= TWIN_KW_LIB_VECTOR && keyword <= TWIN_KW_LIB_ATOMIC_VALUE;
}

bool twin_parser_starts_type(const twin_parser *p, const twin_token *token)
{
    const twin_keyword keyword = twin_parser_keyword_of(p, token);
    if (keyword == TWIN_KW_NONE) {
        return twin_scope_typedef(p, token) != NULL;
    }
    return keyword <= TWIN_KW_ATTRIBUTE || is_library_type(keyword);
}

bool twin_parser_starts_declaration(const twin_parser *p)
{
    const twin_keyword keyword = twin_parser_keyword(p);
    return (keyword >= TWIN_KW_TYPEDEF && keyword <= TWIN_KW_STATIC_ASSERT) ||
           twin_parser_starts_type(p, p->in.token);
}

static void set_space(twin_parser *p, twin_type *qualifiers, twin_space space)
{
    if (space == TWIN_SPACE_GENERIC && !p->has_generic && !p->in.library) {
        twin_parser_error(
            p, p->in.token,
            "the generic address space needs -cl-std=CL2.0, or CL3.0 and the feature");
    }
    if (qualifiers->has_space && qualifiers->space != space) {
        twin_parser_error(p, p->in.token, "a type has only one address space");
    }
    qualifiers->has_space = true;
    qualifiers->space = space;
}

static void set_access(twin_parser *p, twin_type *qualifiers, twin_access access)
{
    if (access == TWIN_ACCESS_READ_WRITE && p->options->c_version < 200 && !p->in.library) {
        twin_parser_error(p, p->in.token, "`read_write` needs -cl-std=CL2.0 or later");
    }
    if (qualifiers->access != TWIN_ACCESS_NONE && qualifiers->access != access) {
        twin_parser_error(p, p->in.token, "an image has only one access qualifier");
    }
    qualifiers->access = access;
}

/* qualifier: 'const' | 'volatile' | 'restrict' | address-space | access */
bool twin_parse_qualifier(twin_parser *p, twin_type *qualifiers)
{
    const twin_keyword keyword = twin_parser_keyword(p);
    if (keyword < TWIN_KW_CONST || keyword > TWIN_KW_READ_WRITE) {
        return false;
    }
    if (keyword <= TWIN_KW_RESTRICT) {
        qualifiers->qualifiers |= 1U << (keyword - TWIN_KW_CONST);
    } else if (keyword <= TWIN_KW_GENERIC) {
        set_space(p, qualifiers, (twin_space)(keyword - TWIN_KW_PRIVATE));
    } else {
        set_access(p, qualifiers, (twin_access)(TWIN_ACCESS_READ + keyword - TWIN_KW_READ_ONLY));
    }
    twin_parser_take(p);
    return true;
}

const twin_type *twin_qualifiers_apply(twin_parser *p, const twin_type *qualifiers,
                                       const twin_type *type, const twin_token *at)
{
    if ((qualifiers->qualifiers & TWIN_RESTRICT) && type->kind != TWIN_TYPE_POINTER &&
        type->kind != TWIN_TYPE_ARRAY) {
        twin_parser_error(p, at, "`restrict` qualifies only pointers");
    }
    if (qualifiers->access != TWIN_ACCESS_NONE) {
        if (type->kind != TWIN_TYPE_IMAGE && type->kind != TWIN_TYPE_OPAQUE) {
            twin_parser_error(p, at, "only images and pipes take an access qualifier");
        }
        twin_type *copy = twin_type_copy(p->types, type);
        copy->access = qualifiers->access;
        type = copy;
    }
    if (qualifiers->has_space) {
        if (type->has_space && type->space != qualifiers->space) {
            twin_parser_error(p, at, "a type has only one address space");
        }
        type = twin_type_in_space(p->types, type, qualifiers->space);
    }
    return twin_type_qualified(p->types, type, qualifiers->qualifiers);
}

static bool has_type(const parts *seen)
{
    return seen->named || seen->base || seen->sign || seen->shorts || seen->longs;
}

static _Noreturn void refuse_combination(twin_parser *p, const twin_token *at)
{
    twin_parser_error(p, at, "these words do not name one type");
}

static void parse_basic_word(twin_parser *p, parts *seen, twin_keyword keyword)
{
    const twin_token *at = twin_parser_take(p);
    if (keyword == TWIN_KW_DOUBLE && !p->has_double && !p->in.library) {
        twin_parser_error(p, at, "`double` needs cl_khr_fp64, which this device lacks");
    }
    const bool is_sign = keyword == TWIN_KW_SIGNED || keyword == TWIN_KW_UNSIGNED;
    twin_keyword *slot = is_sign ? &seen->sign : &seen->base;
    if (keyword == TWIN_KW_SHORT) {
        seen->shorts++;
    } else if (keyword == TWIN_KW_LONG) {
        seen->longs++;
    } else if (*slot == TWIN_KW_NONE || (is_sign && *slot == keyword)) {
        *slot = keyword;
    } else {
        refuse_combination(p, at);
    }
    if (seen->named) {
        refuse_combination(p, at);
    }
}

/* typeof: 'typeof' '(' (type-name | expression) ')' */
static const twin_type *parse_typeof(twin_parser *p)
{
    twin_parser_take(p);
    twin_parser_expect(p, TWIN_TOKEN_LPAREN);
    const twin_type *type = twin_parser_starts_type(p, p->in.token)
                                ? twin_parse_type_name(p)
                                : twin_parse_expression(p)->type;
    twin_parser_expect(p, TWIN_TOKEN_RPAREN);
    return type;
}

static const twin_type *atomic_of(twin_parser *p, const twin_type *value, const twin_token *at)
{
    if (value->kind != TWIN_TYPE_SCALAR || twin_type_size(value) < 4) {
        twin_parser_error(p, at, "there is no atomic `%s`", twin_parser_spell(p, value));
    }
    twin_type *type = twin_type_copy(p->types, value);
    type->kind = TWIN_TYPE_ATOMIC;
    type->alias = NULL;
    return type;
}

/* atomic: '_Atomic' ('(' type-name ')')? */
static void parse_atomic(twin_parser *p, parts *seen)
{
    const twin_token *at = twin_parser_take(p);
    seen->is_atomic = true;
    if (twin_parser_accept(p, TWIN_TOKEN_LPAREN)) {
        if (has_type(seen)) {
            refuse_combination(p, at);
        }
        seen->named = twin_parse_type_name(p);
        twin_parser_expect(p, TWIN_TOKEN_RPAREN);
    }
}

/* type-specifier: basic-word | tagged-type | typeof | atomic | 'pipe' | typedef-name */
static bool parse_type_specifier(twin_parser *p, parts *seen)
{
    const twin_keyword keyword = twin_parser_keyword(p);
    if (keyword == TWIN_KW_NONE) {
        const twin_type *named = has_type(seen) ? NULL : twin_scope_typedef(p, p->in.token);
        if (named) {
            seen->named = named;
            twin_parser_take(p);
        }
        return named != NULL;
    }
    if (keyword <= TWIN_KW_UNSIGNED) {
        parse_basic_word(p, seen, keyword);
    } else if (keyword == TWIN_KW_ATOMIC) {
        parse_atomic(p, seen);
    } else if (twin_parser_accept_keyword(p, TWIN_KW_PIPE)) {
        seen->is_pipe = true;
    } else if (keyword > TWIN_KW_TYPEOF && !is_library_type(keyword)) {
        return false;
    } else if (has_type(seen)) {
        refuse_combination(p, p->in.token);
    } else if (keyword == TWIN_KW_TYPEOF) {
        seen->named = parse_typeof(p);
    } else {
        seen->named =
            keyword <= TWIN_KW_ENUM ? twin_parse_tagged_type(p) : twin_parse_library_type(p);
    }
    return true;
}

static void parse_storage(twin_parser *p, twin_specifiers *out, twin_keyword keyword)
{
    const twin_token *at = twin_parser_take(p);
    if (out->storage && out->storage != keyword) {
        twin_parser_error(p, at, "a declaration has only one storage class");
    }
    if (keyword >= TWIN_KW_AUTO && !p->in.storage_classes_enabled) {
        twin_parser_error(p, at, "OpenCL C has no storage class `%s`", at->name->text);
    }
    out->storage = keyword;
}

/* other-specifier: storage-class | 'inline' | '_Noreturn' | 'kernel' | alignas | attributes */
static bool parse_other_specifier(twin_parser *p, twin_specifiers *out)
{
    const twin_keyword keyword = twin_parser_keyword(p);
    if (keyword >= TWIN_KW_TYPEDEF && keyword <= TWIN_KW_REGISTER) {
        parse_storage(p, out, keyword);
    } else if (keyword == TWIN_KW_ATTRIBUTE) {
        twin_parse_attributes(p, &out->attributes);
    } else if (keyword == TWIN_KW_ALIGNAS) {
        twin_parse_alignas(p, &out->attributes);
    } else if (twin_parser_accept_keyword(p, TWIN_KW_INLINE)) {
        out->is_inline = true;
    } else if (twin_parser_accept_keyword(p, TWIN_KW_KERNEL)) {
        out->is_kernel = true;
    } else {
        return twin_parser_accept_keyword(p, TWIN_KW_NORETURN) ||
               twin_parser_accept_keyword(p, TWIN_KW_EXTENSION);
    }
    return true;
}

void twin_parser_note_nonstandard(twin_parser *p, const twin_token *at, const char *what)
{
    if (!p->unit->nonstandard && !p->in.library) {
        const twin_place place = twin_parser_place(p, at);
        p->unit->nonstandard =
            twin_arena_format(p->arena, "%s:%u:%u: %s", place.file, place.line, place.column, what);
    }
}

/* OpenCL C reserves the type. We take it as `long`, and Clang gives it 128 bits. */
void twin_parser_note_long_long(twin_parser *p, const twin_token *at)
{
    twin_parser_note_nonstandard(p, at,
                                 "`long long` has 64 bits on the twin, and 128 on some devices");
}

static const twin_type *basic_type(twin_parser *p, const parts *seen, const twin_token *at)
{
    static const twin_scalar scalars[] = {
        [TWIN_KW_NONE] = TWIN_SCALAR_INT,     [TWIN_KW_BOOL] = TWIN_SCALAR_BOOL,
        [TWIN_KW_CHAR] = TWIN_SCALAR_CHAR,    [TWIN_KW_INT] = TWIN_SCALAR_INT,
        [TWIN_KW_HALF] = TWIN_SCALAR_HALF,    [TWIN_KW_FLOAT] = TWIN_SCALAR_FLOAT,
        [TWIN_KW_DOUBLE] = TWIN_SCALAR_DOUBLE};
    twin_scalar scalar = scalars[seen->base];
    const bool sized = seen->shorts || seen->longs;
    if ((sized && scalar != TWIN_SCALAR_INT) || (seen->shorts && seen->longs) || seen->longs > 2 ||
        (seen->sign && scalar != TWIN_SCALAR_INT && scalar != TWIN_SCALAR_CHAR)) {
        refuse_combination(p, at);
    }
    if (seen->base == TWIN_KW_VOID) {
        return p->types->void_type;
    }
    if (seen->longs == 2) {
        twin_parser_note_long_long(p, at);
    }
    if (sized) {
        scalar = seen->shorts ? TWIN_SCALAR_SHORT : TWIN_SCALAR_LONG;
    }
    return twin_type_scalar(p->types, seen->sign == TWIN_KW_UNSIGNED ? scalar + 1 : scalar);
}

/* Clang still takes C89's `const x` for an int, unless x looks like a type's name. */
static void allow_implicit_int(twin_parser *p, const twin_token *first)
{
    const twin_token *name = p->in.token;
    const twin_token_kind next = twin_parser_peek(p, 1)->kind;
    const bool alone = p->in.cursor == first;
    if (!twin_parser_is_name(p, name)) {
        twin_parser_expected(p, "a type");
    }
    if (next == TWIN_TOKEN_NAME || next == TWIN_TOKEN_STAR ||
        (alone && (next != TWIN_TOKEN_LPAREN || p->depth > 0))) {
        twin_parser_error(p, name, "unknown type `%s`", name->name->text);
    }
    twin_diag_warning(p->diag, name->at, "no type is given, so it is `int`");
}

/* specifiers: (type-specifier | qualifier | other-specifier)+ */
void twin_parse_specifiers(twin_parser *p, twin_specifiers *out)
{
    parts seen = {0};
    *out = (twin_specifiers){.first = p->in.cursor};
    twin_parser_descend(p);
    while (parse_type_specifier(p, &seen) || twin_parse_qualifier(p, &seen.qualifiers) ||
           parse_other_specifier(p, out)) {
    }
    twin_parser_ascend(p);
    twin_phrase_add(p, TWIN_SYNTAX_SPECIFIERS, out->first);
    if (!has_type(&seen)) {
        allow_implicit_int(p, out->first);
    }
    const twin_type *type = seen.named ? seen.named : basic_type(p, &seen, out->first);
    if (seen.is_atomic) {
        type = atomic_of(p, type, out->first);
    }
    if (seen.is_pipe) {
        type = twin_names_opaque(p, "pipe");
    }
    type = twin_attributes_apply(p, &out->attributes, type, out->first);
    out->type = twin_qualifiers_apply(p, &seen.qualifiers, type, out->first);
}
