/* The options that say what a session checks on, and how it judges. */
#include "api/cli/session.h"

#include "core/file.h"
#include "diffcheck/policy/suppress.h"

const twin_flag twin_check_flags[] = {
    {"--device", "TEXT", "use the devices whose name contains TEXT; may be repeated", false},
    {"--profile", "NAME|FILE", "run the twin as this kind of device; may be repeated", false},
    {"--simulate", "FAULT", "use a simulated faulty device; may be repeated", false},
    {"--quick", NULL, "check the kernel itself only after a difference", true},
    {"--seed", "N", "the seed of random data (default: the case's, or 1)", false},
    {"--save-outputs", "DIR", "save both sides' buffers and images as .npy files", false},
    {0},
};

const twin_flag twin_judging_flags[] = {
    {"--timeout", "SECONDS", "the limit of a launch (default: scaled from the twin's time)", true},
    {"--build-timeout", "SECONDS", "the limit of a build (default: 120)", true},
    {"--budget", "N", "the most operations of a launch that is examined (default: 2^40)", true},
    {"--rtol", "X", "accept this relative difference in floating-point values", true},
    {"--atol", "X", "accept this absolute difference", true},
    {"--ulps", "N", "accept a difference of N ULPs", true},
    {"--suppress", "RULE", "set findings aside, as \"data-race variable=flag\"; may be repeated",
     true},
    {"--suppressions", "FILE", "the same for each line of FILE", true},
    {"--assume-lockstep", "N", "declare that N work-items run in lock-step", true},
    {"--assume-sub-group", "N", "declare that sub-groups have N work-items", true},
    {"--assume-address-bits", "N", "declare that addresses have 32, or 64, bits", true},
    {0},
};

static twin_status read_seconds(const twin_command_line *line, const char *flag, double *out)
{
    if (twin_flag_value(line, flag) && (twin_flag_real(line, flag, out) != TWIN_OK || *out == 0)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "%s needs a number of seconds above 0, not \"%s\"",
                         flag, twin_flag_value(line, flag));
    }
    return TWIN_OK;
}

static twin_status read_assumptions(const twin_command_line *line, twin_assumptions *out)
{
    uint64_t lockstep = 0, sub_group = 0, bits = 0;
    bool valid = twin_flag_integer(line, "--assume-lockstep", &lockstep) == TWIN_OK &&
                 twin_flag_integer(line, "--assume-sub-group", &sub_group) == TWIN_OK &&
                 twin_flag_integer(line, "--assume-address-bits", &bits) == TWIN_OK;
    return valid ? twin_assumptions_check(lockstep, sub_group, bits, out) : TWIN_ERR_ARGUMENT;
}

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
    bool valid = twin_flag_integer(line, "--seed", &session->seed) == TWIN_OK &&
                 read_seconds(line, "--timeout", &options->timeout) == TWIN_OK &&
                 read_seconds(line, "--build-timeout", &options->build_timeout) == TWIN_OK &&
                 twin_flag_integer(line, "--budget", &options->budget) == TWIN_OK &&
                 twin_flag_real(line, "--rtol", &options->tolerance.relative) == TWIN_OK &&
                 twin_flag_real(line, "--atol", &options->tolerance.absolute) == TWIN_OK &&
                 twin_flag_integer(line, "--ulps", &options->tolerance.ulps) == TWIN_OK &&
                 read_assumptions(line, &options->assumed) == TWIN_OK &&
                 read_suppressions(line, &options->suppressions) == TWIN_OK;
    return valid ? TWIN_OK : TWIN_ERR_ARGUMENT;
}
