/* Binding a case's arguments and expected values to a kernel's parameters. */
#include "core/image.h"
#include "core/os/memory.h"
#include "diffcheck/case/contents.h"

#include <inttypes.h>
#include <string.h>

typedef struct binder {
    const twin_signature *signature;
    const char **names;
    twin_arg *args;
    twin_arg_check *checks;
    twin_memory *memories;
    size_t memory_count;
} binder;

static const twin_tolerance *own_tolerance(const twin_node *object)
{
    const twin_node *node = TWIN_KEY(object, "tolerance");
    const twin_tolerance tolerance = twin_node_tolerance(node);
    return node->json ? twin_arena_copy(node->arena, &tolerance, sizeof tolerance) : NULL;
}

static const twin_layout *element_type(const twin_node *object, const twin_layout *declared)
{
    const twin_node *node = TWIN_KEY(object, "type");
    if (!node->json) {
        return twin_layout_or_byte(declared);
    }
    const twin_layout *layout = twin_layout_named(node->arena, twin_node_string(node, ""));
    if (!layout) {
        twin_node_refuse_type(node, "a scalar or vector type, such as \"float4\"");
    }
    return layout;
}

static void require_object(const twin_node *node, const twin_param *param, const char *example)
{
    if (!json_is_object(node->json)) {
        twin_node_refuse_type(node,
                              twin_arena_format(node->arena, "an object such as %s for this %s",
                                                example, param->type_name));
    }
}

static void bind_value(const twin_node *node, const twin_param *param, twin_arg *arg)
{
    const twin_layout *layout = param->layout;
    if (json_object_get(node->json, "count")) {
        twin_node_refuse(node, "this describes a buffer, but the parameter is a value of type %s",
                         param->type_name);
    }
    const bool is_object = json_is_object(node->json);
    const twin_node *value = is_object ? TWIN_KEY(node, twin_contents_form(node)) : node;
    if (is_object) {
        TWIN_CHECK_KEYS(node, "fields", "bytes", "file", "values", "raw");
    }
    if (!value->json) {
        twin_node_refuse(node, "the object is empty; give a value of type %s", param->type_name);
    }
    if (is_object && strcmp(value->key, "fields") != 0) {
        twin_contents contents = twin_contents_read(node, layout, param->name, 0);
        /* A struct of the wrong size is for the checker to report. */
        if (contents.size != layout->size && !(contents.is_raw && twin_layout_is_record(layout))) {
            twin_node_refuse(value, "it has %" PRIu64 " bytes, and %s takes %" PRIu64,
                             contents.size, layout->name, layout->size);
        }
        arg->value = contents.bytes;
        arg->size = contents.size;
        return;
    }
    void *bytes = twin_arena_alloc(node->arena, 1, layout->size);
    twin_value_write(value, layout, bytes);
    arg->value = bytes;
    arg->size = layout->size;
}

static void bind_local(const twin_node *node, const twin_param *param, twin_arg *arg)
{
    require_object(node, param, "{\"count\": N}");
    const twin_node *form = TWIN_KEY(node, twin_contents_form(node));
    if (form->json) {
        twin_node_refuse(form, "local memory cannot be given contents; give only \"count\"");
    }
    TWIN_CHECK_KEYS(node, "count", "type");
    const twin_node *count = twin_node_require(TWIN_KEY(node, "count"));
    arg->size =
        twin_contents_size(count, element_type(node, param->layout), twin_node_size(count, 1));
}

static void bind_sampler(const twin_node *node, const twin_param *param, twin_arg *arg)
{
    require_object(node, param, "{\"sampler\": {}}");
    TWIN_CHECK_KEYS(node, "sampler");
    const twin_node *sampler = twin_node_require(TWIN_KEY(node, "sampler"));
    TWIN_CHECK_KEYS(sampler, "normalized", "address", "filter");
    const twin_node *address = TWIN_KEY(sampler, "address");
    const bool normalized = twin_node_flag(TWIN_KEY(sampler, "normalized"));
    const size_t index = twin_node_choice(address, twin_sampler_address_names,
                                          TWIN_COUNT(twin_sampler_address_names), 1);
    uint32_t mode = (uint32_t)index * TWIN_SAMPLER_CLAMP_TO_EDGE;
    if (mode >= TWIN_SAMPLER_REPEAT && !normalized) {
        twin_node_refuse(address, "repeating needs \"normalized\": true");
    }
    bool linear = twin_node_choice(TWIN_KEY(sampler, "filter"), TWIN_NAMES("nearest", "linear"), 0);
    arg->sampler = mode | (linear ? TWIN_SAMPLER_LINEAR : TWIN_SAMPLER_NEAREST) |
                   (normalized ? TWIN_SAMPLER_NORMALIZED : 0);
}

static void take_part(binder *self, const twin_node *node, size_t index)
{
    twin_arg *arg = &self->args[index];
    const twin_node *part = TWIN_KEY(node, "part");
    if (part->json) {
        twin_byte_span span = twin_node_span(part, self->memories[arg->memory].size);
        arg->offset = span.offset;
        arg->size = span.size;
    }
}

/* With a "part", the contents are bytes, of which the parameter gets only some. */
static void add_memory(binder *self, const twin_node *node, size_t index, uint64_t usual_count)
{
    const twin_layout *element = json_object_get(node->json, "part") ? twin_layout_or_byte(NULL)
                                                                     : self->checks[index].layout;
    twin_contents contents = twin_contents_read(node, element, self->names[index], usual_count);
    self->args[index].memory = self->memory_count;
    self->args[index].size = contents.size;
    self->memories[self->memory_count++] =
        (twin_memory){self->names[index], contents.bytes, contents.size,
                      twin_node_unset(TWIN_KEY(node, "unset"), contents.size)};
    take_part(self, node, index);
}

static void take_host_facts(twin_arg *arg, const twin_node *node)
{
    static const twin_access accesses[] = {TWIN_ACCESS_READ, TWIN_ACCESS_WRITE, TWIN_ACCESS_NONE};
    arg->host_access = accesses[twin_node_choice(TWIN_KEY(node, "flags"),
                                                 TWIN_NAMES("read_only", "write_only"), 2)];
    arg->misalignment =
        (uint32_t)(twin_node_size(TWIN_KEY(node, "misalignment"), 0) % TWIN_BUFFER_ALIGNMENT);
}

static void bind_buffer(binder *self, const twin_node *node, size_t index)
{
    const twin_param *param = &self->signature->params[index];
    twin_arg_check *check = &self->checks[index];
    if (json_is_null(node->json)) {
        return;
    }
    require_object(node, param, "{\"count\": N, \"fill\": 0}");
    TWIN_CHECK_KEYS(node, "count", TWIN_CONTENTS_KEYS, "type", "tolerance", "same", "part", "unset",
                    "flags", "misalignment");
    check->layout = element_type(node, param->layout);
    check->tolerance = own_tolerance(node);
    check->whole_elements = !json_object_get(node->json, "part");
    add_memory(self, node, index, 0);
    take_host_facts(&self->args[index], node);
}

/* Gives an argument all of the memory of the one that "same" names. */
static void share_memory(binder *self, const twin_node *node, size_t index)
{
    const twin_node *same = TWIN_KEY(node, "same");
    size_t other = twin_node_choice(same, self->names, self->signature->param_count, 0);
    size_t memory = self->args[other].memory;
    if (memory == TWIN_NO_MEMORY || self->memories[memory].name != self->names[other]) {
        twin_node_refuse(same, "\"%s\" has no buffer of its own", self->names[other]);
    }
    self->args[index].memory = memory;
    self->args[index].size = self->memories[memory].size;
    self->checks[index].tolerance = json_object_get(node->json, "tolerance")
                                        ? own_tolerance(node)
                                        : self->checks[other].tolerance;
    take_part(self, node, index);
}

static void bind_alias(binder *self, const twin_node *node, size_t index)
{
    TWIN_CHECK_KEYS(node, "same", "offset", "count", "type", "tolerance", "part", "flags",
                    "misalignment");
    const twin_node *offset = TWIN_KEY(node, "offset");
    const twin_node *count = TWIN_KEY(node, "count");
    twin_arg *arg = &self->args[index];
    twin_arg_check *check = &self->checks[index];
    check->layout = element_type(node, self->signature->params[index].layout);
    share_memory(self, node, index);
    take_host_facts(arg, node);
    uint64_t room = arg->size;
    uint64_t skipped = twin_node_size(offset, 0);
    arg->offset += skipped;
    arg->size = count->json ? twin_contents_size(count, check->layout, twin_node_size(count, 1))
                            : room - skipped;
    if (skipped >= room || arg->size > room - skipped) {
        twin_node_refuse(node, "this part reaches past the %" PRIu64 " bytes of \"%s\"", room,
                         self->memories[arg->memory].name);
    }
    if (skipped % check->layout->align) {
        twin_node_refuse(offset, "%s must be aligned to %" PRIu64 " bytes", check->layout->name,
                         check->layout->align);
    }
}

static void read_image_size(const twin_node *list, twin_image_layout *image)
{
    uint64_t *sizes[3];
    const size_t count = twin_image_axes(image, sizes);
    if (json_array_size(list->json) != count) {
        twin_node_refuse(list, "expected a list of length %zu for an %s", count,
                         twin_image_kind_name(image->kind));
    }
    for (size_t i = 0; i < count; i++) {
        *sizes[i] = twin_node_size(TWIN_ITEM(list, i), 1);
    }
}

static uint64_t read_image_layout(const twin_node *node, twin_image_layout *image)
{
    TWIN_CHECK_KEYS(node, "size", "order", "type", "row_pitch", "slice_pitch");
    const twin_node *order = TWIN_KEY(node, "order"), *type = TWIN_KEY(node, "type");
    read_image_size(twin_node_require(TWIN_KEY(node, "size")), image);
    image->row_pitch = twin_node_size(TWIN_KEY(node, "row_pitch"), 1);
    image->slice_pitch = twin_node_size(TWIN_KEY(node, "slice_pitch"), 1);
    if (!twin_image_order_find(twin_node_string(order, "RGBA"), &image->channel_order)) {
        twin_node_refuse_type(order, "a channel order, such as \"RGBA\" or \"R\"");
    }
    if (!twin_image_type_find(twin_node_string(type, "FLOAT"), &image->channel_type)) {
        twin_node_refuse_type(type, "a channel type, such as \"FLOAT\" or \"UNORM_INT8\"");
    }
    uint64_t bytes = 0;
    if (twin_image_layout_complete(image, &bytes) != TWIN_OK) {
        twin_node_refuse(node, "%s", twin_last_error());
    }
    return bytes;
}

static void bind_image(binder *self, const twin_node *node, size_t index)
{
    const twin_param *param = &self->signature->params[index];
    require_object(node, param, "{\"image\": {\"size\": [...]}}");
    const twin_node *description = twin_node_require(TWIN_KEY(node, "image"));
    TWIN_CHECK_KEYS(node, "image", "count", TWIN_CONTENTS_KEYS, "tolerance", "same", "part",
                    "unset");
    twin_image_layout *image = &self->args[index].image;
    image->kind = param->image;
    uint64_t bytes = read_image_layout(description, image);
    const twin_layout *texel = twin_layout_of_texel(node->arena, image);
    twin_arg *arg = &self->args[index];
    arg->access = param->access;
    self->checks[index] = (twin_arg_check){.layout = texel, .tolerance = own_tolerance(node)};
    if (json_object_get(node->json, "same")) {
        share_memory(self, node, index);
    } else {
        add_memory(self, node, index,
                   json_object_get(node->json, "part") ? 0 : bytes / texel->size);
    }
    bool may_be_larger = json_object_get(node->json, "same") || json_object_get(node->json, "part");
    if (arg->size < bytes || (arg->size > bytes && !may_be_larger)) {
        twin_node_refuse(node, "the image has %" PRIu64 " texels, and its contents have %" PRIu64,
                         bytes / texel->size, arg->size / texel->size);
    }
}

static bool is_alias(const twin_param *param, const twin_node *node)
{
    return (param->kind == TWIN_PARAM_BUFFER || param->kind == TWIN_PARAM_IMAGE) &&
           json_object_get(node->json, "same");
}

static void bind_arg(binder *self, const twin_node *args, size_t index)
{
    const twin_param *param = &self->signature->params[index];
    const twin_node *node = TWIN_KEY(args, param->name);
    twin_arg *arg = &self->args[index];
    *arg = (twin_arg){.kind = param->kind, .memory = TWIN_NO_MEMORY};
    if (!node->json) {
        twin_node_refuse(args, "the argument \"%s\" (%s) of kernel %s is missing", param->name,
                         param->type_name, self->signature->name);
    }
    if (is_alias(param, node)) {
        return; /* until the others have their memories */
    }
    if (param->kind == TWIN_PARAM_VALUE) {
        bind_value(node, param, arg);
    } else if (param->kind == TWIN_PARAM_BUFFER) {
        bind_buffer(self, node, index);
    } else if (param->kind == TWIN_PARAM_LOCAL) {
        bind_local(node, param, arg);
    } else if (param->kind == TWIN_PARAM_IMAGE) {
        bind_image(self, node, index);
    } else {
        bind_sampler(node, param, arg);
    }
}

static void bind_expected(binder *self, const twin_node *node, size_t index)
{
    twin_arg_check *check = &self->checks[index];
    if (self->args[index].memory == TWIN_NO_MEMORY) {
        twin_node_refuse(node, "only a buffer or an image can have expected values");
    }
    TWIN_CHECK_KEYS(node, "at", "count", TWIN_CONTENTS_KEYS, "tolerance");
    if (!*twin_contents_form(node)) {
        twin_node_refuse(node, "no values are given: add \"values\", \"fill\" or the like");
    }
    uint64_t count = self->args[index].size / check->layout->size;
    uint64_t first = twin_node_size(TWIN_KEY(node, "at"), 0);
    uint64_t room = first < count ? count - first : 0;
    twin_contents contents = twin_contents_read(node, check->layout, node->key, room ? room : 1);
    if (contents.size > room * check->layout->size) {
        twin_node_refuse(node, "the values reach past the buffer's %" PRIu64 " elements", count);
    }
    check->expected = contents.bytes;
    check->expected_first = first;
    check->expected_size = contents.size;
    check->expected_tolerance = own_tolerance(node);
}

static void bind_all(twin_node *root, void *context)
{
    binder *self = context;
    const size_t count = self->signature->param_count;
    self->names = TWIN_NEW_ARRAY(root->arena, const char *, count);
    self->args = TWIN_NEW_ARRAY(root->arena, twin_arg, count);
    self->checks = TWIN_NEW_ARRAY(root->arena, twin_arg_check, count);
    self->memories = TWIN_NEW_ARRAY(root->arena, twin_memory, count);
    for (size_t i = 0; i < count; i++) {
        self->names[i] = self->signature->params[i].name;
    }
    const twin_node *args = TWIN_KEY(root, "args"), *expect = TWIN_KEY(root, "expect");
    twin_node_check_keys(count ? twin_node_require(args) : args, "argument", self->names, count);
    twin_node_check_keys(expect, "argument", self->names, count);
    for (size_t i = 0; i < count; i++) {
        bind_arg(self, args, i);
    }
    for (size_t i = 0; i < count; i++) {
        const twin_node *node = TWIN_KEY(args, self->names[i]);
        const twin_node *expected = TWIN_KEY(expect, self->names[i]);
        if (is_alias(&self->signature->params[i], node)) {
            (self->args[i].kind == TWIN_PARAM_IMAGE ? bind_image : bind_alias)(self, node, i);
        }
        if (expected->json) {
            bind_expected(self, expected, i);
        }
    }
}

twin_status twin_case_bind(twin_binding *out, const twin_case *self,
                           const twin_signature *signature, uint64_t seed)
{
    *out = (twin_binding){0};
    const twin_document document = {self->path, self->files, .seed = seed};
    binder b = {.signature = signature};
    const twin_status status =
        twin_node_guard(&(twin_node){self->root, &out->arena, .document = &document}, bind_all, &b);
    out->args = b.checks;
    out->launch = (twin_launch){self->source,
                                {self->kernel, self->range, b.args, signature->param_count},
                                b.memories,
                                b.memory_count};
    return status;
}

void twin_binding_release(twin_binding *binding)
{
    twin_arena_release(&binding->arena);
    *binding = (twin_binding){0};
}
