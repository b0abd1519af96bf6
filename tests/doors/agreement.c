/* A verdict depends on the launch and the device's answer: not on the door, the cache or the number
 * of threads. Every fault of a device here is simulated. */
#include "tests/unit/api/cli/fixture.h"

#define CORPUS TWIN_SOURCE_DIR "/tests/corpus/"

/* The device's own answer has to be the same each time. */
static void set_up(void)
{
    cli_set_up();
    setenv("POCL_MAX_PTHREAD_COUNT", "1", 1);
}

TestSuite(doors, .init = set_up, .fini = cli_tear_down);

typedef enum door {
    CHECK,
    LIBRARY,
    RUN,
    POLICY, /* which examines a kernel only after a difference, as --quick does */
    DOOR_COUNT
} door;

static const char *const door_names[] = {"check", "the library", "run", "a policy"};

/* The verdict, and the kind of the gravest error. */
typedef struct answer {
    char text[64];
} answer;

static answer ask(door through, const char *path)
{
    answer out = {0};
    if (through == LIBRARY || through == POLICY) {
        cli_spawn(
            (const char *[]){TWIN_LIBRARY_HOST, through == POLICY ? "verify" : "both", path, NULL});
        const char *line = strstr(cli_output(), "\nverdict: ");
        cr_assert(line, "%s: %s", path, cli_output());
        line += strlen("\nverdict: ");
        snprintf(out.text, sizeof out.text, "%.*s", (int)strcspn(line, "\n"), line);
        return out;
    }
    int status = through == CHECK
                     ? CLI_CHECK(path)
                     : CLI_RUN("run", "--json", "report.out", "--", TWIN_OPENCL_HOST, "1", path);
    const char *verdict = cli_field(0, "verdict");
    bool has_error = strcmp(cli_field(0, "severity"), "error") == 0;
    int due = has_error ? 1 : (strcmp(verdict, "inconclusive") == 0 ? 4 : 0);
    cr_expect_eq(status, due, "%s through %s: %s", path, door_names[through], cli_output());
    snprintf(out.text, sizeof out.text, "%s %s", verdict, has_error ? cli_field(0, "kind") : "");
    return out;
}

static bool lists_verdict(json_t *expected, const char *text)
{
    json_t *verdicts = json_object_get(expected, "verdict");
    for (size_t i = 0; i < json_array_size(verdicts); i++) {
        const char *verdict = json_string_value(json_array_get(verdicts, i));
        if (strncmp(text, verdict, strlen(verdict)) == 0) {
            return true;
        }
    }
    return false;
}

/* `doors` has a bit for each. A door is tried with an empty cache and then a full one, with one
 * thread and with two. From case to case, another door and thread count meet the empty cache. */
static answer assert_doors_agree(const char *path, unsigned doors, unsigned rotation)
{
    answer first = {0};
    cr_assert_eq(setenv("CLTWIN_CACHE_DIR", twin_path_name(path), 1), 0);
    for (unsigned pass = 0; pass < 2; pass++) {
        setenv("OMP_NUM_THREADS", (pass + rotation) % 2 ? "1" : "2", 1);
        for (unsigned i = 0; i < DOOR_COUNT; i++) {
            door through = (door)((i + rotation / 2) % DOOR_COUNT);
            if (!(doors >> through & 1)) {
                continue;
            }
            answer got = ask(through, path);
            first = first.text[0] ? first : got;
            cr_expect_str_eq(got.text, first.text,
                             "%s is `%s` through %s in pass %u, and was `%s`:\n%s", path, got.text,
                             door_names[through], pass, first.text, cli_output());
        }
    }
    return first;
}

static void check_corpus(const char *folder, const char *const *names, unsigned doors)
{
    twin_arena arena = {0};
    json_t *all = json_load_file(twin_arena_format(&arena, CORPUS "%s/EXPECTED", folder), 0, NULL);
    for (unsigned i = 0; names[i]; i++) {
        json_t *expected = json_object_get(all, names[i]);
        json_t *change = json_object_get(expected, "change");
        if (change) {
            cli_alter_source(json_string_value(json_array_get(change, 0)),
                             json_string_value(json_array_get(change, 1)));
        }
        const char *path = twin_arena_format(&arena, CORPUS "%s/%s.json", folder, names[i]);
        answer got = assert_doors_agree(path, doors, i);
        cr_expect(lists_verdict(expected, got.text), "%s is `%s`", names[i], got.text);
        if (change && (doors >> POLICY & 1)) {
            ask(POLICY, path);
            bool prints = strncmp(names[i], "print", strlen("print")) == 0;
            cr_expect(prints || strstr(cli_output(), "kept: twin"), "%s: %s", names[i],
                      cli_output());
        }
    }
    json_decref(all);
    twin_arena_release(&arena);
}

enum {
    EXAMINING = 1 << CHECK | 1 << LIBRARY | 1 << RUN,
    ALL = EXAMINING | 1 << POLICY
};

Test(doors, agree_on_faulty_kernels)
{
    check_corpus("cases",
                 (const char *[]){"mirror", "smooth_in_place", "warp_sum", "halo", "row_sum",
                                  "scatter_key", "share", "row_start", NULL},
                 EXAMINING);
}

Test(doors, agree_on_clean_kernels)
{
    check_corpus("cases", (const char *[]){"keep_odd", "variance", "tone_curve", "ids3d", NULL},
                 ALL);
}

Test(doors, agree_on_simulated_miscompiles)
{
    check_corpus("miscompiled", (const char *[]){"spoilt_input", "scaled", NULL}, ALL);
}

Test(doors, never_pass_a_miscompile_whose_bounds_blow_up)
{
    check_corpus("miscompiled",
                 (const char *[]){"loop_bound", "stable_filter", "cas_table", "group_ticket", NULL},
                 ALL);
}

/* In TWIN_MODE_BOTH the driver prints in the application's own process. */
Test(doors, agree_on_what_a_kernel_prints)
{
    check_corpus("miscompiled", (const char *[]){"printed_integers", "printf", NULL},
                 ALL & ~(1U << LIBRARY));
}

Test(doors, agree_on_a_simulated_device)
{
    cli_use_twin_driver("local-cas");
    answer got = assert_doors_agree(TWIN_SOURCE_DIR "/kernels/moments_atomic.json", ALL, 0);
    cr_assert_str_eq(got.text, "device-bug wrong-result");
}
