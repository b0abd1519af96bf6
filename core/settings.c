/* Looking settings up, and parsing their values. */
#include "core/settings.h"

#include "core/os/machine.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const twin_setting twin_settings[] = {
#define GROUP(...) {.title = __VA_ARGS__},
#define FLAG(name, ...) {.flag = (name), .value = __VA_ARGS__},
#define VARIABLE(...) {.variable = __VA_ARGS__},
#include "core/settings.def"
    {0}};

/* The position of a word in a list, or -1. */
static int find_word(const char *list, const char *word)
{
    for (int index = 0;; index++) {
        const size_t length = strcspn(list, "| ");
        if (length == strlen(word) && strncmp(list, word, length) == 0) {
            return index;
        }
        if (!list[length]) {
            return -1;
        }
        list += length + 1;
    }
}

const twin_setting *twin_settings_next_group(const twin_setting *previous, const char *command)
{
    for (const twin_setting *row = previous ? previous + 1 : twin_settings; row->title || row->help;
         row++) {
        if (row->title && (!command || find_word(row->commands, command) >= 0)) {
            return row;
        }
    }
    return NULL;
}

const twin_setting *twin_settings_group_of(const twin_setting *setting)
{
    while (!setting->title) {
        setting--;
    }
    return setting;
}

static twin_status parse_number(const twin_setting *setting, const char *name, const char *text,
                                twin_datum *out)
{
    const bool is_whole = setting->type == TWIN_SETTING_WHOLE;
    const bool is_seconds = setting->type == TWIN_SETTING_SECONDS;
    if (twin_datum_parse(text, out) && (!is_whole || twin_datum_fit(out, TWIN_SCALAR_ULONG)) &&
        isfinite(out->real) && (is_seconds ? out->real > 0 : out->real >= setting->least) &&
        (setting->most == 0 || out->real <= setting->most)) {
        return TWIN_OK;
    }
    if (is_seconds) {
        return twin_fail(TWIN_ERR_ARGUMENT, "%s needs a number of seconds above 0, not \"%s\"",
                         name, text);
    }
    char end[TWIN_DATUM_TEXT_BYTES] = "up";
    if (setting->most != 0) {
        snprintf(end, sizeof end, "to %.0f", setting->most);
    }
    return twin_fail(TWIN_ERR_ARGUMENT, "%s needs a %snumber from %g %s, not \"%s\"", name,
                     is_whole ? "whole " : "", setting->least, end, text);
}

twin_status twin_setting_parse(const twin_setting *setting, const char *name, const char *text,
                               twin_datum *out)
{
    const bool is_switch = setting->type == TWIN_SETTING_SWITCH || !setting->value;
    if (!is_switch && setting->type != TWIN_SETTING_CHOICE) {
        return setting->type >= TWIN_SETTING_WHOLE ? parse_number(setting, name, text, out)
                                                   : TWIN_OK;
    }
    const int index = find_word(is_switch ? "0|1|false|true|no|yes|off|on" : setting->value, text);
    *out = twin_datum_of_integer(is_switch ? index % 2 : index);
    return index >= 0 ? TWIN_OK
                      : twin_fail(TWIN_ERR_ARGUMENT, "%s needs one of %s, not \"%s\"", name,
                                  is_switch ? "0|1" : setting->value, text);
}

twin_status twin_variables_check(const char *title)
{
    twin_status status = TWIN_OK;
    for (const twin_setting *row = twin_settings; (row->title || row->help) && status == TWIN_OK;
         row++) {
        const char *text = row->variable ? twin_environment_get(row->variable) : NULL;
        if (text && strcmp(twin_settings_group_of(row)->title, title) == 0) {
            status = twin_setting_parse(row, row->variable, text, &(twin_datum){0});
        }
    }
    return status;
}

double twin_variable_number(const char *name, double fallback)
{
    const char *text = twin_environment_get(name);
    twin_datum number = {0};
    for (const twin_setting *row = twin_settings; text && (row->title || row->help); row++) {
        if (row->variable && strcmp(row->variable, name) == 0) {
            return twin_setting_parse(row, name, text, &number) == TWIN_OK ? number.real : fallback;
        }
    }
    return fallback;
}
