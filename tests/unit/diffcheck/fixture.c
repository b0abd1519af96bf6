/* See fixture.h. */
#include "tests/unit/diffcheck/fixture.h"

twin_status bound_load(bound *out, const char *source, const char *keys)
{
    twin_text_format(&out->json, "{'source': 'k.cl', 'kernel': 'k', %s}", keys);
    for (char *quote = out->json.data; (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
    out->files[0] = (twin_embedded_file){"k.cl", source, strlen(source)};
    out->files[1] = (twin_embedded_file){"k.json", out->json.data, out->json.length};
    twin_status status = twin_case_load(&out->self, "k.json", out->files);
    if (status != TWIN_OK) {
        return status;
    }
    if (!out->profile.address_bits) {
        twin_emu_profile(&out->profile);
    }
    cr_assert_eq(twin_module_create(&out->module, &out->self->source, &out->profile, NULL), TWIN_OK,
                 "%s", twin_last_error());
    return twin_case_bind(&out->binding, out->self, twin_module_signature(out->module, 0),
                          out->self->seed);
}

void bound_args(bound *out, const char *params, const char *args)
{
    twin_arena arena = {0};
    const char *source = twin_arena_format(
        &arena,
        "typedef struct { char tag; int id; float2 at; struct { short w[2]; } box; } Item;\n"
        "typedef union { uchar small; uint big; } Either;\n"
        "kernel void k(%s) {}",
        params);
    const char *keys = twin_arena_format(&arena, "'global': [1], 'args': {%s}", args);
    cr_assert_eq(bound_load(out, source, keys), TWIN_OK, "%s", twin_last_error());
    twin_arena_release(&arena);
}

const void *bound_bytes(const bound *self, size_t arg)
{
    const twin_launch *launch = &self->binding.launch;
    const twin_arg *given = &launch->call.args[arg];
    return given->kind == TWIN_PARAM_VALUE ? given->value : launch->memories[given->memory].bytes;
}

void bound_release(bound *self)
{
    twin_binding_release(&self->binding);
    twin_module_destroy(self->module);
    twin_case_destroy(self->self);
    twin_text_release(&self->json);
    memset(self, 0, sizeof *self);
}
