/* Seeded random macros and conditions, which must come out as they do from `clang -E`. */
#include "tests/unit/emu/front/pp/run.h"

#include "core/os/process.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

enum {
    CASES = 1500,
    MACROS = 5
};

#define PICK(list) (list)[below(TWIN_COUNT(list))]

static unsigned seed = 1;

TestSuite(oracle, .fini = pp_clean_up);

static size_t below(size_t bound)
{
    return (size_t)rand_r(&seed) % bound;
}

/* Clang's output has no macros left, so reading it only splits it into tokens. */
static void expect_as_clang(const char *source)
{
    twin_text output = {0};
    int exit_code;
    const char *const argv[] = {
        "clang", "-E", "-P", "-w", "-cl-no-stdinc", "-target", "spir64", pp_write("k.cl", source),
        NULL};
    if (twin_process_run(argv, 60, &output, &exit_code) == TWIN_ERR_IO) {
        cr_skip_test("clang is not installed");
    }
    cr_assert_eq(exit_code, 0, "%.2000s", strstr(output.data, "error"));
    char *wanted = strdup(twin_text_string(&pp_run(output.data, "")->spelled));
    cr_assert_eq(pp_run(source, "")->status, TWIN_OK, "%s", twin_last_error());
    const char *found = twin_text_string(&pp_run(source, "")->spelled);
    size_t same = 0;
    size_t last_case = 0;
    for (; wanted[same] && wanted[same] == found[same]; same++) {
        last_case = strncmp(wanted + same, "case", 4) == 0 ? same : last_case;
    }
    cr_expect_eq(wanted[same], found[same], "clang: %.400s\nours:  %.400s", wanted + last_case,
                 found + last_case);
    free(wanted);
    twin_text_release(&output);
}

/* Cases that we refuse are left out, since one error would end the whole run. */
static void compare_cases(void (*write_case)(twin_text *out))
{
    twin_text all = {0};
    int kept = 0;
    for (int i = 0; i < CASES; i++) {
        twin_text one = {0};
        twin_text_format(&one, "case%d\n", i);
        write_case(&one);
        if (pp_run(one.data, "")->status == TWIN_OK) {
            twin_text_add(&all, one.data);
            kept++;
        }
        twin_text_release(&one);
    }
    cr_assert_gt(kept, CASES / 3);
    expect_as_clang(all.data);
    twin_text_release(&all);
}

/* Macro i has i - 1 parameters, except that 0 is object-like and the last one is variadic. */
static void write_tokens(twin_text *out, size_t macro, int depth)
{
    static const char *const plain[] = {"A", "B", "C", "D", "E", "x", "1", "+", "\"\\n\"", "EMPTY"};
    static const char *const params[] = {"p", "q", "p", "#p", "p##q", "x##p", "q##1", "p##p"};
    static const char *const rest[] = {"__VA_ARGS__", "#__VA_ARGS__", "(1,##__VA_ARGS__)",
                                       "__VA_OPT__(p)", "x##__VA_OPT__(q)"};
    for (size_t count = below(4); count > 0; count--) {
        const size_t choice = below(8);
        const size_t callee = 1 + below(MACROS - 1);
        if (choice < 3 && depth > 0) {
            twin_text_format(out, "%c(", below(8) ? "ABCDE"[callee] : ' ');
            for (size_t arg = 1; arg < (callee == MACROS - 1 ? 2 + below(3) : callee); arg++) {
                twin_text_add(out, arg > 1 ? "," : "");
                write_tokens(out, macro, depth - 1);
            }
            twin_text_add(out, below(2) ? ")" : ") ");
        } else if (choice == 3 && macro == MACROS - 1) {
            twin_text_format(out, "%s ", PICK(rest));
        } else {
            twin_text_format(out, "%s ", choice < 6 && macro >= 2 ? PICK(params) : PICK(plain));
        }
    }
}

static void write_macro_case(twin_text *out)
{
    static const char *const heads[MACROS] = {"A", "B()", "C(p)", "D(p,q)", "E(p,...)"};
    twin_text_add(out, "#define EMPTY\n");
    for (size_t i = 0; i < MACROS; i++) {
        twin_text_format(out, "#undef %c\n#define %s ", *heads[i], heads[i]);
        write_tokens(out, i, 2);
        twin_text_add(out, "\n");
    }
    write_tokens(out, 0, 3);
    twin_text_add(out, "\n#define S(...) #__VA_ARGS__\n#define X(...) S(__VA_ARGS__)\nX(");
    write_tokens(out, 0, 2);
    twin_text_add(out, ");\n");
}

Test(oracle, macros_expand_as_in_clang)
{
    compare_cases(write_macro_case);
}

static void write_expression(twin_text *out, int depth)
{
    static const char *const leaves[] = {"0",
                                         "1",
                                         "2",
                                         "7u",
                                         "63",
                                         "'a'",
                                         "'\\xff'",
                                         "077",
                                         "0x80000000",
                                         "0x7fffffffffffffff",
                                         "0xffffffffffffffff",
                                         "5L",
                                         "3ull",
                                         "unknown",
                                         "defined cl_none"};
    static const char *const unary[] = {"-", "~", "!", "+", "", ""};
    static const char *const binary[] = {
        "+", "-", "*", "/", "%", "<", ">", "<=", ">=", "==", "!=", "&", "|", "^", "&&", "||"};
    const size_t choice = depth > 0 ? below(8) : 0;
    if (choice == 0) {
        twin_text_format(out, " %s %s ", PICK(unary), PICK(leaves));
        return;
    }
    const bool bracketed = choice < 5;
    twin_text_format(out, " %s %s", PICK(unary), bracketed ? "(" : "");
    write_expression(out, depth - 1);
    if (choice == 1) {
        twin_text_format(out, "%s %zu", below(2) ? "<<" : ">>", below(128));
    } else {
        if (choice == 2) {
            twin_text_add(out, "?");
            write_expression(out, depth - 1);
        }
        twin_text_add(out, choice == 2 ? ":" : PICK(binary));
        write_expression(out, depth - 1);
    }
    twin_text_add(out, bracketed ? ")" : "");
}

static void write_condition_case(twin_text *out)
{
    twin_text_add(out, "#undef X\n#define X (");
    write_expression(out, 3);
    twin_text_add(out, ")\n#if X < 0\nnegative\n#elif X % 3\nodd\n#elif X\nthrice\n#endif\n");
}

Test(oracle, conditions_evaluate_as_in_clang)
{
    compare_cases(write_condition_case);
}

Test(oracle, corner_cases_come_out_as_in_clang)
{
    expect_as_clang("#define L __LINE__\n#define F(x) x __LINE__ L\n#define ID(x) x\n"
                    "#define G(x) ID(__LINE__)\nF(\n__LINE__ L\n)\nG(\n)\nID(\nF(\n)\n)\n"
                    "#define H defined(H) && true\n#if H\nyes\n#endif\n"
                    "#define V(...) f(0, ## __VA_ARGS__)\nV() V(,) V(a)\n"
                    "#define OPEN ID(\nOPEN 1)\nID\n#undef NOTHING\n(2)\n"
                    "#define HH # ## #\n#define S(a) #a\n#define X(a) S(a)\nX(c HH d)\n"
                    "#if 'ab' == 0x6162 && 0b11 == 3 && L'\\xff' > 0\nyes\n#endif\n");
}
