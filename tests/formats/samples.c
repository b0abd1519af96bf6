/* See samples.h. */
#include "tests/formats/samples.h"

void samples_set_up(void)
{
    cli_set_up();
    const char *folder = TWIN_SOURCE_DIR "/tests/formats/samples/1/.";
    ASSERT_EXITS(cli_spawn((const char *[]){"cp", "-R", "--no-preserve=mode", folder, ".", NULL}),
                 0);
}

void samples_postdate(const char *path, const char *key)
{
    const char *text = cli_read(path), *found = strstr(text, key);
    cr_assert(found && found[strlen(key)] == '1');
    const char *rest = found + strlen(key) + 1;
    twin_text later = {0};
    twin_text_format(&later, "%.*s000%s", (int)(rest - text), text, rest);
    TWIN_ASSERT_OK(twin_file_write(path, later.data, later.length));
    twin_text_release(&later);
}

static void expect_within(json_t *old, json_t *now, const char *place)
{
    if (json_is_object(old)) {
        for (void *at = json_object_iter(old); at; at = json_object_iter_next(old, at)) {
            const char *key = json_object_iter_key(at);
            expect_within(json_object_iter_value(at), json_object_get(now, key), key);
        }
    } else if (json_is_array(old)) {
        cr_assert_eq(json_array_size(now), json_array_size(old), "\"%s\" has another length",
                     place);
        for (size_t i = 0; i < json_array_size(old); i++) {
            expect_within(json_array_get(old, i), json_array_get(now, i), place);
        }
    } else {
        cr_assert(json_equal(old, now), "\"%s\" is lost or changed", place);
    }
}

void samples_expect_within(const char *path, twin_text *text)
{
    json_t *old = json_load_file(path, 0, NULL), *now = json_loads(twin_text_string(text), 0, NULL);
    cr_assert(old && now);
    json_object_del(old, "format");
    if (json_object_get(old, "results")) {
        json_object_del(old, "version");
    }
    expect_within(old, now, path);
    json_decref(old);
    json_decref(now);
    twin_text_release(text);
}
