/* Reading a command line against the table of settings, which also gives its help.
 * Unlike getopt_long(), this takes no abbreviations, which a later flag could make ambiguous. */
#include "api/cli/command.h"

#include "core/file.h"
#include "core/suggest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const twin_setting help_flag = {.flag = "--help"};

/* "--name", "--name=VALUE", "-X" or "-XVALUE". */
static bool spells(const twin_setting *flag, const char *word, const char **attached)
{
    size_t length = strlen(flag->flag);
    if (strncmp(word, flag->flag, length) != 0) {
        return false;
    }
    bool is_long = flag->flag[1] == '-';
    *attached = word[length] ? word + length + is_long : NULL;
    return !word[length] || !is_long || word[length] == '=';
}

static const twin_setting *find_flag(const twin_command_line *line, const char *word,
                                     const char **attached)
{
    if (strcmp(word, "-h") == 0 || spells(&help_flag, word, attached)) {
        return &help_flag;
    }
    const char **names = NULL;
    size_t count = 0;
    for (const twin_setting *group = NULL;
         (group = twin_settings_next_group(group, line->command->name));) {
        for (const twin_setting *flag = group + 1; flag->flag; flag++) {
            if (spells(flag, word, attached)) {
                return flag;
            }
            TWIN_PUSH(line->arena, names, count, flag->flag);
        }
    }
    const char *name = twin_arena_string(line->arena, word, strcspn(word, "="));
    twin_cli_fail(line, "%s has no option %s; %s", line->command->name, name,
                  twin_suggest(line->arena, name, names, count));
}

void twin_command_parse(twin_command_line *line, const char *const *arguments)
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
        const twin_setting *flag = find_flag(line, word, &value);
        if (value && !flag->value) {
            twin_cli_fail(line, "%s takes no value", flag->flag);
        }
        if (!value && flag->value && !*arguments) {
            twin_cli_fail(line, "%s needs a value: %s %s", flag->flag, flag->flag, flag->value);
        }
        twin_given_flag given = {flag, .value = value ? value : flag->value ? *arguments++ : ""};
        if (flag->value) {
            twin_cli_require(line,
                             twin_setting_parse(flag, flag->flag, given.value, &given.number));
        }
        TWIN_PUSH(line->arena, line->flags, line->flag_count, given);
    }
}

void twin_command_print_help(const twin_command *command)
{
    enum {
        HELP_COLUMN = 28
    };
    printf("usage: cltwin %s [OPTION]...%s%s\n\n%s\n", command->name, *command->operands ? " " : "",
           command->operands, command->description);
    for (const twin_setting *group = NULL;
         (group = twin_settings_next_group(group, command->name));) {
        printf("\n%s:\n", group->title);
        for (const twin_setting *flag = group + 1; flag->flag; flag++) {
            int used = printf("  %s %s", flag->flag, flag->value ? flag->value : "");
            printf("%*s%s\n", HELP_COLUMN - used, "", flag->help);
        }
    }
}

const char *const *twin_flag_values(const twin_command_line *line, const char *name)
{
    const char **values = TWIN_NEW_ARRAY(line->arena, const char *, line->flag_count + 1);
    size_t count = 0;
    for (size_t i = 0; i < line->flag_count; i++) {
        if (strcmp(line->flags[i].setting->flag, name) == 0) {
            values[count++] = line->flags[i].value;
        }
    }
    return values;
}

static const twin_given_flag *last_given(const twin_command_line *line, const char *name)
{
    for (size_t i = line->flag_count; i-- > 0;) {
        if (strcmp(line->flags[i].setting->flag, name) == 0) {
            return &line->flags[i];
        }
    }
    return NULL;
}

const char *twin_flag_value(const twin_command_line *line, const char *name)
{
    const twin_given_flag *given = last_given(line, name);
    return given ? given->value : NULL;
}

uint64_t twin_flag_integer(const twin_command_line *line, const char *name, uint64_t fallback)
{
    const twin_given_flag *given = last_given(line, name);
    return given ? (uint64_t)given->number.integer : fallback;
}

double twin_flag_real(const twin_command_line *line, const char *name, double fallback)
{
    const twin_given_flag *given = last_given(line, name);
    return given ? given->number.real : fallback;
}

void twin_cli_warn(const char *format, ...)
{
    twin_text message = {0}, printable = {0};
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

static void add_output(const twin_command_line *line, const char *flag, twin_output_kind kind,
                       const char *path)
{
    const bool is_flag = path[0] == '-' && path[1] == '-';
    const twin_status status =
        is_flag ? twin_fail(TWIN_ERR_ARGUMENT, "%s: %s looks like an option", flag, path)
                : twin_files_add_output(line->files, flag, kind, path, NULL, 0);
    if (status != TWIN_OK && (is_flag || twin_file_stat(path).size)) {
        twin_cli_fail(line, "%s. Was the output's name after %s left out?", twin_last_error(),
                      flag);
    }
    twin_cli_require(line, status);
}

void twin_cli_declare_files(const twin_command_line *line)
{
    for (size_t i = 0; i < line->operand_count; i++) {
        twin_cli_require(line, twin_files_add_input(line->files, line->operands[i]));
    }
    for (size_t i = 0; i < line->flag_count; i++) {
        const twin_given_flag *given = &line->flags[i];
        const twin_setting *setting = given->setting;
        if (setting->type == TWIN_SETTING_INPUT) {
            twin_cli_require(line, twin_files_add_input(line->files, given->value));
        } else if (setting->writes && given == last_given(line, setting->flag)) {
            add_output(line, setting->flag, setting->writes, given->value);
        }
    }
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
