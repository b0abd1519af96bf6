/* Types as people and hosts see them: their names and their layouts. */
#include "emu/front/types.h"

static const char *record_name(twin_arena *arena, const twin_record_type *record)
{
    if (!record->tag && record->typedef_name) {
        return record->typedef_name;
    }
    const char *kind = record->is_union ? "union" : "struct";
    return twin_arena_format(arena, "%s %s", record->is_enum ? "enum" : kind,
                             record->tag ? record->tag : "(unnamed)");
}

/* Of a type that is not derived, or that a typedef names. */
static const char *simple_name(twin_arena *arena, const twin_type *type)
{
    const char *scalar = twin_scalars[type->scalar].name;
    if (type->keyword) {
        return type->keyword;
    }
    if (type->alias) {
        return type->alias;
    }
    if (type->record) {
        return record_name(arena, type->record);
    }
    switch (type->kind) {
    case TWIN_TYPE_VECTOR:
        return twin_arena_format(arena, "%s%u", scalar, (unsigned)type->count);
    case TWIN_TYPE_ATOMIC:
        return twin_arena_format(arena, "atomic_%s", scalar);
    case TWIN_TYPE_FUNCTION:
        return "function";
    case TWIN_TYPE_VOID:
        return "void";
    default:
        return scalar;
    }
}

static const char *array_name(twin_arena *arena, const twin_type *type,
                              const char *(*name)(twin_arena *, const twin_type *))
{
    const char *lengths = "";
    for (; type->kind == TWIN_TYPE_ARRAY; type = type->base) {
        lengths = type->unsized ? twin_arena_format(arena, "%s[]", lengths)
                                : twin_arena_format(arena, "%s[%llu]", lengths,
                                                    (unsigned long long)type->count);
    }
    return twin_arena_format(arena, "%s%s", name(arena, type), lengths);
}

const char *twin_type_bare_name(twin_arena *arena, const twin_type *type)
{
    if (type->kind == TWIN_TYPE_POINTER && !type->alias) {
        return twin_arena_format(arena, "%s*", twin_type_bare_name(arena, type->base));
    }
    if (type->kind == TWIN_TYPE_ARRAY && !type->alias) {
        return array_name(arena, type, twin_type_bare_name);
    }
    return simple_name(arena, type);
}

const char *twin_type_name(twin_arena *arena, const twin_type *type)
{
    static const char *const accesses[] = {"", "read_only ", "write_only ", "read_write "};
    if (type->kind == TWIN_TYPE_ARRAY) {
        return array_name(arena, type, twin_type_name);
    }
    if (type->kind == TWIN_TYPE_POINTER) {
        return twin_arena_format(arena, "%s *%s", twin_type_name(arena, type->base),
                                 type->qualifiers & TWIN_CONST ? "const" : "");
    }
    return twin_arena_format(arena, "%s%s%s%s%s%s", type->qualifiers & TWIN_CONST ? "const " : "",
                             type->qualifiers & TWIN_VOLATILE ? "volatile " : "",
                             type->has_space ? twin_space_name(type->space) : "",
                             type->has_space ? " " : "", accesses[type->access],
                             simple_name(arena, type));
}

/* Kept in the record, or a struct that holds another twice would double the work at each level. */
static const twin_field *fields_of(twin_arena *arena, twin_record_type *record)
{
    if (!record->fields) {
        twin_field *fields = TWIN_NEW_ARRAY(arena, twin_field, record->member_count);
        for (size_t i = 0; i < record->member_count; i++) {
            const twin_member *member = &record->members[i];
            fields[i] = (twin_field){member->name, twin_type_layout(arena, member->type),
                                     member->offset, member->place};
        }
        record->fields = fields;
    }
    return record->fields;
}

static void describe_record(twin_arena *arena, twin_record_type *record, twin_layout *layout)
{
    layout->place = record->place;
    if (!record->complete) {
        layout->kind = TWIN_LAYOUT_VOID;
        layout->size = 1;
        return;
    }
    layout->kind = record->is_union ? TWIN_LAYOUT_UNION : TWIN_LAYOUT_STRUCT;
    layout->address_sized = record->has_size || record->has_pointer;
    layout->count = record->member_count;
    layout->fields = fields_of(arena, record);
}

const twin_layout *twin_type_layout(twin_arena *arena, const twin_type *type)
{
    twin_layout *layout = TWIN_NEW(arena, twin_layout);
    *layout = (twin_layout){.kind = TWIN_LAYOUT_SCALAR,
                            .name = twin_type_bare_name(arena, type),
                            .size = twin_type_size(type),
                            .align = twin_type_align(type),
                            .scalar = type->scalar,
                            .address_sized = type->address_sized,
                            .count = type->count};
    switch (type->kind) {
    case TWIN_TYPE_VOID:
        layout->kind = TWIN_LAYOUT_VOID;
        break;
    case TWIN_TYPE_VECTOR:
        layout->kind = TWIN_LAYOUT_VECTOR;
        break;
    case TWIN_TYPE_POINTER:
        layout->kind = TWIN_LAYOUT_POINTER;
        layout->address_sized = true;
        break;
    case TWIN_TYPE_ARRAY:
        layout->kind = TWIN_LAYOUT_ARRAY;
        layout->element = twin_type_layout(arena, type->base);
        layout->address_sized = layout->element->address_sized;
        break;
    case TWIN_TYPE_RECORD:
        describe_record(arena, type->record, layout);
        break;
    default:
        break;
    }
    return layout;
}
