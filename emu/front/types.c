/* Making, measuring and comparing types. */
#include "emu/front/types.h"

#include <string.h>

static twin_type *new_type(twin_types *types, twin_type_kind kind, twin_scalar scalar,
                           uint64_t count)
{
    twin_type *type = TWIN_NEW(types->arena, twin_type);
    *type = (twin_type){.kind = kind, .scalar = scalar, .count = count};
    return type;
}

static const twin_type *address_sized(twin_types *types, twin_scalar scalar, const char *name)
{
    twin_type *type = new_type(types, TWIN_TYPE_SCALAR, scalar, 1);
    type->address_sized = true;
    type->alias = name;
    return type;
}

void twin_types_init(twin_types *types, twin_arena *arena, uint32_t address_bits)
{
    const bool wide = address_bits == 64;
    *types = (twin_types){.arena = arena, .address_bits = address_bits};
    types->void_type = new_type(types, TWIN_TYPE_VOID, TWIN_SCALAR_BOOL, 0);
    types->size_type = address_sized(types, wide ? TWIN_SCALAR_ULONG : TWIN_SCALAR_UINT, "size_t");
    types->ptrdiff_type =
        address_sized(types, wide ? TWIN_SCALAR_LONG : TWIN_SCALAR_INT, "ptrdiff_t");
}

const twin_type *twin_type_vector(twin_types *types, twin_scalar scalar, uint64_t count)
{
    const twin_type **slot = &types->arithmetic[scalar][count];
    if (!*slot) {
        *slot = new_type(types, count == 1 ? TWIN_TYPE_SCALAR : TWIN_TYPE_VECTOR, scalar, count);
    }
    return *slot;
}

const twin_type *twin_type_scalar(twin_types *types, twin_scalar scalar)
{
    return twin_type_vector(types, scalar, 1);
}

const twin_type *twin_type_pointer(twin_types *types, const twin_type *base)
{
    twin_type *type = new_type(types, TWIN_TYPE_POINTER, types->size_type->scalar, 1);
    type->base = base;
    type->depth = base->depth + 1;
    return type;
}

const twin_type *twin_type_array(twin_types *types, const twin_type *element, uint64_t count)
{
    twin_type *type = new_type(types, TWIN_TYPE_ARRAY, TWIN_SCALAR_BOOL, count);
    type->base = element;
    type->depth = twin_type_depth(element) + 1;
    type->qualifiers = element->qualifiers;
    type->space = element->space;
    type->has_space = element->has_space;
    return type;
}

twin_type *twin_type_copy(twin_types *types, const twin_type *type)
{
    return twin_arena_copy(types->arena, type, sizeof *type);
}

static const twin_type *requalified(twin_types *types, const twin_type *type, unsigned qualifiers,
                                    bool has_space, twin_space space)
{
    if (type->qualifiers == qualifiers && type->has_space == has_space && type->space == space) {
        return type;
    }
    twin_type *copy = twin_type_copy(types, type);
    copy->qualifiers = qualifiers;
    copy->has_space = has_space;
    copy->space = space;
    if (type->kind == TWIN_TYPE_ARRAY) {
        copy->base = requalified(types, type->base, qualifiers, has_space, space);
    }
    return copy;
}

const twin_type *twin_type_qualified(twin_types *types, const twin_type *type, unsigned qualifiers)
{
    return requalified(types, type, type->qualifiers | qualifiers, type->has_space, type->space);
}

const twin_type *twin_type_in_space(twin_types *types, const twin_type *type, twin_space space)
{
    return requalified(types, type, type->qualifiers, true, space);
}

const twin_type *twin_type_unqualified(twin_types *types, const twin_type *type)
{
    const bool plain = twin_type_is_arithmetic(type) && !type->alias && !type->record &&
                       !type->forced_align && !type->address_sized;
    if (plain) {
        return twin_type_vector(types, type->scalar, type->count);
    }
    return requalified(types, type, 0, false, TWIN_SPACE_PRIVATE);
}

const twin_type *twin_type_element(const twin_type *type)
{
    return type->kind == TWIN_TYPE_ARRAY ? twin_type_element(type->base) : type;
}

uint32_t twin_type_depth(const twin_type *type)
{
    return type->kind == TWIN_TYPE_RECORD ? type->record->depth : type->depth;
}

uint64_t twin_type_size(const twin_type *type)
{
    switch (type->kind) {
    case TWIN_TYPE_VOID:
    case TWIN_TYPE_FUNCTION:
        return 1;
    case TWIN_TYPE_ARRAY:
        return type->count * twin_type_size(type->base);
    case TWIN_TYPE_RECORD:
        return type->record->size;
    default:
        return twin_scalars[type->scalar].size * (type->count == 3 ? 4 : type->count);
    }
}

uint64_t twin_type_align(const twin_type *type)
{
    if (type->forced_align) {
        return type->forced_align;
    }
    if (type->kind == TWIN_TYPE_ARRAY) {
        return twin_type_align(type->base);
    }
    if (type->kind == TWIN_TYPE_RECORD) {
        return type->record->complete ? type->record->align : 1;
    }
    return twin_type_size(type);
}

bool twin_type_is_complete(const twin_type *type)
{
    if (type->kind == TWIN_TYPE_RECORD) {
        return type->record->complete;
    }
    return type->kind != TWIN_TYPE_VOID && type->kind != TWIN_TYPE_FUNCTION && !type->unsized;
}

bool twin_type_is_arithmetic(const twin_type *type)
{
    return type->kind == TWIN_TYPE_SCALAR || type->kind == TWIN_TYPE_VECTOR;
}

bool twin_type_is_integer(const twin_type *type)
{
    return twin_type_is_arithmetic(type) && !twin_scalars[type->scalar].is_float;
}

bool twin_type_is_scalar_integer(const twin_type *type)
{
    return type->kind == TWIN_TYPE_SCALAR && twin_type_is_integer(type);
}

bool twin_type_is_float(const twin_type *type)
{
    return twin_type_is_arithmetic(type) && twin_scalars[type->scalar].is_float;
}

bool twin_type_is_signed(const twin_type *type)
{
    return twin_type_is_arithmetic(type) && twin_scalars[type->scalar].is_signed;
}

bool twin_type_is_aggregate(const twin_type *type)
{
    return type->kind == TWIN_TYPE_ARRAY || type->kind == TWIN_TYPE_RECORD;
}

static bool same_text(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

static bool records_match(const twin_record_type *a, const twin_record_type *b, bool across_units)
{
    if (!across_units) {
        return a == b;
    }
    return same_text(a->tag, b->tag) && a->is_union == b->is_union &&
           (!a->complete || !b->complete || a->size == b->size);
}

static bool match(const twin_type *a, const twin_type *b, bool across_units);

static bool functions_match(const twin_type *a, const twin_type *b, bool across_units)
{
    if (a->count != b->count || a->variadic != b->variadic) {
        return false;
    }
    for (size_t i = 0; i < a->count; i++) {
        if (!match(a->params[i], b->params[i], across_units)) {
            return false;
        }
    }
    return match(a->base, b->base, across_units);
}

static bool match(const twin_type *a, const twin_type *b, bool across_units)
{
    if (a == b || a->kind != b->kind) {
        return a == b;
    }
    switch (a->kind) {
    case TWIN_TYPE_POINTER:
        return a->base->qualifiers == b->base->qualifiers && a->base->space == b->base->space &&
               match(a->base, b->base, across_units);
    case TWIN_TYPE_ARRAY:
        return (a->unsized || b->unsized || a->count == b->count) &&
               match(a->base, b->base, across_units);
    case TWIN_TYPE_RECORD:
        return records_match(a->record, b->record, across_units);
    case TWIN_TYPE_FUNCTION:
        return functions_match(a, b, across_units);
    case TWIN_TYPE_IMAGE:
        return a->image == b->image && a->access == b->access && same_text(a->keyword, b->keyword);
    case TWIN_TYPE_OPAQUE:
        return same_text(a->keyword, b->keyword);
    default:
        return a->scalar == b->scalar && a->count == b->count &&
               (!a->record || !b->record || records_match(a->record, b->record, across_units));
    }
}

bool twin_type_same(const twin_type *a, const twin_type *b)
{
    return match(a, b, false);
}

bool twin_type_links(const twin_type *a, const twin_type *b)
{
    return match(a, b, true);
}
