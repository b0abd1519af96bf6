/* A stored launch loads again as the same launch, with nothing but its own folder. */
#include "diffcheck/case/store.h"
#include "core/image.h"
#include "diffcheck/case/series.h"
#include "tests/unit/diffcheck/fixture.h"

#include <unistd.h>

typedef struct trip {
    twin_scratch scratch;
    twin_profile profile;
    twin_case *loaded;
    twin_module *module;
    twin_binding binding;
    const char *json;
} trip;

static trip trip_start(void)
{
    trip self = {.scratch = twin_scratch_create()};
    twin_emu_profile(&self.profile);
    return self;
}

static void trip_store(trip *self, const twin_launch *launch, const char *description,
                       twin_check_options options)
{
    twin_module *module = NULL;
    cr_assert_eq(twin_module_create(&module, &launch->source, &self->profile, NULL), TWIN_OK, "%s",
                 twin_last_error());
    twin_check_request request = {.launch = launch,
                                  .module = module,
                                  .signature = twin_module_signature(module, 0),
                                  .options = options};
    cr_assert_eq(
        twin_launch_store(&request, description,
                          &(twin_store_target){twin_scratch_path(&self->scratch, "new/out"), "a b",
                                               TWIN_OUTPUT_CAPTURE, NULL}),
        TWIN_OK, "%s", twin_last_error());
    twin_module_destroy(module);
}

static void trip_load(trip *self)
{
    const char *path = twin_scratch_path(&self->scratch, "new/out/a b.json");
    size_t length = 0;
    cr_assert_eq(twin_file_load(&self->scratch.arena, path, 1 << 20, &self->json, &length),
                 TWIN_OK);
    cr_assert_eq(twin_case_load(&self->loaded, path, NULL), TWIN_OK, "%s", twin_last_error());
    cr_assert_eq(twin_module_create(&self->module, &self->loaded->source, &self->profile, NULL),
                 TWIN_OK, "%s", twin_last_error());
    cr_assert_eq(
        twin_case_bind(&self->binding, self->loaded, twin_module_signature(self->module, 0), 1),
        TWIN_OK, "%s\n%s", twin_last_error(), self->json);
}

static void trip_finish(trip *self)
{
    twin_binding_release(&self->binding);
    twin_module_destroy(self->module);
    twin_case_destroy(self->loaded);
    twin_scratch_destroy(&self->scratch);
}

static bool is_unset(const twin_memory *memory, uint64_t at)
{
    return memory->unset && (memory->unset[at / 8] >> at % 8 & 1);
}

static void assert_same_argument(const twin_launch *first, const twin_launch *second, size_t index)
{
    const twin_arg *a = &first->call.args[index];
    const twin_arg *b = &second->call.args[index];
    cr_assert(a->kind == b->kind && a->size == b->size && a->offset == b->offset, "%zu", index);
    cr_assert(a->sampler == b->sampler && a->memory == b->memory, "%zu", index);
    cr_assert(a->image.width == b->image.width && a->image.row_pitch == b->image.row_pitch);
    if (a->kind == TWIN_PARAM_VALUE) {
        cr_assert_arr_eq(a->value, b->value, a->size, "%zu", index);
    }
    if (a->memory != TWIN_NO_MEMORY) {
        const twin_memory *before = &first->memories[a->memory];
        const twin_memory *after = &second->memories[b->memory];
        cr_assert_eq(before->size, after->size);
        const char *given = before->bytes, *stored = after->bytes;
        for (uint64_t at = 0; at < before->size; at++) {
            cr_assert_eq(stored[at], is_unset(before, at) ? 0 : given[at], "%zu", index);
            cr_assert_eq(is_unset(before, at), is_unset(after, at));
        }
    }
}

static void assert_survives(const char *source, const char *keys, const char *stored_text)
{
    bound b = {0};
    cr_assert_eq(bound_load(&b, source, keys), TWIN_OK, "%s", twin_last_error());
    const twin_launch *launch = &b.binding.launch;
    trip t = trip_start();
    trip_store(&t, launch, NULL, (twin_check_options){0});
    trip_load(&t);
    cr_assert_arr_eq(t.loaded->range.global, launch->call.range.global, sizeof(uint64_t[3]));
    cr_assert_arr_eq(t.loaded->range.local, launch->call.range.local, sizeof(uint64_t[3]));
    cr_assert_arr_eq(t.loaded->range.offset, launch->call.range.offset, sizeof(uint64_t[3]));
    for (size_t i = 0; i < launch->call.arg_count; i++) {
        assert_same_argument(launch, &t.binding.launch, i);
    }
    cr_assert(strstr(t.json, stored_text), "no %s in %s", stored_text, t.json);
    trip_finish(&t);
    bound_release(&b);
}

Test(store, keeps_awkward_numbers)
{
    assert_survives("kernel void k(ulong a, long b, float4 c, double d, float e) {}",
                    "'global': [8, 4], 'local': [2, 2], 'offset': [0, 3], 'args': {"
                    "'a': '0xffffffffffffffff', 'b': '-9223372036854775808', "
                    "'c': [-0.0, 0.1, '-inf', 3e38], 'd': 5e-324, 'e': {'bytes': '0100c07f'}}",
                    "\"c\": [-0.0, 0.1, \"-inf\"");
}

Test(store, keeps_padding_and_writes_like_elements_once)
{
    assert_survives(
        "typedef struct { char a; int b; } S;"
        "kernel void k(S s, global S *t, global int *u, local float *l, global S *n) {}",
        "'global': [1], 'args': {'s': {'bytes': '01ffffff02000000'}, "
        "'t': {'values': [1, 2, 3, 4]}, 'u': {'count': 9000, 'fill': 7}, "
        "'l': {'count': 7, 'type': 'uchar'}, 'n': null}",
        "{\"count\": 9000, \"fill\": 7}");
}

Test(store, keeps_parts_of_one_memory_and_what_was_never_set)
{
    assert_survives("kernel void k(global float4 *a, global int *b, global int *c) {}",
                    "'global': [1], 'args': {"
                    "'a': {'count': 1001, 'random': [0, 255], 'part': [128, 40], "
                    "'unset': [[3, 9], [1000, 1]]}, 'b': {'same': 'a', 'part': [256, 400]}, "
                    "'c': {'count': 3, 'unset': true}}",
                    "\"unset\": [[3, 9], [1000, 1]], \"part\": [128, 40]");
}

Test(store, keeps_images_and_samplers)
{
    assert_survives(
        "kernel void k(image2d_t a, image2d_t b, image3d_t c, sampler_t s) {}",
        "'global': [1], 'args': {"
        "'a': {'image': {'size': [3, 2], 'row_pitch': 64}, 'count': 128, 'random': [0, 9], "
        "'part': [0, 128]}, 'b': {'image': {'size': [2, 2]}, 'same': 'a'}, "
        "'c': {'image': {'size': [2, 3, 4], 'order': 'R', 'type': 'UNORM_INT8'}, 'fill': 5}, "
        "'s': {'sampler': {'normalized': true, 'address': 'mirrored_repeat', 'filter': 'linear'}}}",
        "\"address\": \"mirrored_repeat\"");
}

Test(store, keeps_any_bytes_of_any_type)
{
    static const char *const types[] = {"float", "half", "double3", "char2", "ulong", "S", "U"};
    for (uint64_t seed = 0; seed < 4 * TWIN_COUNT(types); seed++) {
        twin_text source = {0};
        twin_text keys = {0};
        twin_text_format(
            &source,
            "typedef struct { float f; char c; } S; typedef union { char c; long l; } U;"
            "kernel void k(global %s *p) {}",
            types[seed % TWIN_COUNT(types)]);
        twin_text_add(&keys, "'global': [1], 'args': {'p': {'unset': [[0, 1]");
        for (uint64_t i = 1; i < seed; i++) {
            twin_text_format(&keys, ", [%d, 1]", 2 * (int)i);
        }
        twin_text_add(&keys, "], 'bytes': '");
        for (uint64_t i = 0; i < 8 * (1 + seed / TWIN_COUNT(types)); i++) {
            twin_text_format(&keys, "%016llx", (unsigned long long)twin_random_bits(seed, i));
        }
        twin_text_add(&keys, "'}}");
        assert_survives(source.data, keys.data, "\"unset\"");
        twin_text_release(&source);
        twin_text_release(&keys);
    }
}

/* The kernel's required group size shows which headers were read. */
static void assert_headers_travel(const char *include, const char *stored_text)
{
    trip t = trip_start();
    twin_scratch headers = twin_scratch_create();
    cr_assert_eq(twin_folder_create(twin_scratch_path(&headers, "sub"), 0700), TWIN_OK);
    twin_scratch_write(&headers, "sub/outer.h", "#include \"inner.h\"\n");
    twin_scratch_write(&headers, "sub/inner.h", "#define WIDTH (3 * SCALE)\n");
    const char *text =
        twin_arena_format(&t.scratch.arena,
                          "#include \"%s\"\n#include \"given.h\"\nint f(void);\n"
                          "kernel __attribute__((reqd_work_group_size(WIDTH, TALL, 1)))"
                          " void k() { f(); }\n",
                          include);
    const char *library = "int f(void) { return ONE; }";
    twin_source_file files[] = {{"<source>", text, strlen(text)},
                                {"given.h", "#define TALL 5\n", strlen("#define TALL 5\n")},
                                {"library.cl", library, strlen(library)}};
    twin_source_unit units[] = {
        {&files[0], 1, &files[1], 1,
         .options = twin_arena_format(&t.scratch.arena, "-I \"%s\" -DSCALE=2", headers.path)},
        {&files[2], 1, .options = "-DONE=1"}};
    twin_launch launch = {{units, 2}, {"k", {1, {6, 1, 1}, {0}, {0}}, NULL, 0}, NULL, 0};
    trip_store(&t, &launch, "caf\xe9",
               (twin_check_options){.assumed = {.lockstep = 32},
                                    .tolerance = {.relative = 1e-5},
                                    .suppressions = "data-race\n\nuninitialized line=3\n"});
    twin_scratch_destroy(&headers);
    trip_load(&t);
    const uint64_t *local = twin_module_signature(t.module, 0)->required_local;
    cr_assert(local[0] == 6 && local[1] == 5);
    cr_assert(t.loaded->assumed.lockstep == 32 && t.loaded->tolerance.relative == 1e-5);
    cr_assert_str_eq(t.loaded->suppressions, "data-race\nuninitialized line=3\n");
    cr_assert(strstr(t.json, stored_text), "no %s in %s", stored_text, t.json);
    trip_finish(&t);
}

Test(store, takes_the_headers_and_linked_units_along)
{
    assert_headers_travel("sub/outer.h", "-I \\\"a b.include\\\"");
}

Test(store, preprocesses_a_unit_whose_headers_climb_out_of_their_folder)
{
    assert_headers_travel("sub/../sub/outer.h", "\"source\": \"a b.cl\",\n  \"link\"");
}

Test(store, refuses_parts_beyond_the_contents)
{
    bound b = {0};
    TWIN_ASSERT_FAILS(bound_load(&b, "kernel void k(global int *p) {}",
                                 "'global': [1], 'args': {'p': {'count': 8, 'part': [4, 5]}}"),
                      TWIN_ERR_ARGUMENT, "args.p.part: this reaches past the 8 bytes");
    bound_release(&b);
}
