/* Images as the host sees them: the formats that the twin supports, and their layout in memory. */
#ifndef TWIN_CORE_IMAGE_H
#define TWIN_CORE_IMAGE_H

#include "core/type.h"

enum {
    TWIN_IMAGE_MAX_FORMATS = 128,
    TWIN_IMAGE_MAX_TEXEL_BYTES = 16
};

/* Both are OpenCL's numbers, laid out as cl_image_format. */
typedef struct twin_image_format {
    uint32_t channel_order, channel_type;
} twin_image_format;

/* Lists every supported format, and returns how many there are. */
size_t twin_image_formats(twin_image_format out[TWIN_IMAGE_MAX_FORMATS]);

/* Each is 0 for what is not supported. */
unsigned twin_image_channel_count(uint32_t order);
unsigned twin_image_texel_bytes(uint32_t order, uint32_t type);

/* How one channel is stored: UCHAR for CL_UNORM_INT8. TWIN_SCALAR_COUNT if it is not supported. */
twin_scalar twin_image_channel_scalar(uint32_t type);

typedef struct twin_image_kind_info {
    const char *name;
    uint32_t object_type; /* its cl_mem_object_type */
    bool has_height, has_depth, has_layers;
} twin_image_kind_info;

extern const twin_image_kind_info twin_image_kinds[TWIN_IMAGE_3D + 1];

/* TWIN_IMAGE_NONE for a cl_mem_object_type that is not an image's. */
twin_image_kind twin_image_kind_of(uint32_t object_type);

/* With a size of 1 in each dimension that the kind lacks, and pitches of 0. Nothing is checked. */
struct _cl_image_format;
struct _cl_image_desc;
twin_image_layout twin_image_layout_of(const struct _cl_image_format *format,
                                       const struct _cl_image_desc *desc);

/* An image's size, as OpenCL's commands take it. */
void twin_image_region(const twin_image_layout *image, size_t region[3]);

/* Those of an image's sizes that its kind has, from the width outwards. Gives how many. */
unsigned twin_image_axes(twin_image_layout *image, uint64_t *axes[3]);

/* Names are OpenCL's without "CL_" ("RGBA", "UNORM_INT8"), and for a kind its type in OpenCL C
 * ("image2d_t"). What is not supported has the name NULL. Finding ignores case. */
const char *twin_image_order_name(uint32_t order);
const char *twin_image_type_name(uint32_t type);
const char *twin_image_kind_name(twin_image_kind kind);
bool twin_image_order_find(const char *name, uint32_t *out);
bool twin_image_type_find(const char *name, uint32_t *out);

/* "none", "clamp_to_edge"...: that of a mode is at its value over TWIN_SAMPLER_CLAMP_TO_EDGE. */
extern const char *const twin_sampler_address_names[5];

/* The TWIN_SAMPLER_ values for a sampler's properties, which are OpenCL's numbers. */
uint32_t twin_sampler_bits(bool normalized, uint32_t addressing, uint32_t filter);

/* Checks a layout and gives the bytes from its first texel to the end of its last; `bytes` may be
 * NULL. An unsupported format is TWIN_ERR_UNSUPPORTED, and all else TWIN_ERR_ARGUMENT. Each size
 * must fit an int, as a kernel's coordinates do. */
twin_status twin_image_layout_check(const twin_image_layout *layout, uint64_t *bytes);

/* The same, after making 1 of each size that is 0 and that the kind does not have, and giving each
 * pitch that is 0 its tightest value. */
twin_status twin_image_layout_complete(twin_image_layout *layout, uint64_t *bytes);

/* Stores a colour as write_image would, in twin_image_texel_bytes() bytes. `color` is red, green,
 * blue and alpha: four int32_t or uint32_t for an integer type, else four floats. The format must
 * be supported. */
void twin_image_pack(uint32_t order, uint32_t type, const void *color, void *texel);

#endif
