/* The options that say what a session checks on, and how it judges. */
#include "api/cli/session.h"

#include "core/file.h"
#include "diffcheck/policy/suppress.h"

static twin_status add_rules(twin_arena *arena, const char *origin, const char *rules,
                             const char **out)
{
    if (twin_suppressions_check(rules) != TWIN_OK) {
        return twin_fail(TWIN_ERR_ARGUMENT, "%s: %s", origin, twin_last_error());
    }
    *out = twin_arena_format(arena, "%s%s\n", *out, rules);
    return TWIN_OK;
}

static twin_status read_suppressions(const twin_command_line *line, const char **out)
{
    *out = "";
    twin_status status = TWIN_OK;
    for (const char *const *rule = twin_flag_values(line, "--suppress"); *rule && status == TWIN_OK;
         rule++) {
        status = add_rules(line->arena, "--suppress", *rule, out);
    }
    for (const char *const *path = twin_flag_values(line, "--suppressions");
         *path && status == TWIN_OK; path++) {
        const char *text = NULL;
        size_t length = 0;
        status = twin_file_load(line->arena, *path, TWIN_MAX_TEXT_BYTES, &text, &length);
        status = status == TWIN_OK ? twin_require_utf8(*path, &text, &length) : status;
        status = status == TWIN_OK ? add_rules(line->arena, *path, text, out) : status;
    }
    return status;
}

twin_status twin_session_read_options(twin_session *session)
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
    const twin_status status = twin_assumptions_check(
        twin_flag_integer(line, "--assume-lockstep", 0),
        twin_flag_integer(line, "--assume-sub-group", 0),
        twin_flag_integer(line, "--assume-address-bits", 0), &options->assumed);
    return status == TWIN_OK ? read_suppressions(line, &options->suppressions) : status;
}
