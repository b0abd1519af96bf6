/* The cases that a command's PATH operands stand for. What cannot be read is refused. */
#ifndef TWIN_API_CLI_INPUTS_H
#define TWIN_API_CLI_INPUTS_H

#include "api/cli/session.h"

typedef struct twin_inputs {
    twin_session *session;

    /* `operands` is as for twin_session_claim(). A case is made up where the path is a .cl file. */
    void (*visit)(void *context, const twin_case *self, const char *operands, bool is_derived);
    void *context;
} twin_inputs;

/* The `visit` that checks each case; its context is the session. */
void twin_inputs_check_case(void *context, const twin_case *self, const char *operands,
                            bool is_derived);

/* Before any work: declares every file that the cases read, and checks those that --save-case and
 * --save-outputs will write. A bad case is left for the walk to refuse. */
void twin_inputs_declare(const twin_command_line *line);

void twin_inputs_walk(const twin_inputs *inputs);

/* One case file, from disk or from `files`. */
void twin_inputs_visit_file(const twin_inputs *inputs, const char *path,
                            const twin_embedded_file *files);

#endif
