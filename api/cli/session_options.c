/* The options that say what a session checks on, and how it judges. */
#include "api/cli/session.h"

#include "core/file.h"
#include "diffcheck/policy/suppress.h"

static const char *add_rules(const twin_command_line *line, const char *known, const char *origin,
                             const char *rules)
{
    if (twin_suppressions_check(rules) != TWIN_OK) {
        twin_cli_fail(line, "%s: %s", origin, twin_last_error());
    }
    return twin_arena_format(line->arena, "%s%s\n", known, rules);
}

static const char *read_suppressions(const twin_command_line *line)
{
    const char *rules = "";
    for (const char *const *rule = twin_flag_values(line, "--suppress"); *rule; rule++) {
        rules = add_rules(line, rules, "--suppress", *rule);
    }
    for (const char *const *path = twin_flag_values(line, "--suppressions"); *path; path++) {
        const char *text = NULL;
        size_t length = 0;
        twin_cli_require(line,
                         twin_file_load(line->arena, *path, TWIN_MAX_TEXT_BYTES, &text, &length));
        twin_cli_require(line, twin_require_utf8(*path, &text, &length));
        rules = add_rules(line, rules, *path, text);
    }
    return rules;
}

void twin_session_read_options(twin_session *session)
{
    const twin_command_line *line = session->line;
    twin_check_options *options = &session->options;
    options->quick = twin_flag_value(line, "--quick") != NULL;
    session->has_seed = twin_flag_value(line, "--seed") != NULL;
    session->has_tolerance = twin_flag_value(line, "--rtol") || twin_flag_value(line, "--atol") ||
                             twin_flag_value(line, "--ulps");
    session->seed = twin_flag_integer(line, "--seed", 0);
    options->timeout = twin_flag_real(line, "--timeout", 0);
    options->build_timeout = twin_flag_real(line, "--build-timeout", 0);
    options->strict = twin_flag_value(line, "--warnings-as-errors") != NULL;
    options->budget = twin_flag_integer(line, "--budget", 0);
    options->tolerance =
        (twin_tolerance){twin_flag_real(line, "--rtol", 0), twin_flag_real(line, "--atol", 0),
                         twin_flag_integer(line, "--ulps", 0)};
    twin_cli_require(line,
                     twin_assumptions_check(twin_flag_integer(line, "--assume-lockstep", 0),
                                            twin_flag_integer(line, "--assume-sub-group", 0),
                                            twin_flag_integer(line, "--assume-address-bits", 0),
                                            &options->assumed));
    options->suppressions = read_suppressions(line);
}
