/* The policies' names and settings. */
#include "diffcheck/policy/policy.h"

#include "core/os/machine.h"
#include "core/settings.h"

static const char *const policy_names[] = {
    [TWIN_POLICY_DEFAULT] = "verify",    [TWIN_POLICY_HOST] = "host",
    [TWIN_POLICY_FALLBACK] = "fallback", [TWIN_POLICY_VERIFY] = "verify",
    [TWIN_POLICY_SAMPLE] = "sample",
};

const char *twin_policy_name(twin_policy policy)
{
    return (size_t)policy < TWIN_COUNT(policy_names) ? policy_names[policy] : "unknown";
}

twin_policy_settings twin_policy_defaults(void)
{
    return (twin_policy_settings){.policy = TWIN_POLICY_VERIFY,
                                  .isolates = true,
                                  .verify_first = 3,
                                  .sample_percent = 0.2,
                                  .keeps_records = true,
                                  .hang_seconds = 30,
                                  .verdict_seconds = 1,
                                  .slow_check_seconds = 0.1};
}

twin_status twin_policy_read_environment(twin_policy_settings *settings)
{
    const char *folder = twin_environment_get("CLTWIN_TRUST_DIR");
    settings->trust_folder = folder ? folder : settings->trust_folder;
    const double choice = twin_variable_number("CLTWIN_POLICY", -1);
    settings->policy = choice < 0 ? settings->policy : (twin_policy)(TWIN_POLICY_HOST + choice);
    settings->keeps_records = twin_variable_number("CLTWIN_TRUST", settings->keeps_records) != 0;
    settings->isolates = twin_variable_number("CLTWIN_ISOLATE", settings->isolates) != 0;
    settings->logs = twin_variable_number("CLTWIN_LOG", settings->logs) != 0;
    const double first = twin_variable_number("CLTWIN_VERIFY_FIRST", 0);
    settings->verify_first = first > 0 ? (uint64_t)first : settings->verify_first;
    settings->sample_percent =
        twin_variable_number("CLTWIN_SAMPLE_PERCENT", settings->sample_percent);
    settings->hang_seconds = twin_variable_number("CLTWIN_HANG_SECONDS", settings->hang_seconds);
    settings->verdict_seconds =
        twin_variable_number("CLTWIN_VERDICT_SECONDS", settings->verdict_seconds);
    return twin_variables_check("Fallback");
}
