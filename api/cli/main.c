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

static const twin_command *find_command(const twin_command_line *line, const char *name)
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
    twin_cli_fail(line, "there is no command \"%s\"; %s", name,
                  twin_suggest(line->arena, name, names, count));
}

typedef struct invocation {
    twin_command_line line;
    const char *temporaries; /* a folder, if the command handles interrupts */
    int status;
} invocation;

static void dispatch(void *context)
{
    invocation *self = context;
    twin_command_line *line = &self->line;
    const char *const *words = line->words + 1;
    if (strcmp(words[0], "--version") == 0) {
        puts("cltwin " TWIN_VERSION_TEXT);
        return;
    }
    bool wants_help = strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0 ||
                      strcmp(words[0], "help") == 0;
    if (wants_help && !words[1]) {
        print_overview(stdout);
        return;
    }
    words += wants_help;
    line->command = find_command(line, words[0]);
    twin_command_parse(line, words + 1);
    if (wants_help || twin_flag_value(line, "--help")) {
        twin_command_print_help(line->command);
        return;
    }
    if (line->operand_count && !*line->command->operands) {
        twin_cli_fail(line, "%s takes no operand such as \"%s\"", words[0], line->operands[0]);
    }
    if (line->command != &twin_worker_command) {
        twin_survive_file_limit();
    }
    twin_cli_declare_files(line);
    /* An interrupt kills the workers and their compilers, which then cannot remove their temporary
     * files. So those all go into one folder. */
    if (line->command->handles_interrupts) {
        twin_interrupt_catch();
        if (twin_folder_create_temporary(line->arena, &self->temporaries) == TWIN_OK) {
            setenv("TMPDIR", self->temporaries, 1);
        }
    }
    self->status = line->command->run(line);
}

static void sweep_cache(void *arena)
{
    twin_jit_sweep(arena);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return TWIN_EXIT_BAD_INPUT;
    }
    twin_arena arena = {0};
    twin_files files = {.arena = &arena};
    invocation self = {.line = {(const char **)argv, .arena = &arena, .files = &files}};
    if (twin_arena_guard(&arena, dispatch, &self) != TWIN_OK) {
        self.status = twin_cli_refuse();
    }
    /* First, since the cache that this opens may be among the temporaries. */
    if (twin_interrupted && self.line.command->handles_interrupts) {
        twin_arena_guard(&arena, sweep_cache, &arena);
        self.status = twin_interrupt_exit_status();
    }
    if (self.temporaries) {
        twin_folder_remove(self.temporaries);
    }
    twin_arena_release(&arena);
    if ((fflush(stdout) != 0 || ferror(stdout)) && !twin_interrupted) {
        twin_cli_warn("cannot write to standard output");
        return TWIN_EXIT_BAD_INPUT;
    }
    return self.status;
}
