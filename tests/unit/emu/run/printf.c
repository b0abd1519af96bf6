/* OpenCL C's printf. */
#include "emu/run/printf.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define WORDS(...) (const uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / 8
#define ADDRESS(text) ((uint64_t)(uintptr_t)(text))

static uint64_t real(double number)
{
    uint64_t word;
    memcpy(&word, &number, sizeof word);
    return word;
}

/* `wanted` is NULL where the call must be refused. */
static void expect(const char *wanted, const char *format, const uint64_t *words, uint32_t count)
{
    twin_text text = {0};
    twin_text_add(&text, ">");
    cr_expect_eq(twin_printf_format(&text, format, words, count), wanted ? 0 : -1, "%s", format);
    cr_expect_str_eq(text.data + 1, wanted ? wanted : "");
    twin_text_release(&text);
}

Test(printf, integers_take_their_width_from_the_length)
{
    const uint64_t minus_one = UINT64_MAX;
    expect("-1 4294967295 ff 65535 18446744073709551615", "%d %u %hhx %hu %lu",
           WORDS(minus_one, minus_one, minus_one, minus_one, minus_one));
    expect("-128 -2147483648 2147483648", "%hhd %i %ld", WORDS(128, 1U << 31, 1U << 31));
}

Test(printf, flags_widths_and_precisions_are_as_in_c)
{
    expect("+0042|7   | 5|0X1F|017|  003", "%+05d|%-4d|% d|%#X|%#o|%5.3d",
           WORDS(42, 7, 5, 31, 15, 3));
    expect("1.50 1.2e+03 0.0001 0x1.8p+0 -INF", "%.2f %.1e %g %a %F",
           WORDS(real(1.5), real(1234), real(1e-4), real(1.5), real(-INFINITY)));
    expect("  2.3|100%", "%*.*f|100%%", WORDS(5, 1, real(2.26)));
}

Test(printf, a_vector_is_its_components_with_commas)
{
    expect("1.00,2.00,3.00,4.00", "%2.2v4hlf", WORDS(real(1), real(2), real(3), real(4)));
    expect("0xfa,0xfb,0xfc 9", "%#v3hhx %d", WORDS(0xfa, 0xfb, (uint64_t)-4, 9));
    expect("-1,5000000000", "%v2ld", WORDS(UINT64_MAX, 5000000000));
}

Test(printf, strings_characters_and_pointers_are_padded)
{
    expect("[  ab][x  ][0x1f0][(null)]", "[%4.2s][%-3c][%p][%s]",
           WORDS(ADDRESS("abc"), 'x', 0x1f0, 0));
}

Test(printf, spare_arguments_are_ignored)
{
    expect("1", "%d", WORDS(1, 2));
    expect("plain", "plain", NULL, 0);
}

Test(printf, a_bad_call_prints_nothing)
{
    static const char *const formats[] = {
        "a%",       "%n",   "%v5d", "%v2s", "%vd", "%y", "%99999999999d",
        "%d %d %d", "%v4d", "%s",   "%.",   "%Lf"};
    for (size_t i = 0; i < TWIN_COUNT(formats); i++) {
        expect(NULL, formats[i], WORDS(42, 43));
    }
    expect(NULL, NULL, NULL, 0);
}

Test(printf, any_format_either_prints_or_leaves_the_text_alone)
{
    static const char alphabet[] = "%%%%-+ #0123468.*vhldiuxfgacsp";
    unsigned seed = 1;
    for (int round = 0; round < 20000; round++) {
        char format[12] = {0};
        for (size_t i = 0; i + 1 < sizeof format; i++) {
            format[i] = alphabet[(size_t)rand_r(&seed) % (sizeof alphabet - 1)];
        }
        twin_text text = {0};
        const int result = twin_printf_format(&text, format, WORDS(1, 2, 3, UINT64_MAX));
        if (result != 0 && text.length != 0) {
            cr_assert_fail("%s", format);
        }
        twin_text_release(&text);
    }
}
