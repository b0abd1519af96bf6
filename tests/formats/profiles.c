/* Device profiles of earlier releases. */
#include "core/profile_json.h"
#include "tests/formats/samples.h"

TestSuite(profiles, .init = samples_set_up, .fini = cli_tear_down);

Test(profiles, every_field_comes_through)
{
    twin_profile profile;
    twin_emu_profile(&profile);
    TWIN_ASSERT_OK(twin_profile_load(&profile, "profile.json"));
    cr_assert_str_eq(profile.driver_version, "3.1+debian");
    cr_assert(profile.sub_group_size == 0 && profile.global_bytes == 23126052864);
    cr_assert(twin_profile_has(&profile, "cl_khr_spir") &&
              !twin_profile_has(&profile, "cl_khr_fp16"));

    twin_text text = {0};
    TWIN_ASSERT_OK(twin_profile_to_json(&profile, &text));
    samples_expect_within("profile.json", &text);
}

Test(profiles, a_later_format_is_refused)
{
    samples_postdate("profile.json", JSON_FORMAT);
    TWIN_ASSERT_FAILS(twin_profile_load(&(twin_profile){0}, "profile.json"), TWIN_ERR_ARGUMENT,
                      "this profile needs a newer cltwin");
}
