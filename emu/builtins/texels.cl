/* Reading and writing one texel of a row, by the specification's conversion rules, in the formats
 * of core/image.c. The format comes with the launch: the commonest ones are tested for inline,
 * and the rest are left to the __any_texel_ functions. Lanes inlines those only where it has fixed
 * the formats (emu/passes/images.c). */

#ifdef __IMAGE_SUPPORT__

/* An order's channels, first in the lowest digit. Each digit is the set of components that the
 * channel gives: 1 red, 2 green, 4 blue, 8 alpha. It is written from the lowest of them. */
uint __channels_of(int order)
{
    return order == CLK_R           ? 0x1
           : order == CLK_A         ? 0x8
           : order == CLK_RG        ? 0x21
           : order == CLK_RA        ? 0x81
           : order == CLK_BGRA      ? 0x8124
           : order == CLK_ARGB      ? 0x4218
           : order == CLK_INTENSITY ? 0xf
           : order == CLK_LUMINANCE ? 0x7
                                    : 0x8421;
}

/* The index in its row of texel x's first channel. */
long __first_channel(uint channels, int x)
{
    return (long)x * (channels > 0xff ? 4 : channels > 0xf ? 2 : 1);
}

__for(S: float int)
__vector(S, 4) __with_channel(__vector(S, 4) color, uint channels, S value)
{
    __repeat (I, 4) {
        color[I] = (channels & (1u << I)) ? value : color[I];
    }
    return color;
}

__for(S: float int)
S __channel_from(__vector(S, 4) color, uint channels)
{
    return (channels & 1) ? color.x : (channels & 2) ? color.y : (channels & 4) ? color.z : color.w;
}

bool __is_signed_type(int type)
{
    return type >= CLK_SIGNED_INT8 && type <= CLK_SIGNED_INT32;
}

bool __is_unsigned_type(int type)
{
    return type >= CLK_UNSIGNED_INT8 && type <= CLK_UNSIGNED_INT32;
}

/* One channel. */

/* A device may flush what is subnormal in the channel's type. */
float __maybe_flushed(float x, float least_normal)
{
    return __either(x, __fabs(x) < least_normal ? __copysign(0.0f, x) : x);
}

/* Within 1.5 ULPs, and exact for -1, 0 and 1. */
float __from_normalized(int stored, float highest)
{
    float x = __fmax((float)stored / highest, -1.0f);
    return __inexact(x, x == __trunc(x) ? 0.0f : 1.5f);
}

/* A device's result may be 0.6 from the unrounded one, and ours is 0.5 from it. A NaN gives 0. */
int __to_normalized(float x, float lowest, float highest)
{
    float scaled = __abs_error(x != x ? 0.0f : x * highest, 0.11f);
    return __to_int(__rint(__fmin(__fmax(scaled, lowest), highest)));
}

/* The two lowest values both stand for -1. */
int __to_signed_normalized(float x, float highest)
{
    int stored = __to_normalized(x, -highest - 1.0f, highest);
    return __either(stored, __max(stored, -__to_int(highest)));
}

/* To nearest or towards zero, as the device chooses. */
half __to_half_channel(float x)
{
    x = __maybe_flushed(x, 0x1p-14f);
    return __either((half)x, __round_rtz((half)x, x));
}

/* A device may be off by half a step of the stored value. */
float __from_srgb(float stored)
{
    float c = __abs_error(stored, 0.5f / 255.0f);
    return c <= 0.04045f ? c / 12.92f : pow((c + 0.055f) / 1.055f, 2.4f);
}

float __to_srgb(float c)
{
    return c >= 0.0031308f ? 1.055f * pow(c, 1.0f / 2.4f) - 0.055f : 12.92f * c;
}

#define CHANNEL(S) ((__global S *)row)[index]

float __load_float_channel(__global uchar *row, long index, int type)
{
    switch (type) {
    case CLK_SNORM_INT8:
        return __from_normalized(CHANNEL(char), 127.0f);
    case CLK_SNORM_INT16:
        return __from_normalized(CHANNEL(short), 32767.0f);
    case CLK_UNORM_INT8:
        return __from_normalized(CHANNEL(uchar), 255.0f);
    case CLK_UNORM_INT16:
        return __from_normalized(CHANNEL(ushort), 65535.0f);
    case CLK_HALF_FLOAT:
        return __maybe_flushed((float)CHANNEL(half), 0x1p-14f);
    case CLK_FLOAT:
        return __maybe_flushed(CHANNEL(float), FLT_MIN);
    }
    return 0.0f;
}

int __load_integer_channel(__global uchar *row, long index, int type)
{
    switch (type) {
    case CLK_SIGNED_INT8:
        return CHANNEL(char);
    case CLK_SIGNED_INT16:
        return CHANNEL(short);
    case CLK_UNSIGNED_INT8:
        return CHANNEL(uchar);
    case CLK_UNSIGNED_INT16:
        return CHANNEL(ushort);
    case CLK_SIGNED_INT32:
    case CLK_UNSIGNED_INT32:
        return CHANNEL(int);
    }
    return 0;
}

void __store_channel(__global uchar *row, long index, int type, float x)
{
    switch (type) {
    case CLK_SNORM_INT8:
        CHANNEL(char) = (char)__to_signed_normalized(x, 127.0f);
        break;
    case CLK_SNORM_INT16:
        CHANNEL(short) = (short)__to_signed_normalized(x, 32767.0f);
        break;
    case CLK_UNORM_INT8:
        CHANNEL(uchar) = (uchar)__to_normalized(x, 0.0f, 255.0f);
        break;
    case CLK_UNORM_INT16:
        CHANNEL(ushort) = (ushort)__to_normalized(x, 0.0f, 65535.0f);
        break;
    case CLK_HALF_FLOAT:
        CHANNEL(half) = __to_half_channel(x);
        break;
    case CLK_FLOAT:
        CHANNEL(float) = __maybe_flushed(x, FLT_MIN);
        break;
    }
}

/* For an unsigned type, x holds the bits of a uint. */
void __store_channel(__global uchar *row, long index, int type, int x)
{
    switch (type) {
    case CLK_SIGNED_INT8:
        CHANNEL(char) = (char)__min(__max(x, -128), 127);
        break;
    case CLK_SIGNED_INT16:
        CHANNEL(short) = (short)__min(__max(x, -32768), 32767);
        break;
    case CLK_UNSIGNED_INT8:
        CHANNEL(uchar) = (uchar)__min((uint)x, 255u);
        break;
    case CLK_UNSIGNED_INT16:
        CHANNEL(ushort) = (ushort)__min((uint)x, 65535u);
        break;
    case CLK_SIGNED_INT32:
    case CLK_UNSIGNED_INT32:
        CHANNEL(int) = x;
        break;
    }
}

/* One texel, in any format. The channels pass through an array, for which lanes unrolls a loop. */

__for(S: float int)
__vector(S, 4) __color_of(__private S *values, uint channels)
{
    __vector(S, 4) color = (__vector(S, 4))((S)0, (S)0, (S)0, (S)1);
    __repeat (I, 4) {
        color = __with_channel(color, channels >> 4 * I, values[I]);
    }
    return color;
}

__outline
float4 __any_texel_floats(__global uchar *row, int x, int order, int type)
{
    float values[4] = {0.0f};
    uint channels = __channels_of(order);
    for (int i = 0; channels >> 4 * i != 0; i++) {
        float value = __load_float_channel(row, __first_channel(channels, x) + i, type);
        values[i] = order == CLK_sRGBA && i < 3 ? __from_srgb(value) : value;
    }
    return __color_of(values, channels);
}

__outline
int4 __any_texel_integers(__global uchar *row, int x, int order, int type)
{
    int values[4] = {0};
    uint channels = __channels_of(order);
    for (int i = 0; channels >> 4 * i != 0; i++) {
        values[i] = __load_integer_channel(row, __first_channel(channels, x) + i, type);
    }
    return __color_of(values, channels);
}

__for(S: float int) __outline
void __any_texel_store(__global uchar *row, int x, int order, int type, __vector(S, 4) color)
{
    S values[4];
    uint channels = __channels_of(order);
    __repeat (I, 4) {
        values[I] = __channel_from(color, channels >> 4 * I);
    }
    for (int i = 0; channels >> 4 * i != 0; i++) {
        S value = values[i];
        __if (__is_float(S)) {
            value = order == CLK_sRGBA && i < 3 ? __to_srgb(value) : value;
        }
        __store_channel(row, __first_channel(channels, x) + i, type, value);
    }
}

/* One texel, with the commonest formats inline. */

float4 __load_floats(__global uchar *row, int x, int order, int type)
{
    float4 color = (float4)(0.0f, 0.0f, 0.0f, 1.0f);
    if (order == CLK_RGBA && type == CLK_FLOAT) {
        __repeat (I, 4) {
            color[I] = __maybe_flushed(((__global float *)row + 4 * (long)x)[I], FLT_MIN);
        }
    } else if (order == CLK_R && type == CLK_FLOAT) {
        color.x = __maybe_flushed(((__global float *)row)[x], FLT_MIN);
    } else if (order == CLK_RGBA && type == CLK_UNORM_INT8) {
        __repeat (I, 4) {
            color[I] = __from_normalized((row + 4 * (long)x)[I], 255.0f);
        }
    } else {
        color = __any_texel_floats(row, x, order, type);
    }
    return color;
}

void __store_floats(__global uchar *row, int x, int order, int type, float4 color)
{
    if (order == CLK_RGBA && type == CLK_FLOAT) {
        __repeat (I, 4) {
            ((__global float *)row + 4 * (long)x)[I] = __maybe_flushed(color[I], FLT_MIN);
        }
    } else if (order == CLK_R && type == CLK_FLOAT) {
        ((__global float *)row)[x] = __maybe_flushed(color.x, FLT_MIN);
    } else if (order == CLK_RGBA && type == CLK_UNORM_INT8) {
        __repeat (I, 4) {
            (row + 4 * (long)x)[I] = (uchar)__to_normalized(color[I], 0.0f, 255.0f);
        }
    } else {
        __any_texel_store(row, x, order, type, color);
    }
}

#endif
