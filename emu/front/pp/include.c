/* Finds and opens the files that are read (C99 6.10.2). */
#include "core/file.h"
#include "emu/front/pp/pp.h"

#include <string.h>
#include <sys/stat.h>

typedef struct request {
    const char *name;
    bool quoted;
    bool is_next; /* #include_next */
    twin_pos at;
} request;

/* A header that the unit brought, or else one on disk. */
typedef struct location {
    const twin_source_file *given;
    const char *path;
    uint64_t identity[2];
    size_t next_folder; /* 0 unless it is in a -I folder */
    bool is_beside;     /* its includer */
} location;

static void check_size(twin_pp *pp, size_t more, twin_pos at)
{
    if (more > TWIN_MAX_SOURCE_BYTES ||
        twin_input_next_base(pp->lexicon) + more > TWIN_MAX_SOURCE_BYTES) {
        twin_diag_error(pp->diag, at, "the source is longer than the limit of %zu MiB",
                        TWIN_MAX_SOURCE_BYTES >> 20);
    }
}

/* Drivers read source as bytes, so a file in UTF-16 or UTF-32 builds on none. */
static void check_encoding(twin_pp *pp, const twin_source_file *file, twin_pos at)
{
    const char *encoding = twin_wide_encoding(file->text, file->length);
    if (encoding) {
        twin_diag_error(pp->diag, at,
                        "%s is encoded as %s, which OpenCL compilers cannot read: save it as UTF-8",
                        file->name ? file->name : "<source>", encoding);
    }
}

static twin_pp_file *open_text(twin_pp *pp, const twin_input *text)
{
    twin_pp_file *file = TWIN_NEW(pp->arena, twin_pp_file);
    file->input = twin_input_add(pp->lexicon, text, !pp->unit || pp->stage < TWIN_PP_OPTIONS);
    file->lexer = (twin_lexer){pp->diag, text->text, text->text, file->input->base,
                               .flags = TWIN_TOKEN_LINE_START | TWIN_TOKEN_SPACED};
    file->outer_conditions = pp->condition_count;
    return file;
}

void twin_pp_open_files(twin_pp *pp, const twin_source_file *files, size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        check_size(pp, files[i].length, 0);
        check_encoding(pp, &files[i], 0);
        total += files[i].length;
    }
    check_size(pp, total, 0);
    twin_input text;
    twin_input_read(&text, pp->arena, files, count);
    pp->file = open_text(pp, &text);
}

/* The name is taken as written: a backslash in it starts no escape. */
static request read_request(twin_pp *pp, const twin_token *keyword, const twin_token_list *line)
{
    request wanted = {.is_next = strstr(keyword->name->text, "_next") != NULL, .at = keyword->at};
    const twin_token *first = line->items;
    if (line->count > 0 && first->kind == TWIN_TOKEN_STRING && *first->text == '"') {
        wanted.name = twin_arena_string(pp->arena, first->text + 1, first->length - 2);
        wanted.quoted = true;
    } else if (line->count > 0 && first->kind == TWIN_TOKEN_LT) {
        for (size_t i = 1; i < line->count && !wanted.name; i++) {
            if (first[i].kind == TWIN_TOKEN_GT) {
                wanted.name = twin_pp_spell(pp, first + 1, i - 1, false);
            }
        }
    }
    if (!wanted.name || !*wanted.name) {
        twin_diag_error(pp->diag, keyword->at, "expected \"FILE\" or <FILE> after %s",
                        keyword->name->text);
    }
    wanted.at = first->at;
    return wanted;
}

static const char *without_dots(const char *name)
{
    while (strncmp(name, "./", 2) == 0) {
        name += 2;
    }
    return name;
}

static bool find_given(const twin_pp *pp, const char *name, location *out)
{
    for (size_t i = 0; pp->unit && i < pp->unit->header_count; i++) {
        const twin_source_file *header = &pp->unit->headers[i];
        if (strcmp(without_dots(header->name), without_dots(name)) == 0) {
            *out = (location){header, header->name, {UINT64_MAX, i}, 0, false};
            return true;
        }
    }
    return false;
}

/* Only regular files count: reading a pipe or a device might never end. */
static bool find_file(const char *path, size_t next_folder, location *out)
{
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode)) {
        return false;
    }
    *out = (location){NULL, path, {facts.st_dev, facts.st_ino}, next_folder, false};
    return true;
}

/* The unit's own headers, then beside the includer, then each -I folder, and last, as drivers do,
 * the working folder. */
static bool find(twin_pp *pp, const request *wanted, location *out)
{
    if (++pp->include_count > TWIN_MAX_INCLUDES) {
        twin_diag_error(pp->diag, wanted->at, "headers are looked for more than %d times",
                        TWIN_MAX_INCLUDES);
    }
    const twin_pp_file *file = pp->file;
    const bool is_next = wanted->is_next && file->header;
    const char *includer =
        twin_input_file(file->input, (uint32_t)(file->lexer.next - file->lexer.text));
    const char *beside =
        twin_path_join(pp->arena, twin_path_folder(pp->arena, includer), wanted->name);
    if (!is_next) {
        if ((wanted->quoted && find_given(pp, beside, out)) || find_given(pp, wanted->name, out)) {
            return true;
        }
        if (wanted->quoted && find_file(beside, 0, out)) {
            out->is_beside = true;
            return true;
        }
    }
    for (size_t i = is_next ? file->next_folder : 0; i < pp->options->include_folder_count; i++) {
        if (find_file(twin_path_join(pp->arena, pp->options->include_folders[i], wanted->name),
                      i + 1, out)) {
            return true;
        }
    }
    return !is_next && find_file(wanted->name, 0, out);
}

/* A header is read once, however often and by whatever path it is included. */
static twin_pp_header *load(twin_pp *pp, const location *found, twin_pos at)
{
    void **slot = twin_map_slot(&pp->headers, pp->arena, found->identity, sizeof found->identity);
    if (*slot) {
        return *slot;
    }
    twin_source_file source = {.name = found->path};
    if (found->given) {
        source = *found->given;
    } else if (twin_file_load(pp->arena, found->path, TWIN_MAX_SOURCE_BYTES, &source.text,
                              &source.length) != TWIN_OK) {
        twin_diag_error(pp->diag, at, "%s", twin_last_error());
    }
    check_size(pp, source.length, at);
    check_encoding(pp, &source, at);
    twin_pp_header *header = TWIN_NEW(pp->arena, twin_pp_header);
    twin_input_read(&header->text, pp->arena, &source, 1);
    header->source = source;
    if (found->given) {
        header->source.text = twin_arena_string(pp->arena, source.text, source.length);
    }
    *slot = header;
    return header;
}

/* Lists the header among those included, and gives its name there. */
static const char *note_included(twin_pp *pp, const request *wanted, const location *found,
                                 twin_pp_header *header)
{
    const char *folder =
        found->is_beside && pp->file->name ? twin_path_folder(pp->arena, pp->file->name) : "";
    const char *name = twin_path_join(
        pp->arena, folder, without_dots(found->given ? found->given->name : wanted->name));
    twin_tokens *out = pp->out;
    void **slot = twin_map_slot(&pp->header_names, pp->arena, name, strlen(name));
    if (*slot != header) {
        twin_included included = {found->given ? NULL : found->path, header->source};
        included.file.name = name;
        TWIN_PUSH(pp->arena, out->included, out->included_count, included);
        out->needs_folders |= *slot || *name == '/' || strstr(name, "../");
        *slot = header;
    }
    out->needs_folders |= wanted->is_next;
    return name;
}

/* Macros are expanded unless the name is written out. */
static twin_token_list *read_operand(twin_pp *pp)
{
    return twin_lex_peek(&pp->file->lexer) == '<' ? twin_pp_read_line(pp)
                                                  : twin_pp_read_expanded_line(pp);
}

void twin_pp_include(twin_pp *pp, const twin_token *directive)
{
    twin_token_list *line = read_operand(pp);
    const request wanted = read_request(pp, directive, line);
    twin_pp_list_give(pp, line);

    location found;
    if (!find(pp, &wanted, &found)) {
        twin_diag_error(pp->diag, wanted.at,
                        "cannot find the header `%s`; -I adds a folder to search", wanted.name);
    }
    if (pp->file->depth == TWIN_MAX_INCLUDE_NESTING) {
        twin_diag_error(pp->diag, wanted.at, "#include is nested more than %d deep",
                        TWIN_MAX_INCLUDE_NESTING);
    }
    twin_pp_header *header = load(pp, &found, wanted.at);
    const char *name = note_included(pp, &wanted, &found, header);
    if (header->once) {
        return;
    }
    check_size(pp, header->text.length, wanted.at);
    twin_pp_file *file = open_text(pp, &header->text);
    file->header = header;
    file->name = name;
    file->includer = pp->file;
    file->depth = pp->file->depth + 1;
    file->next_folder = found.next_folder;
    pp->file = file;
}

bool twin_pp_has_include(twin_pp *pp, const twin_token *keyword, const twin_token_list *operand)
{
    twin_token_list *line = twin_pp_list_take(pp);
    if (operand->count > 0 && operand->items->kind == TWIN_TOKEN_LT) {
        twin_pp_list_append(pp, line, operand->items, operand->count);
    } else {
        twin_pp_expand_into(pp, line, operand->items, operand->count);
    }
    const request wanted = read_request(pp, keyword, line);
    twin_pp_list_give(pp, line);
    location found;
    return find(pp, &wanted, &found);
}
