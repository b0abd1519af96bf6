/* Walking a type's layout down to its scalars. */
#include "core/shape.h"

#include "core/image.h"

#include <inttypes.h>
#include <string.h>

typedef struct flattener {
    twin_arena *arena;
    bool significant;
    twin_shape shape;
} flattener;

static uint64_t span_end(const twin_scalar_span *span)
{
    return span->offset + span->count * twin_scalars[span->type].size;
}

static void add_span(flattener *self, twin_scalar_span span)
{
    twin_shape *shape = &self->shape;
    shape->scalar_count += span.count;
    twin_scalar_span *last = shape->span_count ? &shape->spans[shape->span_count - 1] : NULL;
    if (last && last->type == span.type && span_end(last) == span.offset) {
        last->count += span.count;
    } else if (span.count) {
        TWIN_PUSH(self->arena, shape->spans, shape->span_count, span);
    }
}

/* Each scalar keeps the type of the first member that reaches it. */
static void flatten_overlaid(flattener *self, const twin_layout *layout, uint64_t base)
{
    char *taken = twin_arena_alloc(self->arena, layout->size, 1);
    for (uint64_t member = 0; member < layout->count; member++) {
        twin_shape shape = twin_shape_significant(self->arena, layout->fields[member].layout);
        for (size_t i = 0; i < shape.span_count; i++) {
            const twin_scalar_span *span = &shape.spans[i];
            unsigned size = twin_scalars[span->type].size;
            for (uint64_t at = span->offset; at < span_end(span); at += size) {
                if (!memchr(taken + at, 1, size)) {
                    add_span(self, (twin_scalar_span){base + at, 1, span->type});
                    memset(taken + at, 1, size);
                }
                for (uint64_t byte = at; byte < at + size; byte++) {
                    add_span(self,
                             (twin_scalar_span){base + byte, !taken[byte], TWIN_SCALAR_UCHAR});
                    taken[byte] = 1;
                }
            }
        }
    }
}

static void flatten(flattener *self, const twin_layout *layout, uint64_t base)
{
    switch (layout->kind) {
    case TWIN_LAYOUT_VOID:
        break;
    case TWIN_LAYOUT_SCALAR:
        add_span(self, (twin_scalar_span){base, 1, layout->scalar});
        break;
    case TWIN_LAYOUT_POINTER:
        add_span(self, (twin_scalar_span){base, !self->significant, layout->scalar});
        break;
    case TWIN_LAYOUT_VECTOR: {
        bool padded = layout->count == 3 && !self->significant;
        add_span(self, (twin_scalar_span){base, padded ? 4 : layout->count, layout->scalar});
        break;
    }
    case TWIN_LAYOUT_ARRAY:
        for (uint64_t i = 0; i < layout->count; i++) {
            flatten(self, layout->element, base + i * layout->element->size);
        }
        break;
    case TWIN_LAYOUT_STRUCT:
        for (uint64_t i = 0; i < layout->count; i++) {
            flatten(self, layout->fields[i].layout, base + layout->fields[i].offset);
        }
        break;
    case TWIN_LAYOUT_UNION:
        if (self->significant) {
            flatten_overlaid(self, layout, base);
        } else if (layout->count) {
            flatten(self, layout->fields[0].layout, base);
        }
        break;
    }
}

twin_shape twin_shape_components(twin_arena *arena, const twin_layout *layout)
{
    flattener self = {.arena = arena, .shape.size = layout->size};
    flatten(&self, layout, 0);
    return self.shape;
}

twin_shape twin_shape_significant(twin_arena *arena, const twin_layout *layout)
{
    flattener self = {.arena = arena, .significant = true, .shape.size = layout->size};
    flatten(&self, layout, 0);
    return self.shape;
}

bool twin_scalar_next(twin_scalar_walk *walk)
{
    const twin_shape *shape = &walk->shape;
    if (!shape->span_count || walk->element + shape->size > walk->size) {
        return false;
    }
    const twin_scalar_span *span = &shape->spans[walk->span];
    walk->type = span->type;
    walk->offset = walk->element + span->offset + walk->taken++ * twin_scalars[span->type].size;
    if (walk->taken == span->count) {
        walk->taken = 0;
        walk->span = walk->span + 1 < shape->span_count ? walk->span + 1 : 0;
        walk->element += walk->span ? 0 : shape->size;
    }
    return true;
}

const twin_layout *twin_layout_make(twin_arena *arena, twin_scalar type, unsigned count)
{
    const twin_scalar_info *info = &twin_scalars[type];
    uint64_t size = (uint64_t)info->size * (count == 3 ? 4 : count);
    twin_layout layout = {
        .kind = count == 1 ? TWIN_LAYOUT_SCALAR : TWIN_LAYOUT_VECTOR,
        .name = count == 1 ? info->name : twin_arena_format(arena, "%s%u", info->name, count),
        .size = size,
        .align = size,
        .scalar = type,
        .count = count,
    };
    return twin_arena_copy(arena, &layout, sizeof layout);
}

const twin_layout *twin_layout_of_texel(twin_arena *arena, const twin_image_layout *image)
{
    return twin_layout_make(arena, twin_image_channel_scalar(image->channel_type),
                            twin_image_channel_count(image->channel_order));
}

const twin_layout *twin_layout_named(twin_arena *arena, const char *name)
{
    static const struct {
        const char *suffix;
        unsigned count;
    } widths[] = {{"", 1}, {"2", 2}, {"3", 3}, {"4", 4}, {"8", 8}, {"16", 16}};
    for (twin_scalar type = TWIN_SCALAR_CHAR; type < TWIN_SCALAR_COUNT; type++) {
        size_t length = strlen(twin_scalars[type].name);
        if (strncmp(name, twin_scalars[type].name, length) != 0) {
            continue;
        }
        for (size_t i = 0; i < TWIN_COUNT(widths); i++) {
            if (strcmp(name + length, widths[i].suffix) == 0) {
                return twin_layout_make(arena, type, widths[i].count);
            }
        }
    }
    return NULL;
}

const twin_layout *twin_layout_or_byte(const twin_layout *layout)
{
    static const twin_layout byte = {.kind = TWIN_LAYOUT_SCALAR,
                                     .name = "uchar",
                                     .size = 1,
                                     .align = 1,
                                     .scalar = TWIN_SCALAR_UCHAR,
                                     .count = 1};
    return layout && layout->kind != TWIN_LAYOUT_VOID && layout->size ? layout : &byte;
}

bool twin_layout_is_record(const twin_layout *layout)
{
    return layout->kind == TWIN_LAYOUT_STRUCT || layout->kind == TWIN_LAYOUT_UNION;
}

static const twin_field *field_at(const twin_layout *record, uint64_t offset, twin_scalar type);

static bool has_scalar(const twin_layout *layout, uint64_t offset, twin_scalar type)
{
    if (offset >= layout->size) {
        return false;
    }
    if (layout->kind == TWIN_LAYOUT_ARRAY) {
        return has_scalar(layout->element, offset % layout->element->size, type);
    }
    if (twin_layout_is_record(layout)) {
        return field_at(layout, offset, type) != NULL;
    }
    uint64_t count = layout->kind == TWIN_LAYOUT_VECTOR ? layout->count : 1;
    return layout->scalar == type && offset / twin_scalars[type].size < count;
}

static const twin_field *field_at(const twin_layout *record, uint64_t offset, twin_scalar type)
{
    for (uint64_t i = 0; i < record->count; i++) {
        const twin_field *field = &record->fields[i];
        if (offset >= field->offset && has_scalar(field->layout, offset - field->offset, type)) {
            return field;
        }
    }
    return NULL;
}

void twin_layout_path(const twin_layout *layout, uint64_t offset, twin_scalar type, twin_text *out)
{
    if (!has_scalar(layout, offset, type)) {
        twin_text_format(out, " (byte %" PRIu64 ")", offset);
    } else if (layout->kind == TWIN_LAYOUT_ARRAY) {
        twin_text_format(out, "[%" PRIu64 "]", offset / layout->element->size);
        twin_layout_path(layout->element, offset % layout->element->size, type, out);
    } else if (layout->kind == TWIN_LAYOUT_VECTOR) {
        unsigned lane = (unsigned)(offset / twin_scalars[type].size);
        if (layout->count <= 4) {
            twin_text_format(out, ".%c", "xyzw"[lane]);
        } else {
            twin_text_format(out, ".s%x", lane);
        }
    } else if (twin_layout_is_record(layout)) {
        const twin_field *field = field_at(layout, offset, type);
        twin_text_format(out, "%s%s", *field->name ? "." : "", field->name);
        twin_layout_path(field->layout, offset - field->offset, type, out);
    }
}
