/* From a .cl file and flags to cases. */
#include "api/cli/sources.h"

#include "core/datum.h"
#include "core/file.h"
#include "core/option.h"
#include "core/suggest.h"
#include "diffcheck/case/derive.h"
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

twin_status twin_cli_read_unit(twin_source_unit *out, const twin_command_line *line,
                               const char *const *paths, size_t count)
{
    twin_source_file *files = TWIN_NEW_ARRAY(line->arena, twin_source_file, count);
    for (size_t i = 0; i < count; i++) {
        files[i].name = paths[i];
        twin_status status = twin_file_load(line->arena, paths[i], TWIN_MAX_TEXT_BYTES,
                                            &files[i].text, &files[i].length);
        if (status != TWIN_OK) {
            return status;
        }
    }
    *out = (twin_source_unit){files, count, .options = build_options(line, NULL, ".")};
    return TWIN_OK;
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

twin_status twin_cli_module_create(twin_module **out, const twin_source_unit *unit,
                                   const twin_profile *target)
{
    twin_text log = {0};
    const twin_status status = twin_module_create(out, &(twin_source){unit, 1}, target, &log);
    if (status == TWIN_ERR_SOURCE && log.length) {
        twin_error_set("%s", log.data);
    }
    twin_text_release(&log);
    return status;
}

/* sizes: number {(',' | 'x') number} */
twin_status twin_cli_read_sizes(const twin_command_line *line, const char *flag, const char *text,
                                uint64_t sizes[3], uint32_t *count)
{
    for (const char *at = text; at; ++*count) {
        size_t length = strcspn(at, ",x");
        twin_datum number;
        if (*count == 3 || !twin_datum_parse(twin_arena_string(line->arena, at, length), &number) ||
            !twin_datum_fit(&number, TWIN_SCALAR_LONG) || number.integer < 1) {
            return twin_fail(TWIN_ERR_ARGUMENT,
                             "%s needs 1 to 3 sizes of at least 1, as in 64,64, not \"%s\"", flag,
                             text);
        }
        sizes[*count] = (uint64_t)number.integer;
        at = at[length] ? at + length + 1 : NULL;
    }
    return TWIN_OK;
}

static twin_status read_sizes(const twin_command_line *line, const char *flag, uint64_t sizes[3],
                              uint32_t *count)
{
    return twin_cli_read_sizes(line, flag, twin_flag_value(line, flag), sizes, count);
}

static twin_status read_range(const twin_command_line *line, twin_range *range)
{
    uint32_t local_dims = 0;
    twin_status status = read_sizes(line, "--global", range->global, &range->dims);
    status = status == TWIN_OK ? read_sizes(line, "--local", range->local, &local_dims) : status;
    if (status == TWIN_OK && range->dims && local_dims && local_dims != range->dims) {
        return twin_fail(TWIN_ERR_ARGUMENT, "--global and --local must have as many dimensions");
    }
    return status;
}

/* The state of deriving cases from one .cl or .sim file. */
typedef struct derivation {
    const twin_command_line *line;
    const char *path, *text;
    twin_sim *sim; /* that named `path`, and gives the launch; or NULL */
    twin_module *module;
    twin_range range;
    size_t *kernels, kernel_count;
    const char *save_file, *save_folder; /* what paths in the cases are relative to */
} derivation;

bool twin_cli_is_sim(const char *path)
{
    return twin_path_has_suffix(path, ".sim") && !twin_folder_exists(path);
}

static twin_status read_sim(derivation *self)
{
    static const char *const fixed[] = {"--kernel", "--global", "--local"};
    for (size_t i = 0; i < TWIN_COUNT(fixed); i++) {
        if (twin_flag_value(self->line, fixed[i])) {
            return twin_fail(TWIN_ERR_ARGUMENT, "%s cannot change the launch of %s", fixed[i],
                             self->path);
        }
    }
    twin_status status = twin_sim_read(&self->sim, self->line->arena, self->path);
    self->path = self->sim->program;
    return status;
}

static twin_status choose_sim_kernel(derivation *self)
{
    const twin_sim *sim = self->sim;
    self->kernels = TWIN_NEW(self->line->arena, size_t);
    if (twin_kernel_find(self->module, sim->kernel.text, self->kernels) != TWIN_OK) {
        return twin_fail(TWIN_ERR_ARGUMENT, "%s:%u: %s", sim->path, sim->kernel.line,
                         twin_last_error());
    }
    self->kernel_count = 1;
    return TWIN_OK;
}

static twin_status choose_kernels(derivation *self)
{
    twin_arena *arena = self->line->arena;
    const char *const *names = twin_flag_values(self->line, "--kernel");
    for (size_t i = 0; !*names && i < twin_module_kernel_count(self->module); i++) {
        TWIN_PUSH(arena, self->kernels, self->kernel_count, i);
    }
    for (; *names; names++) {
        size_t index = 0;
        if (twin_kernel_find(self->module, *names, &index) != TWIN_OK) {
            return twin_fail(TWIN_ERR_ARGUMENT, "%s: %s", self->path, twin_last_error());
        }
        TWIN_PUSH(arena, self->kernels, self->kernel_count, index);
    }
    return self->kernel_count ? TWIN_OK
                              : twin_fail(TWIN_ERR_ARGUMENT, "%s has no kernel", self->path);
}

static twin_status check_argument_name(const derivation *self, const char *given)
{
    twin_arena *arena = self->line->arena;
    if (!strchr(given, '=')) {
        return twin_fail(TWIN_ERR_ARGUMENT, "--arg needs NAME=VALUE, not \"%s\"", given);
    }
    const char *name = twin_arena_string(arena, given, strcspn(given, "="));
    const char **names = NULL;
    size_t count = 0;
    for (size_t i = 0; i < self->kernel_count; i++) {
        const twin_signature *signature = twin_module_signature(self->module, self->kernels[i]);
        for (size_t j = 0; j < signature->param_count; j++) {
            if (strcmp(name, signature->params[j].name) == 0) {
                return TWIN_OK;
            }
            TWIN_PUSH(arena, names, count, signature->params[j].name);
        }
    }
    return twin_fail(TWIN_ERR_ARGUMENT, "%s: --arg: there is no parameter \"%s\"; %s", self->path,
                     name, twin_suggest(arena, name, names, count));
}

static twin_status override_argument(const derivation *self, json_t *args, const char *given)
{
    twin_arena *arena = self->line->arena;
    const char *name = twin_arena_string(arena, given, strcspn(given, "="));
    const char *text = strchr(given, '=') + 1;
    if (!json_object_get(args, name)) {
        return TWIN_OK;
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
        return twin_fail(TWIN_ERR_ARGUMENT, "--arg %s: the value is neither a file nor JSON (%s)",
                         given, error.text);
    }
    const char *file = json_string_value(json_object_get(value, "file"));
    if (file) {
        json_object_set_new(value, "file",
                            json_string(relative_path(arena, self->save_folder, file)));
    }
    return json_object_set_new(args, name, value) == 0 ? TWIN_OK : twin_fail_memory();
}

static twin_status fill_document(const derivation *self, size_t kernel, json_t *document)
{
    const twin_command_line *line = self->line;
    const char *options = build_options(line, self->sim, self->save_folder);
    json_object_set_new(document, "format", json_integer(TWIN_CASE_FORMAT));
    json_object_set_new(
        document, "source",
        json_string_nocheck(relative_path(line->arena, self->save_folder, self->path)));
    if (*options) {
        json_object_set_new(document, "options", json_string_nocheck(options));
    }
    const twin_signature *signature = twin_module_signature(self->module, kernel);
    twin_status status =
        self->sim ? twin_sim_convert(document, self->sim, signature)
                  : twin_case_derive(document, signature, twin_module_facts(self->module, kernel),
                                     &self->range, self->text);
    for (const char *const *given = twin_flag_values(line, "--arg"); *given && status == TWIN_OK;
         given++) {
        status = override_argument(self, json_object_get(document, "args"), *given);
    }
    if (twin_flag_value(line, "--seed")) {
        const uint64_t seed = twin_flag_integer(line, "--seed", 0);
        json_object_set_new(document, "seed",
                            seed <= INT64_MAX ? json_integer((json_int_t)seed)
                                              : json_string(twin_flag_value(line, "--seed")));
    }
    return status;
}

/* Writes `"key": value` on a line for each member, and opens up only "args". */
static void add_members(twin_text *out, json_t *object, int indent)
{
    for (void *at = json_object_iter(object); at;) {
        json_t *value = json_object_iter_value(at);
        twin_text_format(out, "%*s\"%s\": ", indent, "", json_object_iter_key(at));
        if (indent == 2 && json_is_object(value)) {
            twin_text_add(out, "{\n");
            add_members(out, value, 4);
            twin_text_add(out, "  }");
        } else {
            char *text = json_dumps(value, JSON_ENCODE_ANY);
            out->failed |= !text;
            twin_text_add(out, text ? text : "");
            free(text);
        }
        at = json_object_iter_next(object, at);
        twin_text_add(out, at ? ",\n" : "\n");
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

static twin_status make_case(const derivation *self, size_t kernel, twin_case **out)
{
    json_t *document = json_object();
    twin_status status = fill_document(self, kernel, document);
    status =
        status == TWIN_OK ? twin_case_create(out, document, case_path(self, kernel), NULL) : status;
    json_decref(document);
    if (status == TWIN_OK && !self->sim) {
        twin_case_seek_fault(out, twin_flag_values(self->line, "--arg"));
    }
    return status;
}

twin_status twin_cli_save_case(const twin_command_line *line, const twin_case *derived,
                               bool only_declares)
{
    if (!twin_flag_value(line, "--save-case")) {
        return TWIN_OK;
    }
    twin_text text = {0};
    twin_text_add(&text, "{\n");
    add_members(&text, derived->root, 2);
    twin_text_add(&text, "}\n");
    if (!only_declares) {
        return twin_cli_write(line, TWIN_OUTPUT_DRAFT_CASE, derived->path, &text);
    }
    const char *bytes = twin_text_keep(&text, line->arena);
    return twin_files_add_output(line->files, "--save-case", TWIN_OUTPUT_DRAFT_CASE, derived->path,
                                 bytes, strlen(bytes));
}

static twin_status prepare_saving(derivation *self)
{
    const char *path = twin_flag_value(self->line, "--save-case");
    if (!path) {
        return TWIN_OK;
    }
    self->save_file = twin_path_has_suffix(path, ".json") ? path : NULL;
    self->save_folder = self->save_file ? twin_path_folder(self->line->arena, path) : path;
    if (self->save_file && (self->kernel_count > 1 || self->line->operand_count > 1)) {
        return twin_fail(TWIN_ERR_ARGUMENT,
                         "--save-case: one file holds one kernel; name a folder, or use --kernel");
    }
    return twin_folder_create(self->save_folder, 0777);
}

twin_status twin_cli_derive_cases(const twin_command_line *line, const char *path,
                                  twin_case ***cases, size_t *count)
{
    derivation self = {line, path, .save_folder = "."};
    twin_profile everything;
    twin_emu_profile(&everything);
    twin_status status = twin_cli_is_sim(path) ? read_sim(&self) : read_range(line, &self.range);
    twin_source_unit unit;
    status = status == TWIN_OK ? twin_cli_read_unit(&unit, line, &self.path, 1) : status;
    if (status == TWIN_OK) {
        self.text = unit.files->text;
        unit.options = build_options(line, self.sim, ".");
        status = twin_cli_module_create(&self.module, &unit, &everything);
    }
    if (status == TWIN_OK) {
        status = self.sim ? choose_sim_kernel(&self) : choose_kernels(&self);
    }
    for (const char *const *given = twin_flag_values(line, "--arg"); *given && status == TWIN_OK;
         given++) {
        status = check_argument_name(&self, *given);
    }
    status = status == TWIN_OK ? prepare_saving(&self) : status;
    *cases = TWIN_NEW_ARRAY(line->arena, twin_case *, self.kernel_count);
    *count = self.kernel_count;
    for (size_t i = 0; i < self.kernel_count && status == TWIN_OK; i++) {
        status = make_case(&self, self.kernels[i], &(*cases)[i]);
    }
    twin_module_destroy(self.module);
    return status;
}

void twin_cli_describe_case(const twin_case *derived, twin_text *out)
{
    json_t *launch = json_pack("{s:O,s:O,s:O}", "global", json_object_get(derived->root, "global"),
                               "local", json_object_get(derived->root, "local"), "args",
                               json_object_get(derived->root, "args"));
    twin_text_format(out, "chose for %s (see --global, --local, --arg and --save-case):\n",
                     derived->kernel);
    add_members(out, launch, 2);
    json_decref(launch);
}
