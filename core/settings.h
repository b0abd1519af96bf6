/* The one table of flags and environment variables (settings.def), and the parsing of their values.
 * The help, the man page, bash completion and docs/settings.md all come from it. */
#ifndef TWIN_CORE_SETTINGS_H
#define TWIN_CORE_SETTINGS_H

#include "core/datum.h"
#include "core/output.h"

typedef enum twin_setting_type {
    TWIN_SETTING_TEXT,
    TWIN_SETTING_INPUT, /* text that may name a file to read */
    TWIN_SETTING_SWITCH,
    TWIN_SETTING_CHOICE, /* one of the words that `value` has between bars */
    TWIN_SETTING_WHOLE,
    TWIN_SETTING_REAL,
    TWIN_SETTING_SECONDS /* a real above 0 */
} twin_setting_type;

/* A row with a `title` is the heading of the rows up to the next such. */
typedef struct twin_setting {
    const char *title, *commands;
    const char *flag, *variable; /* either may be NULL */
    const char *value;           /* what the help calls it; NULL for a flag that takes none */
    const char *help;
    twin_setting_type type;
    double least, most; /* of a number; a `most` of 0 is no limit */
    twin_output_kind writes;
    bool decides; /* it bears on a result, so the command that repeats one keeps it */
} twin_setting;

/* Ends with a row that has neither title nor help. */
extern const twin_setting twin_settings[];

/* The next heading after `previous`, or the first for NULL, among those of a command's flags. The
 * command "" has the variables, and NULL everything. Gives NULL after the last. */
const twin_setting *twin_settings_next_group(const twin_setting *previous, const char *command);
const twin_setting *twin_settings_group_of(const twin_setting *setting);

/* A switch gives 0 or 1, and a choice its index. The message calls the setting `name`. */
twin_status twin_setting_parse(const twin_setting *setting, const char *name, const char *text,
                               twin_datum *out);

/* Checks the values of the variables under the heading with this title. */
twin_status twin_variables_check(const char *title);

/* The parsed value of a variable that has been checked, or `fallback` if it is unset. */
double twin_variable_number(const char *name, double fallback);

#endif
