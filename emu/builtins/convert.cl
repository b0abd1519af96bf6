/* convert_<type>[_sat][_<rounding>], from every type to every type of the same width. */

/* To integers. Without _sat, a float that is out of range gives what the device chooses, which the
 * cast itself says. */

__for(D: INTEGERS, S: INTEGERS)
D __saturate(S x, D low, D high)
{
    __if (__is_signed(S) && (!__is_signed(D) || sizeof(D) < sizeof(S))) {
        x = __max(x, (S)low);
    }
    __if (BITS(D) - __is_signed(D) < BITS(S) - __is_signed(S)) {
        x = __min(x, (S)high);
    }
    return (D)x;
}

/* A NaN gives 0. The cast sees only values in range. */
__for(D: INTEGERS, S: float double)
D __saturate(S x, D low, D high)
{
    __if (__is_signed(D)) {
        x = x == x ? x : (S)0;
    }
    x = x > (S)low ? x : (S)low;
    __if (BITS(D) <= FRACTION_BITS(S)) {
        return (D)(x < (S)high ? x : (S)high);
    } else {
        /* (S)high has rounded up, to the first value that is too large. */
        bool fits = x < (S)high;
        D value = (D)(fits ? x : (S)0);
        return fits ? value : high;
    }
}

#define TO_INTEGER_ROUNDED(D, mode, rounded)                                                       \
    __for(S: SCALARS) D convert_##D##mode(S x)                                                     \
    {                                                                                              \
        return (D)rounded(x);                                                                      \
    }                                                                                              \
    __for(S: SCALARS) D convert_##D##_sat##mode(S x)                                               \
    {                                                                                              \
        return __saturate(rounded(x), INTEGER_MIN(D), INTEGER_MAX(D));                             \
    }                                                                                              \
    TO_VECTORS(D, mode)                                                                            \
    TO_VECTORS(D, _sat##mode)

/* Integers stay, and halves become floats. The cast itself rounds towards zero. */
#define WHOLE(name, operation)                                                                     \
    __for(S: INTEGERS float double) S name(S x)                                                    \
    {                                                                                              \
        __if (__is_float(S)) {                                                                     \
            return operation(x);                                                                   \
        } else {                                                                                   \
            return x;                                                                              \
        }                                                                                          \
    }                                                                                              \
    float name(half x)                                                                             \
    {                                                                                              \
        return name((float)x);                                                                     \
    }

WHOLE(__whole_rte, __rint)
WHOLE(__whole_rtn, __floor)
WHOLE(__whole_rtp, __ceil)
WHOLE(__whole_rtz, __widen)

/* To floating types: round to nearest, and step back if that went the wrong way. */

/* Has the sign of rounded - x. The low half of a long is split off, so that nothing rounds. */
__for(S: SCALARS)
double __overshoot(double rounded, S x)
{
    __if (!__is_float(S) && sizeof(S) == 8) {
        uint low = (uint)x;
        return rounded - (double)(x - low) - (double)low;
    } else {
        return rounded - (double)x;
    }
}

/* `steps` is -1, 0 or 1, away from zero. */
__for(D: FLOATS)
D __step_outward(D x, int steps)
{
    return __as(D, (__signed_of(D))(__as(__signed_of(D), x) + steps));
}

/* Defines __round<mode>, which gives x in that mode from x rounded to nearest. */
#define ROUNDING(mode, steps)                                                                      \
    __for(D: FLOATS, S: SCALARS) D __round##mode(D nearest, S x)                                   \
    {                                                                                              \
        double over = __overshoot((double)nearest, x);                                             \
        return __step_outward(nearest, steps);                                                     \
    }

ROUNDING(_rtn, over > 0 ? (x < 0 ? 1 : -1) : 0)
ROUNDING(_rtp, over < 0 ? (x < 0 ? -1 : 1) : 0)
ROUNDING(_rtz, (x < 0 ? over < 0 : over > 0) ? -1 : 0)

__for(D: FLOATS, S: SCALARS)
D __round_rte(D nearest, S x)
{
    return nearest;
}

#define TO_FLOATING_ROUNDED(D, mode, round)                                                        \
    __for(S: SCALARS) D convert_##D##mode(S x)                                                     \
    {                                                                                              \
        return round((D)x, x);                                                                     \
    }                                                                                              \
    TO_VECTORS(D, mode)

/* The names. */

#define TO_VECTOR(D, N, mode)                                                                      \
    __for(S: SCALARS) D##N convert_##D##N##mode(__vector(S, N) x)                                  \
    {                                                                                              \
        D##N y;                                                                                    \
        __repeat (I, N) {                                                                          \
            y[I] = convert_##D##mode(x[I]);                                                        \
        }                                                                                          \
        return y;                                                                                  \
    }

#define TO_VECTORS(D, mode)                                                                        \
    TO_VECTOR(D, 2, mode)                                                                          \
    TO_VECTOR(D, 3, mode)                                                                          \
    TO_VECTOR(D, 4, mode)                                                                          \
    TO_VECTOR(D, 8, mode)                                                                          \
    TO_VECTOR(D, 16, mode)

#define TO_INTEGER(D)                                                                              \
    TO_INTEGER_ROUNDED(D, , __whole_rtz)                                                           \
    TO_INTEGER_ROUNDED(D, _rte, __whole_rte)                                                       \
    TO_INTEGER_ROUNDED(D, _rtn, __whole_rtn)                                                       \
    TO_INTEGER_ROUNDED(D, _rtp, __whole_rtp)                                                       \
    TO_INTEGER_ROUNDED(D, _rtz, __whole_rtz)

#define TO_FLOATING(D)                                                                             \
    TO_FLOATING_ROUNDED(D, , __round_rte)                                                          \
    TO_FLOATING_ROUNDED(D, _rte, __round_rte)                                                      \
    TO_FLOATING_ROUNDED(D, _rtn, __round_rtn)                                                      \
    TO_FLOATING_ROUNDED(D, _rtp, __round_rtp)                                                      \
    TO_FLOATING_ROUNDED(D, _rtz, __round_rtz)

TO_INTEGER(char)
TO_INTEGER(uchar)
TO_INTEGER(short)
TO_INTEGER(ushort)
TO_INTEGER(int)
TO_INTEGER(uint)
TO_INTEGER(long)
TO_INTEGER(ulong)
TO_FLOATING(half)
TO_FLOATING(float)
TO_FLOATING(double)
