/* The struct of a generated kernel. It has a field of each type in use, and some of its fields are
 * those of a struct inside it. */
#include "diffcheck/fuzz/draft.h"

void twin_draft_choose_record(twin_draft *draft)
{
    twin_draft_field *fields = draft->fields;
    const size_t count = draft->field_count = draft->type_count + twin_draft_below(draft, 3);
    for (size_t i = 0; i < count; i++) {
        size_t place = twin_draft_below(draft, i + 1);
        fields[i] = fields[place];
        fields[place].type = draft->types[i % draft->type_count];
    }
    const size_t first_inner = twin_draft_below(draft, 2 * count);
    for (size_t i = 0; i < count; i++) {
        bool is_array = fields[i].type.width <= 4 && twin_draft_below(draft, 3) == 0;
        fields[i].length = is_array ? 2 + twin_draft_below(draft, 2) : 0;
        fields[i].is_inner = i == first_inner || i == first_inner + 1;
    }
}

/* What a list over the fields is made of. */
typedef struct listing {
    const char *(*field)(twin_draft *draft, twin_draft_site site, size_t index);
    const char *separator;
    const char *open, *close; /* round the fields of the inner struct */
} listing;

static const char *list_fields(twin_draft *draft, twin_draft_site site, listing how)
{
    const twin_draft_field *fields = draft->fields;
    const char *text = "";
    for (size_t i = 0; i < draft->field_count; i++) {
        bool opens = fields[i].is_inner && (i == 0 || !fields[i - 1].is_inner);
        bool closes =
            fields[i].is_inner && (i + 1 == draft->field_count || !fields[i + 1].is_inner);
        site.type = fields[i].type;
        text =
            twin_draft_join(draft, text, how.separator,
                            twin_arena_format(draft->arena, "%s%s%s", opens ? how.open : "",
                                              how.field(draft, site, i), closes ? how.close : ""));
    }
    return text;
}

static const char *declare_field(twin_draft *draft, twin_draft_site site, size_t index)
{
    const char *type = twin_draft_type_name(draft, site.type);
    const unsigned length = draft->fields[index].length;
    return length ? twin_arena_format(draft->arena, "%s f%zu[%u];", type, index, length)
                  : twin_arena_format(draft->arena, "%s f%zu;", type, index);
}

const char *twin_draft_record_types(twin_draft *draft, const twin_draft_site *site)
{
    const char *packing = twin_draft_expand(draft, *site, "$packing");
    const char *fields =
        list_fields(draft, *site, (listing){declare_field, "\n", "struct {\n", "\n} inner;"});
    return twin_arena_format(draft->arena, "typedef %s {\n%s\n} Record;",
                             twin_draft_join(draft, "struct", " ", packing), fields);
}

static const char *initialise_field(twin_draft *draft, twin_draft_site site, size_t index)
{
    const unsigned length = draft->fields[index].length;
    return twin_draft_expand(
        draft, site, length ? twin_arena_format(draft->arena, "{$leaf*%u}", length) : "$leaf");
}

const char *twin_draft_record_value(twin_draft *draft, const twin_draft_site *site)
{
    return twin_arena_format(
        draft->arena, "{%s}",
        list_fields(draft, *site, (listing){initialise_field, ", ", "{", "}"}));
}

static const char *field_data(twin_draft *draft, twin_draft_site site, size_t index)
{
    const unsigned length = draft->fields[index].length;
    const char *text = "";
    for (unsigned left = (length ? length : 1) * twin_draft_type_slots(site.type); left; left--) {
        text = twin_draft_join(draft, text, ", ", twin_draft_expand(draft, site, "$datum"));
    }
    return text;
}

const char *twin_draft_record_data(twin_draft *draft, const twin_draft_site *site)
{
    return list_fields(draft, *site, (listing){field_data, ", ", "", ""});
}

const char *twin_draft_member(twin_draft *draft, const twin_draft_site *site)
{
    size_t index = twin_draft_below(draft, draft->field_count);
    while (!twin_draft_type_equals(draft->fields[index].type, site->type)) {
        index = (index + 1) % draft->field_count;
    }
    const twin_draft_field *field = &draft->fields[index];
    const char *name =
        twin_arena_format(draft->arena, "%sf%zu", field->is_inner ? "inner." : "", index);
    if (!field->length) {
        return name;
    }
    return twin_arena_format(draft->arena, "%s[%s %% %u]", name,
                             twin_draft_expand(draft, *site, "$subscript"), field->length);
}
