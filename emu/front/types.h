/* The types of OpenCL C, laid out for one target as Clang lays them out for SPIR. */
#ifndef TWIN_EMU_FRONT_TYPES_H
#define TWIN_EMU_FRONT_TYPES_H

#include "core/arena.h"
#include "core/map.h"
#include "core/type.h"

typedef enum twin_type_kind {
    TWIN_TYPE_VOID,
    TWIN_TYPE_SCALAR, /* also bool and enums */
    TWIN_TYPE_VECTOR,
    TWIN_TYPE_POINTER,
    TWIN_TYPE_ARRAY,
    TWIN_TYPE_RECORD, /* a struct or a union */
    TWIN_TYPE_FUNCTION,
    TWIN_TYPE_ATOMIC,  /* stored as `scalar`; only ever initialised and pointed to */
    TWIN_TYPE_IMAGE,   /* a pointer to the image's description */
    TWIN_TYPE_SAMPLER, /* held as `scalar`, which is uint */
    TWIN_TYPE_EVENT,   /* held as `scalar`, the unsigned type of an address */
    TWIN_TYPE_OPAQUE   /* a pipe, block, queue_t or the like: held as an event is */
} twin_type_kind;

enum {
    TWIN_CONST = 1,
    TWIN_VOLATILE = 2,
    TWIN_RESTRICT = 4
};

enum {
    TWIN_MAX_COMPONENTS = 16
};

typedef struct twin_type twin_type;

typedef struct twin_member {
    const char *name; /* "" for an anonymous struct or union */
    const twin_type *type;
    uint64_t offset;
    twin_place place;
} twin_member;

/* What all the types that name one struct, union or enum share. */
typedef struct twin_record_type {
    const char *tag;          /* NULL if it has none */
    const char *typedef_name; /* the first typedef of one without a tag */
    bool is_union, is_enum;
    bool begun, complete;                                   /* its definition */
    bool has_const_member, has_bool, has_size, has_pointer; /* at any depth */
    bool has_flexible_array;
    uint32_t depth;
    uint64_t size, align;
    twin_member *members;
    size_t member_count;
    twin_map member_paths;    /* the parser's index of names, those of anonymous members included */
    const twin_field *fields; /* made by twin_type_layout() */
    twin_place place;
} twin_record_type;

/* Types are never changed once made, and are compared with twin_type_same(), not by address. */
struct twin_type {
    twin_type_kind kind;
    /* Of a scalar or a vector's components. Of a pointer: the unsigned type of its width. */
    twin_scalar scalar;
    /* Components (1 for a scalar or pointer, 3 for a 3-vector), elements, or parameters. */
    uint64_t count;
    const twin_type *base;    /* what is pointed to, an array's element, or a function's result */
    twin_record_type *record; /* of a record or an enum */
    const twin_type **params;

    /* An array has the qualifiers and the space of its elements. `space` is set in the type of
     * every lvalue and of whatever is pointed to, and means nothing in the type of a value. */
    unsigned qualifiers;
    twin_space space;
    bool has_space; /* false until the source or the language's default gives one */

    bool address_sized; /* size_t, ptrdiff_t, intptr_t or uintptr_t */
    bool unsized;       /* an array of unknown length; `count` is 0 */
    bool may_alias;     /* by an attribute of a typedef */
    bool variadic;      /* of a function */
    twin_image_kind image;
    twin_access access;
    const char *keyword;   /* what names an image, sampler, event or opaque type */
    const char *alias;     /* the typedef by which the source named it, or NULL */
    uint64_t forced_align; /* by an attribute of a typedef, or 0 */
    uint32_t depth;        /* of derivation: 0 for a scalar */
};

/* Where the types of one unit come from. The arena's `escape` is set. */
typedef struct twin_types {
    twin_arena *arena;
    uint32_t address_bits;
    const twin_type *void_type, *size_type, *ptrdiff_type;
    const twin_type *arithmetic[TWIN_SCALAR_COUNT][TWIN_MAX_COMPONENTS + 1];
} twin_types;

void twin_types_init(twin_types *types, twin_arena *arena, uint32_t address_bits);

/* A scalar for a count of 1. */
const twin_type *twin_type_vector(twin_types *types, twin_scalar scalar, uint64_t count);
const twin_type *twin_type_scalar(twin_types *types, twin_scalar scalar);
const twin_type *twin_type_pointer(twin_types *types, const twin_type *base);
const twin_type *twin_type_array(twin_types *types, const twin_type *element, uint64_t count);
twin_type *twin_type_copy(twin_types *types, const twin_type *type);

/* These add to what the type has; the last takes qualifiers and space away. */
const twin_type *twin_type_qualified(twin_types *types, const twin_type *type, unsigned qualifiers);
const twin_type *twin_type_in_space(twin_types *types, const twin_type *type, twin_space space);
const twin_type *twin_type_unqualified(twin_types *types, const twin_type *type);

/* The type under any arrays. */
const twin_type *twin_type_element(const twin_type *type);

/* An incomplete type has size 0, and void, as in GNU C, size 1. */
uint64_t twin_type_size(const twin_type *type);
uint64_t twin_type_align(const twin_type *type);
bool twin_type_is_complete(const twin_type *type);
uint32_t twin_type_depth(const twin_type *type); /* of arrays, records and pointers in each other */

/* Of scalars, and of vectors by their components. bool is an unsigned integer. */
bool twin_type_is_arithmetic(const twin_type *type);
bool twin_type_is_integer(const twin_type *type);
bool twin_type_is_float(const twin_type *type);
bool twin_type_is_signed(const twin_type *type);
bool twin_type_is_scalar_integer(const twin_type *type);
bool twin_type_is_aggregate(const twin_type *type); /* an array or a record */

/* Whether two types of one unit are compatible (C99 6.2.7), their own qualifiers and space aside.
 */
bool twin_type_same(const twin_type *a, const twin_type *b);

/* The same for the types of two units, where records are compared by tag and size. */
bool twin_type_links(const twin_type *a, const twin_type *b);

/* For messages: "const global float4 *". */
const char *twin_type_name(twin_arena *arena, const twin_type *type);

/* As CL_KERNEL_ARG_TYPE_NAME has it, without qualifiers or spaces: "float4*". */
const char *twin_type_bare_name(twin_arena *arena, const twin_type *type);

/* The type as a host sees it, allocated in `arena`, which must be that of the type. */
const twin_layout *twin_type_layout(twin_arena *arena, const twin_type *type);

#endif
