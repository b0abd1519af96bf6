/* Guessing a range and arguments from a kernel's types and names. docs/command-line.md has the
 * rules. */
#include "diffcheck/case/derive.h"

#include "core/image.h"
#include "core/range.h"
#include "core/shape.h"
#include "diffcheck/case/format.h"

#include <ctype.h>
#include <string.h>

enum {
    SMALL_NUMBER = 4,
    LARGEST_DATUM = 63, /* a valid index into every buffer and local array that is made here */
    LEAST_ELEMENTS = 1 << 18,
    ROOMY_BYTES = 32 << 20,
    SMALL_MEMORY_BYTES = 16 << 10, /* every device has at least twice this much of local, and four
                                      times of constant memory */
    IMAGE_SIDE = 16
};

#define BLIND_GUESS UINT64_MAX

typedef struct guesser {
    const twin_signature *signature;
    const char *source;
    twin_range range;
} guesser;

/* Whether a word of the name is in a list such as " w width ". Words end at an underscore or a
 * digit, and before a capital that follows a small letter. */
static bool mentions(const char *name, const char *list)
{
    while (*name) {
        char word[32] = " ";
        size_t length = 0;
        while (isalpha((unsigned char)name[length]) && length + 3 < sizeof word &&
               !(length && isupper((unsigned char)name[length]) &&
                 islower((unsigned char)name[length - 1]))) {
            word[length + 1] = (char)tolower((unsigned char)name[length]);
            length++;
        }
        word[length + 1] = ' ';
        if (length && strstr(list, word)) {
            return true;
        }
        name += length ? length : 1;
    }
    return false;
}

static uint64_t guess_integer(const guesser *self, const char *name)
{
    const uint64_t *global = self->range.global;
    uint32_t dims = self->range.dims;
    if (mentions(name, " offset off start begin base first origin ")) {
        return 0;
    }
    if (mentions(name, " inc incx incy ")) {
        return 1;
    }
    if (mentions(name, " tile block group local kernel filter window mask radius ksize iterations "
                       "iters steps rounds channels ")) {
        return SMALL_NUMBER;
    }
    if (mentions(name, " h height rows ny y ")) {
        return global[dims > 1 ? 1 : 0];
    }
    if (mentions(name, " d depth slices nz z ")) {
        return dims > 2 ? global[2] : SMALL_NUMBER;
    }
    if (mentions(name, " n m k w width cols columns nx x size len length count num total dim side "
                       "elements items end stride pitch ld lda ldb ldc bins ")) {
        return global[0];
    }
    return BLIND_GUESS;
}

bool twin_guess_is_blind(const char *name)
{
    return guess_integer(&(guesser){0}, name) == BLIND_GUESS;
}

static json_t *guess_value(const guesser *self, const char *name, const twin_layout *layout)
{
    if (layout->kind == TWIN_LAYOUT_ARRAY) {
        return layout->element->kind <= TWIN_LAYOUT_VECTOR
                   ? guess_value(self, name, layout->element)
                   : json_integer(1);
    }
    if (twin_layout_is_record(layout)) {
        json_t *fields = json_object();
        uint64_t count =
            layout->kind == TWIN_LAYOUT_UNION ? twin_min(layout->count, 1) : layout->count;
        for (uint64_t i = 0; i < count; i++) {
            const twin_field *field = &layout->fields[i];
            json_t *value = guess_value(self, field->name, field->layout);
            if (*field->name) {
                json_object_set_new(fields, field->name, value);
            } else {
                json_object_update_new(fields, value);
            }
        }
        return fields;
    }
    const twin_scalar_info *info = &twin_scalars[layout->scalar];
    if (info->is_float) {
        return json_real(0.75);
    }
    uint64_t largest = layout->scalar == TWIN_SCALAR_BOOL ? 1 : UINT64_MAX >> (65 - 8 * info->size);
    uint64_t value = layout->kind == TWIN_LAYOUT_POINTER ? 0 : guess_integer(self, name);
    return json_integer((json_int_t)twin_min(value == BLIND_GUESS ? SMALL_NUMBER : value, largest));
}

static bool holds_bool(const twin_layout *layout)
{
    if (layout->kind == TWIN_LAYOUT_ARRAY) {
        return holds_bool(layout->element);
    }
    for (uint64_t i = 0; twin_layout_is_record(layout) && i < layout->count; i++) {
        if (holds_bool(layout->fields[i].layout)) {
            return true;
        }
    }
    return layout->kind == TWIN_LAYOUT_SCALAR && layout->scalar == TWIN_SCALAR_BOOL;
}

/* The elements that each of the parameters in a small memory can have. */
static uint64_t share_of(const guesser *self, twin_space space, uint64_t bytes, uint64_t size)
{
    uint64_t sharers = 0;
    for (size_t i = 0; i < self->signature->param_count; i++) {
        sharers += self->signature->params[i].space == space;
    }
    return twin_max(bytes / twin_max(sharers, 1) / size, 1);
}

static uint64_t guess_count(const guesser *self, const twin_param *param, uint64_t size)
{
    if (param->space == TWIN_SPACE_CONSTANT) {
        return share_of(self, param->space, UINT64_C(2) * SMALL_MEMORY_BYTES, size);
    }
    if (param->space == TWIN_SPACE_LOCAL) {
        return twin_max(share_of(self, param->space, SMALL_MEMORY_BYTES, size),
                        twin_range_group_items(&self->range));
    }
    /* Enough for a square matrix as wide as the range, and for several elements a work-item. */
    uint64_t side = twin_min(self->range.global[0], ROOMY_BYTES) + 1;
    uint64_t roomy = twin_min(twin_max(side * side, LEAST_ELEMENTS), ROOMY_BYTES / size);
    return twin_max(roomy, 4 * twin_min(twin_range_items(&self->range), INT64_MAX / 4));
}

static json_t *guess_buffer(const guesser *self, const twin_param *param)
{
    const twin_layout *element = param->layout;
    if (element->kind == TWIN_LAYOUT_VOID) {
        return json_pack("{s:s,s:I,s:[i,i]}", "type", "float", "count",
                         (json_int_t)guess_count(self, param, sizeof(float)), "random", 0, 1);
    }
    json_int_t count = (json_int_t)guess_count(self, param, twin_max(element->size, 1));
    bool is_integer =
        element->kind <= TWIN_LAYOUT_VECTOR && !twin_scalars[element->scalar].is_float;
    bool writable = !param->is_const && param->space == TWIN_SPACE_GLOBAL;
    if (writable &&
        mentions(param->name, " out output dst dest result results sum sums total count "
                              "counts counter hist histogram bins lock ")) {
        return json_pack("{s:I,s:i}", "count", count, "fill", 0);
    }
    /* Distinct and ascending indices suit a scatter and a table of offsets alike. */
    if (is_integer && twin_scalars[element->scalar].size >= sizeof(int32_t) &&
        mentions(param->name, " idx index indices indexes perm ptr rowptr offsets starts map ")) {
        return json_pack("{s:I,s:[i,i]}", "count", count, "range", 0, 1);
    }
    bool whole = (is_integer || element->kind > TWIN_LAYOUT_VECTOR) && !holds_bool(element);
    return json_pack("{s:I,s:[i,i]}", "count", count, "random", 0, whole ? LARGEST_DATUM : 1);
}

/* The channel type that the first call such as read_imageui(name, ...) needs, or NULL. */
static const char *type_in_calls(const char *text, const char *name)
{
    static const char stem[] = "_image";
    for (const char *at = strstr(text, stem); at; at = strstr(at + 1, stem)) {
        const char *suffix = at + strlen(stem);
        const char *argument = suffix + strspn(suffix, "fhui");
        argument += strspn(argument, " \t\r\n(");
        if (strncmp(argument, name, strlen(name)) == 0 && strchr(" ,", argument[strlen(name)])) {
            if (*suffix == 'u' || *suffix == 'i') {
                return *suffix == 'u' ? "UNSIGNED_INT32" : "SIGNED_INT32";
            }
            return "FLOAT";
        }
    }
    return NULL;
}

/* Kernels of one file reuse names, so the search starts at this kernel; helpers come before it. */
static const char *guess_channel_type(const guesser *self, const char *name)
{
    const char *kernel = self->source;
    for (uint32_t line = 1; line < self->signature->place.line && strchr(kernel, '\n'); line++) {
        kernel = strchr(kernel, '\n') + 1;
    }
    const char *type = type_in_calls(kernel, name);
    type = type ? type : type_in_calls(self->source, name);
    return type ? type : "FLOAT";
}

static json_t *guess_image(const guesser *self, const twin_param *param)
{
    uint64_t sides[3], *axes[3];
    for (uint32_t i = 0; i < 3; i++) {
        sides[i] = i < self->range.dims ? self->range.global[i] : IMAGE_SIDE;
    }
    json_t *size =
        twin_json_sizes(sides, twin_image_axes(&(twin_image_layout){.kind = param->image}, axes));
    const char *type = guess_channel_type(self, param->name);
    int largest = strcmp(type, "FLOAT") == 0 ? 1 : LARGEST_DATUM;
    return json_pack("{s:{s:o,s:s,s:s},s:[i,i]}", "image", "size", size, "order", "RGBA", "type",
                     type, "random", 0, largest);
}

static json_t *guess_argument(const guesser *self, const twin_param *param)
{
    switch (param->kind) {
    case TWIN_PARAM_BUFFER:
        return guess_buffer(self, param);
    case TWIN_PARAM_LOCAL:
        return json_pack(
            "{s:I}", "count",
            (json_int_t)guess_count(self, param, twin_layout_or_byte(param->layout)->size));
    case TWIN_PARAM_IMAGE:
        return guess_image(self, param);
    case TWIN_PARAM_SAMPLER:
        return json_pack("{s:{}}", "sampler");
    case TWIN_PARAM_VALUE:
        break;
    }
    json_t *value = guess_value(self, param->name, param->layout);
    return twin_layout_is_record(param->layout) ? json_pack("{s:o}", "fields", value) : value;
}

/* A kernel with a local array of its own usually has a four-byte slot there for each work-item. */
static void guess_local(twin_range *range, const twin_kernel_facts *facts)
{
    uint64_t slots = facts->local_bytes / sizeof(float);
    twin_kernel_limits limits = {.max_group_size = slots >= 16 ? twin_min(slots, 256) : 64};
    uint64_t side = 1;
    for (uint64_t items = 1; (items << range->dims) <= limits.max_group_size;
         items <<= range->dims) {
        side *= 2;
    }
    for (uint32_t i = 0; i < range->dims; i++) {
        range->local[i] = side;
        while (range->global[i] % range->local[i]) {
            range->local[i]--;
        }
    }
}

static twin_range guess_range(const twin_signature *signature, const twin_kernel_facts *facts,
                              const twin_range *wanted)
{
    static const uint64_t sides[] = {512, 64, 16};
    twin_range range = *wanted;
    if (!range.local[0]) {
        memcpy(range.local, signature->required_local, sizeof range.local);
    }
    if (!range.dims) {
        range.dims = (uint32_t)twin_min(twin_max(facts->dims, 1), 3);
        for (uint32_t i = range.dims; i < 3; i++) {
            range.dims = range.local[i] > 1 ? i + 1 : range.dims;
        }
        for (uint32_t i = 0; i < range.dims; i++) {
            uint64_t local = twin_max(range.local[i], 1);
            range.global[i] = ((sides[range.dims - 1] - 1) / local + 1) * local;
        }
    }
    if (!range.local[0]) {
        guess_local(&range, facts);
    }
    for (uint32_t i = 0; i < range.dims; i++) {
        range.local[i] = twin_max(range.local[i], 1);
    }
    twin_range_normalize(&range);
    return range;
}

void twin_case_derive(const twin_node *root, const twin_signature *signature,
                      const twin_kernel_facts *facts, const twin_range *wanted, const char *source)
{
    guesser self = {signature, source, guess_range(signature, facts, wanted)};
    const twin_node args = twin_case_put_call(root, signature->name, &self.range);
    for (size_t i = 0; i < signature->param_count; i++) {
        const twin_param *param = &signature->params[i];
        twin_codec_put(TWIN_KEY(&args, param->name), guess_argument(&self, param));
    }
}
