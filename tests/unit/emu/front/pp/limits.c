/* Input past a limit is refused, and input near one needs no large stack. */
#include "tests/unit/emu/front/pp/run.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static twin_text source;

static void clean_up(void)
{
    twin_text_release(&source);
    pp_clean_up();
}

TestSuite(limits, .fini = clean_up);

static void repeat(const char *text, int count)
{
    for (int i = 0; i < count; i++) {
        twin_text_add(&source, text);
    }
}

static void *run_source(void *status)
{
    *(twin_status *)status = pp_run(source.data, "")->status;
    return NULL;
}

static twin_status run_nested(const char *before, const char *open, const char *close, int depth,
                              const char *after)
{
    twin_text_release(&source);
    repeat(before, 1);
    repeat(open, depth);
    repeat("1", 1);
    repeat(close, depth);
    repeat(after, 1);

    twin_status status;
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 20);
    cr_assert_eq(pthread_create(&thread, &attributes, run_source, &status), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    return status;
}

Test(limits, nesting_fits_a_small_stack_or_is_refused)
{
    static const char *const shapes[][4] = {
        {"#define F(x) x\n", "F(", ")", ""}, {"#define F(...) __VA_OPT__(1)\n", "F(", ")", ""},
        {"#if ", "(", ")", "\n#endif"},      {"#if ", "- ", "", "\n#endif"},
        {"#if ", "0?0:", "", "\n#endif"},    {"", "#if 1\n", "\n#endif", ""},
    };
    for (size_t i = 0; i < TWIN_COUNT(shapes); i++) {
        const char *const *s = shapes[i];
        cr_expect_eq(run_nested(s[0], s[1], s[2], 250, s[3]), TWIN_OK, "%s", s[1]);
        cr_expect_eq(run_nested(s[0], s[1], s[2], 1100, s[3]), TWIN_ERR_SOURCE, "%s", s[1]);
    }
}

Test(limits, a_long_chain_of_macros_is_no_nesting)
{
    for (int i = 0; i < 50000; i++) {
        twin_text_format(&source, "#define M%d M%d\n", i, i + 1);
    }
    repeat("M0", 1);
    pp_expect(source.data, "", "M50000");
}

Test(limits, a_macro_that_doubles_at_each_step_is_refused)
{
    repeat("#define M40\n", 1);
    for (int i = 0; i < 40; i++) {
        twin_text_format(&source, "#define M%d M%d M%d\n", i, i + 1, i + 1);
    }
    repeat("M0", 1);
    pp_expect_error(source.data,
                    "k.cl:42:1: error: this macro expands through more than the limit");
}

Test(limits, a_name_that_doubles_at_each_step_is_refused)
{
    cr_assert_eq(run_nested("#define J(x) x##x\n#define D(x) J(x)\n", "D(", ")", 40, ""),
                 TWIN_ERR_SOURCE);
}

Test(limits, a_header_that_includes_itself_is_refused)
{
    twin_text_format(&source, "#include \"%s\"", pp_write("self.h", "#include \"self.h\""));
    pp_expect_error(source.data, "#include is nested more than 200 deep");
}

Test(limits, any_run_of_fragments_is_taken_or_refused)
{
    static const char *const fragments[] = {
        "\n#define ",
        "\n#if ",
        "\n#else",
        "\n#endif",
        "\n#line ",
        "\n#pragma ",
        "\n#undef ",
        "\n#define A(x,...) ",
        "\n",
        "A",
        "A(",
        "x",
        "(",
        ")",
        ",",
        "#",
        "##",
        "...",
        " ",
        "1",
        "\"",
        "\"s\"",
        "'",
        "\\",
        "/*",
        "*/",
        "defined ",
        "__VA_OPT__(",
        "__VA_ARGS__",
        "_Pragma",
        "pack(",
        "unroll ",
        "__has_include(",
        "__LINE__",
        "<",
        ">",
        "?",
        ":",
        "\r",
        "\xc2",
    };
    unsigned seed = 1;
    int taken = 0;
    for (int round = 0; round < 2000; round++) {
        twin_text_release(&source);
        for (int count = 1 + rand_r(&seed) % 12; count > 0; count--) {
            repeat(fragments[(size_t)rand_r(&seed) % TWIN_COUNT(fragments)], 1);
        }
        const twin_status status = pp_run(source.data, "")->status;
        if (status != TWIN_OK && !strstr(twin_last_error(), "k.cl:")) {
            cr_assert_fail("no place in `%s` for `%s`", twin_last_error(), source.data);
        }
        taken += status == TWIN_OK;
    }
    cr_assert(taken > 200 && taken < 1800, "%d", taken);
}
