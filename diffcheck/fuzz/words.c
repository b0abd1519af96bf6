/* The placeholders of the grammar that are computed: numbers, names, swizzles and the range. */
#include "core/range.h"
#include "diffcheck/fuzz/draft.h"

#include <inttypes.h>
#include <string.h>

static const char *number(twin_draft *draft, uint64_t value)
{
    return twin_arena_format(draft->arena, "%" PRIu64, value);
}

/* Numbers. */

/* Extended to 64 bits by the type's sign. Most are small, or beside a power of two. */
static uint64_t draw_integer(twin_draft *draft, const twin_scalar_info *info)
{
    const unsigned bits = 8u * info->size;
    const uint64_t random = twin_draft_bits(draft);
    const uint64_t power = UINT64_C(1) << twin_draft_below(draft, bits);
    const uint64_t top = UINT64_C(1) << (bits - 1);
    const uint64_t kinds[] = {random % 4, random % 17 - 8,          random % 256,
                              power,      power + random % 3 - 1,   top + random % 3 - 1,
                              -power,     random & (2 * power - 1), random,
                              random};
    const uint64_t value = kinds[twin_draft_below(draft, TWIN_COUNT(kinds))] & (2 * top - 1);
    return info->is_signed ? (value ^ top) - top : value;
}

/* A multiple of 1/2 from -16 to 16. */
static const char *draw_real(twin_draft *draft)
{
    const unsigned halves = twin_draft_below(draft, 33);
    const char *sign = halves && twin_draft_below(draft, 2) ? "-" : "";
    return twin_arena_format(draft->arena, "%s%u.%u", sign, halves / 2, halves % 2 * 5);
}

static const char *decimal(twin_draft *draft, const twin_scalar_info *info, uint64_t value)
{
    return info->is_signed ? twin_arena_format(draft->arena, "%" PRId64, (int64_t)value)
                           : number(draft, value);
}

/* In a case file. */
static const char *datum(twin_draft *draft, const twin_draft_site *site)
{
    const twin_scalar_info *info = &twin_scalars[site->type.scalar];
    if (info->is_float) {
        return draw_real(draft);
    }
    const char *text = decimal(draft, info, draw_integer(draft, info));
    return info->size == 8 ? twin_arena_format(draft->arena, "\"%s\"", text) : text;
}

static const char *integer_literal(twin_draft *draft, const twin_scalar_info *info, uint64_t value)
{
    const char *digits = decimal(draft, info, value);
    if (info->size < 4) {
        return twin_arena_format(draft->arena, "(%s)%s", info->name, digits);
    }
    /* The least value has no literal: its digits alone would be of a wider type. */
    if (info->is_signed && value == UINT64_MAX << (8 * info->size - 1)) {
        return info->size == 4 ? "INT_MIN" : "LONG_MIN";
    }
    return twin_arena_format(draft->arena, "%s%s%s", digits, info->is_signed ? "" : "u",
                             info->size == 8 ? "L" : "");
}

static const char *any_literal(twin_draft *draft, twin_scalar scalar, bool divides)
{
    const twin_scalar_info *info = &twin_scalars[scalar];
    const char *text = NULL;
    if (info->is_float) {
        text = twin_draft_join(draft, draw_real(draft), "", info->size == 4 ? "f" : "");
    } else {
        uint64_t value = draw_integer(draft, info);
        bool is_bad_divisor = value == 0 || (info->is_signed && value == UINT64_MAX);
        text = integer_literal(draft, info, is_bad_divisor && divides ? 7 : value);
    }
    return *text == '-' ? twin_arena_format(draft->arena, "(%s)", text) : text;
}

static const char *literal(twin_draft *draft, const twin_draft_site *site)
{
    return any_literal(draft, site->type.scalar, false);
}

static const char *safe_divisor(twin_draft *draft, const twin_draft_site *site)
{
    return any_literal(draft, site->type.scalar, true);
}

static const char *one_to_seven(twin_draft *draft, const twin_draft_site *site)
{
    (void)site;
    return number(draft, 1 + twin_draft_below(draft, 7));
}

static const char *digit(twin_draft *draft, const twin_draft_site *site)
{
    (void)site;
    return number(draft, twin_draft_below(draft, 10));
}

/* Types and names. */

static const char *type_name(twin_draft *draft, const twin_draft_site *site)
{
    return twin_draft_type_name(draft, site->type);
}

static const char *width(twin_draft *draft, const twin_draft_site *site)
{
    return site->type.width > 1 ? number(draft, site->type.width) : "";
}

static const char *bits(twin_draft *draft, const twin_draft_site *site)
{
    return number(draft, UINT64_C(8) * twin_scalars[site->type.scalar].size);
}

static const char *fresh(twin_draft *draft, const twin_draft_site *site)
{
    (void)site;
    return twin_arena_format(draft->arena, "t%u", draft->names++);
}

static const char *counter(twin_draft *draft, const twin_draft_site *site)
{
    return site->counters[twin_draft_below(draft, site->loops)];
}

static const char *uniform_counter(twin_draft *draft, const twin_draft_site *site)
{
    return site->counters[twin_draft_below(draft, site->uniform_loops)];
}

/* Each store to an output takes the next row, so that few hide another. */
static const char *row(twin_draft *draft, const twin_draft_site *site)
{
    return number(draft, draft->rows[twin_draft_type_index(draft, site->type)]++ % TWIN_DRAFT_ROWS);
}

/* As many components of the site's type as the outer type has. */
static const char *swizzle(twin_draft *draft, const twin_draft_site *site, bool distinct)
{
    static const char *const halves[] = {"lo", "hi", "even", "odd"};
    const unsigned have = site->type.width;
    const unsigned wanted = site->outer.width;
    if (have == 2 * wanted && twin_draft_below(draft, 2)) {
        return halves[twin_draft_below(draft, TWIN_COUNT(halves))];
    }
    const bool by_letter = have <= 4 && wanted <= 4 && twin_draft_below(draft, 4);
    char *pool = twin_arena_format(draft->arena, "%s", by_letter ? "xyzw" : "0123456789abcdef");
    char *picked = twin_arena_alloc(draft->arena, wanted + 1, 1);
    for (unsigned i = 0, left = have; i < wanted; i++) {
        unsigned at = twin_draft_below(draft, left);
        picked[i] = pool[at];
        if (distinct) {
            pool[at] = pool[--left];
        }
    }
    return twin_draft_join(draft, by_letter ? "" : "s", "", picked);
}

static const char *components(twin_draft *draft, const twin_draft_site *site)
{
    return swizzle(draft, site, false);
}

static const char *distinct_components(twin_draft *draft, const twin_draft_site *site)
{
    return swizzle(draft, site, true);
}

/* The range. */

/* The ids that `query` gives in each dimension, as one number. */
static const char *linear_id(twin_draft *draft, const char *query, const char *extent,
                             const uint64_t *offset)
{
    const char *text = NULL;
    for (uint32_t d = draft->range.dims; d-- > 0;) {
        const char *own = twin_arena_format(draft->arena, "%s(%u)", query, d);
        if (offset && offset[d]) {
            own = twin_arena_format(draft->arena, "%s - get_global_offset(%u)", own, d);
        }
        text =
            text ? twin_arena_format(draft->arena,
                                     strchr(text, ' ') ? "%s + %s(%u) * (%s)" : "%s + %s(%u) * %s",
                                     own, extent, d, text)
                 : own;
    }
    return text;
}

void twin_draft_define_range_words(twin_draft *draft)
{
    const twin_range *range = &draft->range;
    const char *local_size = "";
    for (uint32_t d = 0; d < range->dims; d++) {
        local_size = twin_draft_join(draft, local_size, " * ",
                                     twin_arena_format(draft->arena, "get_local_size(%u)", d));
    }
    const struct {
        const char *name, *text;
    } words[] = {
        {"items", number(draft, twin_range_items(range))},
        {"outputs", number(draft, TWIN_DRAFT_ROWS * twin_range_items(range))},
        {"size", number(draft, twin_range_group_items(range))},
        {"sizes", twin_arena_format(draft->arena, "%" PRIu64 ", %" PRIu64 ", %" PRIu64,
                                    range->local[0], range->local[1], range->local[2])},
        {"origin", twin_arena_string(draft->arena, "0, 0, 0", 3 * (size_t)range->dims - 2)},
        {"globalid", linear_id(draft, "get_global_id", "get_global_size", range->offset)},
        {"localid", linear_id(draft, "get_local_id", "get_local_size", NULL)},
        {"groupid", linear_id(draft, "get_group_id", "get_num_groups", NULL)},
        {"localsize", local_size},
    };
    for (size_t i = 0; i < TWIN_COUNT(words); i++) {
        *twin_map_slot(&draft->range_words, draft->arena, words[i].name, strlen(words[i].name)) =
            (void *)words[i].text;
    }
}

twin_draft_word *twin_draft_find_word(const char *name)
{
    static const struct {
        const char *name;
        twin_draft_word *word;
    } words[] = {
        {"T", type_name},
        {"W", width},
        {"bits", bits},
        {"literal", literal},
        {"safedivisor", safe_divisor},
        {"datum", datum},
        {"n", one_to_seven},
        {"digit", digit},
        {"fresh", fresh},
        {"counter", counter},
        {"uniformcounter", uniform_counter},
        {"row", row},
        {"components", components},
        {"distinctcomponents", distinct_components},
        {"member", twin_draft_member},
        {"recordtypes", twin_draft_record_types},
        {"recordvalue", twin_draft_record_value},
        {"recorddata", twin_draft_record_data},
        {"call", twin_draft_call},
    };
    for (size_t i = 0; i < TWIN_COUNT(words); i++) {
        if (strcmp(name, words[i].name) == 0) {
            return words[i].word;
        }
    }
    return NULL;
}
