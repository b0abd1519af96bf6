/* Tokens, macros, conditionals and pragmas, against answers worked out from C99 6.10. */
#include "tests/unit/emu/front/pp/run.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(macros, .fini = pp_clean_up);

Test(macros, the_longest_token_is_taken)
{
    pp_expect("a+++b<<=c...d->e>>f 1e+3-1 0x1p-2f 0xe+1 .5.x L'a'$b", "",
              "a ++ + b <<= c ... d -> e >> f 1e+3 - 1 0x1p-2f 0xe+1 .5.x L'a' $b");
    pp_expect("a/**/b // c\n\"/*\\\"\" '\\''", "", "a b \"/*\\\"\" '\\''");
}

Test(macros, digraphs_and_trigraphs_are_what_they_stand_for)
{
    const twin_token *t = pp_run("%:define J(a) a %:%: 1\n<: :> <% %> J(x) ?\?(", "")->first;
    cr_assert(t[0].kind == TWIN_TOKEN_LBRACKET && t[1].kind == TWIN_TOKEN_RBRACKET);
    cr_assert(t[2].kind == TWIN_TOKEN_LBRACE && t[3].kind == TWIN_TOKEN_RBRACE);
    cr_assert_str_eq(t[4].name->text, "x1");
    cr_assert_eq(t[5].kind, TWIN_TOKEN_LBRACKET);
}

Test(macros, a_macro_does_not_expand_inside_itself)
{
    pp_expect("#define a a b\n#define b a\na b", "", "a a a b");
    pp_expect("#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "", "2 * 9 * g");
    pp_expect("#define id(x) x\n#define r id(r\nr)", "", "r");
    pp_expect("#define f(x) [x]\nf f(f)(1) f\n(2)", "", "f [ f ] ( 1 ) [ 2 ]");
}

Test(macros, operands_of_hashes_are_not_expanded)
{
    pp_expect("#define S(x) #x\n#define X(x) S(x)\n#define N 4\nS(N) X(N) S( a  \"\\n\"\n+b )", "",
              "\"N\" \"4\" \"a \\\"\\\\n\\\" +b\"");
    pp_expect("#define J(a,b,c) a##b##c\n#define N 4\n#define N1 5\nJ(N,1,) J(,,) J(,<,<) J(1,e,+)",
              "", "5 << 1e+");
}

Test(macros, variadic_forms_are_all_taken)
{
    pp_expect("#define P(f, ...) p(f, ## __VA_ARGS__)\nP(a) P(a,b,c)", "",
              "p ( a ) p ( a , b , c )");
    pp_expect("#define P(rest...) <rest>\nP() P(a,(b,c))", "", "< > < a , ( b , c ) >");
    pp_expect("#define E\n#define P(a,...) a __VA_OPT__(+(__VA_ARGS__))\nP(1) P(2,E) P(3,4)", "",
              "1 2 3 + ( 4 )");
}

Test(macros, directives_work_among_arguments)
{
    pp_expect("#define F(a,b) b a\nF(1,\n#ifdef F\n2\n#else\n3\n#endif\n)", "", "2 1");
}

Test(macros, computed_macros_follow_the_source)
{
    pp_expect("#define T(x) x x\nT(__COUNTER__) __COUNTER__\n__LINE__ __FILE__\n"
              "#line 70 \"a\\\\b\"\n__LINE__ __FILE__\n# 9 \"c\" 2\n__LINE__",
              "", "0 0 1 3 \"k.cl\" 70 \"a\\\\b\" 9");
}

Test(macros, questions_are_answered_for_the_twin)
{
    pp_expect("__has_builtin(__builtin_bswap32) __has_builtin(__builtin_astype) "
              "__has_builtin(__builtin_ia32_pause) __has_attribute(__packed__) "
              "__has_attribute(target) __has_feature(address_sanitizer) "
              "__has_extension(c_static_assert)",
              "", "1 1 0 1 0 0 1");
}

Test(macros, only_the_first_true_branch_is_read)
{
    pp_expect("#if 0\nit's \"/*\"\n#if 1/0\n#else\n#nonsense\n#endif\n/*\n#else\n*/\n"
              "#elif defined X || !defined(Y)\nyes\n#elif 1/0\nno\n#else\nno\n#endif",
              "", "yes");
}

Test(macros, conditions_use_128_bits_and_cs_conversions)
{
    pp_expect("#if -1 > 0u && 1 << 40 == 0x10000000000 && -7 / 2 == -3 && -7 % 2 == -1 && "
              "-8 >> 1 == -4 && (1 ? -1 : 0u) > 0 && '\\377' < 0 && 010 == 8 && (0 && 1 / 0) == 0 "
              "&& (1 << 127) / -1 < 0 && 1 << 64 && true\nyes\n#endif",
              "", "yes");
}

Test(macros, names_tested_while_undefined_are_listed_once)
{
    const twin_tokens *tokens = &pp_run("#define A\n#undef A\n#ifdef __NV__\n#if HIDDEN\n#endif\n"
                                        "#elif defined(A) || B > __NV__ || INT_MAX\n#endif",
                                        "")
                                     ->tokens;
    cr_assert_eq(tokens->undefined_count, 2);
    cr_assert_str_eq(tokens->undefined[0], "__NV__");
    cr_assert_str_eq(tokens->undefined[1], "B");
}

Test(macros, pragmas_for_the_parser_come_decoded)
{
    static const twin_pragma wanted[] = {
        {TWIN_PRAGMA_EXTENSION, NULL, 1}, {TWIN_PRAGMA_FP_CONTRACT, NULL, 0},
        {TWIN_PRAGMA_UNROLL, NULL, 0},    {TWIN_PRAGMA_UNROLL, NULL, 0},
        {TWIN_PRAGMA_PACK, NULL, 4},      {TWIN_PRAGMA_PACK, NULL, 1},
        {TWIN_PRAGMA_PACK, NULL, 2},      {TWIN_PRAGMA_PACK, NULL, 4},
        {TWIN_PRAGMA_PACK, NULL, 0},
    };
    const twin_token *t =
        pp_run("#define N 8\n#define DO(x) _Pragma(#x)\n"
               "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#pragma OPENCL FP_CONTRACT OFF\n"
               "#pragma vendor thing\n#pragma\nDO(unroll N)\n#pragma unroll\n#pragma pack(4)\n"
               "#pragma pack(push, mark, 1)\n#pragma pack(push, 2)\n#pragma pack(3)\n"
               "#pragma pack(pop, mark)\n#pragma pack()",
               "")
            ->first;
    for (size_t i = 0; i < TWIN_COUNT(wanted); i++) {
        cr_assert_eq(t[i].kind, TWIN_TOKEN_PRAGMA);
        cr_assert(t[i].pragma->kind == wanted[i].kind && t[i].pragma->value == wanted[i].value);
    }
    cr_assert_str_eq(t[0].pragma->name->text, "cl_khr_fp64");
    cr_assert_str_eq(t[2].text, "unroll 8");
    cr_assert_str_eq(t[7].text, "pack(4)");
    cr_assert_eq(t[TWIN_COUNT(wanted)].kind, TWIN_TOKEN_END);
}

Test(macros, a_pushed_macro_comes_back)
{
    pp_expect("#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n#pragma pop_macro(\"A\")\nA",
              "", "A 1");
}

Test(macros, only_a_different_redefinition_warns)
{
    const char *source = "#define A(x) x + 1\n#define A(x)  x  + 1\n#define M_PI 3\n#define A 2\nA";
    const pp_result *result = pp_run(source, "");
    cr_assert_str_eq(result->spelled.data, "2");
    cr_assert_str_eq(result->log.data,
                     "k.cl:4:9: warning: the macro `A` was defined differently at k.cl:2\n"
                     "    4 | #define A 2\n"
                     "      |         ^\n");
    cr_assert_eq(pp_run(source, "-w -Werror")->log.length, 0);
    cr_assert_eq(pp_run(source, "-Werror")->status, TWIN_ERR_SOURCE);
}

Test(macros, enabling_an_extension_that_the_device_lacks_is_a_warning)
{
    const char *source = "#pragma OPENCL EXTENSION cl_made_up : enable\n";
    cr_assert(strstr(pp_run(source, "")->log.data, "k.cl:1:26: warning: the device has no"));
    cr_assert_eq(pp_run(source, "-Werror")->status, TWIN_ERR_SOURCE);
    cr_assert_eq(pp_run("#pragma OPENCL EXTENSION cl_made_up : disable\n", "")->log.length, 0);
}

Test(macros, mistakes_are_named_with_their_place)
{
    static const char *const mistakes[][2] = {
        {"a\n /* b", "k.cl:2:2: error: this comment is never closed"},
        {"#error no \"way\"", "k.cl:1:2: error: #error no \"way\""},
        {"#frob", "unknown directive `#frob`"},
        {"#if 1\n", "k.cl:1:2: error: this #if has no #endif"},
        {"#if 0\n#else\n#else\n#endif", "k.cl:3:2: error: #else after #else"},
        {"#endif", "#endif without #if"},
        {"#if\n#endif", "expected a value"},
        {"#if 1 2\n#endif", "expected an operator"},
        {"#if 1.5\n#endif", "expected an integer"},
        {"#if 2 % 0\n#endif", "k.cl:1:7: error: division by zero"},
        {"#if 0x100000000000000000000000000000000\n#endif", "fits in 128 bits"},
        {"#ifdef\n#endif", "expected a macro's name"},
        {"#define F(a, a)", "two parameters named `a`"},
        {"#define F(a b)", "expected `)`"},
        {"#define F(a) #b", "parameter after #"},
        {"#define F(a) a##", "a token on each side"},
        {"#define F(...) __VA_OPT__(a", "not closed"},
        {"#define F(a) a\nF(1,2)", "k.cl:2:1: error: the macro `F` takes 1 argument, not 2"},
        {"#define F(a) a\nF((1)", "never closed"},
        {"#define F(a,b) a##b\nF(/,*)", "`/*`, which is not one token"},
        {"#line x", "expected a line number"},
        {"#include", "expected \"FILE\" or <FILE>"},
        {"#include <absent.h>", "cannot find the header `absent.h`"},
        {"_Pragma(1)", "_Pragma takes one string"},
    };
    for (size_t i = 0; i < TWIN_COUNT(mistakes); i++) {
        pp_expect_error(mistakes[i][0], mistakes[i][1]);
    }
}
