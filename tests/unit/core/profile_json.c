/* Device profiles as JSON files. */
#include "core/profile_json.h"

#include <criterion/criterion.h>
#include <string.h>

static twin_status parse(twin_profile *profile, const char *text)
{
    return twin_profile_from_json(profile, "p.json", text, strlen(text));
}

Test(profile_json, bundled_profiles_survive_a_round_trip)
{
    char name[TWIN_PROFILE_NAME_BYTES];
    size_t count = 0;
    for (; twin_profile_bundled(count, name); count++) {
        twin_profile first = {.macros = "A=1\nB=x = \"y\"\n"};
        twin_profile second = {0};
        twin_text before = {0};
        twin_text after = {0};
        cr_assert_eq(twin_profile_load(&first, name), TWIN_OK, "%s", twin_last_error());
        cr_assert_eq(twin_profile_to_json(&first, &before), TWIN_OK);
        cr_assert_eq(parse(&second, before.data), TWIN_OK, "%s", twin_last_error());
        cr_assert_eq(twin_profile_to_json(&second, &after), TWIN_OK);
        cr_assert_str_eq(before.data, after.data);
        cr_assert_str_eq(first.macros, second.macros);
        cr_assert_str_eq(first.extensions, second.extensions);
        cr_assert_eq(first.max_group_dims[2], second.max_group_dims[2]);
        twin_text_release(&before);
        twin_text_release(&after);
    }
    cr_assert_eq(count, 3);
}

Test(profile_json, the_embedded_device_has_32_bits_and_no_double)
{
    twin_profile profile = {.extensions = "cl_khr_fp64", .features = "__opencl_c_fp64"};
    cr_assert_eq(twin_profile_load(&profile, "embedded32"), TWIN_OK);
    cr_assert_eq(profile.address_bits, 32);
    cr_assert_not(twin_profile_has(&profile, "cl_khr_fp64"));
    cr_assert_not(twin_profile_has(&profile, "__opencl_c_fp64"));
}

Test(profile_json, a_partial_file_changes_only_its_fields)
{
    twin_profile profile = {.name = "base", .address_bits = 64, .local_bytes = 7};
    cr_assert_eq(parse(&profile, "\xEF\xBB\xBF{\"type\": \"gpu\",\r\n\"local_bytes\": 9}"),
                 TWIN_OK);
    cr_assert_str_eq(profile.name, "base");
    cr_assert_eq(profile.type, TWIN_DEVICE_GPU);
    cr_assert_eq(profile.local_bytes, 9);
}

Test(profile_json, a_bad_file_names_its_fault_and_changes_nothing)
{
    static const char *const cases[][2] = {
        {"{\"name\": \"new\", \"nmae\": 1}",
         "p.json: unknown field \"nmae\"; did you mean \"name\""},
        {"{\"name\": 3}", "name: expected a string"},
        {"{\"address_bits\": 48}", "must be 32 or 64"},
        {"{\"sub_group_size\": -1}", "from 0 to 128"},
        {"{\"local_bytes\": 1.5}", "not a whole number"},
        {"{\"max_image2d\": [1]}", "list of 2 numbers"},
        {"{\"extensions\": [\"a b\"]}", "extensions[0]"},
        {"{\"macros\": {\"A\": \"1\\n2\"}}", "one line"},
        {"{\"images\": 1}", "true or false"},
        {"{\"format\": 2}", "needs a newer cltwin"},
        {"{\n\"name\" 1}", "p.json:2:"},
        {"[]", "expected an object"},
    };
    for (size_t i = 0; i < TWIN_COUNT(cases); i++) {
        twin_profile profile = {.name = "base", .address_bits = 64};
        cr_assert_eq(parse(&profile, cases[i][0]), TWIN_ERR_ARGUMENT, "%s", cases[i][0]);
        cr_assert(strstr(twin_last_error(), cases[i][1]), "%s", twin_last_error());
        cr_assert_str_eq(profile.name, "base");
    }
}

Test(profile_json, an_unknown_name_lists_the_bundled_ones)
{
    twin_profile profile = {0};
    cr_assert_neq(twin_profile_load(&profile, "gpu33"), TWIN_OK);
    cr_assert(strstr(twin_last_error(), "embedded32, gpu32, gpu64"), "%s", twin_last_error());
}
