/* The IR's arithmetic and note operations, under the names that the other files call them by.
 * emu/ir/ops.def says what each does. The IR has no arithmetic on half. */

__for(T: SIGNED_N) __op(smin) T __min(T a, T b);
__for(T: SIGNED_N) __op(smax) T __max(T a, T b);
__for(T: UNSIGNED_N) __op(umin) T __min(T a, T b);
__for(T: UNSIGNED_N) __op(umax) T __max(T a, T b);

__for(T: FLOAT_N DOUBLE_N) __op(fma) T __fma(T a, T b, T c);
__for(T: FLOAT_N DOUBLE_N) __op(fmuladd) T __fmuladd(T a, T b, T c);
__for(T: FLOAT_N DOUBLE_N) __op(sqrt) T __sqrt(T a);
__for(T: FLOAT_N DOUBLE_N) __op(fabs) T __fabs(T a);
__for(T: FLOAT_N DOUBLE_N) __op(copysign) T __copysign(T magnitude, T sign);
__for(T: FLOAT_N DOUBLE_N) __op(fmin) T __fmin(T a, T b);
__for(T: FLOAT_N DOUBLE_N) __op(fmax) T __fmax(T a, T b);
__for(T: FLOAT_N DOUBLE_N) __op(floor) T __floor(T a);
__for(T: FLOAT_N DOUBLE_N) __op(ceil) T __ceil(T a);
__for(T: FLOAT_N DOUBLE_N) __op(ftrunc) T __trunc(T a);
__for(T: FLOAT_N DOUBLE_N) __op(rint) T __rint(T a);

/* Towards zero; it saturates, and makes 0 of a NaN. The checks take an operand that is out of
 * range as the device's choice, so clamp it first where the result is prescribed. */
__for(T: float double) __op(ftos) int __to_int(T a);

/* Each runs as `value`. */
__for(T: FLOATING_N) __op(inexact) T __inexact(T value, float ulps);
__for(T: FLOATING_N) __op(abs_error) T __abs_error(T value, T error);
__for(T: ANY_N) __op(either) T __either(T value, T other);

/* As __abs_error, for a tolerance that the specification states: all within it is a match, however
 * wide it is. */
__for(T: FLOATING_N) __op(abs_error, "stated") T __tolerance(T value, T error);

/* remquo's quotient may have more than its low seven bits, as far as `furthest`. */
__op(either, "stated") int __low_bits_of(int value, int furthest);

/* Unless `outside` is 0, unsafe maths sets no limit here, or allows a formula that overflows. */
__op(inexact, "domain") float __relaxed_domain(float value, float outside);

/* The type that a value is computed in: float for half, else its own. */
__for(T: HALF_N) __like(float, T) __widen(T x)
{
    return __convert(__like(float, T), x);
}

__for(T: FLOAT_N DOUBLE_N) T __widen(T x)
{
    return x;
}

/* May be off by `ulps` and by `error` as well. */
__for(T: FLOATS) T __loose(T value, float ulps, float error)
{
    return __abs_error(__inexact(value, ulps), (T)error);
}
