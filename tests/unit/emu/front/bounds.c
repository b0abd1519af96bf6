/* Long chains are taken, what is past a limit is refused, and damaged source does no harm. */
#include "emu/front/bounds.h"
#include "tests/tools/support/scratch.h"
#include "tests/unit/emu/front/front.h"

/* start, `open` so many times, middle, `close` so many times, end. `#` is the repetition's number,
 * and `@` the next. */
typedef struct shape {
    const char *start, *open, *middle, *close, *end;
} shape;

#define BODY "kernel void k(global int *p, int i) { "

static void repeat(twin_text *out, const char *piece, int count)
{
    for (int n = 0; n < count; n++) {
        for (const char *c = piece; *c; c++) {
            if (*c == '#' || *c == '@') {
                twin_text_format(out, "%d", n + (*c == '@'));
            } else {
                twin_text_append(out, c, 1);
            }
        }
    }
}

static twin_status build_shape(shape s, int count)
{
    const twin_profile target = front_target(64);
    twin_text text = {0};
    twin_text_add(&text, s.start);
    repeat(&text, s.open, count);
    twin_text_add(&text, s.middle);
    repeat(&text, s.close, count);
    twin_text_add(&text, s.end);
    const twin_status status = front_build(text.data, "", &target);
    twin_text_release(&text);
    return status;
}

static const shape chains[] = {{BODY "*p = ", "i + ", "1", "", "; }"},
                               {BODY "*p = ", "i != # && ", "1", "", "; }"},
                               {BODY "*p = ", "i == # ? 1 : ", "0", "", "; }"},
                               {BODY, "if (i == #) *p = #; else ", "return", "", "; }"},
                               {"constant int x = ", "1 + ", "1", "", ";"},
                               {"constant int x = ", "0 ? 1 : ", "1", "", ";"}};

Test(bounds, chains_are_taken_up_to_their_limit)
{
    for (size_t i = 0; i < TWIN_COUNT(chains); i++) {
        cr_expect_eq(build_shape(chains[i], TWIN_MAX_CHAIN - 16), TWIN_OK, "%zu: %.200s", i,
                     twin_last_error());
        TWIN_ASSERT_FAILS(build_shape(chains[i], TWIN_MAX_CHAIN + 1), TWIN_ERR_SOURCE,
                          "limit of 32768");
    }
}

Test(bounds, lists_have_no_limit_of_their_own)
{
    static const shape lists[] = {
        {BODY "switch (i) { ", "case #: ", "*p = 1;", "", "} }"},
        {BODY, "i++, ", "*p = i", "", "; }"},
        {"constant int a0 = 1;", "constant int a@ = a# ^ a#;", "", "", ""}};
    for (size_t i = 0; i < TWIN_COUNT(lists); i++) {
        cr_expect_eq(build_shape(lists[i], TWIN_MAX_CHAIN + 1), TWIN_OK, "%zu: %.200s", i,
                     twin_last_error());
    }
}

Test(bounds, nesting_is_taken_as_deep_as_in_clang_and_refused_past_the_limit)
{
    static const shape nests[] = {{BODY "*p = ", "(i + ", "1", ")", "; }"},
                                  {BODY "*p = ", "- ", "i", "", "; }"},
                                  {BODY "*p = ", "(int)", "i", "", "; }"},
                                  {BODY "*p = ", "p[", "0", "]", "; }"},
                                  {BODY "*p = ", "abs(", "i", ")", "; }"},
                                  {BODY "*p = ", "({ ", "i", "; })", "; }"},
                                  {BODY "*p = ", "i ? ", "1", " : 0", "; }"},
                                  {BODY, "i = ", "1", "", "; }"},
                                  {BODY, "{", "", "}", "}"},
                                  {BODY, "while (i) ", "i--", "", "; }"},
                                  {BODY "int x = ", "{", "1", "}", "; }"},
                                  {BODY "int ", "(", "x", ")", "; }"},
                                  {BODY "int ", "*", "x", "", "; }"},
                                  {BODY "int x", "[1]", "", "", "; }"},
                                  {BODY, "typeof(", "int", ")", " x; }"},
                                  {BODY, "struct { ", "int x;", "} x;", "}"},
                                  {"typedef int T0;", "typedef struct { T# a; } T@;", "", "", ""}};
    for (size_t i = 0; i < TWIN_COUNT(nests); i++) {
        cr_expect_eq(build_shape(nests[i], 256), TWIN_OK, "%zu: %.200s", i, twin_last_error());
        TWIN_ASSERT_FAILS(build_shape(nests[i], 20000), TWIN_ERR_SOURCE,
                          "nested deeper than the limit");
    }
}

Test(bounds, sizes_are_refused_before_they_are_spent)
{
    const twin_profile target = front_target(64);
    TWIN_ASSERT_FAILS(front_build("typedef int A[1L << 32][1L << 32];", "", &target),
                      TWIN_ERR_SOURCE, "limit of 1 TiB");
    TWIN_ASSERT_FAILS(front_build("constant int a[] = {[0 ... 1L << 36] = 1};", "", &target),
                      TWIN_ERR_SOURCE, "limit of 4194304 values");
    TWIN_ASSERT_FAILS(
        build_shape((shape){"void f(", "int a#, ", "int z", "", ");"}, TWIN_MAX_PARAMETERS),
        TWIN_ERR_SOURCE, "limit of 4096 parameters");
}

/* Its tokens are separated by spaces, which is where it is cut. */
static const char sample[] =
    "typedef struct { int a [ 2 ] ; union { float4 v ; char c ; } ; } S ; enum { N = 2 } ; "
    "constant S t [ ] = { [ 1 ] = { { 1 , N } , . c = 'x' } } ; "
    "S f ( S s , global int * p ) { s . v . xy += ( float2 ) ( * p , 1 ) ; return s ; } "
    "kernel void k ( global int * p , int4 i ) { local int l [ N ] ; "
    "for ( int n = 0 ; n < N ; n ++ ) { switch ( p [ n ] ) { case 1 : continue ; default : goto "
    "out ; } } "
    "l [ 0 ] = f ( t [ * p ] , p ) . a [ 1 ] ? ( i > 0 ) . x : ( { max ( i , 1 ) [ * p ] ; } ) ; "
    "out : * p = sizeof ( S ) && & l [ 1 ] ; } ";

static const char *random_word(unsigned *seed)
{
    const char *word = sample + (size_t)rand_r(seed) % (sizeof sample - 1);
    while (word > sample && word[-1] != ' ') {
        word--;
    }
    return word;
}

Test(bounds, damaged_source_is_built_or_refused_with_a_place)
{
    const twin_profile target = front_target(64);
    unsigned seed = 5, built = 0;
    cr_assert_eq(front_build(sample, "", &target), TWIN_OK, "%s", twin_last_error());
    for (int i = 0; i < 200; i++) {
        const char *cut = random_word(&seed), *other = random_word(&seed);
        const int edit = rand_r(&seed) % 3; /* drop, replace or insert */
        twin_text text = {0};
        twin_text_append(&text, sample, (size_t)(cut - sample));
        twin_text_append(&text, other, edit == 0 ? 0 : strcspn(other, " ") + 1);
        twin_text_add(&text, edit == 2 ? cut : cut + strcspn(cut, " "));
        const twin_status status = front_build(text.data, "", &target);
        cr_assert(status == TWIN_OK ||
                      (status == TWIN_ERR_SOURCE && strncmp(twin_last_error(), "k.cl:1:", 7) == 0),
                  "%s\n%s", text.data, twin_last_error());
        built += status == TWIN_OK;
        twin_text_release(&text);
    }
    cr_expect(built > 0 && built < 100, "%u built", built);
}
