/* The types of a generated kernel, and the changes of type that its grammar asks for. */
#include "diffcheck/fuzz/draft.h"

#include <string.h>

/* By the logarithm of their size, and then signed before unsigned. */
static const twin_scalar integers[4][2] = {{TWIN_SCALAR_CHAR, TWIN_SCALAR_UCHAR},
                                           {TWIN_SCALAR_SHORT, TWIN_SCALAR_USHORT},
                                           {TWIN_SCALAR_INT, TWIN_SCALAR_UINT},
                                           {TWIN_SCALAR_LONG, TWIN_SCALAR_ULONG}};

static twin_scalar integer_of(uint64_t size, bool is_signed)
{
    return integers[__builtin_ctzll(size)][!is_signed];
}

static twin_scalar draw_integer(twin_draft *draft)
{
    for (;;) {
        unsigned size = 1u << twin_draft_below(draft, 4);
        if (size == 4 || twin_draft_has(draft, size == 8 ? "longs" : "narrow")) {
            return integer_of(size, twin_draft_below(draft, 2));
        }
    }
}

static twin_scalar draw_real(twin_draft *draft)
{
    return twin_draft_has(draft, "doubles") && twin_draft_below(draft, 2) ? TWIN_SCALAR_DOUBLE
                                                                          : TWIN_SCALAR_FLOAT;
}

static twin_scalar draw_scalar(twin_draft *draft)
{
    return twin_draft_has(draft, "floats") && twin_draft_below(draft, 3) == 0 ? draw_real(draft)
                                                                              : draw_integer(draft);
}

/* Of a vector of at most `most` components, which is 2 or more. */
static unsigned draw_width(twin_draft *draft, unsigned most)
{
    static const unsigned widths[] = {2, 2, 2, 3, 3, 3, 4, 4, 4, 4, 8, 8, 16};
    for (;;) {
        unsigned width = widths[twin_draft_below(draft, TWIN_COUNT(widths))];
        if (width <= most) {
            return width;
        }
    }
}

bool twin_draft_type_equals(twin_draft_type a, twin_draft_type b)
{
    return a.scalar == b.scalar && a.width == b.width;
}

size_t twin_draft_type_index(const twin_draft *draft, twin_draft_type type)
{
    size_t index = 0;
    while (index < draft->type_count && !twin_draft_type_equals(draft->types[index], type)) {
        index++;
    }
    return index;
}

static void use(twin_draft *draft, twin_scalar scalar, unsigned width)
{
    twin_draft_type type = {scalar, width};
    if (twin_draft_type_index(draft, type) == draft->type_count) {
        draft->types[draft->type_count++] = type;
    }
}

void twin_draft_choose_types(twin_draft *draft)
{
    unsigned width = twin_draft_has(draft, "vectors") ? draw_width(draft, 16) : 1;
    use(draft, TWIN_SCALAR_UINT, 1);
    use(draft, draw_integer(draft), width);
    if (twin_draft_has(draft, "floats")) {
        twin_scalar real = draw_real(draft);
        use(draft, real, twin_draft_below(draft, 3) ? width : 1);
    }
    if (twin_draft_has(draft, "float-atomics")) {
        use(draft, TWIN_SCALAR_FLOAT, 1);
    }
    if (twin_draft_below(draft, 2)) {
        twin_scalar scalar = draw_scalar(draft);
        use(draft, scalar, twin_draft_below(draft, 2) ? width : 1);
    }
}

const char *twin_draft_type_name(twin_draft *draft, twin_draft_type type)
{
    const char *name = twin_scalars[type.scalar].name;
    return type.width == 1 ? name : twin_arena_format(draft->arena, "%s%u", name, type.width);
}

unsigned twin_draft_type_slots(twin_draft_type type)
{
    return type.width == 3 ? 4 : type.width;
}

typedef enum family {
    ANY,
    INTEGER,
    REAL
} family;

/* Only the types in use have variables, so they are tried first. */
static twin_draft_type draw_type(twin_draft *draft, family wanted, unsigned width)
{
    for (int tries = 0; tries < 3; tries++) {
        twin_draft_type type = draft->types[twin_draft_below(draft, draft->type_count)];
        family its = twin_scalars[type.scalar].is_float ? REAL : INTEGER;
        if (type.width == width && (wanted == ANY || wanted == its)) {
            return type;
        }
    }
    twin_scalar (*const draw[])(twin_draft *) = {draw_scalar, draw_integer, draw_real};
    return (twin_draft_type){draw[wanted](draft), width};
}

static twin_draft_type draw_used_integer(twin_draft *draft)
{
    for (;;) {
        twin_draft_type type = draft->types[twin_draft_below(draft, draft->type_count)];
        if (type.width == 1 && !twin_scalars[type.scalar].is_float) {
            return type;
        }
    }
}

/* A vector of this scalar, or of any if `scalar` is NULL; one that is in use, if a try finds it. */
static twin_draft_type draw_vector(twin_draft *draft, const twin_scalar *scalar)
{
    for (int tries = 0; tries < 3; tries++) {
        twin_draft_type type = draft->types[twin_draft_below(draft, draft->type_count)];
        if (type.width > 1 && (!scalar || type.scalar == *scalar)) {
            return type;
        }
    }
    unsigned width = draw_width(draft, 8);
    return (twin_draft_type){scalar ? *scalar : draw_scalar(draft), width};
}

/* Integers that take as many bytes as the type does. */
static twin_draft_type recut(twin_draft *draft, twin_draft_type type)
{
    uint64_t bytes = (uint64_t)twin_scalars[type.scalar].size * type.width;
    twin_scalar scalar = draw_integer(draft);
    uint64_t width = bytes / twin_scalars[scalar].size;
    return width >= 1 && width <= 16 ? (twin_draft_type){scalar, (unsigned)width} : type;
}

/* The changes that follow from the site alone. The width is 0 for any other. */
static twin_draft_type derive(const twin_draft_site *site, const char *change)
{
    const twin_draft_type type = site->type;
    const twin_scalar_info *info = &twin_scalars[type.scalar];
    const struct {
        const char *name;
        twin_draft_type type;
    } changes[] = {
        {"S", {type.scalar, 1}},
        {"U", {integer_of(info->size, false), type.width}},
        {"I", {integer_of(info->size, true), type.width}},
        {"ints", {TWIN_SCALAR_INT, type.width}},
        {"shorter", {integer_of((info->size + 1u) / 2, info->is_signed), type.width}},
        {"half", {type.scalar, (type.width + 1) / 2}},
        {"same", type},
        {"outer", site->outer},
        {"result", site->result},
        {"char", {TWIN_SCALAR_CHAR, 1}},
        {"int", {TWIN_SCALAR_INT, 1}},
        {"uint", {TWIN_SCALAR_UINT, 1}},
        {"ulong", {TWIN_SCALAR_ULONG, 1}},
        {"float", {TWIN_SCALAR_FLOAT, 1}},
    };
    for (size_t i = 0; i < TWIN_COUNT(changes); i++) {
        if (strcmp(change, changes[i].name) == 0) {
            return changes[i].type;
        }
    }
    return (twin_draft_type){0};
}

twin_draft_type twin_draft_type_change(twin_draft *draft, const twin_draft_site *site,
                                       const char *change)
{
    static const struct {
        const char *name;
        family wanted;
        bool keeps_width;
    } families[] = {{"any", ANY, true},
                    {"integer", INTEGER, true},
                    {"real", REAL, true},
                    {"scalar", ANY, false},
                    {"whole", INTEGER, false}};
    const twin_draft_type type = site->type;
    for (size_t i = 0; i < TWIN_COUNT(families); i++) {
        if (strcmp(change, families[i].name) == 0) {
            return draw_type(draft, families[i].wanted, families[i].keeps_width ? type.width : 1);
        }
    }
    if (strcmp(change, "used") == 0) {
        return draft->types[twin_draft_below(draft, draft->type_count)];
    }
    if (strcmp(change, "counted") == 0) {
        return draw_used_integer(draft);
    }
    if (strcmp(change, "resized") == 0 || strcmp(change, "vector") == 0) {
        return draw_vector(draft, strcmp(change, "resized") == 0 ? &type.scalar : NULL);
    }
    if (strcmp(change, "part") == 0) {
        unsigned width = twin_draft_below(draft, 2) ? draw_width(draft, type.width) : 1;
        return (twin_draft_type){type.scalar, width};
    }
    twin_draft_type changed =
        strcmp(change, "recut") == 0 ? recut(draft, type) : derive(site, change);
    if (!changed.width) {
        twin_draft_refuse(draft, "type", change);
    }
    return changed;
}
