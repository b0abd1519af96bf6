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

static bool lists(json_t *row, const char *key, const char *value)
{
    json_t *list = json_object_get(row, key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (strcmp(json_string_value(json_array_get(list, i)), value) == 0) {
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

/* A faulty kernel is never blamed on a device, whatever that answers, and PoCL's builds are slow.
 * So it runs the mutants that may be a match, and the first with each kind of finding, which `seen`
 * has. */
static bool needs_pocl(json_t *row, json_t *seen)
{
    json_t *kinds = json_object_get(row, "kind");
    if (TWIN_SANITIZED || json_object_get(row, "driver") || !kinds) {
        return false;
    }
    const char *kind = json_string_value(json_array_get(kinds, 0));
    bool is_first = kind && !json_object_get(seen, kind);
    json_object_set_new(seen, kind ? kind : "", json_true());
    return is_first || lists(row, "verdict", "match");
}

static void check_row(twin_arena *arena, const char *area, const char *name, json_t *row,
                      bool has_device, const char *fault)
{
    write_mutant(arena, area, name, row);
    setenv("OCL_ICD_VENDORS", has_device ? "pocl.icd" : "no drivers", 1);
    CLI_CHECK(twin_arena_format(arena, "%s.json", name), fault ? "--simulate" : NULL, fault);
    json_t *findings = json_object_get(cli_result(0), "findings");
    bool has_kind = !json_array_size(json_object_get(row, "kind"));
    for (size_t i = 0; i < json_array_size(findings); i++) {
        has_kind |= lists(row, "kind", text_at(json_array_get(findings, i), "kind"));
    }
    cr_expect(has_kind && lists(row, "verdict", cli_field(0, "verdict")) &&
                  strcmp(cli_field(0, "verdict"), "device-bug") != 0 &&
                  strstr(cli_output(), text_at(row, "says")),
              "%s: %s", name, cli_output());
}

/* `fault` is that of a simulated device for the mutants, or NULL. */
static void check_area(const char *area, const char *fault)
{
    twin_arena arena = {0};
    cli_use_no_driver();
    ASSERT_EXITS(CLI_CHECK(twin_arena_format(&arena, MUTANTS "%s", area), "--warnings-as-errors"),
                 0);
    json_t *rows = json_load_file(twin_arena_format(&arena, MUTANTS "%s/MUTATIONS", area), 0, NULL);
    const char *manual = cli_read(TWIN_SOURCE_DIR "/docs/behaviours.md");
    json_t *seen = json_object();
    cr_assert_gt(json_object_size(rows), 0);
    for (void *at = json_object_iter(rows); at; at = json_object_iter_next(rows, at)) {
        cr_expect(strstr(manual, json_object_iter_key(at)), "the manual lacks %s",
                  json_object_iter_key(at));
        json_t *row = json_object_iter_value(at);
        check_row(&arena, area, json_object_iter_key(at), row, needs_pocl(row, seen), fault);
    }
    json_decref(seen);
    json_decref(rows);
    twin_arena_release(&arena);
}

Test(mutants, of_objects_and_values)
{
    check_area("objects", NULL);
}

Test(mutants, of_synchronisation)
{
    check_area("synchronisation", NULL);
}

Test(mutants, of_floating_point)
{
    check_area("floats", NULL);
}

Test(mutants, of_open_choices_keep_a_wrong_device_from_blame)
{
    check_area("choices", "inaccurate-builtin");
    ASSERT_EXITS(CLI_CHECK(MUTANTS "choices", "--simulate", "inaccurate-builtin"), 1);
    ASSERT_FIELD(0, "verdict", "device-bug");
}
