/* OpenCL C files that are named on the command line, and the cases that are made up for them. */
#ifndef TWIN_API_CLI_SOURCES_H
#define TWIN_API_CLI_SOURCES_H

#include "api/cli/command.h"
#include "diffcheck/case/case.h"

/* The files, with the options from -D, -I and --options. */
twin_source_unit twin_cli_read_unit(const twin_command_line *line, const char *const *paths,
                                    size_t count);

/* "64,64" or "64x64", which `flag` was given; NULL has none. `count` starts at 0. */
void twin_cli_read_sizes(const twin_command_line *line, const char *flag, const char *text,
                         uint64_t sizes[3], uint32_t *count);

/* For invalid source, the message is the compiler's whole log. */
twin_module *twin_cli_module_create(const twin_command_line *line, const twin_source_unit *unit,
                                    const twin_profile *target);

/* Whether the path names one of Oclgrind's .sim files. */
bool twin_cli_is_sim(const char *path);

/* A case for each kernel of a .cl file that the flags ask for, or that of a .sim file.
 * The caller destroys the cases, whatever the status. */
twin_status twin_cli_derive_cases(const twin_command_line *line, const char *path,
                                  twin_case ***cases, size_t *count);

/* Saves such a case if --save-case asks for that, or only declares its file as an output. */
twin_status twin_cli_save_case(const twin_command_line *line, const twin_case *derived,
                               bool only_declares);

/* These declare inputs: the headers of a module, and the sources, headers and data of a case. */
twin_status twin_cli_add_headers(const twin_command_line *line, const twin_module *module,
                                 size_t unit_count);
twin_status twin_cli_add_case(const twin_command_line *line, const twin_case *self);

/* The launch of a case, for someone who did not write it. */
void twin_cli_describe_case(twin_arena *arena, const twin_case *derived, twin_text *out);

#endif
