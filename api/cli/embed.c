/* `cltwin embed`: compiles a program's source and twins into an object file. */
#include "api/cli/sources.h"
#include "core/file.h"
#include "core/option.h"
#include "core/profile_json.h"
#include "emu/ahead.h"

#include <string.h>

/* Each is a --variant, or none, after the macros that a context of one --index-bits passes. */
static void read_variants(const twin_command_line *line, twin_ahead_request *request)
{
    const char *const *sets = twin_flag_values(line, "--variant");
    const char *const *widths = twin_flag_values(line, "--index-bits");
    const char *const no_set[] = {"", NULL};
    const char *const usual_width[] = {"64", NULL};
    const char **variants = NULL;
    for (const char *const *width = *widths ? widths : usual_width; *width; width++) {
        bool narrow = strcmp(*width, "32") == 0;
        for (const char *const *set = *sets ? sets : no_set; *set; set++) {
            TWIN_PUSH(line->arena, variants, request->variant_count,
                      twin_arena_format(line->arena, "%s %s", twin_index_options(narrow ? 32 : 64),
                                        *set));
        }
    }
    request->variants = variants;
}

static void read_targets(const twin_command_line *line, twin_ahead_request *request)
{
    const char *const *names = twin_flag_values(line, "--profile");
    twin_profile *targets = TWIN_NEW_ARRAY(line->arena, twin_profile, line->flag_count + 1);
    request->targets = targets;
    request->target_count = 1;
    twin_emu_profile(targets);
    for (; *names; names++) {
        twin_profile *target = &targets[request->target_count++];
        *target = *targets;
        twin_cli_require(line, twin_profile_load(target, *names));
    }
}

/* hint: [kernel '='] sizes */
static void read_hints(const twin_command_line *line, twin_ahead_request *request)
{
    const uint64_t most = request->targets->max_group_size;
    twin_local_hint *hints = NULL;
    for (const char *const *text = twin_flag_values(line, "--local"); *text; text++) {
        const char *equals = strchr(*text, '=');
        twin_local_hint hint = {.size = {1, 1, 1}};
        uint32_t dims = 0;
        if (equals) {
            hint.kernel = twin_arena_string(line->arena, *text, (size_t)(equals - *text));
        }
        twin_cli_read_sizes(line, "--local", equals ? equals + 1 : *text, hint.size, &dims);
        if (hint.size[0] > most / hint.size[1] / hint.size[2]) {
            twin_cli_fail(line, "--local %s: a group has at most %zu work-items", *text,
                          (size_t)most);
        }
        TWIN_PUSH(line->arena, hints, request->hint_count, hint);
    }
    request->hints = hints;
}

static const char *const *read_compiler(const twin_command_line *line)
{
    const char *program = twin_flag_value(line, "--cc");
    const char *const *flags = twin_flag_values(line, "--cc-flag");
    const char **words = TWIN_NEW_ARRAY(line->arena, const char *, line->flag_count + 2);
    words[0] = program ? program : "cc";
    for (size_t i = 0; flags[i]; i++) {
        words[i + 1] = flags[i];
    }
    return words;
}

static void write_make_word(twin_text *out, const char *path)
{
    for (; *path; path++) {
        twin_text_format(out, "%s%c",
                         strchr(" \t#", *path) ? "\\"
                         : *path == '$'        ? "$"
                                               : "",
                         *path);
    }
}

static void write_depfile(const twin_command_line *line, const char *path,
                          const twin_ahead_request *request, const twin_ahead_result *result)
{
    const twin_source_unit *unit = &request->unit;
    twin_text text = {0};
    write_make_word(&text, twin_flag_value(line, "-o"));
    twin_text_add(&text, ":");
    for (size_t i = 0; i < unit->file_count + result->header_count; i++) {
        twin_text_add(&text, " \\\n  ");
        write_make_word(&text, i < unit->file_count ? unit->files[i].name
                                                    : result->headers[i - unit->file_count]);
    }
    twin_text_add(&text, "\n");
    twin_cli_require(line, twin_cli_write(line, TWIN_OUTPUT_DEPFILE, path, &text));
}

static int run_embed(const twin_command_line *line)
{
    const char *output = twin_flag_value(line, "-o"), *depfile = twin_flag_value(line, "--depfile");
    twin_ahead_request request = {.name = twin_flag_value(line, "--name"),
                                  .compiler = read_compiler(line),
                                  .files = line->files};
    if (line->operand_count == 0 || !request.name || !output) {
        twin_cli_fail(line, "embed needs a source, a name and an output: "
                            "cltwin embed FILE.cl --name NAME -o FILE.o");
    }
    if (!twin_is_identifier(request.name)) {
        twin_cli_fail(line, "--name needs an identifier of C, not \"%s\"", request.name);
    }
    read_variants(line, &request);
    read_targets(line, &request);
    read_hints(line, &request);
    request.unit = twin_cli_read_unit(line, line->operands, line->operand_count);
    const twin_ahead_result result = twin_ahead_compile(&request, line->arena);
    for (size_t i = 0; i < result.warning_count; i++) {
        twin_cli_warn("%s", result.warnings[i]);
    }
    twin_cli_require(line, twin_output_write(line->files, TWIN_OUTPUT_OBJECT, output, result.object,
                                             result.object_size));
    if (depfile) {
        write_depfile(line, depfile, &request, &result);
    }
    return TWIN_EXIT_OK;
}

const twin_command twin_embed_command = {
    .name = "embed",
    .summary = "compile a .cl file and its twins into an object file",
    .operands = "FILE.cl... --name NAME -o FILE.o",
    .description = "Writes a program's source, its headers and its twins for each instruction set "
                   "as one object file,\nfor twin_program_create_embedded(). In CMake, "
                   "cltwin_embed() runs this.",
    .handles_interrupts = true,
    .run = run_embed,
};
