/* From a .cl file and flags to cases. */
#include "api/cli/sources.h"

#include "core/datum.h"
#include "core/file.h"
#include "core/option.h"
#include "core/suggest.h"
#include "diffcheck/case/derive.h"
#include "diffcheck/case/format.h"
#include "diffcheck/case/oclgrind/sim.h"
#include "diffcheck/case/trial.h"
#include "emu/source/source.h"

#include <stdlib.h>
#include <string.h>

/* A path as it is seen from `folder`. One that does not exist is left for its reader to report. */
static const char *relative_path(twin_arena *arena, const char *folder, const char *path)
{
    char *from = strcmp(folder, ".") != 0 ? realpath(folder, NULL) : NULL;
    char *to = from ? realpath(path, NULL) : NULL;
    if (to) {
        const char *base = twin_arena_format(arena, "%s/", from[1] ? from : "");
        const char *whole = twin_arena_format(arena, "%s/", to);
        const char *up = "";
        while (strncmp(whole, base, strlen(base)) != 0) {
            const char *parent = twin_arena_string(arena, base, strlen(base) - 1);
            base = twin_arena_string(arena, base, (size_t)(twin_path_name(parent) - parent));
            up = twin_arena_format(arena, "%s../", up);
        }
        path = twin_arena_format(arena, "%s%s", up, whole + strlen(base));
        path = *path ? twin_arena_string(arena, path, strlen(path) - 1) : ".";
    }
    free(from);
    free(to);
    return path;
}

/* Takes the folders of -I from being relative to one folder to being relative to another. */
typedef struct rebasing {
    twin_arena *arena;
    const char *from, *to;
} rebasing;

static twin_status write_rebased(void *context, const char *folder, twin_text *out)
{
    const rebasing *self = context;
    twin_option_write(
        out, relative_path(self->arena, self->to, twin_path_join(self->arena, self->from, folder)));
    return TWIN_OK;
}

/* Those of a .sim file, if there is one, and then the command line's, as seen from `folder`. */
static const char *build_options(const twin_command_line *line, const twin_sim *sim,
                                 const char *folder)
{
    twin_text text = {0};
    rebasing from_here = {line->arena, ".", folder};
    if (sim) {
        rebasing from_sim = {line->arena, twin_path_folder(line->arena, sim->path), folder};
        twin_option_rewrite_folders(&text, sim->options, write_rebased, &from_sim);
    }
    for (size_t i = 0; i < line->flag_count; i++) {
        const char *name = line->flags[i].setting->flag;
        const char *value = line->flags[i].value;
        const char *space = text.length ? " " : "";
        if (strcmp(name, "-I") == 0) {
            twin_text_format(&text, "%s-I ", space);
            write_rebased(&from_here, value, &text);
        } else if (strcmp(name, "-D") == 0) {
            twin_text_format(&text, "%s-D ", space);
            twin_option_write(&text, value);
        } else if (strcmp(name, "--options") == 0) {
            twin_text_add(&text, space);
            twin_option_rewrite_folders(&text, value, write_rebased, &from_here);
        }
    }
    return twin_text_keep(&text, line->arena);
}

twin_source_unit twin_cli_read_unit(const twin_command_line *line, const char *const *paths,
                                    size_t count)
{
    twin_source_file *files = TWIN_NEW_ARRAY(line->arena, twin_source_file, count);
    for (size_t i = 0; i < count; i++) {
        files[i].name = paths[i];
        twin_cli_require(line, twin_file_load(line->arena, paths[i], TWIN_MAX_TEXT_BYTES,
                                              &files[i].text, &files[i].length));
    }
    return (twin_source_unit){files, count, .options = build_options(line, NULL, ".")};
}

twin_status twin_cli_add_headers(const twin_command_line *line, const twin_module *module,
                                 size_t unit_count)
{
    twin_status status = TWIN_OK;
    for (size_t unit = 0; unit < unit_count; unit++) {
        const char *path = NULL;
        for (size_t i = 0; status == TWIN_OK && (path = twin_module_header_path(module, unit, i));
             i++) {
            status = twin_files_add_input(line->files, path);
        }
    }
    return status;
}

twin_status twin_cli_add_case(const twin_command_line *line, const twin_case *self)
{
    const twin_source *source = &self->source;
    size_t count = 0;
    const char **paths = twin_case_data_files(self, line->arena, &count);
    for (size_t i = 0; i < source->unit_count; i++) {
        for (size_t j = 0; j < source->units[i].file_count; j++) {
            TWIN_PUSH(line->arena, paths, count, source->units[i].files[j].name);
        }
    }
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < count && status == TWIN_OK; i++) {
        status = twin_files_add_input(line->files, paths[i]);
    }
    twin_profile own;
    twin_module *module = NULL;
    twin_emu_profile(&own);
    if (status == TWIN_OK && twin_module_create(&module, source, &own, NULL) == TWIN_OK) {
        status = twin_cli_add_headers(line, module, source->unit_count);
    }
    twin_module_destroy(module);
    return status;
}

twin_module *twin_cli_module_create(const twin_command_line *line, const twin_source_unit *unit,
                                    const twin_profile *target)
{
    twin_text log = {0};
    twin_module *module = NULL;
    const twin_status status = twin_module_create(&module, &(twin_source){unit, 1}, target, &log);
    if (status == TWIN_ERR_SOURCE && log.length) {
        twin_error_set("%s", log.data);
    }
    twin_text_release(&log);
    twin_cli_require(line, status);
    return module;
}

/* sizes: number {(',' | 'x') number} */
void twin_cli_read_sizes(const twin_command_line *line, const char *flag, const char *text,
                         uint64_t sizes[3], uint32_t *count)
{
    for (const char *at = text; at; ++*count) {
        size_t length = strcspn(at, ",x");
        twin_datum number;
        if (*count == 3 || !twin_datum_parse(twin_arena_string(line->arena, at, length), &number) ||
            !twin_datum_fit(&number, TWIN_SCALAR_LONG) || number.integer < 1) {
            twin_cli_fail(line, "%s needs 1 to 3 sizes of at least 1, as in 64,64, not \"%s\"",
                          flag, text);
        }
        sizes[*count] = (uint64_t)number.integer;
        at = at[length] ? at + length + 1 : NULL;
    }
}

static void read_range(const twin_command_line *line, twin_range *range)
{
    uint32_t local_dims = 0;
    twin_cli_read_sizes(line, "--global", twin_flag_value(line, "--global"), range->global,
                        &range->dims);
    twin_cli_read_sizes(line, "--local", twin_flag_value(line, "--local"), range->local,
                        &local_dims);
    if (range->dims && local_dims && local_dims != range->dims) {
        twin_cli_fail(line, "--global and --local must have as many dimensions");
    }
}

/* The state of deriving cases from one .cl or .sim file. */
typedef struct derivation {
    const twin_command_line *line;
    const char *path, *text;
    twin_sim *sim; /* that named `path`, and gives the launch; or NULL */
    twin_module *module;
    twin_range range;
    size_t *kernels, kernel_count;
    twin_case **cases;                   /* one for each of those */
    json_t *document;                    /* of the one in hand */
    const char *save_file, *save_folder; /* what paths in the cases are relative to */
} derivation;

bool twin_cli_is_sim(const char *path)
{
    return twin_path_has_suffix(path, ".sim") && !twin_folder_exists(path);
}

static void read_sim(derivation *self)
{
    static const char *const fixed[] = {"--kernel", "--global", "--local"};
    for (size_t i = 0; i < TWIN_COUNT(fixed); i++) {
        if (twin_flag_value(self->line, fixed[i])) {
            twin_cli_fail(self->line, "%s cannot change the launch of %s", fixed[i], self->path);
        }
    }
    self->sim = twin_sim_read(self->line->arena, self->path);
    self->path = self->sim->program;
}

static void choose_sim_kernel(derivation *self)
{
    const twin_sim *sim = self->sim;
    self->kernels = TWIN_NEW(self->line->arena, size_t);
    if (twin_kernel_find(self->module, sim->kernel.text, self->kernels) != TWIN_OK) {
        twin_cli_fail(self->line, "%s:%u: %s", sim->path, sim->kernel.line, twin_last_error());
    }
    self->kernel_count = 1;
}

static void choose_kernels(derivation *self)
{
    twin_arena *arena = self->line->arena;
    const char *const *names = twin_flag_values(self->line, "--kernel");
    for (size_t i = 0; !*names && i < twin_module_kernel_count(self->module); i++) {
        TWIN_PUSH(arena, self->kernels, self->kernel_count, i);
    }
    for (; *names; names++) {
        size_t index = 0;
        if (twin_kernel_find(self->module, *names, &index) != TWIN_OK) {
            twin_cli_fail(self->line, "%s: %s", self->path, twin_last_error());
        }
        TWIN_PUSH(arena, self->kernels, self->kernel_count, index);
    }
    if (!self->kernel_count) {
        twin_cli_fail(self->line, "%s has no kernel", self->path);
    }
}

static void check_argument_name(const derivation *self, const char *given)
{
    twin_arena *arena = self->line->arena;
    if (!strchr(given, '=')) {
        twin_cli_fail(self->line, "--arg needs NAME=VALUE, not \"%s\"", given);
    }
    const char *name = twin_arena_string(arena, given, strcspn(given, "="));
    const char **names = NULL;
    size_t count = 0;
    for (size_t i = 0; i < self->kernel_count; i++) {
        const twin_signature *signature = twin_module_signature(self->module, self->kernels[i]);
        for (size_t j = 0; j < signature->param_count; j++) {
            TWIN_PUSH(arena, names, count, signature->params[j].name);
        }
    }
    if (twin_name_find(&(size_t){0}, "parameter", name, names, count) != TWIN_OK) {
        twin_cli_fail(self->line, "%s: --arg: %s", self->path, twin_last_error());
    }
}

static void override_argument(const derivation *self, const twin_node *args, const char *given)
{
    twin_arena *arena = self->line->arena;
    const char *name = twin_arena_string(arena, given, strcspn(given, "="));
    const char *text = strchr(given, '=') + 1;
    twin_node *node = TWIN_KEY(args, name);
    if (!node->json) {
        return;
    }
    json_error_t error;
    twin_datum number;
    json_t *value = json_loads(text, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &error);
    if (!value && twin_datum_parse(text, &number)) {
        value = json_string(text);
    } else if (!value && twin_file_exists(text)) {
        value = json_pack("{s:s}", "file", text);
    }
    if (!value) {
        twin_cli_fail(self->line, "--arg %s: the value is neither a file nor JSON (%s)", given,
                      error.text);
    }
    twin_codec_put(node, value);
    const char *file = json_string_value(json_object_get(value, "file"));
    if (file) {
        twin_codec_put(TWIN_KEY(node, "file"),
                       json_string_nocheck(relative_path(arena, self->save_folder, file)));
    }
}

static void fill_document(derivation *self, size_t kernel)
{
    const twin_command_line *line = self->line;
    const char *options = build_options(line, self->sim, self->save_folder);
    const char *source = relative_path(line->arena, self->save_folder, self->path);
    const twin_signature *signature = twin_module_signature(self->module, kernel);
    twin_node root = {.arena = line->arena};
    json_decref(self->document);
    self->document = json_pack("{s:i,s:o,s:o*}", "format", TWIN_CASE_FORMAT, "source",
                               json_string_nocheck(source), "options",
                               *options ? json_string_nocheck(options) : NULL);
    twin_codec_put(&root, self->document);
    if (self->sim) {
        twin_sim_convert(&root, self->sim, signature);
    } else {
        twin_case_derive(&root, signature, twin_module_facts(self->module, kernel), &self->range,
                         self->text);
    }
    for (const char *const *given = twin_flag_values(line, "--arg"); *given; given++) {
        override_argument(self, TWIN_KEY(&root, "args"), *given);
    }
    if (twin_flag_value(line, "--seed")) {
        twin_codec_put(TWIN_KEY(&root, "seed"),
                       twin_json_whole(twin_flag_integer(line, "--seed", 0)));
    }
}

/* Where the case is saved or, if it is not, the name that it has in messages. */
static const char *case_path(const derivation *self, size_t kernel)
{
    twin_arena *arena = self->line->arena;
    const char *name = twin_path_name(self->sim ? self->sim->path : self->path);
    if (twin_flag_value(self->line, "--save-case")) {
        const char *stem = self->sim ? twin_arena_string(arena, name, strlen(name) - strlen(".sim"))
                                     : twin_module_signature(self->module, kernel)->name;
        name = twin_arena_format(arena, "%s.json", stem);
    }
    return self->save_file ? self->save_file : twin_path_join(arena, self->save_folder, name);
}

twin_status twin_cli_save_case(const twin_command_line *line, const twin_case *derived,
                               bool only_declares)
{
    if (!twin_flag_value(line, "--save-case")) {
        return TWIN_OK;
    }
    const char *text = twin_case_text(line->arena, derived->root), *path = derived->path;
    return only_declares
               ? twin_files_add_output(line->files, "--save-case", TWIN_OUTPUT_DRAFT_CASE, path,
                                       text, strlen(text))
               : twin_output_write(line->files, TWIN_OUTPUT_DRAFT_CASE, path, text, strlen(text));
}

static void prepare_saving(derivation *self)
{
    const char *path = twin_flag_value(self->line, "--save-case");
    if (!path) {
        return;
    }
    self->save_file = twin_path_has_suffix(path, ".json") ? path : NULL;
    self->save_folder = self->save_file ? twin_path_folder(self->line->arena, path) : path;
    if (self->save_file && (self->kernel_count > 1 || self->line->operand_count > 1)) {
        twin_cli_fail(self->line,
                      "--save-case: one file holds one kernel; name a folder, or use --kernel");
    }
    twin_cli_require(self->line, twin_folder_create(self->save_folder, 0777));
}

static void derive(void *context)
{
    derivation *self = context;
    const twin_command_line *line = self->line;
    twin_profile everything;
    twin_emu_profile(&everything);
    if (twin_cli_is_sim(self->path)) {
        read_sim(self);
    } else {
        read_range(line, &self->range);
    }
    twin_source_unit unit = twin_cli_read_unit(line, &self->path, 1);
    self->text = unit.files->text;
    unit.options = build_options(line, self->sim, ".");
    self->module = twin_cli_module_create(line, &unit, &everything);
    (self->sim ? choose_sim_kernel : choose_kernels)(self);
    for (const char *const *given = twin_flag_values(line, "--arg"); *given; given++) {
        check_argument_name(self, *given);
    }
    prepare_saving(self);
    self->cases = TWIN_NEW_ARRAY(line->arena, twin_case *, self->kernel_count);
    for (size_t i = 0; i < self->kernel_count; i++) {
        fill_document(self, self->kernels[i]);
        twin_cli_require(line, twin_case_create(&self->cases[i], self->document,
                                                case_path(self, self->kernels[i]), NULL));
        if (!self->sim) {
            twin_case_seek_fault(&self->cases[i], twin_flag_values(line, "--arg"));
        }
    }
}

twin_status twin_cli_derive_cases(const twin_command_line *line, const char *path,
                                  twin_case ***cases, size_t *count)
{
    derivation self = {line, path, .save_folder = "."};
    const twin_status status = twin_arena_guard(line->arena, derive, &self);
    *cases = self.cases;
    *count = self.cases ? self.kernel_count : 0;
    json_decref(self.document);
    twin_module_destroy(self.module);
    return status;
}

void twin_cli_describe_case(twin_arena *arena, const twin_case *derived, twin_text *out)
{
    const char *launch = strstr(twin_case_text(arena, derived->root), "\n  \"global\"");
    twin_text_format(out, "chose for %s (see --global, --local, --arg and --save-case):%.*s",
                     derived->kernel, (int)(strlen(launch) - strlen("}\n")), launch);
}
