/* Splitting and quoting build options. */
#include "core/option.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\n\r\v\f"

/* Double quotes group anywhere in a word. Single ones do so only round a whole word or folder,
 * since they also make character constants: -DSEPARATOR=','. */
static bool opens_quote(char c, const char *word, size_t length)
{
    return c == '"' || (c == '\'' && (length == 0 || (length == 2 && memcmp(word, "-I", 2) == 0)));
}

twin_option_reader twin_option_reader_of(twin_arena *arena, const char *options)
{
    return (twin_option_reader){options, twin_arena_alloc(arena, strlen(options) + 1, 1), false};
}

/* A backslash is kept unless a double quote or a space follows it. */
char *twin_option_read(twin_option_reader *reader)
{
    const char *p = reader->next + strspn(reader->next, BLANKS);
    if (!*p) {
        return NULL;
    }
    char *word = reader->store;
    size_t length = 0;
    char quote = '\0';
    for (; *p && (quote || !strchr(BLANKS, *p)); p++) {
        if (*p == '\\' && (p[1] == '"' || p[1] == ' ')) {
            word[length++] = *++p;
        } else if (*p == quote) {
            quote = '\0';
        } else if (!quote && opens_quote(*p, word, length)) {
            quote = *p;
        } else {
            word[length++] = *p;
        }
    }
    word[length] = '\0';
    reader->store += length + 1;
    reader->next = p;
    reader->unclosed = quote != '\0';
    return word;
}

void twin_option_write(twin_text *out, const char *word)
{
    const char *quote = strpbrk(word, BLANKS) || *word == '\'' ? "\"" : "";
    twin_text_add(out, quote);
    for (; *word; word++) {
        twin_text_format(out, "%s%c", *word == '"' ? "\\" : "", *word);
    }
    twin_text_add(out, quote);
}

const char *twin_index_options(uint32_t bits)
{
    return bits == 32
               ? "-Dtwin_index=int -DTWIN_INDEX_BITS=32 -DTWIN_INDEX_MAX=0x7fffffff"
               : "-Dtwin_index=long -DTWIN_INDEX_BITS=64 -DTWIN_INDEX_MAX=0x7fffffffffffffffL";
}

twin_status twin_option_rewrite_folders(twin_text *out, const char *options,
                                        twin_status (*write)(void *context, const char *folder,
                                                             twin_text *out),
                                        void *context)
{
    char *store = calloc(strlen(options) + 1, 1);
    twin_status status = store ? TWIN_OK : twin_fail_memory();
    twin_option_reader reader = {options, store, false};
    for (const char *word; status == TWIN_OK && (word = twin_option_read(&reader));) {
        const char *folder = NULL;
        if (strncmp(word, "-I", 2) == 0) {
            folder = word[2] ? word + 2 : twin_option_read(&reader);
        }
        if (!folder || reader.unclosed) {
            twin_text_append(out, options, (size_t)(reader.next - options));
        } else {
            twin_text_add(out, out->length ? " -I " : "-I ");
            status = write(context, folder, out);
        }
        options = reader.next;
    }
    free(store);
    return status == TWIN_OK ? twin_text_status(out) : status;
}
