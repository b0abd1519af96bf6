/* What the formats of a report share. */
#include "diffcheck/report/formats.h"

#include <string.h>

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
