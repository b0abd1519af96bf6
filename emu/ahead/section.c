/* Code for several instruction sets in one C file. */
#include "emu/ahead/section.h"

#include "core/map.h"

#include <string.h>

#define DIGITS "0123456789"
#define WORD_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS

void twin_section_start(twin_c_writer *w, const twin_c_writer *outer, const twin_isa *isa)
{
    twin_c_writer_start(w, outer->arena, outer->input, outer->out);
    w->helper_kind = isa->letter;
}

/* The length of the word, comment or other character that the text starts with. */
static size_t piece_length(const char *text)
{
    const char *end = strncmp(text, "/*", 2) == 0 ? strstr(text + 2, "*/") : NULL;
    size_t word = strspn(text, WORD_LETTERS);
    return end ? (size_t)(end + 2 - text) : word ? word : 1;
}

static void find_shared_words(twin_c_writer *w, twin_map *words)
{
    size_t start = w->out->length;
    twin_write_shared_support(w->out);
    const char *text = twin_string(w, "%s", w->out->failed ? "" : w->out->data + start);
    w->out->length = start;
    for (size_t length; *text; text += length) {
        length = piece_length(text);
        *twin_map_slot(words, w->arena, text, length) = w;
    }
}

static bool is(const char *part, size_t length, const char *word)
{
    return length == strlen(word) && memcmp(part, word, length) == 0;
}

/* The prefixes of the support headers' names, and their vector types, such as vu32 and hf64. Clang
 * defines no macros for a function's own instruction set, so those are the section's too. */
static bool takes_letter(const char *part, size_t length)
{
    bool is_vector =
        length > 2 && strchr("vhw", part[0]) && strchr("uif", part[1]) && strchr(DIGITS, part[2]);
    return is_vector || is(part, length, "vmask") || is(part, length, "tw") ||
           is(part, length, "TW") || is(part, length, "any") || is(part, length, "FMA") ||
           strncmp(part, "AVX", strlen("AVX")) == 0;
}

/* Each part between underscores is treated alone, so that a name comes out the same whether it is
 * written whole or pasted together by a macro. */
static void write_renamed_word(twin_text *out, const char *word, size_t length, const char *letter)
{
    for (const char *end = word + length; word < end;) {
        const char *underscore = memchr(word, '_', (size_t)(end - word));
        size_t part = (size_t)((underscore ? underscore : end) - word);
        twin_text_add(out, takes_letter(word, part) ? letter : "");
        twin_text_append(out, word, part + (underscore != NULL));
        word += part + (underscore != NULL);
    }
}

static void write_renamed(twin_c_writer *w, const char *text, const twin_isa *isa)
{
    twin_map shared = {0};
    find_shared_words(w, &shared);
    for (size_t length; *text; text += length) {
        length = piece_length(text);
        if (strchr(WORD_LETTERS, *text) && !twin_map_get(&shared, text, length)) {
            write_renamed_word(w->out, text, length, isa->letter);
        } else {
            twin_text_append(w->out, text, length);
        }
    }
}

void twin_section_finish(twin_c_writer *w, size_t start, const twin_isa *isa)
{
    size_t middle = w->out->length;
    for (const char *macro = isa->macros; *macro; macro += strspn(macro, " ")) {
        size_t length = strcspn(macro, " ");
        twin_write(w, "#define %.*s 1", (int)length, macro);
        macro += length;
    }
    twin_write_isa_support(w);
    twin_write_rotate(w, start, middle);
    const char *text = twin_string(w, "%s", w->out->failed ? "" : w->out->data + start);
    w->out->length = start;

    twin_write(w, "/* The kernels again, for %s. */", isa->name);
    twin_write(w, "#ifdef __clang__");
    twin_write(w,
               "#pragma clang attribute push(__attribute__((target(\"%s\"))), apply_to = function)",
               isa->features);
    twin_write(w, "#else\n#pragma GCC push_options\n#pragma GCC target(\"%s\")\n#endif\n",
               isa->features);
    write_renamed(w, text, isa);
    twin_write(w, "#ifdef __clang__\n#pragma clang attribute pop\n#else");
    twin_write(w, "#pragma GCC pop_options\n#endif\n");
}
