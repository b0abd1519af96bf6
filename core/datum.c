/* Numbers between text and the bytes of scalars. The host, like OpenCL's devices, is little-endian.
 */
#include "core/datum.h"

#include <CL/cl_half.h>
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

twin_datum twin_datum_of_integer(twin_wide value)
{
    return (twin_datum){true, value, (double)value};
}

twin_datum twin_datum_of_real(double value)
{
    return (twin_datum){.real = value};
}

static bool parse_integer(const char *text, twin_datum *out)
{
    bool negative = *text == '-';
    const char *digits = text + (negative || *text == '+');
    if (!isdigit((unsigned char)*digits)) {
        return false;
    }
    char *end;
    errno = 0;
    bool hexadecimal = digits[0] == '0' && tolower((unsigned char)digits[1]) == 'x';
    twin_wide size = strtoull(digits, &end, hexadecimal ? 16 : 10);
    if (*end || errno) {
        return false;
    }
    *out = twin_datum_of_integer(negative ? -size : size);
    out->real = copysign(out->real, negative ? -1 : 1);
    return true;
}

bool twin_datum_parse(const char *text, twin_datum *out)
{
    if (parse_integer(text, out)) {
        return true;
    }
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) {
        return false;
    }
    char *end;
    errno = 0;
    *out = twin_datum_of_real(strtod_l(text, &end, plain));
    bool overflowed = errno == ERANGE && isinf(out->real);
    freelocale(plain);
    return end != text && !*end && !overflowed;
}

static bool fit_integer(twin_datum *number, twin_scalar type)
{
    if (!number->is_integer && (!(fabs(number->real) <= 0x1p64) || fmod(number->real, 1) != 0)) {
        return false;
    }
    twin_wide value = number->is_integer ? number->integer : (twin_wide)number->real;
    twin_wide span = (twin_wide)1 << (type == TWIN_SCALAR_BOOL ? 1 : 8 * twin_scalars[type].size);
    twin_wide lowest = twin_scalars[type].is_signed ? -span / 2 : 0;
    if (value < lowest || value >= lowest + span) {
        return false;
    }
    *number = twin_datum_of_integer(value);
    return true;
}

bool twin_datum_fit(twin_datum *number, twin_scalar type)
{
    if (!twin_scalars[type].is_float) {
        return fit_integer(number, type);
    }
    unsigned char bytes[sizeof(double)];
    twin_datum_store(number, type, bytes);
    twin_datum rounded = twin_datum_load(type, bytes);
    if (isinf(rounded.real) && !isinf(number->real)) {
        return false;
    }
    *number = rounded;
    return true;
}

static uint64_t load_bits(twin_scalar type, const void *bytes)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes, twin_scalars[type].size);
    return bits;
}

static uint64_t sign_bit(twin_scalar type)
{
    return UINT64_C(1) << (8 * twin_scalars[type].size - 1);
}

twin_datum twin_datum_load(twin_scalar type, const void *bytes)
{
    if (type == TWIN_SCALAR_FLOAT) {
        float value;
        memcpy(&value, bytes, sizeof value);
        return twin_datum_of_real(value);
    }
    if (type == TWIN_SCALAR_DOUBLE) {
        double value;
        memcpy(&value, bytes, sizeof value);
        return twin_datum_of_real(value);
    }
    uint64_t bits = load_bits(type, bytes);
    if (type == TWIN_SCALAR_HALF) {
        /* Khronos's conversion shifts a sign into an int's, which is undefined. */
        double magnitude = cl_half_to_float((cl_half)(bits & ~sign_bit(type)));
        return twin_datum_of_real(bits & sign_bit(type) ? -magnitude : magnitude);
    }
    uint64_t sign = twin_scalars[type].is_signed ? bits & sign_bit(type) : 0;
    return twin_datum_of_integer((twin_wide)bits - 2 * (twin_wide)sign);
}

void twin_datum_store(const twin_datum *number, twin_scalar type, void *bytes)
{
    if (type == TWIN_SCALAR_FLOAT) {
        float value = (float)number->real;
        memcpy(bytes, &value, sizeof value);
    } else if (type == TWIN_SCALAR_DOUBLE) {
        memcpy(bytes, &number->real, sizeof number->real);
    } else {
        uint64_t bits = type == TWIN_SCALAR_HALF ? cl_half_from_double(number->real, CL_HALF_RTE)
                                                 : (uint64_t)number->integer;
        memcpy(bytes, &bits, twin_scalars[type].size);
    }
}

void twin_datum_format(const twin_datum *number, twin_scalar type, char out[TWIN_DATUM_TEXT_BYTES])
{
    if (number->is_integer) {
        bool negative = number->integer < 0;
        snprintf(out, TWIN_DATUM_TEXT_BYTES, "%s%" PRIu64, negative ? "-" : "",
                 (uint64_t)(negative ? -number->integer : number->integer));
        return;
    }
    if (isnan(number->real)) {
        snprintf(out, TWIN_DATUM_TEXT_BYTES, "nan");
        return;
    }
    /* %g drops trailing zeros, and from 6 digits on it keeps 100000 from becoming 1e+05. */
    for (int digits = 6; digits <= 17; digits++) {
        snprintf(out, TWIN_DATUM_TEXT_BYTES, "%.*g", digits, number->real);
        twin_datum back = twin_datum_of_real(strtod(out, NULL));
        if (twin_datum_fit(&back, type) && back.real == number->real) {
            break;
        }
    }
}

/* A value's rank among those of its type. */
static twin_wide rank(twin_scalar type, const void *bytes)
{
    if (!twin_scalars[type].is_float) {
        return twin_datum_load(type, bytes).integer;
    }
    uint64_t bits = load_bits(type, bytes);
    return bits & sign_bit(type) ? -(twin_wide)(bits ^ sign_bit(type)) : (twin_wide)bits;
}

uint64_t twin_datum_distance(twin_scalar type, const void *a, const void *b)
{
    twin_wide steps = rank(type, a) - rank(type, b);
    return (uint64_t)(steps < 0 ? -steps : steps);
}
