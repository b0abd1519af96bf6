/* The likely cause of a finding, and groups of findings that share one.
 *
 * A cause is a list of traits: how the device fails, and the constructs that are left in the kernel
 * once it is reduced. It is a field of the result, so it survives jobs and resuming. */
#include "diffcheck/fuzz/fuzz.h"
#include "emu/syntax.h"

#include <stdlib.h>
#include <string.h>

#define SEPARATOR ", "

enum {
    MOST_NAMES_SHOWN = 6
};

/* The length of the first trait of a list. */
static size_t trait_length(const char *list)
{
    const char *end = strstr(list, SEPARATOR);
    return end ? (size_t)(end - list) : strlen(list);
}

static const char *next_trait(const char *list)
{
    list += trait_length(list);
    return *list ? list + strlen(SEPARATOR) : list;
}

static bool has_trait(const char *list, const char *trait, size_t length)
{
    for (; *list; list = next_trait(list)) {
        if (trait_length(list) == length && memcmp(list, trait, length) == 0) {
            return true;
        }
    }
    return false;
}

static void add_trait(twin_text *list, const char *trait, size_t length)
{
    if (!has_trait(twin_text_string(list), trait, length)) {
        twin_text_add(list, list->length ? SEPARATOR : "");
        twin_text_append(list, trait, length);
    }
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* One name for a built-in's whole family; NULL for those that every kernel has. */
static const char *builtin_trait(const char *name)
{
    static const char *const families[] = {"vload_half", "vstore_half", "vload", "vstore"};
    for (size_t i = 0; i < TWIN_COUNT(families); i++) {
        if (starts_with(name, families[i])) {
            return families[i];
        }
    }
    if (starts_with(name, "convert_")) {
        return strstr(name, "_sat")  ? "convert_sat"
               : strstr(name, "_rt") ? "convert_rt"
                                     : "convert";
    }
    return starts_with(name, "get_") || starts_with(name, "as_") ? NULL : name;
}

static const char *construct_trait(const twin_syntax_node *node)
{
    switch (node->kind) {
    case TWIN_SYNTAX_CALL:
        return node->definition ? "a function" : builtin_trait(node->text);
    case TWIN_SYNTAX_FOR:
    case TWIN_SYNTAX_WHILE:
    case TWIN_SYNTAX_DO:
        return "a loop";
    case TWIN_SYNTAX_IF:
    case TWIN_SYNTAX_SWITCH:
        return "a branch";
    case TWIN_SYNTAX_JUMP:
        return "a jump";
    case TWIN_SYNTAX_RETURN:
        return node->child ? NULL : "an early return";
    case TWIN_SYNTAX_RECORD:
        return "a struct";
    case TWIN_SYNTAX_LENGTH:
        return "an array";
    case TWIN_SYNTAX_BINARY:
    case TWIN_SYNTAX_ASSIGN:
        return *node->text == '/' ? "a division" : NULL;
    default:
        return NULL;
    }
}

static void add_constructs(twin_text *list, const twin_syntax *syntax)
{
    for (size_t i = 0; i < syntax->node_count; i++) {
        const twin_syntax_node *node = &syntax->nodes[i];
        const bool is_vector = node->is_arithmetic && node->layout->kind == TWIN_LAYOUT_VECTOR;
        const bool is_real = node->is_arithmetic && twin_scalars[node->layout->scalar].is_float;
        const char *const traits[] = {construct_trait(node), is_vector ? "vectors" : NULL,
                                      is_real ? "floats" : NULL};
        for (size_t j = 0; j < TWIN_COUNT(traits); j++) {
            if (traits[j]) {
                add_trait(list, traits[j], strlen(traits[j]));
            }
        }
    }
}

void twin_fuzz_cause_set(twin_result *result, const twin_result *reduced,
                         const twin_outcome *device, const twin_source *source,
                         const twin_profile *target)
{
    twin_text list = {0};
    twin_text_add(&list, twin_finding_kind_name(reduced->findings[0].kind));
    twin_text_add(&list, reduced->unoptimised == TWIN_RERUN_RIGHT ? " when optimised" : "");
    twin_syntax *syntax = NULL;
    /* A driver that fails an assertion of its own has named the cause in its output. */
    const char *assertion = strstr(twin_text_string(&device->error), "Assertion ");
    if (assertion) {
        add_trait(&list, assertion, strcspn(assertion, "\n"));
    } else if (twin_syntax_create(&syntax, source->units, target) == TWIN_OK) {
        add_constructs(&list, syntax);
    }
    twin_syntax_destroy(syntax);
    result->cause = twin_result_format(result, "%s", twin_text_string(&list));
    twin_result_note(result, "likely cause: %s", result->cause);
    result->failed |= list.failed;
    twin_text_release(&list);
}

typedef struct group_member {
    const twin_result *result;
    size_t traits;
    bool is_placed;
} group_member;

static int compare_members(const void *left, const void *right)
{
    const group_member *a = left;
    const group_member *b = right;
    int order = strcmp(a->result->device, b->result->device);
    if (order == 0 && a->traits != b->traits) {
        order = a->traits < b->traits ? -1 : 1;
    }
    return order ? order : (a->result > b->result) - (a->result < b->result);
}

/* A kernel that was reduced less far has the traits of the cause, and more. */
static bool explains(const group_member *leader, const group_member *other)
{
    bool all = strcmp(leader->result->device, other->result->device) == 0;
    for (const char *list = leader->result->cause; all && *list; list = next_trait(list)) {
        all = has_trait(other->result->cause, list, trait_length(list));
    }
    return all;
}

static void write_group(group_member *members, size_t count, twin_text *out)
{
    size_t size = 0;
    twin_text_format(out, "  %s\n     ", members->result->cause);
    for (size_t i = 0; i < count; i++) {
        if (!members[i].is_placed && explains(members, &members[i])) {
            members[i].is_placed = true;
            if (size++ < MOST_NAMES_SHOWN) {
                twin_text_format(out, " %s", members[i].result->case_name);
            }
        }
    }
    if (size > MOST_NAMES_SHOWN) {
        twin_text_format(out, " and %zu more", size - MOST_NAMES_SHOWN);
    }
    twin_text_add(out, "\n");
}

void twin_report_write_causes(const twin_report *report, twin_text *out)
{
    group_member *members = calloc(report->result_count + 1, sizeof *members);
    if (!members) {
        out->failed = true;
        return;
    }
    size_t count = 0;
    for (size_t i = 0; i < report->result_count; i++) {
        members[count].result = &report->results[i];
        for (const char *list = report->results[i].cause; list && *list; list = next_trait(list)) {
            members[count].traits++;
        }
        count += report->results[i].cause != NULL;
    }
    qsort(members, count, sizeof *members, compare_members);
    for (size_t i = 0; i < count; i++) {
        const char *device = members[i].result->device;
        if (i == 0 || strcmp(device, members[i - 1].result->device) != 0) {
            twin_text_format(out, "\nFindings on %s, by likely cause:\n", device);
        }
        if (!members[i].is_placed) {
            write_group(&members[i], count - i, out);
        }
    }
    free(members);
}
