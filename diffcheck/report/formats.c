/* What the formats of a report share. */
#include "diffcheck/report/formats.h"

#include <string.h>

const char *const twin_rerun_names[] = {
    [TWIN_RERUN_NOT_TRIED] = "not-tried", [TWIN_RERUN_SAME] = "same",
    [TWIN_RERUN_DIFFERENT] = "different", [TWIN_RERUN_RIGHT] = "right",
    [TWIN_RERUN_UNDECIDED] = "undecided", [TWIN_RERUN_FAILS] = "fails",
    [TWIN_RERUN_HANGS] = "hangs"};

const char *const twin_agreement_names[] = {"unknown", "identical", "close", "different"};

void twin_markup_add(twin_text *out, const char *text)
{
    static const char special[] = "<>&\"";
    static const char *const entities[] = {"&lt;", "&gt;", "&amp;", "&quot;"};
    while (text && *text) {
        size_t plain = strcspn(text, special);
        twin_text_add_printable(out, text, plain);
        text += plain;
        if (*text) {
            twin_text_add(out, entities[strchr(special, *text++) - special]);
        }
    }
}

void twin_markup_format(twin_text *out, const char *markup, ...)
{
    va_list args;
    va_start(args, markup);
    for (const char *mark; (mark = strstr(markup, "%s")); markup = mark + strlen("%s")) {
        twin_text_append(out, markup, (size_t)(mark - markup));
        twin_markup_add(out, va_arg(args, const char *));
    }
    va_end(args);
    twin_text_add(out, markup);
}

bool twin_result_has_own_name(const twin_result *result)
{
    return result->case_name && strcmp(result->case_name, result->kernel) != 0;
}

json_t *twin_json_text(const char *string)
{
    twin_text clean = {0};
    twin_text_add_printable(&clean, string, string ? strlen(string) : 0);
    json_t *value = string && !clean.failed ? json_string(twin_text_string(&clean)) : NULL;
    twin_text_release(&clean);
    return value;
}

json_t *twin_json_append(json_t *list, json_t *item)
{
    if (json_array_append_new(list, item) != 0) {
        json_decref(list);
        return NULL;
    }
    return list;
}

static int collect(const char *bytes, size_t size, void *out)
{
    twin_text_append(out, bytes, size);
    return 0;
}

void twin_json_write(json_t *root, twin_text *out)
{
    out->failed |=
        json_dump_callback(root, collect, out, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) != 0;
    twin_text_add(out, "\n");
    json_decref(root);
}
