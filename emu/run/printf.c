/* OpenCL C's printf (OpenCL C 6.15.14). The host's printf writes each single value. */
#include "emu/run/printf.h"

#include "core/os/memory.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_WIDTH = 1 << 16 /* of a field, and of a precision */
};

typedef struct reader {
    const char *next;
    const uint64_t *words;
    uint32_t words_left;
    bool failed;
} reader;

typedef struct conversion {
    char flags[6];
    int width, precision; /* a negative precision is none */
    int components;       /* 1 for a scalar */
    unsigned bits;        /* of an integer */
    char letter;
} conversion;

static uint64_t take_word(reader *r)
{
    if (r->words_left == 0) {
        r->failed = true;
        return 0;
    }
    r->words_left--;
    return *r->words++;
}

static bool take_text(reader *r, const char *text)
{
    const bool found = strncmp(r->next, text, strlen(text)) == 0;
    r->next += found ? strlen(text) : 0;
    return found;
}

static int take_number(reader *r)
{
    int number = 0;
    if (take_text(r, "*")) {
        number = (int32_t)take_word(r);
    } else {
        for (; *r->next >= '0' && *r->next <= '9' && number <= MOST_WIDTH; r->next++) {
            number = 10 * number + (*r->next - '0');
        }
    }
    r->failed |= number > MOST_WIDTH || number < -MOST_WIDTH;
    return number;
}

/* `z` and `t` came with OpenCL C 3.1. `ll` is in no version, but drivers take it. */
static unsigned take_length(reader *r)
{
    static const struct {
        const char *text;
        unsigned bits;
    } lengths[] = {{"hh", 8}, {"hl", 32}, {"h", 16}, {"ll", 64}, {"l", 64}, {"z", 64}, {"t", 64}};
    for (size_t i = 0; i < TWIN_COUNT(lengths); i++) {
        if (take_text(r, lengths[i].text)) {
            return lengths[i].bits;
        }
    }
    return 32;
}

/* conversion: '%' flag* width? ('.' precision?)? ('v' components)? length? letter */
static conversion take_conversion(reader *r)
{
    conversion c = {.precision = -1, .components = 1};
    for (size_t count = 0; *r->next && strchr("-+ #0", *r->next); r->next++) {
        if (!strchr(c.flags, *r->next)) {
            c.flags[count++] = *r->next;
        }
    }
    c.width = take_number(r);
    if (take_text(r, ".")) {
        c.precision = take_number(r);
    }
    const bool is_vector = take_text(r, "v");
    if (is_vector) {
        c.components = take_number(r);
        r->failed |=
            !(c.components >= 2 && c.components <= 4) && c.components != 8 && c.components != 16;
    }
    c.bits = take_length(r);
    c.letter = *r->next;
    if (c.letter && strchr(is_vector ? "diouxXfFeEgGaA" : "diouxXfFeEgGaAcsp", c.letter)) {
        r->next++;
    } else {
        r->failed = true;
    }
    return c;
}

/* The format is made here, from checked parts, and the arguments suit it. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
static void write_number(twin_text *out, const conversion *c, uint64_t word)
{
    const bool is_integer = strchr("diouxX", c->letter) != NULL;
    const unsigned spare = 64 - c->bits;
    char format[16];
    snprintf(format, sizeof format, "%%%s*.*%s%c", c->flags, is_integer ? "ll" : "", c->letter);
    if (!is_integer) {
        double number;
        memcpy(&number, &word, sizeof number);
        twin_text_format(out, format, c->width, c->precision, number);
    } else if (c->letter == 'd' || c->letter == 'i') {
        twin_text_format(out, format, c->width, c->precision, (long long)(word << spare) >> spare);
    } else {
        twin_text_format(out, format, c->width, c->precision,
                         (unsigned long long)(word << spare >> spare));
    }
}
#pragma GCC diagnostic pop

/* False where %s is given something that is no address. */
static bool write_value(twin_text *out, const conversion *c, uint64_t word)
{
    const int width = strchr(c->flags, '-') ? -abs(c->width) : c->width;
    if (c->letter == 'c') {
        twin_text_format(out, "%*c", width, (unsigned char)word);
    } else if (c->letter == 'p') {
        char digits[24];
        snprintf(digits, sizeof digits, "0x%llx", (unsigned long long)word);
        twin_text_format(out, "%*s", width, digits);
    } else if (c->letter != 's') {
        write_number(out, c, word);
    } else if (word == 0 || twin_address_is_mapped(word)) {
        twin_text_format(out, "%*.*s", width, c->precision,
                         word ? (const char *)(uintptr_t)word : "(null)");
    } else {
        return false;
    }
    return true;
}

static void write_conversion(twin_text *out, reader *r)
{
    const conversion c = take_conversion(r);
    for (int i = 0; i < c.components && !r->failed; i++) {
        const uint64_t word = take_word(r);
        twin_text_add(out, i > 0 ? "," : "");
        r->failed = r->failed || !write_value(out, &c, word);
    }
}

static void write_all(twin_text *out, reader *r)
{
    while (*r->next && !r->failed) {
        const size_t plain = strcspn(r->next, "%");
        twin_text_append(out, r->next, plain);
        r->next += plain;
        if (take_text(r, "%%")) {
            twin_text_add(out, "%");
        } else if (take_text(r, "%")) {
            write_conversion(out, r);
        }
    }
}

int twin_printf_format(twin_text *out, const char *format, const uint64_t *words, uint32_t count)
{
    const locale_t plain = format ? newlocale(LC_ALL_MASK, "C", (locale_t)0) : (locale_t)0;
    if (!plain) {
        return -1;
    }
    const size_t start = out->length;
    const locale_t before = uselocale(plain);
    reader r = {format, words, count, false};
    write_all(out, &r);
    uselocale(before);
    freelocale(plain);
    if (r.failed && out->length > start) {
        out->length = start;
        out->data[start] = '\0';
    }
    return r.failed || out->failed ? -1 : 0;
}
