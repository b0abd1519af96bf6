/* One value of any type, written out in a case. */
#include "diffcheck/case/contents.h"

#include <inttypes.h>

void twin_value_write_components(const twin_node *node, twin_shape shape, void *bytes)
{
    const bool is_list = json_is_array(node->json);
    twin_scalar_walk at = {shape, .size = is_list ? UINT64_MAX : shape.size};
    for (size_t i = 0; (!is_list || i < json_array_size(node->json)) && twin_scalar_next(&at);
         i++) {
        const twin_datum number = twin_node_scalar(is_list ? TWIN_ITEM(node, i) : node, at.type);
        twin_datum_store(&number, at.type, (char *)bytes + at.offset);
    }
}

static void write_list(const twin_node *list, const twin_layout *layout, char *bytes)
{
    size_t count = json_array_size(list->json);
    if (layout->kind == TWIN_LAYOUT_ARRAY && count == layout->count) {
        for (size_t i = 0; i < count; i++) {
            twin_value_write(TWIN_ITEM(list, i), layout->element,
                             bytes + i * layout->element->size);
        }
        return;
    }
    twin_shape shape = twin_shape_components(list->arena, layout);
    uint64_t usual = layout->kind == TWIN_LAYOUT_VECTOR ? layout->count : shape.scalar_count;
    if (count != shape.scalar_count && count != usual) {
        twin_node_refuse(list, "%s has %" PRIu64 " component%s, and the list has %zu", layout->name,
                         usual, usual == 1 ? "" : "s", count);
    }
    twin_value_write_components(list, shape, bytes);
}

/* The members of an anonymous struct or union count as the record's own. */
static void collect_fields(twin_arena *arena, const twin_layout *record, uint64_t base,
                           twin_field **fields, size_t *count)
{
    for (uint64_t i = 0; i < record->count; i++) {
        twin_field field = record->fields[i];
        field.offset += base;
        if (*field.name) {
            TWIN_PUSH(arena, *fields, *count, field);
        } else if (twin_layout_is_record(field.layout)) {
            collect_fields(arena, field.layout, field.offset, fields, count);
        }
    }
}

const twin_field *twin_value_fields(const twin_node *object, const twin_layout *record,
                                    size_t *count)
{
    twin_arena *arena = object->arena;
    if (!twin_layout_is_record(record)) {
        twin_node_refuse(object, "%s is not a struct, so it has no fields", record->name);
    }
    twin_field *fields = NULL;
    *count = 0;
    collect_fields(arena, record, 0, &fields, count);
    const char **names = TWIN_NEW_ARRAY(arena, const char *, *count);
    for (size_t i = 0; i < *count; i++) {
        names[i] = fields[i].name;
    }
    twin_node_check_keys(object, "field", names, *count);
    return fields;
}

static void write_fields(const twin_node *object, const twin_layout *record, char *bytes)
{
    size_t count;
    const twin_field *fields = twin_value_fields(object, record, &count);
    for (size_t i = 0; i < count; i++) {
        const twin_node *node = TWIN_KEY(object, fields[i].name);
        if (node->json) {
            twin_value_write(node, fields[i].layout, bytes + fields[i].offset);
        }
    }
}

void twin_value_write(const twin_node *node, const twin_layout *layout, void *bytes)
{
    if (json_is_array(node->json)) {
        write_list(node, layout, bytes);
    } else if (json_is_object(node->json)) {
        write_fields(node, layout, bytes);
    } else {
        twin_value_write_components(node, twin_shape_components(node->arena, layout), bytes);
    }
}
