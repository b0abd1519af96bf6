/* Vectors: their components, their literals, and their bits as another type (OpenCL C 1.2, 6.1). */
#include "emu/front/parser/parser.h"

#include <string.h>

twin_expr *twin_vector_select(twin_parser *p, const twin_token *at, twin_expr *vector,
                              const uint8_t *components, size_t count)
{
    uint8_t *chosen = twin_arena_copy(p->arena, components, count);
    if (vector->kind == TWIN_EXPR_SWIZZLE) {
        /* The undefined fourth of three components has to be some component of the whole. */
        const size_t last = vector->type->count - 1;
        for (size_t i = 0; i < count; i++) {
            chosen[i] = vector->components[chosen[i] < last ? chosen[i] : last];
        }
        const bool has_undefined = memchr(components, 3, count) && last == 2;
        vector = has_undefined ? twin_convert_value(p, vector->a) : vector->a;
    }
    twin_expr *swizzle = twin_place_part(
        p, TWIN_EXPR_SWIZZLE, twin_type_vector(p->types, vector->type->scalar, count), at, vector);
    swizzle->components = chosen;
    return swizzle;
}

/* .lo, .hi, .even and .odd, which take a 3-vector for a 4-vector. 0 for another name. */
static size_t read_half(const char *text, uint64_t width, uint8_t *components)
{
    static const char *const names[] = {"lo", "hi", "even", "odd"};
    const size_t count = (width + 1) / 2;
    for (size_t which = 0; which < TWIN_COUNT(names); which++) {
        if (strcmp(text, names[which]) == 0) {
            for (size_t i = 0; i < count; i++) {
                components[i] = (uint8_t)(which < 2 ? which * count + i : 2 * i + which - 2);
            }
            return count;
        }
    }
    return 0;
}

/* .xyzw, .rgba and .s0123. 0 where they are no components of this width. */
static size_t read_letters(const char *text, uint64_t width, uint8_t *components)
{
    const bool numeric = text[0] == 's' || text[0] == 'S';
    const char *letters = strchr("xyzw", text[0]) ? "xyzw" : "rgba";
    size_t count = 0;
    for (text += numeric; *text; text++) {
        const char *letter = strchr(letters, *text);
        const size_t named = letter ? (size_t)(letter - letters) : TWIN_MAX_COMPONENTS;
        const size_t index = numeric ? twin_digit_value(*text) : named;
        if (index >= width || count == TWIN_MAX_COMPONENTS) {
            return 0;
        }
        components[count++] = (uint8_t)index;
    }
    return count;
}

/* swizzle: '.' name */
twin_expr *twin_vector_swizzle(twin_parser *p, twin_expr *vector, const twin_token *name)
{
    uint8_t components[TWIN_MAX_COMPONENTS];
    size_t count = read_half(name->name->text, vector->type->count, components);
    if (count == 0) {
        count = read_letters(name->name->text, vector->type->count, components);
    }
    if (count == 0) {
        twin_parser_error(p, name, "`%s` has no components `%s`",
                          twin_parser_spell(p, twin_type_unqualified(p->types, vector->type)),
                          name->name->text);
    }
    if (!twin_parser_is_width(count)) {
        twin_parser_error(p, name, "there are no vectors of %zu components", count);
    }
    return twin_vector_select(p, name, vector, components, count);
}

twin_expr *twin_vector_subscript(twin_parser *p, const twin_token *at, twin_expr *vector,
                                 twin_expr *index)
{
    uint64_t known;
    if (vector->type->kind == TWIN_TYPE_SCALAR) {
        return vector;
    }
    if (twin_expr_known_integer(p, index, &known) && known < vector->type->count) {
        return twin_vector_select(p, at, vector, &(uint8_t){(uint8_t)known}, 1);
    }
    if (vector->kind == TWIN_EXPR_SWIZZLE) {
        vector = twin_convert_value(p, vector);
    }
    twin_expr *component = twin_place_part(
        p, TWIN_EXPR_COMPONENT, twin_type_scalar(p->types, vector->type->scalar), at, vector);
    component->b = twin_convert(p, index, twin_type_scalar(p->types, TWIN_SCALAR_INT));
    return twin_expr_finish(p, component);
}

twin_expr *twin_vector_build(twin_parser *p, const twin_type *type, const twin_token *at,
                             twin_expr **parts, size_t count)
{
    uint64_t given = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t width = parts[i]->type->kind == TWIN_TYPE_VECTOR ? parts[i]->type->count : 1;
        parts[i] =
            twin_convert_assign(p, parts[i], twin_type_vector(p->types, type->scalar, width));
        given += width;
    }
    if (given != type->count) {
        twin_parser_error(p, at, "`%s` needs %u components, not %llu", twin_parser_spell(p, type),
                          (unsigned)type->count, (unsigned long long)given);
    }
    twin_expr *vector = twin_expr_make(p, TWIN_EXPR_VECTOR, type, at);
    vector->args = parts;
    vector->arg_count = count;
    return twin_expr_finish(p, vector);
}

static const twin_type *as_number(twin_parser *p, const twin_type *type)
{
    const bool is_handle = type->kind == TWIN_TYPE_POINTER || type->kind == TWIN_TYPE_SAMPLER;
    return is_handle ? twin_type_scalar(p->types, type->scalar) : type;
}

twin_expr *twin_vector_bitcast(twin_parser *p, const twin_token *at, twin_expr *value,
                               const twin_type *type)
{
    type = twin_type_unqualified(p->types, type);
    const twin_type *from = as_number(p, value->type), *to = as_number(p, type);
    if (!twin_type_is_arithmetic(from) || !twin_type_is_arithmetic(to) ||
        from->scalar == TWIN_SCALAR_BOOL || to->scalar == TWIN_SCALAR_BOOL ||
        twin_type_size(from) != twin_type_size(to)) {
        twin_parser_error(p, at,
                          "`%s` cannot be reinterpreted as `%s`: they must be numbers of one size",
                          twin_parser_spell(p, value->type), twin_parser_spell(p, type));
    }
    p->unit->reshapes |=
        !p->in.library && twin_scalars[from->scalar].size != twin_scalars[to->scalar].size;
    return twin_convert(
        p, twin_expr_unary(p, TWIN_EXPR_BITCAST, to, at, twin_convert(p, value, from)), type);
}
