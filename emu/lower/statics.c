/* The module's objects: global, constant and local variables, with their initial bytes. */
#include "emu/front/constant.h"
#include "emu/lower/state.h"

#include <string.h>

void twin_lower_add_object(twin_lower *program, twin_lower_unit *unit, twin_ir_object *object,
                           const twin_init *init)
{
    twin_ir_module *module = program->module;
    object->id = (uint32_t)module->object_count;
    TWIN_PUSH(program->arena, module->objects, module->object_count, object);
    if (init && init->count) {
        TWIN_PUSH(program->arena, program->pending, program->pending_count,
                  ((twin_pending_object){unit, init, object}));
    }
}

twin_ir_object *twin_lower_static(twin_lower *program, twin_lower_unit *unit, const twin_var *var)
{
    var = twin_link_variable(program, &unit, var);
    twin_slot *slot = &unit->slots[var->id];
    if (!slot->object) {
        slot->object = TWIN_NEW(program->arena, twin_ir_object);
        *slot->object =
            (twin_ir_object){.name = var->name,
                             .space = var->type->space,
                             .size = twin_type_size(var->type),
                             .align = var->align,
                             .is_const = var->type->qualifiers & TWIN_CONST,
                             .layout = twin_type_layout(program->arena, var->type),
                             .site = twin_lower_declaration_site(program, unit, var->at),
                             .bytes = (const uint8_t *)var->string};
        twin_lower_add_object(program, unit, slot->object, var->init);
    }
    return slot->object;
}

/* One object being filled. */
typedef struct image {
    twin_lower *program;
    twin_lower_unit *unit;
    twin_ir_object *object;
    uint8_t *bytes;
    twin_map pointers; /* from an offset to the twin_ir_reloc there */
    twin_ir_reloc **written;
    size_t written_count;
} image;

/* A later item replaces an earlier one, so a pointer that it covers is gone. */
static void clear(image *im, uint64_t offset, uint64_t size)
{
    memset(im->bytes + offset, 0, size);
    for (uint64_t at = offset; im->written_count && at < offset + size; at++) {
        twin_ir_reloc *reloc = twin_map_get(&im->pointers, &at, sizeof at);
        if (reloc) {
            reloc->target = NULL;
        }
    }
}

static void write_pointer(image *im, uint64_t offset, const twin_const_value *value)
{
    twin_arena *arena = im->program->arena;
    twin_ir_reloc *reloc = TWIN_NEW(arena, twin_ir_reloc);
    *reloc = (twin_ir_reloc){offset, twin_lower_static(im->program, im->unit, value->base),
                             (int64_t)value->components[0].bits};
    *twin_map_slot(&im->pointers, arena, &offset, sizeof offset) = reloc;
    TWIN_PUSH(arena, im->written, im->written_count, reloc);
}

static void write_components(uint8_t *bytes, const twin_type *type, const twin_const_value *value)
{
    unsigned size = twin_scalars[type->scalar].size;
    for (unsigned i = 0; i < twin_lower_width(type); i++) {
        uint64_t bits = twin_number_encode(type->scalar, value->components[i]);
        for (unsigned byte = 0; byte < size; byte++) {
            *bytes++ = (uint8_t)(bits >> (8 * byte));
        }
    }
}

static void write_items(image *im, uint64_t base, const twin_init *init);

static void write_item(image *im, uint64_t offset, const twin_expr *value)
{
    twin_ir_object *object = im->object;
    twin_const_value constant;
    uint64_t size = twin_type_size(value->type);
    if (offset > object->size || size > object->size - offset) {
        twin_diag_token_error(&im->unit->parsed->diag, value->at,
                              "this initialiser lies past the end of `%s`", object->name);
    }
    clear(im, offset, size);
    if (value->type->kind == TWIN_TYPE_RECORD && value->kind == TWIN_EXPR_LOAD &&
        value->a->kind == TWIN_EXPR_LITERAL) {
        write_items(im, offset, value->a->var->init);
    } else if (!twin_constant_evaluate(im->program->arena, value, &constant)) {
        twin_diag_token_error(&im->unit->parsed->diag, value->at,
                              "the initialiser of `%s` is not a constant", object->name);
    } else if (constant.base) {
        write_pointer(im, offset, &constant);
    } else {
        write_components(im->bytes + offset, value->type, &constant);
    }
}

static void write_items(image *im, uint64_t base, const twin_init *init)
{
    for (size_t i = 0; init && i < init->count; i++) {
        write_item(im, base + init->items[i].offset, init->items[i].value);
    }
}

void twin_lower_fill_objects(twin_lower *program)
{
    /* The list grows as initialisers point to further objects. */
    for (size_t i = 0; i < program->pending_count; i++) {
        twin_pending_object pending = program->pending[i];
        image im = {.program = program,
                    .unit = pending.unit,
                    .object = pending.object,
                    .bytes = twin_arena_alloc(program->arena, pending.object->size, 1)};
        write_items(&im, 0, pending.init);
        im.object->bytes = im.bytes;
        for (size_t r = 0; r < im.written_count; r++) {
            if (im.written[r]->target) {
                TWIN_PUSH(program->arena, im.object->relocs, im.object->reloc_count,
                          *im.written[r]);
            }
        }
    }
}
