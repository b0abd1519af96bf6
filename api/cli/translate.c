/* `cltwin translate`: writes a program's twin as C. */
#include "api/cli/sources.h"
#include "core/profile_json.h"

#include <stdio.h>
#include <string.h>

/* On standard output, unless the C goes there. */
static twin_status explain(twin_module *module, const char *output)
{
    twin_text text = {0};
    twin_status status = twin_module_explain(module, &text);
    fputs(twin_text_string(&text), output && twin_output_is_standard(output) ? stderr : stdout);
    twin_text_release(&text);
    return status;
}

static twin_status translate(const twin_command_line *line, twin_module *module, const char *output)
{
    twin_text text = {0};
    twin_status status = twin_cli_add_headers(line, module, 1);
    for (size_t i = 0; status == TWIN_OK && i < twin_module_kernel_count(module); i++) {
        const char *reason = twin_module_facts(module, i)->unsupported;
        if (reason) {
            twin_cli_warn("kernel %s is left out: %s", twin_module_signature(module, i)->name,
                          reason);
        }
    }
    if (status == TWIN_OK && twin_flag_value(line, "--explain")) {
        status = explain(module, output);
    }
    if (status == TWIN_OK && output) {
        status = twin_module_translate(
            module, twin_flag_value(line, "--fast") ? TWIN_TRANSLATE_FAST : TWIN_TRANSLATE_READABLE,
            &text);
        status = status == TWIN_OK ? twin_cli_write(line, TWIN_OUTPUT_TRANSLATION, output, &text)
                                   : status;
    }
    twin_text_release(&text);
    return status;
}

static int run_translate(const twin_command_line *line)
{
    const char *output = twin_flag_value(line, "-o");
    if (line->operand_count == 0 || !(output || twin_flag_value(line, "--explain"))) {
        twin_cli_fail(line,
                      "translate needs a source and an output: cltwin translate FILE.cl -o FILE.c");
    }
    const char *profile = twin_flag_value(line, "--profile");
    twin_profile target;
    twin_emu_profile(&target);
    twin_cli_require(line, profile ? twin_profile_load(&target, profile) : TWIN_OK);
    const twin_source_unit unit = twin_cli_read_unit(line, line->operands, line->operand_count);
    twin_module *module = twin_cli_module_create(line, &unit, &target);
    const twin_status status = translate(line, module, output);
    twin_module_destroy(module);
    return status == TWIN_OK ? TWIN_EXIT_OK : twin_cli_refuse();
}

const twin_command twin_translate_command = {
    .name = "translate",
    .summary = "write the twin of a .cl file as C with OpenMP",
    .operands = "FILE.cl... -o FILE.c",
    .description = "Writes the twins of a program's kernels as one file, which `cc -fopenmp -c` "
                   "compiles.\nSeveral sources are joined in order.",
    .run = run_translate,
};
