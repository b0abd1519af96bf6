/* Reads the file that a standalone program saves. Each line is a word, a number and bytes, both in
 * hexadecimal; lines in a row with one word and number make one record. */
#include "core/file.h"
#include "diffcheck/export/standalone.h"
#include "opencl/device.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MOST_BYTES (UINT64_C(16) << 30)

static const char heading[] = "cltwin-outputs ";

typedef struct twin_saved_record {
    char word[16];
    uint64_t number;
    const unsigned char *bytes;
    size_t size;
} record;

typedef struct outputs_reader {
    twin_saved_outputs *out;
    const char *at, *end;
    unsigned line;
    unsigned char *free; /* where the next byte goes */
    uint32_t sum;        /* 32-bit FNV-1a of the lines so far, without their endings */
} outputs_reader;

#define refuse(r, format, ...)                                                                     \
    twin_arena_fail(&(r)->out->arena, TWIN_ERR_ARGUMENT, "%s: " format, (r)->out->path,            \
                    ##__VA_ARGS__)

static unsigned digit_value(outputs_reader *r, char c)
{
    static const char digits[] = "0123456789abcdef";
    const char *digit = c ? strchr(digits, c) : NULL;
    if (!digit) {
        refuse(r, "line %u is damaged", r->line);
    }
    return (unsigned)(digit - digits);
}

static const record *read_line(outputs_reader *r, const char *end)
{
    twin_saved_outputs *out = r->out;
    record next = {.bytes = r->free};
    const char *at = r->at;
    for (size_t i = 0; at < end && *at != ' ' && i + 1 < sizeof next.word; i++) {
        next.word[i] = *at++;
    }
    for (at++; at < end && *at != ' '; at++) {
        next.number = next.number << 4 | digit_value(r, *at);
    }
    for (at++; at < end; at += 2, next.size++) {
        *r->free++ = (unsigned char)(digit_value(r, at[0]) << 4 | digit_value(r, at[1]));
    }
    record *last = out->record_count ? &out->records[out->record_count - 1] : NULL;
    if (last && last->number == next.number && strcmp(last->word, next.word) == 0) {
        last->size += next.size;
    } else {
        TWIN_PUSH(&out->arena, out->records, out->record_count, next);
    }
    return &out->records[out->record_count - 1];
}

static void read_records(outputs_reader *r)
{
    /* Looked for first, since the last line of a file that was cut short may look damaged. */
    const char *last = memmem(r->at, (size_t)(r->end - r->at), "\nend ", strlen("\nend "));
    if (!last || strspn(last + strlen("\nend "), "0123456789abcdef") < 2 * sizeof r->sum) {
        refuse(r, "it is cut short: either it was not copied whole, or the program crashed or hung "
                  "before it could save the outputs");
    }
    for (r->line = 1;; r->line++) {
        const char *end = r->at + strcspn(r->at, "\r\n");
        const record *latest = read_line(r, end);
        if (r->at == last + 1) {
            if (latest->number != r->sum) {
                refuse(r, "it has been altered, as its checksum shows");
            }
            return;
        }
        if (!*end) {
            refuse(r, "line %u is damaged", r->line);
        }
        for (; r->at < end; r->at++) {
            r->sum = (r->sum ^ (unsigned char)*r->at) * UINT32_C(16777619);
        }
        r->at += strspn(r->at, "\r\n");
    }
}

static const record *find(const twin_saved_outputs *self, const char *word, const uint64_t *number)
{
    for (const record *each = self->records; each < self->records + self->record_count; each++) {
        if (strcmp(each->word, word) == 0 && (!number || each->number == *number)) {
            return each;
        }
    }
    return NULL;
}

static void describe_device(outputs_reader *r)
{
    twin_saved_outputs *out = r->out;
    twin_info_answer *answers = TWIN_NEW_ARRAY(&out->arena, twin_info_answer, out->record_count);
    size_t count = 0;
    for (const record *each = out->records; each < out->records + out->record_count; each++) {
        if (strcmp(each->word, "info") == 0) {
            answers[count++] = (twin_info_answer){(uint32_t)each->number, each->bytes, each->size};
        }
    }
    if (twin_device_describe_answers(&out->device, answers, count) != TWIN_OK ||
        (out->device.address_bits != 32 && out->device.address_bits != 64)) {
        refuse(r, "it does not describe its device in full");
    }
}

static void read_file(void *context)
{
    outputs_reader *r = context;
    twin_saved_outputs *out = r->out;
    if (strncmp(r->at, heading, strlen(heading)) != 0) {
        refuse(r, "these are not the outputs that a program from `cltwin export` saves");
    }
    const unsigned long format = strtoul(r->at + strlen(heading), NULL, 16);
    if (format > TWIN_OUTPUTS_FORMAT) {
        refuse(r, "it is of format %lu, and this cltwin reads up to %d", format,
               TWIN_OUTPUTS_FORMAT);
    }
    r->free = twin_arena_alloc(&out->arena, ((size_t)(r->end - r->at) / 2) + 1, 1);
    read_records(r);
    const record *launch = find(out, "launch", NULL);
    if (!launch || launch->size != sizeof out->key.digits - 1) {
        refuse(r, "it does not say which launch it is of");
    }
    memcpy(out->key.digits, launch->bytes, launch->size);
    out->seed = launch->number;
    describe_device(r);
}

twin_status twin_saved_outputs_load(twin_saved_outputs *out, const char *path)
{
    *out = (twin_saved_outputs){.path = path};
    twin_text text = {0};
    twin_status status = twin_file_read(&text, path, MOST_BYTES);
    const char *start = twin_text_string(&text);
    size_t length = text.length;
    status = status == TWIN_OK ? twin_require_utf8(path, &start, &length) : status;
    if (status == TWIN_OK) {
        outputs_reader r = {out, start, start + length, .sum = UINT32_C(2166136261)};
        status = twin_arena_guard(&out->arena, read_file, &r);
    }
    twin_text_release(&text);
    return status;
}

void twin_saved_outputs_release(twin_saved_outputs *self)
{
    twin_arena_release(&self->arena);
}

static bool replay_failure(const twin_saved_outputs *self, twin_outcome *out)
{
    const record *build = find(self, "build-failure", NULL);
    const record *failure = build ? build : find(self, "launch-failure", NULL);
    const record *log = find(self, "log", NULL);
    if (failure) {
        out->step = build ? TWIN_STEP_BUILD : TWIN_STEP_LAUNCH;
        out->status = build ? TWIN_ERR_BUILD : TWIN_ERR_DEVICE;
        twin_text_append(&out->error, failure->bytes, failure->size);
    }
    if (log) {
        twin_text_append(&out->build_log, log->bytes, log->size);
    }
    return failure != NULL;
}

twin_status twin_saved_outputs_replay(const twin_saved_outputs *self,
                                      const twin_portable_launch *portable, twin_outcome *out)
{
    const twin_launch *launch = &portable->launch;
    *out = (twin_outcome){0};
    if (strcmp(self->key.digits, portable->key.digits) != 0) {
        return twin_fail(TWIN_ERR_ARGUMENT,
                         "%s: these outputs are of another case, or the case has changed since it "
                         "was exported, or that was done with another --device or --profile",
                         self->path);
    }
    if (replay_failure(self, out)) {
        return TWIN_OK;
    }
    twin_status status = twin_outcome_create(out, launch);
    for (uint64_t i = 0; i < launch->memory_count && status == TWIN_OK; i++) {
        const record *memory = find(self, "memory", &i);
        if (memory && memory->size != launch->memories[i].size) {
            status = twin_fail(TWIN_ERR_ARGUMENT, "%s: memory %" PRIu64 " has the wrong size",
                               self->path, i);
        } else if (memory && !twin_outcome_set(out, launch, i, memory->bytes)) {
            status = twin_fail_memory();
        }
    }
    return status;
}
