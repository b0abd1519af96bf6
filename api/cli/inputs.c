/* The cases that a command's PATH operands stand for. */
#include "api/cli/inputs.h"

#include "api/cli/sources.h"
#include "core/file.h"
#include "core/os/interrupt.h"

#include <string.h>

void twin_inputs_visit_file(const twin_inputs *inputs, const char *path,
                            const twin_embedded_file *files)
{
    twin_session *session = inputs->session;
    twin_case *self = NULL;
    if (twin_case_load(&self, path, files) == TWIN_OK) {
        inputs->visit(inputs->context, self,
                      twin_shell_quote(session->line->arena, files ? self->name : path), false);
    } else {
        twin_session_refuse(session, path, twin_last_error());
    }
    twin_case_destroy(self);
}

static void visit_source_file(const twin_inputs *inputs, const char *path)
{
    twin_session *session = inputs->session;
    twin_arena *arena = session->line->arena;
    twin_case **cases = NULL;
    size_t count = 0;
    twin_status status = twin_cli_derive_cases(session->line, path, &cases, &count);
    for (size_t i = 0; i < count && status == TWIN_OK; i++) {
        status = twin_cli_save_case(session->line, cases[i], false);
    }
    if (status != TWIN_OK) {
        twin_session_refuse(session, path, twin_last_error());
    }
    for (size_t i = 0; i < count; i++) {
        if (status == TWIN_OK && twin_cli_is_sim(path)) {
            inputs->visit(inputs->context, cases[i], twin_shell_quote(arena, path), false);
        } else if (status == TWIN_OK) {
            inputs->visit(inputs->context, cases[i],
                          twin_arena_format(arena, "%s --kernel %s", twin_shell_quote(arena, path),
                                            cases[i]->kernel),
                          true);
        }
        twin_case_destroy(cases[i]);
    }
}

/* Whether its case has to be made. */
static bool is_source(const char *path)
{
    return twin_cli_is_sim(path) ||
           (twin_path_has_extension(path, ".cl") && !twin_folder_exists(path));
}

static void check_usage(const twin_command_line *line)
{
    for (size_t i = 0; i < line->operand_count; i++) {
        for (size_t j = 0; j < line->flag_count && !is_source(line->operands[i]); j++) {
            const char *group = twin_settings_group_of(line->flags[j].setting)->title;
            if (strcmp(group, "Building") == 0 || strcmp(group, "Launching its kernels") == 0) {
                twin_cli_fail(line, "%s is only for .cl and .sim files, and %s is not one",
                              line->flags[j].setting->flag, line->operands[i]);
            }
        }
    }
}

/* What twin_inputs_declare() learns of the cases. */
typedef struct survey {
    const twin_command_line *line;
    twin_map array_stems;
} survey;

static twin_status declare_path(survey *self, const char *path)
{
    const twin_command_line *line = self->line;
    twin_case *loaded = NULL, **cases = &loaded;
    size_t count = 1;
    const bool is_derived = is_source(path);
    const bool is_valid = (is_derived ? twin_cli_derive_cases(line, path, &cases, &count)
                                      : twin_case_load(&loaded, path, NULL)) == TWIN_OK;
    twin_status status = twin_files_add_input(line->files, path);
    for (size_t i = 0; i < count; i++) {
        if (is_valid && status == TWIN_OK) {
            twin_array_stem(&self->array_stems, line->arena, cases[i]);
            status = twin_cli_add_case(line, cases[i]);
        }
        if (is_valid && is_derived && status == TWIN_OK) {
            status = twin_cli_save_case(line, cases[i], true);
        }
        twin_case_destroy(cases[i]);
    }
    return status;
}

/* The files that exist, and are named as the saved arrays of one of the cases are. */
static void check_saved_arrays(const survey *self, const char *folder)
{
    const char **paths = NULL;
    size_t count = 0;
    twin_cli_require(self->line,
                     twin_folder_list(self->line->arena, folder, ".npy", &paths, &count));
    for (size_t i = 0; i < count; i++) {
        const char *name = twin_path_name(paths[i]);
        const char *side = strstr(name, ".twin") ? strstr(name, ".twin") : strstr(name, ".device");
        if (side && twin_map_get(&self->array_stems, name, (size_t)(side - name))) {
            twin_cli_require(self->line,
                             twin_files_add_output(self->line->files, "--save-outputs",
                                                   TWIN_OUTPUT_TRACKED, paths[i], NULL, 0));
        }
    }
}

void twin_inputs_declare(const twin_command_line *line)
{
    survey self = {.line = line};
    const char *arrays = twin_flag_value(line, "--save-outputs");
    const bool may_replace = line->files->replaces || arrays ||
                             twin_flag_value(line, "--save-case") ||
                             twin_flag_value(line, "--save");
    check_usage(line);
    for (size_t i = 0; may_replace && i < line->operand_count; i++) {
        const char **paths = &line->operands[i];
        size_t count = 1;
        if (twin_folder_exists(*paths)) {
            twin_folder_list(line->arena, *paths, ".json", &paths, &count);
        }
        for (size_t j = 0; j < count && !twin_interrupted; j++) {
            twin_cli_require(line, declare_path(&self, paths[j]));
        }
    }
    if (arrays && twin_folder_exists(arrays)) {
        check_saved_arrays(&self, arrays);
    }
}

void twin_inputs_walk(const twin_inputs *inputs)
{
    twin_session *session = inputs->session;
    const char **paths = twin_session_expand_folders(session, "case file");
    for (size_t i = 0; paths && i < session->input_count && !twin_batch_has_ended(&session->batch);
         i++, session->inputs_done++) {
        if (is_source(paths[i])) {
            visit_source_file(inputs, paths[i]);
        } else {
            twin_inputs_visit_file(inputs, paths[i], NULL);
        }
    }
}

void twin_inputs_check_case(void *context, const twin_case *self, const char *operands,
                            bool is_derived)
{
    twin_session *session = context;
    if (!twin_session_claim(session, self, operands)) {
        return;
    }
    if (is_derived) {
        twin_text text = {0};
        twin_cli_describe_case(session->line->arena, self, &text);
        twin_session_print(session, &text);
    }
    twin_session_check(session, self, operands);
    twin_session_end_case(session);
}
