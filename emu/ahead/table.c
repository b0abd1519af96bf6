/* Writes the twin_embedded itself: a program's files, and the list of its twins. */
#include "emu/ahead/steps.h"

#include "emu/emit/writer.h"

#include <string.h>

const char *twin_piece_symbol(twin_arena *arena, const twin_object *object, size_t piece)
{
    return twin_arena_format(arena, "cltwin_%s_code%zu", object->request->name, piece);
}

static void write_string(twin_text *out, const char *bytes, size_t length)
{
    twin_text_add_literal(out, bytes, length);
    twin_text_add(out, ", ");
}

static void write_files(twin_text *out, const twin_source_file *files, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        twin_text_add(out, "{");
        write_string(out, files[i].name, strlen(files[i].name));
        write_string(out, files[i].text, files[i].length);
        twin_text_format(out, "%zu},\n", files[i].length);
    }
}

static void write_listing(twin_text *out, const twin_listing *listing, const char *symbol)
{
    uint32_t words[sizeof listing->grid / sizeof(uint32_t)];
    memcpy(words, &listing->grid, sizeof words);
    twin_text_format(out, "{\"%s\", \"%s\", (const u32[]){", listing->kernel.digits,
                     listing->isa->name);
    for (size_t i = 0; i < TWIN_COUNT(words); i++) {
        twin_text_format(out, "%u, ", words[i]);
    }
    twin_text_format(out, "}, &%s},\n", symbol);
}

void twin_object_write_table(twin_text *out, twin_arena *arena, const twin_object *object)
{
    const twin_source_unit *unit = &object->unit;
    twin_write_support(out, "abi.h");
    twin_write_support(out, "embedded.h");
    for (size_t i = 0; i < object->piece_count; i++) {
        twin_text_format(out, "extern const tw_code %s;\n", twin_piece_symbol(arena, object, i));
    }
    /* The application's name for it may be one that the support headers use. */
    twin_text_format(out,
                     "__attribute__((visibility(\"default\"))) const struct twin_embedded "
                     "embedded __asm__(\"%s\") = {\nTW_EMBEDDED_FORMAT, %zu, %zu,\n"
                     "(const tw_file[]){\n",
                     object->request->name, unit->file_count, unit->header_count);
    write_files(out, unit->files, unit->file_count);
    write_files(out, unit->headers, unit->header_count);
    twin_text_add(out, "},\n");
    write_string(out, unit->options, strlen(unit->options));
    twin_text_format(out, "\"%s\", %zu,\n(const tw_compiled[]){\n", TWIN_VERSION_TEXT,
                     object->listing_count);
    for (size_t i = 0; i < object->listing_count; i++) {
        const twin_listing *listing = &object->listings[i];
        write_listing(out, listing, twin_piece_symbol(arena, object, listing->piece));
    }
    twin_text_add(out, "{0}}};\n");
}
