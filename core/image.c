/* Image formats and layouts. emu/builtins/texels.cl is the kernels' side of the same formats. */
#include "core/image.h"

#include <CL/cl.h>
#include <CL/cl_half.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

/* The channel types that the specification lets an order have. */
typedef enum type_rule {
    ANY_TYPE,
    BYTES_ONLY,
    NO_INTEGERS,
    UNORM_INT8_ONLY
} type_rule;

typedef struct order_info {
    const char *name;
    uint32_t order;
    type_rule rule;
    const char *channels; /* in memory order, each as its index in (red, green, blue, alpha) */
} order_info;

static const order_info orders[] = {
    {"R", CL_R, ANY_TYPE, "0"},
    {"A", CL_A, ANY_TYPE, "3"},
    {"RG", CL_RG, ANY_TYPE, "01"},
    {"RA", CL_RA, ANY_TYPE, "03"},
    {"RGBA", CL_RGBA, ANY_TYPE, "0123"},
    {"BGRA", CL_BGRA, BYTES_ONLY, "2103"},
    {"ARGB", CL_ARGB, BYTES_ONLY, "3012"},
    {"INTENSITY", CL_INTENSITY, NO_INTEGERS, "0"},
    {"LUMINANCE", CL_LUMINANCE, NO_INTEGERS, "0"},
    {"sRGBA", CL_sRGBA, UNORM_INT8_ONLY, "0123"},
};

typedef struct type_info {
    const char *name;
    uint32_t type;
    twin_scalar scalar;
    bool is_integer;
} type_info;

static const type_info types[] = {
    {"SNORM_INT8", CL_SNORM_INT8, TWIN_SCALAR_CHAR, false},
    {"SNORM_INT16", CL_SNORM_INT16, TWIN_SCALAR_SHORT, false},
    {"UNORM_INT8", CL_UNORM_INT8, TWIN_SCALAR_UCHAR, false},
    {"UNORM_INT16", CL_UNORM_INT16, TWIN_SCALAR_USHORT, false},
    {"SIGNED_INT8", CL_SIGNED_INT8, TWIN_SCALAR_CHAR, true},
    {"SIGNED_INT16", CL_SIGNED_INT16, TWIN_SCALAR_SHORT, true},
    {"SIGNED_INT32", CL_SIGNED_INT32, TWIN_SCALAR_INT, true},
    {"UNSIGNED_INT8", CL_UNSIGNED_INT8, TWIN_SCALAR_UCHAR, true},
    {"UNSIGNED_INT16", CL_UNSIGNED_INT16, TWIN_SCALAR_USHORT, true},
    {"UNSIGNED_INT32", CL_UNSIGNED_INT32, TWIN_SCALAR_UINT, true},
    {"HALF_FLOAT", CL_HALF_FLOAT, TWIN_SCALAR_HALF, false},
    {"FLOAT", CL_FLOAT, TWIN_SCALAR_FLOAT, false},
};

_Static_assert(TWIN_COUNT(orders) * TWIN_COUNT(types) <= TWIN_IMAGE_MAX_FORMATS, "list too short");

const twin_image_kind_info twin_image_kinds[] = {
    [TWIN_IMAGE_1D] = {"image1d_t", CL_MEM_OBJECT_IMAGE1D, false, false, false},
    [TWIN_IMAGE_1D_BUFFER] = {"image1d_buffer_t", CL_MEM_OBJECT_IMAGE1D_BUFFER, false, false,
                              false},
    [TWIN_IMAGE_1D_ARRAY] = {"image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY, false, false, true},
    [TWIN_IMAGE_2D] = {"image2d_t", CL_MEM_OBJECT_IMAGE2D, true, false, false},
    [TWIN_IMAGE_2D_ARRAY] = {"image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY, true, false, true},
    [TWIN_IMAGE_3D] = {"image3d_t", CL_MEM_OBJECT_IMAGE3D, true, true, false},
};

/* Formats. */

static const order_info *order_of(uint32_t order)
{
    for (size_t i = 0; i < TWIN_COUNT(orders); i++) {
        if (orders[i].order == order) {
            return &orders[i];
        }
    }
    return NULL;
}

static const type_info *type_of(uint32_t type)
{
    for (size_t i = 0; i < TWIN_COUNT(types); i++) {
        if (types[i].type == type) {
            return &types[i];
        }
    }
    return NULL;
}

unsigned twin_image_texel_bytes(uint32_t order, uint32_t type)
{
    const order_info *channels = order_of(order);
    const type_info *channel = type_of(type);
    if (!channels || !channel) {
        return 0;
    }
    const unsigned size = twin_scalars[channel->scalar].size;
    const bool is_refused = (channels->rule == BYTES_ONLY && size != 1) ||
                            (channels->rule == NO_INTEGERS && channel->is_integer) ||
                            (channels->rule == UNORM_INT8_ONLY && type != CL_UNORM_INT8);
    return is_refused ? 0 : twin_image_channel_count(order) * size;
}

size_t twin_image_formats(twin_image_format out[TWIN_IMAGE_MAX_FORMATS])
{
    size_t count = 0;
    for (size_t o = 0; o < TWIN_COUNT(orders); o++) {
        for (size_t t = 0; t < TWIN_COUNT(types); t++) {
            if (twin_image_texel_bytes(orders[o].order, types[t].type)) {
                out[count++] = (twin_image_format){orders[o].order, types[t].type};
            }
        }
    }
    return count;
}

unsigned twin_image_channel_count(uint32_t order)
{
    const order_info *info = order_of(order);
    return info ? (unsigned)strlen(info->channels) : 0;
}

twin_scalar twin_image_channel_scalar(uint32_t type)
{
    const type_info *info = type_of(type);
    return info ? info->scalar : TWIN_SCALAR_COUNT;
}

/* Names. */

const char *twin_image_order_name(uint32_t order)
{
    const order_info *info = order_of(order);
    return info ? info->name : NULL;
}

const char *twin_image_type_name(uint32_t type)
{
    const type_info *info = type_of(type);
    return info ? info->name : NULL;
}

const char *twin_image_kind_name(twin_image_kind kind)
{
    return (size_t)kind < TWIN_COUNT(twin_image_kinds) ? twin_image_kinds[kind].name : NULL;
}

bool twin_image_order_find(const char *name, uint32_t *out)
{
    for (size_t i = 0; i < TWIN_COUNT(orders); i++) {
        if (strcasecmp(orders[i].name, name) == 0) {
            *out = orders[i].order;
            return true;
        }
    }
    return false;
}

bool twin_image_type_find(const char *name, uint32_t *out)
{
    for (size_t i = 0; i < TWIN_COUNT(types); i++) {
        if (strcasecmp(types[i].name, name) == 0) {
            *out = types[i].type;
            return true;
        }
    }
    return false;
}

/* Layouts. */

twin_image_kind twin_image_kind_of(uint32_t object_type)
{
    twin_image_kind kind = TWIN_IMAGE_3D;
    while (kind != TWIN_IMAGE_NONE && twin_image_kinds[kind].object_type != object_type) {
        kind--;
    }
    return kind;
}

twin_image_layout twin_image_layout_of(const cl_image_format *format, const cl_image_desc *desc)
{
    const twin_image_kind kind = twin_image_kind_of(desc->image_type);
    const twin_image_kind_info *info = &twin_image_kinds[kind];
    return (twin_image_layout){.kind = kind,
                               .channel_order = format->image_channel_order,
                               .channel_type = format->image_channel_data_type,
                               .width = desc->image_width,
                               .height = info->has_height ? desc->image_height : 1,
                               .depth = info->has_depth ? desc->image_depth : 1,
                               .layers = info->has_layers ? desc->image_array_size : 1};
}

void twin_image_region(const twin_image_layout *image, size_t region[3])
{
    bool is_row_array = image->kind == TWIN_IMAGE_1D_ARRAY;
    region[0] = image->width;
    region[1] = is_row_array ? image->layers : image->height;
    region[2] = is_row_array ? 1 : image->depth * image->layers;
}

unsigned twin_image_axes(twin_image_layout *image, uint64_t *axes[3])
{
    const twin_image_kind_info *kind = &twin_image_kinds[image->kind];
    axes[0] = &image->width;
    axes[1] = kind->has_height ? &image->height : &image->layers;
    axes[2] = kind->has_depth ? &image->depth : &image->layers;
    return 1U + kind->has_height + kind->has_depth + kind->has_layers;
}

static twin_status check_size(const char *kind, const char *name, uint64_t size, bool present)
{
    if (!present && size != 1) {
        return twin_fail(TWIN_ERR_ARGUMENT, "an %s has no %s, but %" PRIu64 " is given", kind, name,
                         size);
    }
    if (size == 0 || size > INT32_MAX) {
        return twin_fail(TWIN_ERR_ARGUMENT, "an image's %s is %" PRIu64 ", not from 1 to %d", name,
                         size, INT32_MAX);
    }
    return TWIN_OK;
}

static twin_status check_shape(const twin_image_layout *layout)
{
    if (!twin_image_kind_name(layout->kind)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "%d is not a kind of image", (int)layout->kind);
    }
    const twin_image_kind_info *kind = &twin_image_kinds[layout->kind];
    const bool is_valid =
        check_size(kind->name, "width", layout->width, true) == TWIN_OK &&
        check_size(kind->name, "height", layout->height, kind->has_height) == TWIN_OK &&
        check_size(kind->name, "depth", layout->depth, kind->has_depth) == TWIN_OK &&
        check_size(kind->name, "number of layers", layout->layers, kind->has_layers) == TWIN_OK;
    return is_valid ? TWIN_OK : TWIN_ERR_ARGUMENT;
}

/* Checks that `*pitch` spans `count` parts of `part` bytes; if it is 0, it may be made to. */
static twin_status fit_pitch(const char *name, uint64_t *pitch, uint64_t count, uint64_t part,
                             unsigned texel, bool may_choose)
{
    uint64_t tight;
    if (__builtin_mul_overflow(count, part, &tight)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "an image's %s does not fit in 64 bits", name);
    }
    if (*pitch == 0 && may_choose) {
        *pitch = tight;
    }
    if (*pitch < tight || *pitch % texel != 0) {
        return twin_fail(TWIN_ERR_ARGUMENT,
                         "an image's %s is %" PRIu64 ", but must be at least %" PRIu64
                         " and a multiple of its texels' %u bytes",
                         name, *pitch, tight, texel);
    }
    return TWIN_OK;
}

static twin_status measure(twin_image_layout *layout, bool may_choose, uint64_t *bytes)
{
    unsigned texel = twin_image_texel_bytes(layout->channel_order, layout->channel_type);
    if (texel == 0) {
        const char *order = twin_image_order_name(layout->channel_order);
        const char *type = twin_image_type_name(layout->channel_type);
        return twin_fail(TWIN_ERR_UNSUPPORTED,
                         "images of channel order 0x%X (%s) and type 0x%X (%s) are not supported",
                         layout->channel_order, order ? order : "unknown", layout->channel_type,
                         type ? type : "unknown");
    }
    twin_status status = check_shape(layout);
    if (status == TWIN_OK) {
        status =
            fit_pitch("row pitch", &layout->row_pitch, layout->width, texel, texel, may_choose);
    }
    if (status == TWIN_OK) {
        status = fit_pitch("slice pitch", &layout->slice_pitch, layout->height, layout->row_pitch,
                           texel, may_choose);
    }
    if (status != TWIN_OK) {
        return status;
    }
    uint64_t slices = layout->depth * layout->layers;
    int64_t whole;
    if (__builtin_mul_overflow(slices, layout->slice_pitch, &whole)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "an image's size in bytes does not fit in 63 bits");
    }
    if (bytes) {
        *bytes = (slices - 1) * layout->slice_pitch + (layout->height - 1) * layout->row_pitch +
                 layout->width * texel;
    }
    return TWIN_OK;
}

twin_status twin_image_layout_check(const twin_image_layout *layout, uint64_t *bytes)
{
    twin_image_layout copy = *layout;
    return measure(&copy, false, bytes);
}

twin_status twin_image_layout_complete(twin_image_layout *layout, uint64_t *bytes)
{
    if (twin_image_kind_name(layout->kind)) {
        const twin_image_kind_info *kind = &twin_image_kinds[layout->kind];
        layout->height += layout->height == 0 && !kind->has_height;
        layout->depth += layout->depth == 0 && !kind->has_depth;
        layout->layers += layout->layers == 0 && !kind->has_layers;
    }
    return measure(layout, true, bytes);
}

/* Packing, by the conversion rules of the specification's "Image Addressing and Filtering". */

static float linear_to_srgb(float c)
{
    return c < 0.0031308f ? 12.92f * c : 1.055f * powf(c, 1.0f / 2.4f) - 0.055f;
}

/* The stored bits of one channel, from the four bytes of a colour's component. */
static uint32_t encode(const type_info *type, uint32_t component, bool srgb)
{
    const twin_scalar_info *stored = &twin_scalars[type->scalar];
    double high = ldexp(1.0, (int)(8 * stored->size) - stored->is_signed) - 1.0;
    double low = stored->is_signed ? -high - 1.0 : 0.0;
    float real;
    memcpy(&real, &component, sizeof real);
    if (stored->is_float) {
        return type->scalar == TWIN_SCALAR_HALF ? cl_half_from_float(real, CL_HALF_RTE) : component;
    }
    double value;
    if (type->is_integer) {
        value = stored->is_signed ? (double)(int32_t)component : (double)component;
    } else {
        value = isnan(real) ? 0.0f : rintf((srgb ? linear_to_srgb(real) : real) * (float)high);
    }
    return (uint32_t)(int64_t)fmin(fmax(value, low), high);
}

void twin_image_pack(uint32_t order, uint32_t type, const void *color, void *texel)
{
    enum {
        ALPHA = 3
    };
    const type_info *channel = type_of(type);
    size_t size = twin_scalars[channel->scalar].size;
    uint32_t components[4];
    memcpy(components, color, sizeof components);
    uint8_t *out = texel;
    for (const char *next = order_of(order)->channels; *next; next++, out += size) {
        int index = *next - '0';
        uint32_t bits = encode(channel, components[index], order == CL_sRGBA && index != ALPHA);
        memcpy(out, &bits, size); /* every host that we run on is little-endian */
    }
}

const char *const twin_sampler_address_names[] = {"none", "clamp_to_edge", "clamp", "repeat",
                                                  "mirrored_repeat"};

uint32_t twin_sampler_bits(bool normalized, uint32_t addressing, uint32_t filter)
{
    /* In the order of CL_ADDRESS_NONE and the values that follow it. */
    static const uint32_t modes[] = {TWIN_SAMPLER_ADDRESS_NONE, TWIN_SAMPLER_CLAMP_TO_EDGE,
                                     TWIN_SAMPLER_CLAMP, TWIN_SAMPLER_REPEAT,
                                     TWIN_SAMPLER_MIRRORED_REPEAT};
    uint32_t mode = addressing - CL_ADDRESS_NONE;
    return (mode < TWIN_COUNT(modes) ? modes[mode] : TWIN_SAMPLER_ADDRESS_NONE) |
           (normalized ? TWIN_SAMPLER_NORMALIZED : TWIN_SAMPLER_UNNORMALIZED) |
           (filter == CL_FILTER_LINEAR ? TWIN_SAMPLER_LINEAR : TWIN_SAMPLER_NEAREST);
}
