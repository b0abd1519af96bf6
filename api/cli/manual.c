/* `cltwin manual`: the man page and docs/settings.md, from the table of settings. */
#include "api/cli/command.h"
#include "core/embed.h"

#include <string.h>

extern const twin_embedded_file twin_manual_files[];

/* Escapes text for roff. A blank line starts a paragraph. */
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

static void add_rows(twin_text *out, const twin_setting *group)
{
    for (const twin_setting *row = group + 1; row->help; row++) {
        twin_text_add(out, ".TP\n\\fB");
        add_text(out, row->flag ? row->flag : row->variable);
        twin_text_format(out, "%s%s\\fR\n", row->value ? " \\fI" : "",
                         row->value ? row->value : "");
        add_line(out, row->help);
    }
}

/* A group that several commands share is given under the first of them. */
static void add_groups(twin_text *out, const char *command)
{
    for (const twin_setting *group = NULL; (group = twin_settings_next_group(group, command));) {
        const int first = (int)strcspn(group->commands, " ");
        if (strncmp(group->commands, command, (size_t)first) != 0) {
            twin_text_format(out, ".PP\n%s: as for \\fB%.*s\\fR.\n", group->title, first,
                             group->commands);
        } else {
            twin_text_format(out, ".PP\n%s:\n", group->title);
            add_rows(out, group);
        }
    }
}

static void write_man_page(twin_text *page)
{
    twin_text_add(page, ".TH CLTWIN 1 \"\" \"cltwin " TWIN_VERSION_TEXT "\" \"User Commands\"\n");
    twin_text_add(page, twin_embedded_find(twin_manual_files, "opening.man")->text);
    for (const twin_command *const *command = twin_commands; *command; command++) {
        if ((*command)->summary) {
            twin_text_format(page, ".SS cltwin %s [OPTION]... ", (*command)->name);
            add_line(page, (*command)->operands);
            add_line(page, (*command)->description);
            add_groups(page, (*command)->name);
        }
    }
    twin_text_add(page, ".SH ENVIRONMENT\n");
    add_groups(page, "");
    twin_text_add(page, twin_embedded_find(twin_manual_files, "closing.man")->text);
}

static void write_markdown(twin_text *page)
{
    twin_text_add(page, "# Flags and variables\n\n<!-- Written by `cltwin manual --markdown` from "
                        "core/settings.def. -->\n");
    for (const twin_setting *group = NULL; (group = twin_settings_next_group(group, NULL));) {
        twin_text_format(page, "\n## %s: %s\n\n| Setting | Meaning |\n|---|---|\n",
                         *group->commands ? group->commands : "Environment", group->title);
        for (const twin_setting *row = group + 1; row->help; row++) {
            twin_text_format(page, "| `%s%s", row->flag ? row->flag : row->variable,
                             !row->value ? ""
                             : row->flag ? " "
                                         : "=");
            for (const char *at = row->value; at && *at; at++) {
                twin_text_format(page, "%s%c", *at == '|' ? "\\" : "", *at);
            }
            const bool has_both = row->flag && row->variable;
            twin_text_format(page, "%s%s` | %s |\n", has_both ? "`, `" : "",
                             has_both ? row->variable : "", row->help);
        }
    }
}

static int run_manual(const twin_command_line *line)
{
    twin_text page = {0};
    const char *path = twin_flag_value(line, "-o");
    (twin_flag_value(line, "--markdown") ? write_markdown : write_man_page)(&page);
    twin_cli_require(line, twin_cli_write(line, TWIN_OUTPUT_MANUAL, path ? path : "-", &page));
    return TWIN_EXIT_OK;
}

const twin_command twin_manual_command = {
    .name = "manual",
    .operands = "",
    .description = "Prints the man page.",
    .run = run_manual,
};
