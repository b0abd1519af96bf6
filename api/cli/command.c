/* Reading a command line against a command's table of flags, which also gives its help.
 * Unlike getopt_long(), this takes no abbreviations, which a later flag could make ambiguous. */
#include "api/cli/command.h"

#include "core/datum.h"
#include "core/file.h"
#include "core/suggest.h"
#include "diffcheck/report/report.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const twin_flag help_flag = {"--help", NULL, "show this help", false};

/* "--name", "--name=VALUE", "-X" or "-XVALUE". */
static bool spells(const twin_flag *flag, const char *word, const char **attached)
{
    size_t length = strlen(flag->name);
    if (strncmp(word, flag->name, length) != 0) {
        return false;
    }
    bool is_long = flag->name[1] == '-';
    *attached = word[length] ? word + length + is_long : NULL;
    return !word[length] || !is_long || word[length] == '=';
}

static const twin_flag *find_flag(const twin_command_line *line, const char *word,
                                  const char **attached)
{
    if (strcmp(word, "-h") == 0 || spells(&help_flag, word, attached)) {
        return &help_flag;
    }
    const char **names = NULL;
    size_t count = 0;
    for (const twin_flag_group *group = line->command->groups; group->title; group++) {
        for (const twin_flag *flag = group->flags; flag->name; flag++) {
            if (spells(flag, word, attached)) {
                return flag;
            }
            TWIN_PUSH(line->arena, names, count, flag->name);
        }
    }
    const char *name = twin_arena_string(line->arena, word, strcspn(word, "="));
    twin_error_set("%s has no option %s; %s", line->command->name, name,
                   twin_suggest(line->arena, name, names, count));
    return NULL;
}

twin_status twin_command_parse(twin_command_line *line, const char *const *arguments)
{
    bool flags_ended = false;
    while (*arguments) {
        const char *word = *arguments++;
        if (flags_ended || word[0] != '-' || !word[1]) {
            TWIN_PUSH(line->arena, line->operands, line->operand_count, word);
            continue;
        }
        if (strcmp(word, "--") == 0) {
            flags_ended = true;
            continue;
        }
        const char *value = NULL;
        const twin_flag *flag = find_flag(line, word, &value);
        if (!flag) {
            return TWIN_ERR_ARGUMENT;
        }
        if (value && !flag->value) {
            return twin_fail(TWIN_ERR_ARGUMENT, "%s takes no value", flag->name);
        }
        if (!value && flag->value && !*arguments) {
            return twin_fail(TWIN_ERR_ARGUMENT, "%s needs a value: %s %s", flag->name, flag->name,
                             flag->value);
        }
        if (!value) {
            value = flag->value ? *arguments++ : "";
        }
        TWIN_PUSH(line->arena, line->flags, line->flag_count, ((twin_given_flag){flag, value}));
    }
    return TWIN_OK;
}

void twin_command_print_help(const twin_command *command)
{
    enum {
        HELP_COLUMN = 28
    };
    printf("usage: cltwin %s [OPTION]...%s%s\n\n%s\n", command->name, *command->operands ? " " : "",
           command->operands, command->description);
    for (const twin_flag_group *group = command->groups; group->title; group++) {
        printf("\n%s:\n", group->title);
        for (const twin_flag *flag = group->flags; flag->name; flag++) {
            int used = printf("  %s %s", flag->name, flag->value ? flag->value : "");
            printf("%*s%s\n", HELP_COLUMN - used, "", flag->help);
        }
    }
}

const char *const *twin_flag_values(const twin_command_line *line, const char *name)
{
    const char **values = TWIN_NEW_ARRAY(line->arena, const char *, line->flag_count + 1);
    size_t count = 0;
    for (size_t i = 0; i < line->flag_count; i++) {
        if (strcmp(line->flags[i].flag->name, name) == 0) {
            values[count++] = line->flags[i].value;
        }
    }
    return values;
}

const char *twin_flag_value(const twin_command_line *line, const char *name)
{
    for (size_t i = line->flag_count; i-- > 0;) {
        if (strcmp(line->flags[i].flag->name, name) == 0) {
            return line->flags[i].value;
        }
    }
    return NULL;
}

twin_status twin_flag_integer(const twin_command_line *line, const char *name, uint64_t *out)
{
    const char *text = twin_flag_value(line, name);
    twin_datum number = twin_datum_of_integer(*out);
    if (text && !(twin_datum_parse(text, &number) && twin_datum_fit(&number, TWIN_SCALAR_ULONG))) {
        return twin_fail(TWIN_ERR_ARGUMENT,
                         "%s needs a whole number from 0 to 2^64 - 1, not \"%s\"", name, text);
    }
    *out = (uint64_t)number.integer;
    return TWIN_OK;
}

twin_status twin_flag_real(const twin_command_line *line, const char *name, double *out)
{
    const char *text = twin_flag_value(line, name);
    twin_datum number = twin_datum_of_real(*out);
    if (text && !(twin_datum_parse(text, &number) && isfinite(number.real) && number.real >= 0)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "%s needs a number of at least 0, not \"%s\"", name,
                         text);
    }
    *out = number.real;
    return TWIN_OK;
}

void twin_cli_warn(const char *format, ...)
{
    twin_text message = {0};
    twin_text printable = {0};
    va_list args;
    va_start(args, format);
    twin_text_vformat(&message, format, args);
    va_end(args);
    while (message.length && message.data[message.length - 1] == '\n') {
        message.length--;
    }
    twin_text_add_printable(&printable, message.data, message.length);
    fflush(stdout);
    fprintf(stderr, "cltwin: %s\n", twin_text_string(&printable));
    twin_text_release(&message);
    twin_text_release(&printable);
}

int twin_cli_refuse(void)
{
    twin_cli_warn("%s", twin_last_error());
    return TWIN_EXIT_BAD_INPUT;
}

twin_status twin_cli_add_inputs(const twin_command_line *line)
{
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < line->operand_count && status == TWIN_OK; i++) {
        status = twin_files_add_input(line->files, line->operands[i]);
    }
    for (size_t i = 0; i < line->flag_count && status == TWIN_OK; i++) {
        const char *name = line->flags[i].flag->name;
        if (strcmp(name, "--profile") == 0 || strcmp(name, "--suppressions") == 0) {
            status = twin_files_add_input(line->files, line->flags[i].value);
        }
    }
    return status;
}

twin_status twin_cli_add_output(const twin_command_line *line, const char *flag,
                                twin_output_kind kind)
{
    const char *path = twin_flag_value(line, flag);
    if (!path) {
        return TWIN_OK;
    }
    const bool is_flag = path[0] == '-' && path[1] == '-';
    const twin_status status =
        is_flag ? twin_fail(TWIN_ERR_ARGUMENT, "%s: %s looks like an option", flag, path)
                : twin_files_add_output(line->files, flag, kind, path, NULL, 0);
    if (status != TWIN_OK && (is_flag || twin_file_stat(path).size)) {
        twin_error_set("%s. Was the output's name after %s left out?", twin_last_error(), flag);
    }
    return status;
}

twin_status twin_cli_write(const twin_command_line *line, twin_output_kind kind, const char *path,
                           twin_text *text)
{
    twin_status status = twin_text_status(text);
    fflush(stdout);
    if (status == TWIN_OK) {
        status = twin_output_write(line->files, kind, path, twin_text_string(text), text->length);
    }
    twin_text_release(text);
    return status;
}
