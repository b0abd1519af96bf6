/* Source text as the lexer reads it, and the way back from a position to a file and line. */
#include "emu/front/input.h"

#include "core/text.h"

#include <string.h>

/* The state of copying files into one input. The copy is never longer than they are. */
typedef struct cleaner {
    twin_input *input;
    twin_arena *arena;
    char *text;
    uint32_t length;
} cleaner;

static void start_line(cleaner *c)
{
    TWIN_PUSH(c->arena, c->input->line_starts, c->input->line_count, c->length);
}

/* A backslash splices lines even with blanks after it, as in Clang. */
static void end_line(cleaner *c)
{
    const uint32_t start = c->input->line_starts[c->input->line_count - 1];
    uint32_t end = c->length;
    while (end > start && (c->text[end - 1] == ' ' || c->text[end - 1] == '\t')) {
        end--;
    }
    if (end > start && c->text[end - 1] == '\\') {
        c->length = end - 1;
    } else {
        c->text[c->length++] = '\n';
    }
    start_line(c);
}

/* Copies the byte at `p`, which needs a closer look, and returns how many it used. */
static size_t clean_special(cleaner *c, const char *p, size_t left)
{
    static const char trigraphs[] = "=(/)'<!>-";
    static const char meanings[] = "#[\\]^{|}~";

    if (*p == '\n' || *p == '\r') {
        end_line(c);
        return *p == '\r' && left > 1 && p[1] == '\n' ? 2 : 1;
    }
    if (*p == '\0') {
        c->text[c->length++] = ' ';
        return 1;
    }
    const char *trigraph =
        left > 2 && p[1] == '?' ? memchr(trigraphs, p[2], sizeof trigraphs - 1) : NULL;
    c->text[c->length++] = *(trigraph ? &meanings[trigraph - trigraphs] : p);
    return trigraph ? 3 : 1;
}

static void clean_file(cleaner *c, const char *text, size_t length)
{
    static const bool special[256] = {['\0'] = true, ['\n'] = true, ['\r'] = true, ['?'] = true};

    /* 0x1a ends a file that was saved under DOS. */
    while (length > 0 && (text[length - 1] == '\0' || text[length - 1] == 0x1a)) {
        length--;
    }
    size_t at = twin_byte_order_mark(text, length);
    while (at < length) {
        const size_t start = at;
        while (at < length && !special[(unsigned char)text[at]]) {
            at++;
        }
        memcpy(c->text + c->length, text + start, at - start);
        c->length += (uint32_t)(at - start);
        if (at < length) {
            at += clean_special(c, text + at, length - at);
        }
    }
}

/* Strings of one name, as clCreateProgramWithSource is given, count as one file. */
static void start_part(cleaner *c, const char *name)
{
    twin_input *input = c->input;
    if (input->part_count == 0 || strcmp(input->parts[input->part_count - 1].file, name) != 0) {
        const twin_line_mark part = {c->length, (uint32_t)input->line_count - 1,
                                     twin_arena_string(c->arena, name, strlen(name)), 1};
        TWIN_PUSH(c->arena, input->parts, input->part_count, part);
    }
}

void twin_input_read(twin_input *out, twin_arena *arena, const twin_source_file *files,
                     size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += files[i].length;
    }
    *out = (twin_input){0};
    cleaner c = {out, arena, twin_arena_alloc(arena, 1, total + 1), 0};
    start_line(&c);
    for (size_t i = 0; i < count; i++) {
        start_part(&c, files[i].name ? files[i].name : "<source>");
        clean_file(&c, files[i].text, files[i].length);
    }
    c.text[c.length] = '\0';
    out->text = c.text;
    out->length = c.length;
}

twin_pos twin_input_next_base(const twin_lexicon *lexicon)
{
    if (lexicon->input_count == 0) {
        return 1;
    }
    const twin_input *last = lexicon->inputs[lexicon->input_count - 1];
    return last->base + last->length + 1;
}

twin_input *twin_input_add(twin_lexicon *lexicon, const twin_input *text, bool builtin)
{
    twin_input *input = twin_arena_copy(lexicon->arena, text, sizeof *text);
    input->base = twin_input_next_base(lexicon);
    input->builtin = builtin;
    TWIN_PUSH(lexicon->arena, lexicon->inputs, lexicon->input_count, input);
    return input;
}

/* How many of the sorted records begin with a uint32_t that is at most `key`. */
static size_t count_up_to(const void *records, size_t count, size_t size, uint32_t key)
{
    size_t low = 0;
    while (low < count) {
        const size_t middle = low + (count - low) / 2;
        uint32_t value;
        memcpy(&value, (const char *)records + middle * size, sizeof value);
        if (value <= key) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

static uint32_t line_index(const twin_input *input, uint32_t offset)
{
    return (uint32_t)count_up_to(input->line_starts, input->line_count, sizeof(uint32_t), offset) -
           1;
}

static const twin_line_mark *last_mark(const twin_line_mark *marks, size_t count, uint32_t offset)
{
    count = count_up_to(marks, count, sizeof *marks, offset);
    return count ? &marks[count - 1] : NULL;
}

/* NULL for no position. */
static const twin_input *input_of(const twin_lexicon *lexicon, twin_pos pos)
{
    size_t low = 0;
    size_t high = lexicon->input_count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (lexicon->inputs[middle]->base <= pos) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low && pos < twin_input_next_base(lexicon) ? lexicon->inputs[low - 1] : NULL;
}

void twin_input_mark(twin_input *input, twin_arena *arena, uint32_t offset, const char *file,
                     uint32_t line)
{
    const twin_line_mark mark = {offset, line_index(input, offset), file, line};
    TWIN_PUSH(arena, input->marks, input->mark_count, mark);
}

/* The first part starts at 0, so there is always one. */
static const twin_line_mark *part_of(const twin_input *input, uint32_t offset)
{
    return &input
                ->parts[count_up_to(input->parts, input->part_count, sizeof *input->parts, offset) -
                        1];
}

const char *twin_input_file(const twin_input *input, uint32_t offset)
{
    return part_of(input, offset)->file;
}

/* A file that follows one with no final newline starts a line of its own. */
static uint32_t line_start(const twin_input *input, uint32_t offset)
{
    const uint32_t line = input->line_starts[line_index(input, offset)];
    const uint32_t part = part_of(input, offset)->offset;
    return part > line ? part : line;
}

twin_place twin_pos_place(const twin_lexicon *lexicon, twin_pos pos)
{
    const twin_input *input = input_of(lexicon, pos);
    if (!input) {
        return (twin_place){"", 0, 0};
    }
    const uint32_t offset = pos - input->base;
    const twin_line_mark *part = part_of(input, offset);
    const twin_line_mark *mark = last_mark(input->marks, input->mark_count, offset);
    if (!mark || mark->offset < part->offset) {
        mark = part;
    }
    return (twin_place){mark->file, mark->line + line_index(input, offset) - mark->line_index,
                        offset - line_start(input, offset) + 1};
}

uint32_t twin_pos_joined_line(const twin_lexicon *lexicon, twin_pos pos)
{
    const twin_input *input = input_of(lexicon, pos);
    if (!input) {
        return 0;
    }
    const uint32_t index = line_index(input, pos - input->base);
    const twin_line_mark *mark = last_mark(input->marks, input->mark_count, pos - input->base);
    return mark ? mark->line + index - mark->line_index : index + 1;
}

static uint32_t line_end(const twin_input *input, uint32_t offset)
{
    const uint32_t next = line_index(input, offset) + 1;
    if (next == input->line_count) {
        return input->length;
    }
    const uint32_t end = input->line_starts[next];
    return input->text[end - 1] == '\n' ? end - 1 : end;
}

const char *twin_pos_line(const twin_lexicon *lexicon, twin_pos pos, size_t *length)
{
    const twin_input *input = input_of(lexicon, pos);
    const twin_pos start = input ? input->base + line_start(input, pos - input->base) : 0;
    return twin_pos_text(lexicon, start, 0, length);
}

const char *twin_pos_text(const twin_lexicon *lexicon, twin_pos begin, twin_pos end, size_t *length)
{
    const twin_input *input = input_of(lexicon, begin);
    if (!input) {
        *length = 0;
        return "";
    }
    const uint32_t offset = begin - input->base;
    const bool same_input = end >= begin && end - input->base <= input->length;
    *length = same_input ? end - begin : line_end(input, offset) - offset;
    return input->text + offset;
}

bool twin_pos_is_builtin(const twin_lexicon *lexicon, twin_pos pos)
{
    const twin_input *input = input_of(lexicon, pos);
    return input && input->builtin;
}
