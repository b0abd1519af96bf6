/* Each row of docs/behaviours.md: a mutation makes a clean kernel faulty, the fault is found, and
 * no device is blamed for it. tests/corpus/mutants/README.md has the format. */
#include "tests/doors/verdicts/fixture.h"

#define MUTANTS TWIN_SOURCE_DIR "/tests/corpus/mutants/"

TestSuite(mutants, .init = cli_set_up, .fini = cli_tear_down);

static const char *text_at(json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static bool lists(json_t *row, const char *key, json_t *value)
{
    json_t *list = json_object_get(row, key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (json_equal(json_array_get(list, i), value)) {
            return true;
        }
    }
    return !list;
}

/* Writes the row's case as NAME.json, with its mutation. */
static void write_mutant(twin_arena *arena, const char *area, const char *name, json_t *row)
{
    const char *stem = twin_arena_format(arena, MUTANTS "%s/%s", area, text_at(row, "case"));
    const char *source = cli_read(twin_arena_format(arena, "%s.cl", stem));
    const char *found = strstr(source, text_at(row, "from"));
    json_t *document = json_load_file(twin_arena_format(arena, "%s.json", stem), 0, NULL);
    cr_assert(found && document, "%s does not fit its case", name);
    const char *file = twin_arena_format(arena, "%s.cl", name);
    cli_write(file, twin_arena_format(arena, "%.*s%s%s", (int)(found - source), source,
                                      text_at(row, "to"), found + strlen(text_at(row, "from"))));
    json_object_set_new(document, "source", json_string(file));
    json_object_set_new(
        document, "options",
        json_sprintf("%s %s", text_at(document, "options"), text_at(row, "options")));
    cr_assert_eq(json_dump_file(document, twin_arena_format(arena, "%s.json", name), 0), 0);
    json_decref(document);
}

static void check_row(twin_arena *arena, const char *area, const char *name, json_t *row)
{
    write_mutant(arena, area, name, row);
    bool has_device = !TWIN_SANITIZED && !json_object_get(row, "driver"); // builds are slow there
    setenv("OCL_ICD_VENDORS", has_device ? "pocl.icd" : "no drivers", 1);
    CLI_CHECK(twin_arena_format(arena, "%s.json", name));
    json_t *findings = json_object_get(cli_result(0), "findings");
    bool has_kind = !json_array_size(json_object_get(row, "kind"));
    for (size_t i = 0; i < json_array_size(findings); i++) {
        has_kind |= lists(row, "kind", json_object_get(json_array_get(findings, i), "kind"));
    }
    cr_expect(has_kind && lists(row, "verdict", json_object_get(cli_result(0), "verdict")) &&
                  strcmp(cli_field(0, "verdict"), "device-bug") != 0,
              "%s: %s", name, cli_output());
}

static void check_area(const char *area)
{
    twin_arena arena = {0};
    cli_use_no_driver();
    ASSERT_EXITS(CLI_CHECK(twin_arena_format(&arena, MUTANTS "%s", area), "--warnings-as-errors"),
                 0);
    json_t *rows = json_load_file(twin_arena_format(&arena, MUTANTS "%s/MUTATIONS", area), 0, NULL);
    const char *manual = cli_read(TWIN_SOURCE_DIR "/docs/behaviours.md");
    cr_assert_gt(json_object_size(rows), 0);
    for (void *at = json_object_iter(rows); at; at = json_object_iter_next(rows, at)) {
        cr_expect(strstr(manual, json_object_iter_key(at)), "the manual lacks %s",
                  json_object_iter_key(at));
        check_row(&arena, area, json_object_iter_key(at), json_object_iter_value(at));
    }
    json_decref(rows);
    twin_arena_release(&arena);
}

Test(mutants, of_objects_and_values)
{
    check_area("objects");
}

Test(mutants, of_synchronisation)
{
    check_area("synchronisation");
}

Test(mutants, of_floating_point)
{
    check_area("floats");
}
