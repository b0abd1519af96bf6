/* Writes and reads program binaries. */
#include "api/icd/binary.h"

#include "emu/emu.h"

#include <string.h>
#include <xxhash.h>

#define MAGIC "cltwin\0B"

enum {
    BINARY_FORMAT = 1
};

typedef struct header {
    char magic[sizeof MAGIC - 1];
    uint32_t format;
    uint32_t type;
    uint64_t target;
    uint64_t checksum; /* of the records, seeded with the hash of the fields above */
} header;

/* A record is two strings, each ending in a NUL: the options and the text. */
void twin_icd_units_add(twin_text *units, const char *options, const twin_text *preprocessed)
{
    twin_options_after_preprocessing(units, options);
    twin_text_append(units, "", 1);
    twin_text_add(units, twin_text_string(preprocessed));
    twin_text_append(units, "", 1);
    units->failed |= preprocessed->failed;
}

void twin_icd_units_add_source(twin_text *units, const char *options, const char *text)
{
    twin_text_append(units, options, strlen(options) + 1);
    twin_text_append(units, text, strlen(text) + 1);
}

static size_t count_strings(const char *bytes, size_t size)
{
    size_t count = 0;
    for (size_t at = 0; at < size; at += strnlen(bytes + at, size - at) + 1) {
        count++;
    }
    return count;
}

twin_status twin_icd_units_read(twin_source *out, twin_arena *arena, const twin_text *units)
{
    size_t count = count_strings(units->data, units->length) / 2;
    twin_source_unit *list = TWIN_NEW_ARRAY(arena, twin_source_unit, count);
    twin_source_file *files = TWIN_NEW_ARRAY(arena, twin_source_file, count);
    if (!list || !files || units->failed) {
        return twin_fail_memory();
    }
    const char *options = units->data;
    for (size_t i = 0; i < count; i++) {
        const char *text = options + strlen(options) + 1;
        files[i] = (twin_source_file){"<binary>", text, strlen(text)};
        list[i] = (twin_source_unit){.files = &files[i], .file_count = 1, .options = options};
        options = text + files[i].length + 1;
    }
    *out = (twin_source){list, count};
    return TWIN_OK;
}

static uint64_t checksum(const header *head, const void *records, size_t size)
{
    return XXH3_64bits_withSeed(records, size, XXH3_64bits(head, offsetof(header, checksum)));
}

void twin_icd_binary_write(twin_text *out, twin_icd_binary_info info, const twin_text *units)
{
    header head = {MAGIC, BINARY_FORMAT, info.type, info.target, 0};
    head.checksum = checksum(&head, units->data, units->length);
    twin_text_append(out, &head, sizeof head);
    twin_text_append(out, units->data, units->length);
    out->failed |= units->failed;
}

bool twin_icd_binary_is_own(const unsigned char *bytes, size_t size)
{
    return size >= sizeof MAGIC - 1 && memcmp(bytes, MAGIC, sizeof MAGIC - 1) == 0;
}

twin_status twin_icd_binary_read(const unsigned char *bytes, size_t size,
                                 twin_icd_binary_info *info, twin_text *units)
{
    header head;
    if (size <= sizeof head || !twin_icd_binary_is_own(bytes, size)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "this is not a program binary of cltwin's");
    }
    memcpy(&head, bytes, sizeof head);
    if (head.format != BINARY_FORMAT) {
        return twin_fail(TWIN_ERR_ARGUMENT, "the binary has format %u; this cltwin reads format %d",
                         head.format, BINARY_FORMAT);
    }
    const char *records = (const char *)bytes + sizeof head;
    size_t length = size - sizeof head;
    if (head.checksum != checksum(&head, records, length) || records[length - 1] != '\0' ||
        count_strings(records, length) % 2 != 0) {
        return twin_fail(TWIN_ERR_ARGUMENT, "the binary is damaged");
    }
    *info = (twin_icd_binary_info){head.type, head.target};
    twin_text_append(units, records, length);
    return twin_text_status(units);
}
