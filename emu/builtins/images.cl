/* Image functions: queries, addressing and filtering, by the formulas of the specification's "Image
 * Addressing and Filtering". texels.cl converts the texels.
 *
 * Coordinates of every kind of image become (x, y, z, layer), with 0 for what it lacks. Whatever a
 * kernel passes, only memory inside the image is touched. */

#if HAS_FEATURE(__opencl_c_read_write_images)
#define READ_WRITE_IMAGES __read_write
#else
#define READ_WRITE_IMAGES
#endif
#define READABLE_IMAGES __read_only READ_WRITE_IMAGES
#define WRITABLE_IMAGES __write_only READ_WRITE_IMAGES

#ifdef __IMAGE_SUPPORT__

#define ANY_ACCESS __read_only WRITABLE_IMAGES
#define IMAGE_KINDS image1d_t image1d_buffer_t image1d_array_t image2d_t image2d_array_t image3d_t
#define ANY_IMAGE Q: ANY_ACCESS, K: IMAGE_KINDS

#define ADDRESS_MODE(sampler) ((sampler) & 0xe)
#define NO_SAMPLER (CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST)

/* Queries. */

__for(ANY_IMAGE) __op(image_data) __global uchar *__image_data(Q K image);
__for(ANY_IMAGE) __op(image_info, "height") int __image_height(Q K image);
__for(ANY_IMAGE) __op(image_info, "depth") int __image_depth(Q K image);
__for(ANY_IMAGE) __op(image_info, "layers") int __image_layers(Q K image);
__for(ANY_IMAGE) __op(image_info, "row_pitch") long __image_row_pitch(Q K image);
__for(ANY_IMAGE) __op(image_info, "slice_pitch") long __image_slice_pitch(Q K image);
__for(ANY_IMAGE) __op(image_info, "width") int get_image_width(Q K image);
__for(ANY_IMAGE) __op(image_info, "channel_order") int get_image_channel_order(Q K image);
__for(ANY_IMAGE) __op(image_info, "channel_type") int get_image_channel_data_type(Q K image);

__for(Q: ANY_ACCESS, K: image2d_t image2d_array_t image3d_t)
__op(image_info, "height") int get_image_height(Q K image);

__for(Q: ANY_ACCESS) __op(image_info, "depth") int get_image_depth(Q image3d_t image);

__for(Q: ANY_ACCESS, K: image1d_array_t image2d_array_t)
size_t get_image_array_size(Q K image)
{
    return __image_layers(image);
}

__for(Q: ANY_ACCESS, K: image2d_t image2d_array_t)
int2 get_image_dim(Q K image)
{
    return (int2)(get_image_width(image), get_image_height(image));
}

__for(Q: ANY_ACCESS)
int4 get_image_dim(Q image3d_t image)
{
    return (int4)(get_image_width(image), get_image_height(image), get_image_depth(image), 0);
}

__for(ANY_IMAGE)
int4 __image_extent(Q K image)
{
    return (int4)(get_image_width(image), __image_height(image), __image_depth(image),
                  __image_layers(image));
}

__for(ANY_IMAGE)
__global uchar *__image_row(Q K image, int4 at)
{
    long slices = (long)(at.z + at.w) * __image_slice_pitch(image);
    return __image_data(image) + (slices + (long)at.y * __image_row_pitch(image));
}

/* What the specification leaves undefined. */

DECLARE_OUT_OF_BOUNDS_IF(__read_outside, float4 int4,
                         "an image is read out of bounds, with no sampler or with CLK_ADDRESS_NONE")
DECLARE_OUT_OF_BOUNDS_IF(__write_outside, int, "an image is written out of bounds")
DECLARE_UNDEFINED_IF(__wrong_channel_type, float4 int4 int,
                     "an image function does not suit the image's channel type")
DECLARE_UNDEFINED_IF(__wrong_sampler, float4 int4,
                     "a sampler does not suit the read: integer coordinates must be unnormalized "
                     "and unfiltered, integer texels unfiltered, and repeating ones normalized")
DECLARE_UNDEFINED_IF(__not_finite, float4 int4,
                     "an image coordinate, or a texel that is filtered, is infinite or a NaN")

bool __is_nonfinite(float x)
{
    return !(__fabs(x) <= FLT_MAX);
}

/* Addressing. */

bool __is_outside(int4 at, int4 extent)
{
    return ((uint)at.x >= (uint)extent.x) | ((uint)at.y >= (uint)extent.y) |
           ((uint)at.z >= (uint)extent.z);
}

/* The texel that stands for `at`, which a repeating mode has left at most one step outside. */
int4 __address(int4 at, int4 extent, int sampler)
{
    if (ADDRESS_MODE(sampler) == CLK_ADDRESS_REPEAT) {
        __repeat (I, 3) {
            at[I] += at[I] < 0 ? extent[I] : at[I] >= extent[I] ? -extent[I] : 0;
        }
    }
    return __min(__max(at, (int4)0), extent - 1);
}

/* A coordinate in texels. Only unnormalized ones have a prescribed precision: `slack` is what a
 * device may lose besides rounding errors. */
float __unnormalize(float s, int size, int sampler, float slack)
{
    if (!(sampler & CLK_NORMALIZED_COORDS_TRUE)) {
        return s;
    }
    float error = slack + 0x1p-21f * (float)size * __fmax(__fabs(s), 1.0f);
    if (ADDRESS_MODE(sampler) == CLK_ADDRESS_REPEAT) {
        s -= __floor(s);
    } else if (ADDRESS_MODE(sampler) == CLK_ADDRESS_MIRRORED_REPEAT) {
        s = __fabs(s - 2.0f * __rint(0.5f * s));
    }
    return __abs_error(s * (float)size, error);
}

/* An index from a whole number. One that is far outside stays outside, and so does the next. */
int __texel_index(float whole)
{
    return __to_int(__fmin(__fmax(whole, -2.0f), 0x1.fffffep30f));
}

/* A tie goes to the even layer, but to the higher one on some devices. */
int __layer_index(float w)
{
    return __texel_index(__either(__rint(w), __floor(w + 0.5f)));
}

/* Graphics hardware holds a coordinate with eight bits after the point. */
#define SUBTEXEL 0x1p-8f

int4 __nearest_texel(float4 coord, int4 extent, int axes, int sampler)
{
    int4 at = (int4)(0, 0, 0, __layer_index(coord.w));
    __repeat (I, 3) {
        if (I < axes) {
            at[I] = __texel_index(__floor(__unnormalize(coord[I], extent[I], sampler, SUBTEXEL)));
        }
    }
    return at;
}

/* Reading. */

/* `texel`, or the border colour where that takes its place. */
__for(T: float4 int4)
T __or_border(T texel, bool outside, int order, int sampler)
{
    if (ADDRESS_MODE(sampler) == CLK_ADDRESS_CLAMP) {
        bool opaque = order == CLK_R || order == CLK_RG || order == CLK_LUMINANCE;
        __repeat (I, 4) {
            texel[I] = outside ? (__scalar(T))(I == 3 && opaque) : texel[I];
        }
    }
    return texel;
}

/* Defines the texel at `at` as a T, whatever the sampler's coordinates and filter. */
#define DEFINE_FETCH(name, T, load)                                                                \
    __for(Q: READABLE_IMAGES, K: IMAGE_KINDS)                                                      \
    T name(Q K image, int4 at, int sampler)                                                        \
    {                                                                                              \
        int order = get_image_channel_order(image);                                                \
        int4 extent = __image_extent(image), inside = __address(at, extent, sampler);              \
        T texel = load(__image_row(image, inside), inside.x, order,                                \
                       get_image_channel_data_type(image));                                        \
        return __or_border(texel, __is_outside(at, extent), order, sampler);                       \
    }

DEFINE_FETCH(__fetch_floats, float4, __load_floats)
DEFINE_FETCH(__fetch_integers, int4, __any_texel_integers)

bool __is_unaddressed(int4 at, int4 extent, int sampler)
{
    return (ADDRESS_MODE(sampler) == CLK_ADDRESS_NONE) & __is_outside(at, extent);
}

/* Hardware filters a channel at about the precision that it is stored with. */
float4 __filter_rounding(float4 largest, int type)
{
    if (type == CLK_FLOAT || type == CLK_HALF_FLOAT) {
        return largest * (type == CLK_FLOAT ? 0x1p-20f : 0x1p-10f);
    }
    return type == CLK_UNORM_INT8 || type == CLK_SNORM_INT8 ? 0x1p-7f : 0x1p-14f;
}

/* The sum over the corners of the cell around `coord`. No precision is prescribed, so we allow what
 * a weight of eight bits on each axis can do, and a few roundings. */
__for(K: IMAGE_KINDS)
float4 __filter(__read_only K image, float4 coord, int axes, int sampler)
{
    int4 extent = __image_extent(image), first = (int4)(0, 0, 0, __layer_index(coord.w));
    float4 fraction = 0.0f;
    __repeat (I, 3) {
        if (I < axes) {
            float u = __unnormalize(coord[I], extent[I], sampler, 0.0f) - 0.5f;
            first[I] = __texel_index(__floor(u));
            fraction[I] = u - __floor(u);
        }
    }
    float4 sum = 0.0f, lowest = FLT_MAX, highest = -FLT_MAX;
    bool unaddressed = false;
    for (int corner = 0; corner < 1 << axes; corner++) {
        int4 at = first;
        float weight = 1.0f;
        __repeat (I, 3) {
            int far = (corner >> I) & 1;
            at[I] += far;
            weight *= far ? fraction[I] : 1.0f - fraction[I];
        }
        float4 texel = __fetch_floats(image, at, sampler);
        sum += weight * texel;
        lowest = __fmin(lowest, texel);
        highest = __fmax(highest, texel);
        unaddressed |= (weight != 0.0f) & __is_unaddressed(at, extent, sampler);
    }
    float4 error = (highest - lowest) * (SUBTEXEL * axes) +
                   __filter_rounding(__fmax(-lowest, highest), get_image_channel_data_type(image));
    bool nonfinite = __is_nonfinite(sum.x) | __is_nonfinite(sum.y) | __is_nonfinite(sum.z) |
                     __is_nonfinite(sum.w);
    return __read_outside(__not_finite(__abs_error(sum, error), nonfinite), unaddressed);
}

__for(T: float4 int4)
T __with_integer_coordinates(T color, int4 at, int4 extent, int sampler)
{
    bool wrong = (sampler & (CLK_NORMALIZED_COORDS_TRUE | CLK_FILTER_LINEAR)) != 0 ||
                 ADDRESS_MODE(sampler) >= CLK_ADDRESS_REPEAT;
    return __wrong_sampler(__read_outside(color, __is_unaddressed(at, extent, sampler)), wrong);
}

__for(T: float4 int4)
T __with_float_coordinates(T color, float4 coord, int sampler)
{
    bool repeats = ADDRESS_MODE(sampler) >= CLK_ADDRESS_REPEAT;
    bool wrong = (repeats && !(sampler & CLK_NORMALIZED_COORDS_TRUE)) ||
                 (!__is_float(T) && (sampler & CLK_FILTER_LINEAR));
    bool nonfinite = __is_nonfinite(coord.x) | __is_nonfinite(coord.y) | __is_nonfinite(coord.z) |
                     __is_nonfinite(coord.w);
    return __wrong_sampler(__not_finite(color, nonfinite), wrong);
}

/* Defines both reads of T, for integer and for float coordinates. */
#define DEFINE_SAMPLE(name, T, fetch)                                                              \
    __for(Q: READABLE_IMAGES, K: IMAGE_KINDS)                                                      \
    T name(Q K image, int4 at, int axes, int sampler)                                              \
    {                                                                                              \
        T color = fetch(image, at, sampler);                                                       \
        return __with_integer_coordinates(color, at, __image_extent(image), sampler);              \
    }                                                                                              \
    __for(K: IMAGE_KINDS)                                                                          \
    T name(__read_only K image, float4 coord, int axes, int sampler)                               \
    {                                                                                              \
        __if (__is_float(T)) {                                                                     \
            if (sampler & CLK_FILTER_LINEAR) {                                                     \
                T filtered = __filter(image, coord, axes, sampler);                                \
                return __with_float_coordinates(filtered, coord, sampler);                         \
            }                                                                                      \
        }                                                                                          \
        int4 extent = __image_extent(image), at = __nearest_texel(coord, extent, axes, sampler);   \
        T color = __read_outside(fetch(image, at, sampler), __is_unaddressed(at, extent, sampler));\
        return __with_float_coordinates(color, coord, sampler);                                    \
    }

DEFINE_SAMPLE(__sample_floats, float4, __fetch_floats)
DEFINE_SAMPLE(__sample_integers, int4, __fetch_integers)

/* Writing. */

/* The notes stand on a branch's condition, since a wrong write has no value to carry them. */
__for(Q: WRITABLE_IMAGES, K: IMAGE_KINDS, T: float4 int4)
void __write_texel(Q K image, int4 at, T color, bool suits_type)
{
    int4 extent = __image_extent(image);
    bool outside = __is_outside(at, extent) | ((uint)at.w >= (uint)extent.w);
    if (__wrong_channel_type(__write_outside((int)!outside, outside), !suits_type)) {
        int order = get_image_channel_order(image), type = get_image_channel_data_type(image);
        __if (__is_float(T)) {
            __store_floats(__image_row(image, at), at.x, order, type, color);
        } else {
            __any_texel_store(__image_row(image, at), at.x, order, type, color);
        }
    }
}

/* The functions that kernels call. */

bool __is_float_type(int type)
{
    return !__is_signed_type(type) && !__is_unsigned_type(type);
}

/* A kind of image that has `axes` axes, and coordinates `c` of N components that are given as
 * (x, y, z, layer) by the remaining arguments. */
#define DEFINE_COORDINATES(K, N, axes, ...)                                                        \
    __for(Q: ANY_ACCESS, S: int float)                                                             \
    __vector(S, 4) __coordinates(Q K image, __vector(S, N) c)                                      \
    {                                                                                              \
        return (__vector(S, 4))(__VA_ARGS__);                                                      \
    }                                                                                              \
    __for(Q: ANY_ACCESS)                                                                           \
    int __image_axes(Q K image)                                                                    \
    {                                                                                              \
        return axes;                                                                               \
    }

DEFINE_COORDINATES(image1d_t, 1, 1, c, 0, 0, 0)
DEFINE_COORDINATES(image1d_buffer_t, 1, 1, c, 0, 0, 0)
DEFINE_COORDINATES(image1d_array_t, 2, 1, c.x, 0, 0, c.y)
DEFINE_COORDINATES(image2d_t, 2, 2, c.x, c.y, 0, 0)
DEFINE_COORDINATES(image2d_array_t, 4, 2, c.x, c.y, 0, c.z)
DEFINE_COORDINATES(image3d_t, 4, 3, c.x, c.y, c.z, 0)

#if __OPENCL_C_VERSION__ == 200 || defined(cl_khr_3d_image_writes) ||                              \
    defined(__opencl_c_3d_image_writes)
#define WRITABLE_3D image3d_t
#else
#define WRITABLE_3D
#endif

/* The functions on colours of type T, which are worked on as INNER, for coordinates of N
 * components. The three lists are the kinds that are sampled, read and written. */
#define DEFINE_ACCESS(suffix, T, INNER, sample, suits, N, sampled, read, written)                  \
    __for(K: sampled, S: int float)                                                                \
    T read_image##suffix(__read_only K image, sampler_t sampler, __vector(S, N) coord)             \
    {                                                                                              \
        INNER color = sample(image, __coordinates(image, coord), __image_axes(image),              \
                             __as(int, sampler));                                                  \
        bool wrong = !suits(get_image_channel_data_type(image));                                   \
        return __convert(T, __wrong_channel_type(color, wrong));                                   \
    }                                                                                              \
    __for(Q: READABLE_IMAGES, K: read)                                                             \
    T read_image##suffix(Q K image, __vector(int, N) coord)                                        \
    {                                                                                              \
        INNER color = sample(image, __coordinates(image, coord), __image_axes(image), NO_SAMPLER); \
        bool wrong = !suits(get_image_channel_data_type(image));                                   \
        return __convert(T, __wrong_channel_type(color, wrong));                                   \
    }                                                                                              \
    __for(Q: WRITABLE_IMAGES, K: written)                                                          \
    void write_image##suffix(Q K image, __vector(int, N) coord, T color)                           \
    {                                                                                              \
        __write_texel(image, __coordinates(image, coord), __convert(INNER, color),                 \
                      suits(get_image_channel_data_type(image)));                                  \
    }

#define DEFINE_IMAGE_FUNCTIONS(suffix, T, INNER, sample, suits)                                    \
    DEFINE_ACCESS(suffix, T, INNER, sample, suits, 1, image1d_t, image1d_t image1d_buffer_t,       \
                  image1d_t image1d_buffer_t)                                                      \
    DEFINE_ACCESS(suffix, T, INNER, sample, suits, 2, image2d_t image1d_array_t,                   \
                  image2d_t image1d_array_t, image2d_t image1d_array_t)                            \
    DEFINE_ACCESS(suffix, T, INNER, sample, suits, 4, image2d_array_t image3d_t,                   \
                  image2d_array_t image3d_t, image2d_array_t WRITABLE_3D)

DEFINE_IMAGE_FUNCTIONS(f, float4, float4, __sample_floats, __is_float_type)
DEFINE_IMAGE_FUNCTIONS(i, int4, int4, __sample_integers, __is_signed_type)
DEFINE_IMAGE_FUNCTIONS(ui, uint4, int4, __sample_integers, __is_unsigned_type)
#ifdef cl_khr_fp16
DEFINE_IMAGE_FUNCTIONS(h, half4, float4, __sample_floats, __is_float_type)
#endif

#endif
