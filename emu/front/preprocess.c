/* One run of the preprocessor: the target's macros, the prelude, the options, then the source. */
#include "core/embed.h"
#include "core/file.h"
#include "emu/front/outline.h"
#include "emu/front/pp/pp.h"

#include <string.h>

extern const twin_embedded_file twin_builtin_files[];

/* Estimates of the number of tokens, so that the output seldom has to be reallocated. */
enum {
    BYTES_PER_TOKEN = 3,
    MOST_GUESSED_TOKENS = 1 << 20
};

static twin_name *intern(twin_pp *pp, const char *text)
{
    return twin_name_intern(pp->lexicon, text, strlen(text));
}

static void expand_held(twin_pp *pp, twin_token_list *list, twin_token name)
{
    twin_outline *outline = pp->diag->outline;
    const size_t first = list->count;
    pp->holds_values = false;
    twin_pp_expand_into(pp, list, &name, 1);
    pp->holds_values = true;
    TWIN_PUSH(pp->arena, outline->values, outline->value_count,
              ((twin_named_value){name.name, first, list->count - first}));
}

/* Appends the files' tokens to `list`, and returns the one that ends them. */
static twin_token read_files(twin_pp *pp, twin_token_list *list, const twin_source_file *files,
                             size_t count)
{
    twin_pp_open_files(pp, files, count);
    for (;;) {
        twin_token *token = twin_pp_list_next(pp, list);
        twin_pp_read(pp, token);
        if (token->kind == TWIN_TOKEN_END) {
            return *token;
        }
        if (token->kind == TWIN_TOKEN_NAME && token->name->macro &&
            twin_pp_is_held(pp, token->name->macro)) {
            expand_held(pp, list, *token);
            continue;
        }
        list->count +=
            !twin_pp_is(token, pp->pragma_operator) || twin_pp_pragma_operator(pp, token);
    }
}

static twin_token read_text(twin_pp *pp, twin_token_list *list, const char *name, const char *text)
{
    return read_files(pp, list, &(twin_source_file){name, text, strlen(text)}, 1);
}

static twin_token read_embedded(twin_pp *pp, twin_token_list *list, const twin_embedded_file *file)
{
    return read_files(pp, list, &(twin_source_file){file->name, file->text, file->length}, 1);
}

/* A device takes the versions that it lists. The twin, as itself, takes the later ones too. */
static void check_version(const twin_pp *pp)
{
    const uint32_t wanted = pp->options->c_version;
    const uint32_t offered = pp->target->c_version;
    const bool takes_any = offered >= 300 && strcmp(pp->target->name, TWIN_PLATFORM_VENDOR) == 0;
    if (pp->options->c_version_given && wanted > offered && !takes_any) {
        const twin_status status = twin_fail(
            TWIN_ERR_ARGUMENT, "build option -cl-std=CL%u.%u: %s has only OpenCL C %u.%u",
            wanted / 100, wanted / 10 % 10, pp->target->name, offered / 100, offered / 10 % 10);
        if (pp->diag->log) {
            twin_text_format(pp->diag->log, "error: %s\n", twin_last_error());
        }
        twin_arena_escape(pp->arena, status);
    }
}

/* Forgets the last run's macros, and reads as far as the end of the prelude. */
static void start(twin_pp *pp, twin_token_list *list, size_t source_bytes)
{
    twin_lexicon *lexicon = pp->diag->lexicon;
    pp->lexicon = lexicon;
    pp->arena = lexicon->arena;
    *pp->out = (twin_tokens){.lexicon = lexicon};
    check_version(pp);
    for (twin_name *name = lexicon->newest; name; name = name->older) {
        name->macro = NULL;
        name->marks = 0;
    }
    pp->conditions = TWIN_NEW_ARRAY(pp->arena, twin_pp_condition, TWIN_MAX_IF_NESTING);
    pp->va_args = intern(pp, "__VA_ARGS__");
    pp->va_opt = intern(pp, "__VA_OPT__");
    pp->pragma_operator = intern(pp, "_Pragma");
    const size_t guess = source_bytes / BYTES_PER_TOKEN + 256;
    twin_pp_list_reserve(pp, list, guess < MOST_GUESSED_TOKENS ? guess : MOST_GUESSED_TOKENS, 0);

    twin_pp_define_computed(pp);
    read_text(pp, list, "<device>", twin_pp_describe_target(pp));
    pp->stage = TWIN_PP_PRELUDE;
    read_embedded(pp, list, twin_embedded_find(twin_builtin_files, "prelude.h"));
}

static void finish(twin_pp *pp, twin_token_list *list, const twin_token *end)
{
    twin_pp_list_add(pp, list, end);
    pp->out->items = list->items;
    pp->out->count = list->count - 1;
}

/* Each is read alone, so that no value can run on into the next. */
static void read_macro_options(twin_pp *pp, twin_token_list *list)
{
    pp->stage = TWIN_PP_OPTIONS;
    for (size_t i = 0; i < pp->options->macro_count; i++) {
        const twin_macro_option *macro = &pp->options->macros[i];
        char *line = macro->value
                         ? twin_arena_format(pp->arena, "#define %s %s", macro->name, macro->value)
                         : twin_arena_format(pp->arena, "#undef %s", macro->name);
        line[strcspn(line, "\r\n")] = '\0';
        read_text(pp, list, "<options>", line);
    }
}

void twin_preprocess_unit(twin_tokens *out, twin_diag *diag, const twin_source_unit *unit,
                          const twin_build_options *options, const twin_profile *target)
{
    twin_pp pp = {.diag = diag, .unit = unit, .options = options, .target = target, .out = out};
    twin_token_list list = {0};
    size_t bytes = 0;
    for (size_t i = 0; i < unit->file_count; i++) {
        bytes += unit->files[i].length;
    }
    diag->no_warnings = options->no_warnings;
    diag->warnings_are_errors = options->warnings_are_errors;
    start(&pp, &list, bytes);
    read_macro_options(&pp, &list);
    out->user_start = list.count;
    pp.stage = TWIN_PP_PROGRAM;
    pp.holds_values = diag->outline != NULL;
    const size_t files = pp.lexicon->input_count;
    const twin_token end = unit->file_count ? read_files(&pp, &list, unit->files, unit->file_count)
                                            : read_text(&pp, &list, "<source>", "");
    out->files = pp.lexicon->inputs[files];
    finish(&pp, &list, &end);
}

void twin_preprocess_builtins(twin_tokens *out, twin_diag *diag, const twin_build_options *options,
                              const twin_profile *target)
{
    twin_pp pp = {.diag = diag, .options = options, .target = target, .out = out};
    twin_token_list list = {0};
    size_t bytes = 0;
    for (const twin_embedded_file *file = twin_builtin_files; file->name; file++) {
        bytes += file->length;
    }
    start(&pp, &list, 2 * bytes);
    list.count = 0;
    pp.stage = TWIN_PP_PROGRAM;
    twin_token end = read_embedded(&pp, &list, twin_embedded_find(twin_builtin_files, "types.h"));
    for (const twin_embedded_file *file = twin_builtin_files; file->name; file++) {
        if (twin_path_has_suffix(file->name, ".cl")) {
            end = read_embedded(&pp, &list, file);
        }
    }
    finish(&pp, &list, &end);
}
