/* `cltwin manual`: the man page, from the same tables as the help. */
#include "api/cli/command.h"
#include "core/embed.h"

#include <string.h>

extern const twin_embedded_file twin_manual_files[];

/* Nothing in it is markup, but a blank line. */
static void add_text(twin_text *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        if ((at == text || at[-1] == '\n') && strchr(".'", *at)) {
            twin_text_add(out, "\\&");
        }
        if (at[0] == '\n' && at[1] == '\n') {
            twin_text_add(out, "\n.PP");
        } else if (strchr("-\\", *at)) {
            twin_text_add(out, *at == '-' ? "\\-" : "\\e");
        } else {
            twin_text_append(out, at, 1);
        }
    }
}

static void add_line(twin_text *out, const char *text)
{
    add_text(out, text);
    twin_text_add(out, "\n");
}

/* The earlier command that has this group of flags, or NULL. */
static const twin_command *first_with(const twin_flag *flags, const twin_command *self)
{
    for (const twin_command *const *command = twin_commands; *command != self; command++) {
        for (const twin_flag_group *group = (*command)->groups; group->title; group++) {
            if (group->flags == flags && (*command)->summary) {
                return *command;
            }
        }
    }
    return NULL;
}

static void add_group(twin_text *out, const twin_command *command, const twin_flag_group *group)
{
    const twin_command *earlier = first_with(group->flags, command);
    twin_text_format(out, ".PP\n%s:", group->title);
    if (earlier) {
        twin_text_format(out, " as for \\fB%s\\fR.\n", earlier->name);
        return;
    }
    twin_text_add(out, "\n");
    for (const twin_flag *flag = group->flags; flag->name; flag++) {
        twin_text_add(out, ".TP\n\\fB");
        add_text(out, flag->name);
        twin_text_format(out, "%s%s\\fR\n", flag->value ? " \\fI" : "",
                         flag->value ? flag->value : "");
        add_line(out, flag->help);
    }
}

static int run_manual(const twin_command_line *line)
{
    twin_text page = {0};
    twin_text_add(&page, ".TH CLTWIN 1 \"\" \"cltwin " TWIN_VERSION_TEXT "\" \"User Commands\"\n");
    twin_text_add(&page, twin_embedded_find(twin_manual_files, "opening.man")->text);
    for (const twin_command *const *command = twin_commands; *command; command++) {
        if (!(*command)->summary) {
            continue;
        }
        twin_text_format(&page, ".SS cltwin %s [OPTION]... ", (*command)->name);
        add_line(&page, (*command)->operands);
        add_line(&page, (*command)->description);
        for (const twin_flag_group *group = (*command)->groups; group->title; group++) {
            add_group(&page, *command, group);
        }
    }
    twin_text_add(&page, twin_embedded_find(twin_manual_files, "closing.man")->text);
    const char *path = twin_flag_value(line, "-o");
    return twin_cli_write(line, TWIN_OUTPUT_MANUAL, path ? path : "-", &page) == TWIN_OK
               ? TWIN_EXIT_OK
               : twin_cli_refuse();
}

static const twin_flag flags[] = {{"-o", "FILE", "write it there", false}, {0}};

const twin_command twin_manual_command = {
    .name = "manual",
    .operands = "",
    .description = "Prints the man page.",
    .groups = (const twin_flag_group[]){{"Options", flags}, {0}},
    .run = run_manual,
};
