/* The cltwin program: finds the command and runs it. */
#include "api/cli/command.h"
#include "core/file.h"
#include "core/os/interrupt.h"
#include "core/suggest.h"
#include "emu/run/jit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
const twin_command *const twin_commands[] = {
    &twin_check_command,
    &twin_selftest_command, &twin_fuzz_command,
    &twin_reduce_command,
    &twin_export_command,
    &twin_import_command,
    &twin_scan_command,
    &twin_run_command,
    &twin_merge_command,
    &twin_devices_command,
    &twin_translate_command,
    &twin_embed_command,
    &twin_trust_command,
    &twin_worker_command,
    &twin_manual_command,
    NULL,
};
/* clang-format on */

static void print_overview(FILE *stream)
{
    fputs("usage: cltwin COMMAND [OPTION]...\n\n"
          "Runs OpenCL kernels as OpenMP C (the twin) and on OpenCL devices, and compares them.\n\n"
          "Commands:\n",
          stream);
    for (size_t i = 0; twin_commands[i]; i++) {
        if (twin_commands[i]->summary) {
            fprintf(stream, "  %-11s%s\n", twin_commands[i]->name, twin_commands[i]->summary);
        }
    }
    fputs("\n`cltwin COMMAND --help` describes a command, and `cltwin --version` gives the "
          "version.\n",
          stream);
}

static const twin_command *find_command(twin_arena *arena, const char *name)
{
    const char *names[TWIN_COUNT(twin_commands)];
    size_t count = 0;
    for (size_t i = 0; twin_commands[i]; i++) {
        if (strcmp(name, twin_commands[i]->name) == 0) {
            return twin_commands[i];
        }
        if (twin_commands[i]->summary) {
            names[count++] = twin_commands[i]->name;
        }
    }
    twin_error_set("there is no command \"%s\"; %s", name, twin_suggest(arena, name, names, count));
    return NULL;
}

/* An interrupt kills the workers and their compilers, which then cannot remove their temporary
 * files. So those all go into one folder. */
static int run_interruptibly(const twin_command_line *line)
{
    const char *folder = NULL;
    twin_interrupt_catch();
    if (twin_folder_create_temporary(line->arena, &folder) == TWIN_OK) {
        setenv("TMPDIR", folder, 1);
    }
    const int status = line->command->run(line);
    if (twin_interrupted) {
        twin_jit_sweep(line->arena); /* first, since the cache that it opens may be in `folder` */
    }
    if (folder) {
        twin_folder_remove(folder);
    }
    return twin_interrupted ? twin_interrupt_exit_status() : status;
}

static int dispatch(twin_arena *arena, const char *const *words)
{
    if (!words[0]) {
        print_overview(stderr);
        return TWIN_EXIT_BAD_INPUT;
    }
    if (strcmp(words[0], "--version") == 0) {
        puts("cltwin " TWIN_VERSION_TEXT);
        return TWIN_EXIT_OK;
    }
    bool wants_help = strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0 ||
                      strcmp(words[0], "help") == 0;
    if (wants_help && !words[1]) {
        print_overview(stdout);
        return TWIN_EXIT_OK;
    }
    words += wants_help;
    twin_files files = {.arena = arena};
    twin_command_line line = {find_command(arena, words[0]), .arena = arena, .files = &files};
    if (!line.command || twin_command_parse(&line, words + 1) != TWIN_OK) {
        return twin_cli_refuse();
    }
    if (wants_help || twin_flag_value(&line, "--help")) {
        twin_command_print_help(line.command);
        return TWIN_EXIT_OK;
    }
    if (line.operand_count && !*line.command->operands) {
        twin_cli_warn("%s takes no operand such as \"%s\"", words[0], line.operands[0]);
        return TWIN_EXIT_BAD_INPUT;
    }
    if (line.command != &twin_worker_command) {
        twin_survive_file_limit();
    }
    if (twin_cli_declare_files(&line) != TWIN_OK) {
        return twin_cli_refuse();
    }
    return line.command->handles_interrupts ? run_interruptibly(&line) : line.command->run(&line);
}

static int dispatch_guarded(twin_arena *arena, const char *const *words)
{
    jmp_buf escape;
    arena->escape = &escape;
    if (setjmp(escape)) {
        arena->escape = NULL;
        return twin_cli_refuse();
    }
    int status = dispatch(arena, words);
    arena->escape = NULL;
    return status;
}

int main(int argc, char **argv)
{
    twin_arena arena = {0};
    int status = dispatch_guarded(&arena, (const char *const *)argv + (argc > 0));
    twin_arena_release(&arena);
    if ((fflush(stdout) != 0 || ferror(stdout)) && !twin_interrupted) {
        twin_cli_warn("cannot write to standard output");
        return TWIN_EXIT_BAD_INPUT;
    }
    return status;
}
