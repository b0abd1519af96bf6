/* Comparing two layouts of one struct, member by member. */
#include "diffcheck/check/layouts.h"

#include "core/shape.h"

#include <inttypes.h>
#include <string.h>

/* Structs that each hold two of the one before have more members than can be listed. */
enum {
    MOST_MEMBERS = 1024
};

static void list_members(twin_result *result, const twin_layout *record, const char *prefix,
                         uint64_t start, twin_members *out)
{
    for (uint64_t i = 0; i < record->count && out->count < MOST_MEMBERS; i++) {
        const twin_field *field = &record->fields[i];
        const char *inner = prefix;
        if (*field->name) {
            const char *name = twin_result_format(result, "%s%s", prefix, field->name);
            out->items[out->count++] =
                (twin_struct_member){name, start + field->offset, field->layout->size};
            inner = twin_result_format(result, "%s.", name);
        }
        if (twin_layout_is_record(field->layout)) {
            list_members(result, field->layout, inner, start + field->offset, out);
        }
    }
}

twin_members twin_members_list(twin_result *result, const twin_layout *record)
{
    twin_members members = {TWIN_NEW_ARRAY(&result->arena, twin_struct_member, MOST_MEMBERS), 0,
                            record->size};
    result->failed |= !members.items;
    if (members.items) {
        list_members(result, record, "", 0, &members);
    }
    return members;
}

static const twin_struct_member *find(const twin_members *members, const char *name)
{
    for (size_t i = 0; i < members->count; i++) {
        if (strcmp(members->items[i].name, name) == 0) {
            return &members->items[i];
        }
    }
    return NULL;
}

static bool overlaps(const twin_members *members, const twin_struct_member *member)
{
    for (size_t i = 0; i < members->count; i++) {
        const twin_struct_member *each = &members->items[i];
        if (each->offset < member->offset + member->size &&
            member->offset < each->offset + each->size) {
            return true;
        }
    }
    return false;
}

static bool is_misplaced(const twin_struct_member *member, const twin_members *others)
{
    const twin_struct_member *other = find(others, member->name);
    return other ? other->offset != member->offset || other->size != member->size
                 : overlaps(others, member);
}

static const char *cell(twin_result *result, const twin_struct_member *member)
{
    return member ? twin_result_format(result, "at %" PRIu64 ", size %" PRIu64, member->offset,
                                       member->size)
                  : "none";
}

static void add_row(twin_text *out, bool marked, const char *name, const char *left,
                    const char *right)
{
    twin_text_format(out, "%c %-20s %-20s %s\n", marked ? '!' : ' ', name, left, right);
}

const char *twin_members_table(twin_result *result, const char *left_title,
                               const twin_members *left, const char *right_title,
                               const twin_members *right)
{
    twin_text text = {0};
    add_row(&text, false, "", left_title, right_title);
    for (size_t i = 0; i < left->count; i++) {
        const twin_struct_member *member = &left->items[i];
        add_row(&text, is_misplaced(member, right), member->name, cell(result, member),
                cell(result, find(right, member->name)));
    }
    add_row(&text, left->size != right->size, "(the whole)",
            twin_result_format(result, "size %" PRIu64, left->size),
            twin_result_format(result, "size %" PRIu64, right->size));
    const char *table = twin_result_format(result, "%s", twin_text_string(&text));
    result->failed |= text.failed;
    twin_text_release(&text);
    return table;
}

void twin_members_check(twin_result *result, const twin_param *param, const twin_members *host)
{
    const twin_layout *record = param->layout;
    twin_members kernel = twin_members_list(result, record);
    const char *first = host->size != kernel.size ? "its size" : NULL;
    for (size_t i = host->count; i-- > 0;) {
        if (is_misplaced(&host->items[i], &kernel)) {
            first = twin_result_format(result, "`%s`", host->items[i].name);
        }
    }
    if (!first) {
        result->evidence = TWIN_EVIDENCE_BITS;
        result->is_quick = true;
        return;
    }
    twin_finding finding = {
        .kind = TWIN_FINDING_LAYOUT_MISMATCH,
        .verdict = record->address_sized ? TWIN_VERDICT_NON_PORTABLE : TWIN_VERDICT_KERNEL_BUG,
        .place = record->place.line ? record->place : param->place,
        .message = twin_result_format(result, "the host's struct for `%s` and %s differ in %s",
                                      param->name, record->name, first),
        .detail = twin_members_table(result, "host", host, "kernel", &kernel),
        .variable = param->name,
    };
    twin_result_add(result, &finding);
}

bool twin_layout_is_same(const twin_layout *a, const twin_layout *b)
{
    if (a->kind != b->kind || a->size != b->size || a->count != b->count) {
        return false;
    }
    if (a->kind == TWIN_LAYOUT_ARRAY) {
        return twin_layout_is_same(a->element, b->element);
    }
    if (!twin_layout_is_record(a)) {
        return a->kind == TWIN_LAYOUT_VOID || a->scalar == b->scalar;
    }
    for (uint64_t i = 0; i < a->count; i++) {
        if (a->fields[i].offset != b->fields[i].offset ||
            !twin_layout_is_same(a->fields[i].layout, b->fields[i].layout)) {
            return false;
        }
    }
    return true;
}
