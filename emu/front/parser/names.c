/* The names that a unit starts with: keywords, and the predefined types. */
#include "emu/front/parser/parser.h"

#include <string.h>

/* Clears the bindings that an earlier unit of the same lexicon has left on its names. */
static void forget_meanings(const twin_lexicon *lexicon)
{
    for (twin_name *name = lexicon->newest; name; name = name->older) {
        name->keyword = TWIN_KW_NONE;
        name->binding = name->tag = name->builtin = NULL;
    }
}

static void define_keywords(twin_parser *p)
{
    static const char *const spellings[] = {
#define KEYWORD(id, words) [TWIN_KW_##id] = (words),
#include "emu/front/parser/keywords.def"
#undef KEYWORD
    };
    for (int keyword = TWIN_KW_VOID; keyword < TWIN_KW_COUNT; keyword++) {
        if (keyword == TWIN_KW_PIPE && p->options->c_version < 200) {
            continue;
        }
        for (const char *word = spellings[keyword]; *word; word += strspn(word, " ")) {
            const size_t length = strcspn(word, " ");
            twin_name_intern(p->diag->lexicon, word, length)->keyword = keyword;
            word += length;
        }
    }
}

/* A name that the target lacks stays free for the user, and the library still has it. */
static void define_type(twin_parser *p, const char *text, const twin_type *type, bool offered)
{
    twin_name *name = twin_name_intern(p->diag->lexicon, text, strlen(text));
    twin_name_binding *binding = twin_scope_bind(p, name, TWIN_BINDING_TYPEDEF);
    binding->type = type;
    binding->namespace_id = offered ? TWIN_NAMESPACE_ALL : TWIN_NAMESPACE_LIBRARY;
}

static void define_atomic(twin_parser *p, const char *suffix, const twin_type *value, bool offered)
{
    twin_type *type = twin_type_copy(p->types, value);
    type->kind = TWIN_TYPE_ATOMIC;
    type->alias = twin_arena_format(p->arena, "atomic_%s", suffix);
    define_type(p, type->alias, type, offered && p->options->c_version >= 200);
}

static void define_arithmetic(twin_parser *p, twin_scalar scalar)
{
    static const unsigned widths[] = {2, 3, 4, 8, 16};
    const twin_scalar_info *info = &twin_scalars[scalar];
    const bool offered = (scalar != TWIN_SCALAR_HALF || p->has_half) &&
                         (scalar != TWIN_SCALAR_DOUBLE || p->has_double);
    if (!info->is_signed && !info->is_float) {
        define_type(p, info->name, twin_type_scalar(p->types, scalar), true);
    }
    for (size_t i = 0; i < TWIN_COUNT(widths); i++) {
        define_type(p, twin_arena_format(p->arena, "%s%u", info->name, widths[i]),
                    twin_type_vector(p->types, scalar, widths[i]), offered);
    }
    if (info->size >= 4) {
        define_atomic(p, info->name, twin_type_scalar(p->types, scalar), offered);
    }
}

static void define_address_sized(twin_parser *p, const char *name, const twin_type *like)
{
    twin_type *type = twin_type_copy(p->types, like);
    type->alias = name;
    define_type(p, name, type, true);
    define_atomic(p, name, type, true);
}

static twin_type *handle_type(twin_parser *p, twin_type_kind kind, const char *keyword)
{
    twin_type *type = TWIN_NEW(p->arena, twin_type);
    type->kind = kind;
    type->scalar = kind == TWIN_TYPE_SAMPLER ? TWIN_SCALAR_UINT : p->types->size_type->scalar;
    type->count = 1;
    type->keyword = keyword;
    return type;
}

twin_type *twin_names_opaque(twin_parser *p, const char *keyword)
{
    return handle_type(p, TWIN_TYPE_OPAQUE, keyword);
}

static void define_handles(twin_parser *p)
{
    static const struct {
        const char *name;
        twin_image_kind kind;
    } images[] = {{"image1d_t", TWIN_IMAGE_1D},
                  {"image1d_buffer_t", TWIN_IMAGE_1D_BUFFER},
                  {"image1d_array_t", TWIN_IMAGE_1D_ARRAY},
                  {"image2d_t", TWIN_IMAGE_2D},
                  {"image2d_depth_t", TWIN_IMAGE_2D},
                  {"image2d_array_t", TWIN_IMAGE_2D_ARRAY},
                  {"image2d_array_depth_t", TWIN_IMAGE_2D_ARRAY},
                  {"image3d_t", TWIN_IMAGE_3D}};
    static const char *const opaque[] = {"queue_t", "ndrange_t", "clk_event_t", "reserve_id_t"};
    for (size_t i = 0; i < TWIN_COUNT(images); i++) {
        twin_type *type = handle_type(p, TWIN_TYPE_IMAGE, images[i].name);
        type->image = images[i].kind;
        type->access = TWIN_ACCESS_READ;
        define_type(p, type->keyword, type, true);
    }
    for (size_t i = 0; i < TWIN_COUNT(opaque); i++) {
        define_type(p, opaque[i], twin_names_opaque(p, opaque[i]), p->options->c_version >= 200);
    }
    define_type(p, "sampler_t", handle_type(p, TWIN_TYPE_SAMPLER, "sampler_t"), true);
    define_type(p, "event_t", handle_type(p, TWIN_TYPE_EVENT, "event_t"), true);
}

void twin_names_define(twin_parser *p)
{
    forget_meanings(p->diag->lexicon);
    define_keywords(p);
    for (twin_scalar scalar = TWIN_SCALAR_CHAR; scalar < TWIN_SCALAR_COUNT; scalar++) {
        define_arithmetic(p, scalar);
    }
    define_address_sized(p, "size_t", p->types->size_type);
    define_address_sized(p, "uintptr_t", p->types->size_type);
    define_address_sized(p, "ptrdiff_t", p->types->ptrdiff_type);
    define_address_sized(p, "intptr_t", p->types->ptrdiff_type);
    define_atomic(p, "flag", twin_type_scalar(p->types, TWIN_SCALAR_INT), true);
    define_handles(p);
}
