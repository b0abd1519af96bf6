/* Arguments: making them, holding them, and converting them for a parameter or a -D option.
 *
 * In a twin_argument, numbers_ are a number's bits or a sampler, an offset, and a size. pointers_
 * are bytes, text or a buffer, and an image's layout. */
#include "api/runtime/runtime.h"

#include "core/datum.h"
#include "core/image.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What each kind is called, and the kind of parameter that it is for. */
static const struct {
    const char *name;
    twin_param_kind param;
} kinds[TWIN_ARGUMENT_KIND_COUNT] = {
    [TWIN_ARGUMENT_INT] = {"an integer", TWIN_PARAM_VALUE},
    [TWIN_ARGUMENT_UINT] = {"an integer", TWIN_PARAM_VALUE},
    [TWIN_ARGUMENT_FLOAT] = {"a float", TWIN_PARAM_VALUE},
    [TWIN_ARGUMENT_DOUBLE] = {"a double", TWIN_PARAM_VALUE},
    [TWIN_ARGUMENT_BYTES] = {"bytes", TWIN_PARAM_VALUE},
    [TWIN_ARGUMENT_BUFFER] = {"a buffer", TWIN_PARAM_BUFFER},
    [TWIN_ARGUMENT_LOCAL] = {"local memory", TWIN_PARAM_LOCAL},
    [TWIN_ARGUMENT_IMAGE] = {"an image", TWIN_PARAM_IMAGE},
    [TWIN_ARGUMENT_SAMPLER] = {"a sampler", TWIN_PARAM_SAMPLER},
};

twin_argument twin_arg_int(int64_t value)
{
    return (twin_argument){TWIN_ARGUMENT_INT, {NULL}, {(uint64_t)value}};
}

twin_argument twin_arg_uint(uint64_t value)
{
    return (twin_argument){TWIN_ARGUMENT_UINT, {NULL}, {value}};
}

twin_argument twin_arg_double(double value)
{
    twin_argument argument = {.kind_ = TWIN_ARGUMENT_DOUBLE};
    memcpy(argument.numbers_, &value, sizeof value);
    return argument;
}

twin_argument twin_arg_float(float value)
{
    twin_argument argument = twin_arg_double(value);
    argument.kind_ = TWIN_ARGUMENT_FLOAT;
    return argument;
}

twin_argument twin_arg_bytes(const void *bytes, uint64_t size)
{
    return (twin_argument){TWIN_ARGUMENT_BYTES, {bytes}, {0, 0, size}};
}

twin_argument twin_arg_buffer(twin_buffer *buffer)
{
    return twin_arg_buffer_part(buffer, 0, twin_buffer_size(buffer));
}

twin_argument twin_arg_buffer_part(twin_buffer *buffer, uint64_t offset, uint64_t size)
{
    return (twin_argument){TWIN_ARGUMENT_BUFFER, {buffer}, {0, offset, size}};
}

twin_argument twin_arg_local(uint64_t size)
{
    return (twin_argument){TWIN_ARGUMENT_LOCAL, {NULL}, {0, 0, size}};
}

twin_argument twin_arg_image_at(twin_buffer *buffer, uint64_t offset,
                                const twin_image_layout *layout)
{
    return (twin_argument){TWIN_ARGUMENT_IMAGE, {buffer, layout}, {0, offset}};
}

twin_argument twin_arg_image(twin_buffer *buffer, const twin_image_layout *layout)
{
    return twin_arg_image_at(buffer, 0, layout);
}

twin_argument twin_arg_sampler(uint32_t sampler)
{
    return (twin_argument){TWIN_ARGUMENT_SAMPLER, {NULL}, {sampler}};
}

twin_argument twin_arg_text(const char *text)
{
    return (twin_argument){TWIN_ARGUMENT_TEXT, {text}, {0}};
}

static twin_datum number_of(uint64_t kind, uint64_t bits)
{
    return twin_datum_load(kind == TWIN_ARGUMENT_INT    ? TWIN_SCALAR_LONG
                           : kind == TWIN_ARGUMENT_UINT ? TWIN_SCALAR_ULONG
                                                        : TWIN_SCALAR_DOUBLE,
                           &bits);
}

/* Exact, and with no decimal point for the locale to change. */
static void real_write(twin_text *text, double value, bool is_float)
{
    enum {
        DIGITS = 53
    };
    twin_text_format(text, "(%s", signbit(value) ? "-" : "");
    if (isfinite(value)) {
        int exponent;
        uint64_t digits = (uint64_t)ldexp(frexp(fabs(value), &exponent), DIGITS);
        twin_text_format(text, "0x%" PRIx64 "p%d%s)", digits, exponent - DIGITS,
                         is_float ? "f" : "");
    } else {
        twin_text_format(text, "%s%s)", is_float ? "" : "(double)",
                         isnan(value) ? "NAN" : "INFINITY");
    }
}

static twin_status value_write(twin_text *text, const twin_argument *value)
{
    uint64_t bits = value->numbers_[0];
    const char *words = value->pointers_[0];
    switch (value->kind_) {
    case TWIN_ARGUMENT_INT:
        /* There is no literal for the magnitude of the least int or long. */
        if ((int64_t)bits < 0) {
            twin_text_format(text, "(-%" PRIu64 "-1)", ~bits);
        } else {
            twin_text_format(text, "%" PRIu64, bits);
        }
        return TWIN_OK;
    case TWIN_ARGUMENT_UINT:
        twin_text_format(text, "%" PRIu64 "u", bits);
        return TWIN_OK;
    case TWIN_ARGUMENT_FLOAT:
    case TWIN_ARGUMENT_DOUBLE:
        real_write(text, number_of(value->kind_, bits).real, value->kind_ == TWIN_ARGUMENT_FLOAT);
        return TWIN_OK;
    case TWIN_ARGUMENT_TEXT:
        if (!words || strpbrk(words, " \t\r\n\v\f\"'\\")) {
            return twin_fail(TWIN_ERR_ARGUMENT, "its text must have no space, quote or backslash, "
                                                "since drivers split options differently");
        }
        twin_text_add(text, words);
        return TWIN_OK;
    default:
        return twin_fail(TWIN_ERR_ARGUMENT, "its value must be a number or text");
    }
}

twin_status twin_define_write(twin_text *options, const twin_define *define)
{
    const char *name = define->name ? define->name : "";
    if (!twin_is_identifier(name)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "\"%s\" is not a name for a constant", name);
    }
    twin_text_format(options, " -D%s=", name);
    twin_status status = value_write(options, &define->value);
    return status == TWIN_OK ? status
                             : twin_fail(status, "the constant %s: %s", name, twin_last_error());
}

static twin_status hold_bytes(twin_held_arg *held, const void *bytes)
{
    if (!bytes || held->size == 0) {
        return twin_fail(TWIN_ERR_ARGUMENT, "it was given no bytes");
    }
    held->bytes = malloc(held->size);
    if (!held->bytes) {
        return twin_fail_memory();
    }
    memcpy(held->bytes, bytes, held->size);
    return TWIN_OK;
}

static twin_status hold_buffer(twin_held_arg *held, const twin_context *context,
                               twin_buffer *buffer)
{
    if (buffer->context != context) {
        return twin_fail(TWIN_ERR_ARGUMENT, "its buffer belongs to another context");
    }
    if (held->size == 0 || held->offset > buffer->size ||
        held->size > buffer->size - held->offset) {
        return twin_fail(TWIN_ERR_ARGUMENT,
                         "it takes %" PRIu64 " bytes from offset %" PRIu64
                         ", which is no part of a buffer of %" PRIu64,
                         held->size, held->offset, buffer->size);
    }
    held->buffer = buffer;
    buffer->references++;
    return TWIN_OK;
}

static twin_status hold_image(twin_held_arg *held, const twin_context *context, twin_buffer *buffer,
                              const twin_image_layout *layout)
{
    if (!buffer || !layout) {
        return twin_fail(TWIN_ERR_ARGUMENT, "an image needs a buffer and a layout");
    }
    held->image = *layout;
    twin_status status = twin_image_layout_complete(&held->image, &held->size);
    return status == TWIN_OK ? hold_buffer(held, context, buffer) : status;
}

static twin_status hold_sampler(twin_held_arg *held)
{
    uint64_t filter = held->bits & (TWIN_SAMPLER_NEAREST | TWIN_SAMPLER_LINEAR);
    uint64_t addressing = held->bits & ~(filter | TWIN_SAMPLER_NORMALIZED);
    if (addressing > TWIN_SAMPLER_MIRRORED_REPEAT || filter > TWIN_SAMPLER_LINEAR) {
        return twin_fail(TWIN_ERR_ARGUMENT, "0x%" PRIx64 " is not a sampler", held->bits);
    }
    if (addressing >= TWIN_SAMPLER_REPEAT && !(held->bits & TWIN_SAMPLER_NORMALIZED)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "a sampler that repeats needs normalized coordinates");
    }
    held->bits |= filter ? 0 : TWIN_SAMPLER_NEAREST;
    return TWIN_OK;
}

twin_status twin_held_arg_create(twin_held_arg *out, twin_context *context,
                                 const twin_argument *argument)
{
    if (argument->kind_ >= TWIN_ARGUMENT_KIND_COUNT || !kinds[argument->kind_].name) {
        return twin_fail(
            TWIN_ERR_ARGUMENT,
            "its value must come from a twin_arg_ function other than twin_arg_text()");
    }
    *out = (twin_held_arg){.kind = (twin_argument_kind)argument->kind_,
                           .bits = argument->numbers_[0],
                           .offset = argument->numbers_[1],
                           .size = argument->numbers_[2]};
    twin_buffer *buffer = (twin_buffer *)argument->pointers_[0];
    switch (out->kind) {
    case TWIN_ARGUMENT_BYTES:
        return hold_bytes(out, argument->pointers_[0]);
    case TWIN_ARGUMENT_BUFFER:
        if (!buffer && (out->offset || out->size)) {
            return twin_fail(TWIN_ERR_ARGUMENT, "a null pointer has no parts");
        }
        return buffer ? hold_buffer(out, context, buffer) : TWIN_OK;
    case TWIN_ARGUMENT_LOCAL:
        return out->size ? TWIN_OK
                         : twin_fail(TWIN_ERR_ARGUMENT, "local memory needs at least 1 byte");
    case TWIN_ARGUMENT_IMAGE:
        return hold_image(out, context, buffer, argument->pointers_[1]);
    case TWIN_ARGUMENT_SAMPLER:
        return hold_sampler(out);
    default:
        return TWIN_OK;
    }
}

void twin_held_arg_release(twin_held_arg *held)
{
    free(held->bytes);
    twin_buffer_destroy(held->buffer);
    *held = (twin_held_arg){0};
}

static twin_status bind_number(const twin_held_arg *held, const twin_layout *layout,
                               twin_arena *arena, twin_arg *out)
{
    if (layout->kind != TWIN_LAYOUT_SCALAR) {
        return twin_fail(TWIN_ERR_ARGUMENT, "it was given %s, and needs twin_arg_bytes()",
                         kinds[held->kind].name);
    }
    const twin_scalar_info *type = &twin_scalars[layout->scalar];
    bool is_integer = held->kind == TWIN_ARGUMENT_INT || held->kind == TWIN_ARGUMENT_UINT;
    if (!is_integer && !type->is_float) {
        return twin_fail(TWIN_ERR_ARGUMENT, "it was given %s, and needs an integer",
                         kinds[held->kind].name);
    }
    twin_datum given = number_of(held->kind, held->bits), number = given;
    if (!twin_datum_fit(&number, layout->scalar) ||
        (is_integer && type->is_float && (twin_wide)number.real != given.integer)) {
        char text[TWIN_DATUM_TEXT_BYTES];
        twin_datum_format(&given, is_integer ? TWIN_SCALAR_LONG : TWIN_SCALAR_DOUBLE, text);
        return twin_fail(TWIN_ERR_ARGUMENT, "%s does not fit a %u-bit %s", text, 8 * type->size,
                         type->name);
    }
    void *bytes = twin_arena_alloc(arena, 1, type->size);
    if (!bytes) {
        return twin_fail_memory();
    }
    twin_datum_store(&number, layout->scalar, bytes);
    out->value = bytes;
    out->size = type->size;
    return TWIN_OK;
}

static twin_status bind_bytes(const twin_held_arg *held, const twin_layout *layout, twin_arg *out)
{
    if (held->size != layout->size) {
        return twin_fail(
            TWIN_ERR_ARGUMENT,
            "the host gives %" PRIu64 " bytes, but the kernel's %s takes %" PRIu64 "%s", held->size,
            layout->name, layout->size,
            layout->address_sized ? ", which depends on the device's address width" : "");
    }
    out->value = held->bytes;
    return TWIN_OK;
}

/* A pointer to const may be written all the same, since a kernel may cast that away. */
static twin_status bind_buffer(const twin_held_arg *held, const twin_param *param,
                               uint32_t index_bits, twin_arg *out)
{
    uint64_t elements =
        param->layout && param->layout->size ? held->size / param->layout->size : held->size;
    if (index_bits == 32 && elements > INT32_MAX) {
        return twin_fail(TWIN_ERR_ARGUMENT,
                         "its %" PRIu64 " elements are more than a 32-bit twin_index "
                         "can count: define TWIN_INDEX_BITS as 64",
                         elements);
    }
    out->access = param->space == TWIN_SPACE_CONSTANT ? TWIN_ACCESS_READ : TWIN_ACCESS_NONE;
    return TWIN_OK;
}

static twin_status bind_image(const twin_held_arg *held, const twin_param *param, twin_arg *out)
{
    if (held->image.kind != param->image) {
        return twin_fail(TWIN_ERR_ARGUMENT, "it was given an %s",
                         twin_image_kind_name(held->image.kind));
    }
    out->image = held->image;
    out->access = param->access;
    return TWIN_OK;
}

twin_status twin_held_arg_bind(const twin_held_arg *held, const twin_param *param,
                               uint32_t index_bits, twin_arena *arena, twin_arg *out)
{
    if (held->kind == TWIN_ARGUMENT_NONE) {
        return twin_fail(TWIN_ERR_ARGUMENT, "it has not been set");
    }
    if (kinds[held->kind].param != param->kind) {
        static const char *const needs[] = {[TWIN_PARAM_VALUE] = "a value",
                                            [TWIN_PARAM_BUFFER] = "a buffer",
                                            [TWIN_PARAM_LOCAL] = "local memory",
                                            [TWIN_PARAM_IMAGE] = "an image",
                                            [TWIN_PARAM_SAMPLER] = "a sampler"};
        return twin_fail(TWIN_ERR_ARGUMENT, "it was given %s, and needs %s", kinds[held->kind].name,
                         needs[param->kind]);
    }
    *out = (twin_arg){
        .kind = param->kind, .memory = TWIN_NO_MEMORY, .offset = held->offset, .size = held->size};
    switch (param->kind) {
    case TWIN_PARAM_VALUE:
        return held->bytes ? bind_bytes(held, param->layout, out)
                           : bind_number(held, param->layout, arena, out);
    case TWIN_PARAM_BUFFER:
        return bind_buffer(held, param, index_bits, out);
    case TWIN_PARAM_IMAGE:
        return bind_image(held, param, out);
    case TWIN_PARAM_SAMPLER:
        out->sampler = (uint32_t)held->bits;
        return TWIN_OK;
    default:
        return TWIN_OK;
    }
}
