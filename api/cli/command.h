/* The commands of the cltwin program, and their command lines. */
#ifndef TWIN_API_CLI_COMMAND_H
#define TWIN_API_CLI_COMMAND_H

#include "core/settings.h"
#include "core/text.h"

typedef enum twin_exit {
    TWIN_EXIT_OK = 0,
    TWIN_EXIT_FOUND = 1, /* kernel-bug, non-portable, device-bug or mismatch */
    TWIN_EXIT_BAD_INPUT = 2,
    TWIN_EXIT_NOTHING_COMPARED = 3,
    TWIN_EXIT_INCONCLUSIVE = 4
} twin_exit;

typedef struct twin_given_flag {
    const twin_setting *setting;
    twin_datum number; /* the value, parsed */
    const char *value; /* "" if it takes none */
} twin_given_flag;

typedef struct twin_command twin_command;

typedef struct twin_command_line {
    const char **words; /* as main() got them */
    const twin_command *command;
    twin_arena *arena; /* lasts as long as the program; see twin_cli_fail() */
    twin_given_flag *flags;
    size_t flag_count;
    const char **operands;
    size_t operand_count;
    twin_files *files; /* what the command reads and writes */
} twin_command_line;

struct twin_command {
    const char *name;
    const char *summary; /* NULL hides the command */
    const char *operands, *description;
    bool handles_interrupts; /* it looks at twin_interrupted, and ends by itself */
    int (*run)(const twin_command_line *line);
};

extern const twin_command twin_check_command;
extern const twin_command twin_devices_command;
extern const twin_command twin_embed_command;
extern const twin_command twin_export_command;
extern const twin_command twin_import_command;
extern const twin_command twin_manual_command;
extern const twin_command twin_fuzz_command;
extern const twin_command twin_merge_command;
extern const twin_command twin_reduce_command;
extern const twin_command twin_scan_command;
extern const twin_command twin_selftest_command;
extern const twin_command twin_translate_command;
extern const twin_command twin_trust_command;
extern const twin_command twin_worker_command;
extern const twin_command twin_run_command;

/* All of them, up to a NULL. */
extern const twin_command *const twin_commands[];

/* The arguments after the command's name. "--help" is a flag of every command. */
void twin_command_parse(twin_command_line *line, const char *const *arguments);
void twin_command_print_help(const twin_command *command);

/* The value that the flag was last given, or NULL. */
const char *twin_flag_value(const twin_command_line *line, const char *name);

/* The values that it was given, in order, up to a NULL. */
const char *const *twin_flag_values(const twin_command_line *line, const char *name);

/* The number that the flag was last given, or `fallback`. */
uint64_t twin_flag_integer(const twin_command_line *line, const char *name, uint64_t fallback);
double twin_flag_real(const twin_command_line *line, const char *name, double fallback);

/* Prints "cltwin: " and the message on standard error. */
void twin_cli_warn(const char *format, ...) TWIN_PRINTF(1, 2);

/* Prints twin_last_error() likewise, and gives TWIN_EXIT_BAD_INPUT. */
int twin_cli_refuse(void);

/* These two end the command as bad input, through the arena's `escape`, as does any function of the
 * program that can fail and gives no status. Whoever holds more than arena memory needs a guard. */
#define twin_cli_fail(line, ...) twin_arena_fail((line)->arena, TWIN_ERR_ARGUMENT, __VA_ARGS__)
#define twin_cli_require(line, status) twin_arena_require((line)->arena, status)

/* Declares the inputs and outputs that the operands and flags name. */
void twin_cli_declare_files(const twin_command_line *line);

/* Writes a text as twin_output_write() does, and releases it. */
twin_status twin_cli_write(const twin_command_line *line, twin_output_kind kind, const char *path,
                           twin_text *text);

#endif
