/* The strings, numbers and files of a case that is being stored. */
#include "diffcheck/case/store/writer.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void twin_store_string(twin_case_writer *writer, const char *text)
{
    json_t *string = json_string(text);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    json_decref(string);
    if (!quoted) {
        twin_arena_escape(&writer->arena,
                          twin_fail(TWIN_ERR_ARGUMENT,
                                    "a case file cannot hold \"%s\", which is not UTF-8", text));
    }
    twin_text_add(&writer->json, quoted);
    free(quoted);
}

/* JSON has no infinity, and its readers lose the sign of -0 and the top of ulong. */
void twin_store_number(twin_case_writer *writer, twin_datum number, twin_scalar type)
{
    char text[TWIN_DATUM_TEXT_BYTES];
    twin_datum_format(&number, type, text);
    if (!number.is_integer && number.real == 0 && signbit(number.real)) {
        twin_text_add(&writer->json, "-0.0");
    } else if (!isfinite(number.real) || fabs(number.real) >= 0x1p63) {
        twin_text_format(&writer->json, "\"%s\"", text);
    } else {
        twin_text_add(&writer->json, text);
    }
}

void twin_store_sizes(twin_case_writer *writer, const uint64_t *sizes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        twin_text_add(&writer->json, i ? ", " : "[");
        twin_store_number(writer, twin_datum_of_integer(sizes[i]), TWIN_SCALAR_ULONG);
    }
    twin_text_add(&writer->json, "]");
}

const char *twin_store_file(twin_case_writer *writer, const char *suffix, const void *bytes,
                            size_t size)
{
    const char *name = twin_arena_format(&writer->arena, "%s%s", writer->target->name, suffix);
    TWIN_PUSH(&writer->arena, writer->files, writer->file_count,
              ((twin_source_file){name, bytes, size}));
    return name;
}
