/* `cltwin export` and `cltwin import`: a case as a program for another machine, and the verdict on
 * what that program has saved there. */
#include "api/cli/session.h"
#include "api/cli/sources.h"
#include "diffcheck/export/standalone.h"

#include <string.h>

/* A case as it is exported. Importing makes the same again. */
typedef struct exported_case {
    twin_session session;
    twin_case *input;
    twin_cli_target target;
    twin_runner *runner;
    twin_trial trial;
    twin_portable_launch portable;
} exported_case;

/* Unless the user says otherwise, the expected values hold for a device that flushes subnormals. */
static twin_cli_target choose_target(const twin_command_line *line)
{
    if (twin_flag_value(line, "--device") || twin_flag_value(line, "--profile")) {
        return *twin_cli_find_targets(line, &(size_t){0});
    }
    twin_cli_target own = twin_cli_own_target(line);
    own.entry.profile.float_subnormals = false;
    return own;
}

static twin_status prepare(exported_case *self, const twin_command_line *line)
{
    twin_status status = twin_case_load(&self->input, line->operands[0], NULL);
    status = status == TWIN_OK ? twin_cli_add_case(line, self->input) : status;
    status = status == TWIN_OK ? twin_cli_runner_create(&self->runner, &self->target) : status;
    if (status == TWIN_OK) {
        status = twin_session_prepare(&self->session, &self->target, self->runner, self->input,
                                      &self->trial);
    }
    if (status == TWIN_OK && !self->trial.signature) {
        return twin_fail(TWIN_ERR_UNSUPPORTED, "%s: %s", self->input->path,
                         self->trial.result.reason);
    }
    return status == TWIN_OK
               ? twin_portable_launch_create(&self->portable, &self->trial.request, false)
               : status;
}

static void release(exported_case *self)
{
    twin_portable_launch_release(&self->portable);
    twin_trial_release(&self->trial);
    twin_runner_destroy(self->runner);
    twin_case_destroy(self->input);
}

static twin_status write_program(exported_case *self, const char *path)
{
    const twin_standalone_request request = {&self->trial.request, &self->portable,
                                             self->trial.result.seed, false};
    twin_text text = {0}, doubt = {0};
    twin_status status = twin_standalone_write(&text, &request, &doubt);
    status = status == TWIN_OK
                 ? twin_cli_write(self->session.line, TWIN_OUTPUT_STANDALONE, path, &text)
                 : status;
    if (status == TWIN_OK && doubt.length) {
        twin_cli_warn("the program will call no result wrong, since %s", doubt.data);
    }
    twin_text_release(&text);
    twin_text_release(&doubt);
    return status;
}

static int run_export(const twin_command_line *line)
{
    const char *path = twin_flag_value(line, "-o");
    if (line->operand_count != 1 || !path) {
        twin_cli_fail(line, "export needs one case file, and -o FILE.c");
    }
    exported_case self = {.target = choose_target(line),
                          .session = {.line = line,
                                      .has_seed = twin_flag_value(line, "--seed") != NULL,
                                      .seed = twin_flag_integer(line, "--seed", 0)}};
    twin_status status = prepare(&self, line);
    status = status == TWIN_OK ? write_program(&self, path) : status;
    const int exit_status = status == TWIN_OK ? TWIN_EXIT_OK : twin_cli_refuse();
    release(&self);
    return exit_status;
}

/* Findings go to the user's own lines, provided that the device would have read those alike. */
static twin_source source_for(const exported_case *self, const twin_profile *device)
{
    twin_check_request request = self->trial.request;
    twin_portable_launch there;
    request.target = device;
    request.launch =
        &(twin_launch){self->input->source, self->portable.launch.call,
                       self->portable.launch.memories, self->portable.launch.memory_count};
    const bool is_alike = twin_portable_launch_create(&there, &request, false) == TWIN_OK &&
                          strcmp(there.key.digits, self->portable.key.digits) == 0;
    twin_portable_launch_release(&there);
    return is_alike ? self->input->source : self->portable.launch.source;
}

static twin_status judge(exported_case *self, const twin_saved_outputs *saved,
                         const twin_launch *launch, const twin_outcome *observed,
                         twin_result *result)
{
    twin_check_request request = self->trial.request;
    twin_cli_target here = self->target;
    twin_runner *runner = NULL;
    twin_module *module = NULL;
    size_t kernel = 0;
    here.is_device = false;
    twin_status status = twin_cli_runner_create(&runner, &here);
    if (status == TWIN_OK &&
        (twin_module_create(&module, &launch->source, &saved->device, NULL) != TWIN_OK ||
         twin_kernel_find(module, launch->call.kernel, &kernel) != TWIN_OK)) {
        twin_result_skip(result, "the source needs what this device lacks: %s", twin_last_error());
        twin_result_set_target(result, &saved->device, true);
    } else if (status == TWIN_OK) {
        request.launch = launch;
        request.target = &saved->device;
        request.module = module;
        request.signature = twin_module_signature(module, kernel);
        request.facts = twin_module_facts(module, kernel);
        request.observed = observed;
        status = twin_check(runner, &request, result, NULL);
    }
    twin_module_destroy(module);
    twin_runner_destroy(runner);
    return status;
}

static twin_status import(exported_case *self, const twin_saved_outputs *saved)
{
    twin_outcome observed;
    twin_result result = {.has_seed = true, .seed = saved->seed};
    twin_launch launch = self->portable.launch;
    result.case_name = twin_result_format(&result, "%s", self->input->name);
    result.kernel = twin_result_format(&result, "%s", launch.call.kernel);
    twin_status status = twin_saved_outputs_replay(saved, &self->portable, &observed);
    if (status == TWIN_OK) {
        launch.source = source_for(self, &saved->device);
        status = judge(self, saved, &launch, &observed, &result);
    }
    if (status == TWIN_OK) {
        twin_text text = {0};
        twin_result_write_text(&result, &launch.source, self->session.colour, &text);
        twin_session_print(&self->session, &text);
        status = twin_report_add(&self->session.report, &result);
    }
    twin_result_release(&result);
    twin_outcome_release(&observed);
    return status;
}

static int run_import(const twin_command_line *line)
{
    if (line->operand_count != 2) {
        twin_cli_fail(line, "import needs a case file, and the outputs of its program");
    }
    exported_case self = {.target = choose_target(line)};
    twin_saved_outputs saved = {0};
    twin_session_open(&self.session, line);
    twin_status status = twin_saved_outputs_load(&saved, line->operands[1]);
    self.session.has_seed = true;
    self.session.seed = saved.seed;
    status = status == TWIN_OK ? prepare(&self, line) : status;
    status = status == TWIN_OK ? import(&self, &saved) : status;
    const int exit_status =
        status == TWIN_OK ? twin_session_finish(&self.session) : twin_cli_refuse();
    release(&self);
    twin_saved_outputs_release(&saved);
    return exit_status;
}

const twin_command twin_export_command = {
    .name = "export",
    .summary = "write a case as a C program that needs only OpenCL",
    .operands = "CASE.json -o FILE.c",
    .description =
        "Writes a program in portable C that runs the case on a device and compares the\n"
        "results with what the specification allows. Run with `--save FILE`, it saves its\n"
        "outputs for `cltwin import`.",
    .run = run_export,
};

const twin_command twin_import_command = {
    .name = "import",
    .summary = "judge the outputs that an exported program saved on another machine",
    .operands = "CASE.json OUTPUTS",
    .description = "Gives the verdict on a device that is not here, from the file that the case's "
                   "program\nsaved on it. Repeat any --device or --profile that it was exported "
                   "with." TWIN_EXIT_STATUS_HELP,
    .run = run_import,
};
