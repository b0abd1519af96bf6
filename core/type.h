/* Data types with their layout, and kernels' signatures, as a host sees them. */
#ifndef TWIN_CORE_TYPE_H
#define TWIN_CORE_TYPE_H

#include "core/status.h"

#include <stdbool.h>

typedef enum twin_scalar {
    TWIN_SCALAR_BOOL,
    TWIN_SCALAR_CHAR,
    TWIN_SCALAR_UCHAR,
    TWIN_SCALAR_SHORT,
    TWIN_SCALAR_USHORT,
    TWIN_SCALAR_INT,
    TWIN_SCALAR_UINT,
    TWIN_SCALAR_LONG,
    TWIN_SCALAR_ULONG,
    TWIN_SCALAR_HALF,
    TWIN_SCALAR_FLOAT,
    TWIN_SCALAR_DOUBLE,
    TWIN_SCALAR_COUNT
} twin_scalar;

typedef struct twin_scalar_info {
    const char *name;
    unsigned size;
    bool is_float, is_signed;
} twin_scalar_info;

extern const twin_scalar_info twin_scalars[TWIN_SCALAR_COUNT];

/* The distance from 1 to the next float of a type; 0 for an integer type. */
static inline double twin_scalar_epsilon(twin_scalar type)
{
    return type == TWIN_SCALAR_HALF     ? 0x1p-10
           : type == TWIN_SCALAR_FLOAT  ? 0x1p-23
           : type == TWIN_SCALAR_DOUBLE ? 0x1p-52
                                        : 0;
}

typedef enum twin_space {
    TWIN_SPACE_PRIVATE,
    TWIN_SPACE_GLOBAL,
    TWIN_SPACE_CONSTANT,
    TWIN_SPACE_LOCAL,
    TWIN_SPACE_GENERIC
} twin_space;

const char *twin_space_name(twin_space space);

/* A place in the user's source. Lines and columns count from 1; line 0 is no place. */
typedef struct twin_place {
    const char *file;
    uint32_t line, column;
} twin_place;

typedef enum twin_layout_kind {
    TWIN_LAYOUT_VOID,   /* also a struct that is never defined */
    TWIN_LAYOUT_SCALAR, /* also an enum or an atomic type */
    TWIN_LAYOUT_VECTOR,
    TWIN_LAYOUT_ARRAY,
    TWIN_LAYOUT_STRUCT,
    TWIN_LAYOUT_UNION,
    TWIN_LAYOUT_POINTER /* inside a struct; `scalar` is the unsigned type of its width */
} twin_layout_kind;

typedef struct twin_layout twin_layout;

typedef struct twin_field {
    const char *name; /* "" for an anonymous struct or union */
    const twin_layout *layout;
    uint64_t offset;
    twin_place place;
} twin_field;

/* A type as one target lays it out. */
struct twin_layout {
    twin_layout_kind kind;
    const char *name; /* as OpenCL C spells it: "float4", "Shape", "struct node" */
    uint64_t size, align;
    twin_scalar scalar;         /* of a scalar or a vector's components */
    bool address_sized;         /* size_t and its kin, pointers, and whatever holds one */
    uint64_t count;             /* components (3 for a 3-vector), elements or fields */
    const twin_layout *element; /* of an array */
    const twin_field *fields;
    twin_place place; /* of a struct's or union's definition */
};

typedef enum twin_param_kind {
    TWIN_PARAM_VALUE,
    TWIN_PARAM_BUFFER, /* a global or constant pointer */
    TWIN_PARAM_LOCAL,
    TWIN_PARAM_IMAGE,
    TWIN_PARAM_SAMPLER
} twin_param_kind;

typedef enum twin_access {
    TWIN_ACCESS_NONE,
    TWIN_ACCESS_READ,
    TWIN_ACCESS_WRITE,
    TWIN_ACCESS_READ_WRITE
} twin_access;

typedef struct twin_param {
    const char *name;
    twin_param_kind kind;
    const char *type_name;     /* as CL_KERNEL_ARG_TYPE_NAME gives it: "uint", "Shape*" */
    const twin_layout *layout; /* of the value, or of what is pointed to; else NULL */
    twin_space space;
    bool is_const, is_volatile, is_restrict;
    twin_image_kind image;
    twin_access access; /* an image's qualifier */
    twin_place place;
} twin_param;

typedef struct twin_signature {
    const char *name;
    const twin_param *params;
    size_t param_count;
    uint64_t required_local[3];  /* reqd_work_group_size, or zeros */
    uint32_t required_sub_group; /* intel_reqd_sub_group_size, or 0 */
    const char *attributes;      /* as CL_KERNEL_ATTRIBUTES gives them */
    twin_place place;
} twin_signature;

#endif
