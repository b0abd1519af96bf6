/* Creating programs, and questions about them. */
#include "api/icd/binary.h"
#include "api/icd/guard/guard.h"

#include <string.h>
#include <xxhash.h>

void twin_icd_program_discard_build(cl_program program)
{
    twin_backend *backend = program->object.context->backend;
    if (program->built) {
        backend->ops->program_destroy(backend, program->built);
        program->built = NULL;
    }
    if (program->object.context->guard) {
        twin_guard_program_discard(program);
    }
    program->module = NULL;
    program->target = twin_icd_profile(program->object.context);
    program->limits = NULL;
    program->entry_count = 0;
    twin_arena_release(&program->arena);
    twin_text_release(&program->options);
    twin_text_release(&program->log);
}

static void destroy_program(void *object)
{
    cl_program program = object;
    twin_icd_program_discard_build(program);
    if (program->real) {
        program->object.context->guard->real->cl->clReleaseProgram(program->real);
    }
    twin_text_release(&program->source);
    twin_text_release(&program->units);
    pthread_mutex_destroy(&program->lock);
}

cl_program twin_icd_program_create(cl_context context, twin_icd_origin origin)
{
    cl_program program =
        twin_icd_object_create(TWIN_ICD_PROGRAM, sizeof *program, context, destroy_program);
    if (program) {
        program->origin = origin;
        program->status = CL_BUILD_NONE;
        program->target = twin_icd_profile(context);
        pthread_mutex_init(&program->lock, NULL);
    }
    return program;
}

static cl_int join(twin_text *source, cl_uint count, const char **strings, const size_t *lengths)
{
    if (count == 0 || !strings) {
        return CL_INVALID_VALUE;
    }
    for (cl_uint i = 0; i < count; i++) {
        if (!strings[i]) {
            return CL_INVALID_VALUE;
        }
        /* Programs often count a string's final NUL in its length. */
        size_t most = lengths && lengths[i] ? lengths[i] : SIZE_MAX / 2;
        twin_text_append(source, strings[i], strnlen(strings[i], most));
    }
    return source->failed ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret)
{
    if (!twin_icd_is(context, TWIN_ICD_CONTEXT)) {
        return twin_icd_created(NULL, CL_INVALID_CONTEXT, errcode_ret);
    }
    cl_program program = twin_icd_program_create(context, TWIN_ICD_FROM_SOURCE);
    cl_int code = program ? join(&program->source, count, strings, lengths) : CL_OUT_OF_HOST_MEMORY;
    return twin_icd_created(program, code, errcode_ret);
}

/* The twin's own extensions and features are left out: a later release that has more of them still
 * runs text that was preprocessed for fewer. */
static uint64_t target_hash(cl_context context)
{
    const twin_icd_settings *settings = twin_icd_current_settings();
    const twin_profile *p = twin_icd_profile(context);
    const uint32_t numbers[] = {p->address_bits, p->opencl_version, p->c_version,
                                p->embedded,     p->images,         p->fused_multiply_add};
    const char *texts[] = {p->macros, settings->extra_options};
    uint64_t hash = XXH3_64bits_withSeed(numbers, sizeof numbers, context->device->lists_hash);
    for (size_t i = 0; i < TWIN_COUNT(texts); i++) {
        hash = XXH3_64bits_withSeed(texts[i], strlen(texts[i]), hash);
    }
    return hash;
}

static cl_int load_foreign(cl_program program, const unsigned char *bytes, size_t size)
{
    if (twin_guard_layer.recall && !twin_guard_layer.recall(bytes, size, &program->units)) {
        return CL_INVALID_BINARY;
    }
    program->binary_type =
        program->units.length ? CL_PROGRAM_BINARY_TYPE_EXECUTABLE : CL_PROGRAM_BINARY_TYPE_NONE;
    return program->units.length ? CL_SUCCESS : twin_unguarded_load(program, bytes, size, false);
}

static cl_int load_binary(cl_program program, const unsigned char *bytes, size_t size)
{
    if (!bytes || size == 0) {
        return CL_INVALID_VALUE;
    }
    twin_text_release(&program->units);
    if (program->real) { /* that for the first device serves for all */
        return CL_SUCCESS;
    }
    if (program->object.context->device->real && !twin_icd_binary_is_own(bytes, size)) {
        return load_foreign(program, bytes, size);
    }
    twin_icd_binary_info info = {0};
    twin_status status = twin_icd_binary_read(bytes, size, &info, &program->units);
    if (status == TWIN_OK && info.target != target_hash(program->object.context)) {
        status = twin_fail(TWIN_ERR_ARGUMENT,
                           "the binary was made under another profile or other CLTWIN_OPTIONS");
    }
    program->binary_type = info.type;
    if (status != TWIN_OK) {
        return twin_icd_report(program->object.context, status == TWIN_ERR_MEMORY
                                                            ? CL_OUT_OF_HOST_MEMORY
                                                            : CL_INVALID_BINARY);
    }
    return CL_SUCCESS;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint num_devices,
                                     const cl_device_id *device_list, const size_t *lengths,
                                     const unsigned char **binaries, cl_int *binary_status,
                                     cl_int *errcode_ret)
{
    if (!twin_icd_is(context, TWIN_ICD_CONTEXT)) {
        return twin_icd_created(NULL, CL_INVALID_CONTEXT, errcode_ret);
    }
    cl_int code = device_list && lengths && binaries
                      ? twin_icd_check_devices(context, num_devices, device_list)
                      : CL_INVALID_VALUE;
    if (code != CL_SUCCESS) {
        return twin_icd_created(NULL, code, errcode_ret);
    }
    cl_program program = twin_icd_program_create(context, TWIN_ICD_FROM_BINARY);
    if (!program) {
        return twin_icd_created(NULL, CL_OUT_OF_HOST_MEMORY, errcode_ret);
    }
    for (cl_uint i = 0; i < num_devices; i++) {
        cl_int loaded = load_binary(program, binaries[i], lengths[i]);
        if (binary_status) {
            binary_status[i] = loaded;
        }
        code = code == CL_SUCCESS ? loaded : code;
    }
    return twin_icd_created(program, code, errcode_ret);
}

cl_program clCreateProgramWithIL(cl_context context, const void *il, size_t length,
                                 cl_int *errcode_ret)
{
    if (!twin_icd_is(context, TWIN_ICD_CONTEXT)) {
        return twin_icd_created(NULL, CL_INVALID_CONTEXT, errcode_ret);
    }
    size_t version_bytes = 0;
    clGetDeviceInfo(context->device, CL_DEVICE_IL_VERSION, 0, NULL, &version_bytes);
    if (version_bytes <= 1 || twin_icd_profile(context)->opencl_version < 210) {
        return twin_icd_created(NULL, CL_INVALID_OPERATION, errcode_ret);
    }
    cl_program program = twin_icd_program_create(context, TWIN_ICD_FROM_FOREIGN);
    cl_int code = program ? twin_unguarded_load(program, il, length, true) : CL_OUT_OF_HOST_MEMORY;
    return twin_icd_created(program, code, errcode_ret);
}

static cl_int reply_kernels(twin_info_query query, cl_program program)
{
    if (!twin_icd_program_is_executable(program)) {
        return CL_INVALID_PROGRAM_EXECUTABLE;
    }
    twin_text names = {0};
    for (size_t i = 0; i < program->entry_count; i++) {
        twin_text_format(&names, "%s%s", i ? ";" : "", program->entries[i].signature->name);
    }
    const twin_info_answer answers[] = {
        {CL_PROGRAM_NUM_KERNELS, TWIN_AS(size_t, program->entry_count)},
        {CL_PROGRAM_KERNEL_NAMES, TWIN_AS_TEXT(twin_text_string(&names))},
    };
    cl_int code = names.failed ? CL_OUT_OF_HOST_MEMORY
                               : twin_info_look_up(query, answers, TWIN_COUNT(answers));
    twin_text_release(&names);
    return code;
}

/* The value is an array with a size, or a pointer to room, for each of the context's devices. */
static cl_int deliver_binary(twin_info_query query, size_t count, const twin_text *binary)
{
    if (query.value && query.capacity < count * sizeof(size_t)) {
        return CL_INVALID_VALUE;
    }
    for (size_t i = 0; query.value && i < count; i++) {
        if (query.name == CL_PROGRAM_BINARY_SIZES) {
            ((size_t *)query.value)[i] = binary->length;
        } else if (((char **)query.value)[i] && binary->length) {
            memcpy(((char **)query.value)[i], binary->data, binary->length);
        }
    }
    if (query.size) {
        *query.size = count * sizeof(size_t);
    }
    return CL_SUCCESS;
}

static cl_int reply_binary(twin_info_query query, cl_program program)
{
    cl_context context = program->object.context;
    twin_text binary = {0};
    if (twin_icd_program_is_foreign(program)) {
        twin_unguarded_binary(program, &binary);
    } else if (program->binary_type != CL_PROGRAM_BINARY_TYPE_NONE) {
        if (twin_icd_program_ensure_units(program) != TWIN_OK) {
            return CL_OUT_OF_RESOURCES;
        }
        twin_icd_binary_write(&binary,
                              (twin_icd_binary_info){program->binary_type, target_hash(context)},
                              &program->units);
    }
    cl_int code = binary.failed ? CL_OUT_OF_HOST_MEMORY
                                : deliver_binary(query, context->device_count, &binary);
    twin_text_release(&binary);
    return code;
}

static cl_int reply_info(twin_info_query query, cl_program program)
{
    if (query.name == CL_PROGRAM_BINARY_SIZES || query.name == CL_PROGRAM_BINARIES) {
        return reply_binary(query, program);
    }
    if (query.name == CL_PROGRAM_NUM_KERNELS || query.name == CL_PROGRAM_KERNEL_NAMES) {
        return reply_kernels(query, program);
    }
    if (query.name == CL_PROGRAM_NUM_DEVICES || query.name == CL_PROGRAM_DEVICES) {
        return clGetContextInfo(program->object.context,
                                query.name == CL_PROGRAM_DEVICES ? CL_CONTEXT_DEVICES
                                                                 : CL_CONTEXT_NUM_DEVICES,
                                query.capacity, query.value, query.size);
    }
    const twin_info_answer answers[] = {
        {CL_PROGRAM_REFERENCE_COUNT, TWIN_AS(cl_uint, program->object.references)},
        {CL_PROGRAM_CONTEXT, TWIN_AS(void *, program->object.context)},
        {CL_PROGRAM_SOURCE, twin_text_string(&program->source), program->source.length + 1},
        {CL_PROGRAM_IL, NULL, 0},
        {CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT, TWIN_AS(cl_uint, CL_FALSE)},
        {CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT, TWIN_AS(cl_uint, CL_FALSE)},
    };
    return twin_info_look_up(query, answers, TWIN_COUNT(answers));
}

cl_int clGetProgramInfo(cl_program program, cl_program_info param_name, size_t param_value_size,
                        void *param_value, size_t *param_value_size_ret)
{
    if (!twin_icd_is(program, TWIN_ICD_PROGRAM)) {
        return CL_INVALID_PROGRAM;
    }
    const twin_info_query query = {param_name, param_value_size, param_value, param_value_size_ret};
    pthread_mutex_lock(&program->lock);
    cl_int code = reply_info(query, program);
    pthread_mutex_unlock(&program->lock);
    return code;
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device,
                             cl_program_build_info param_name, size_t param_value_size,
                             void *param_value, size_t *param_value_size_ret)
{
    if (!twin_icd_is(program, TWIN_ICD_PROGRAM)) {
        return CL_INVALID_PROGRAM;
    }
    if (!twin_icd_context_has(program->object.context, device)) {
        return CL_INVALID_DEVICE;
    }
    const twin_info_query query = {param_name, param_value_size, param_value, param_value_size_ret};
    pthread_mutex_lock(&program->lock);
    const twin_module *module = program->module;
    const twin_info_answer answers[] = {
        {CL_PROGRAM_BUILD_STATUS, TWIN_AS(cl_build_status, program->status)},
        {CL_PROGRAM_BUILD_OPTIONS, TWIN_AS_TEXT(twin_text_string(&program->options))},
        {CL_PROGRAM_BUILD_LOG, TWIN_AS_TEXT(twin_text_string(&program->log))},
        {CL_PROGRAM_BINARY_TYPE, TWIN_AS(cl_uint, program->binary_type)},
        {CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE,
         TWIN_AS(size_t, module ? twin_module_global_bytes(module) : 0)},
    };
    cl_int code = twin_info_look_up(query, answers, TWIN_COUNT(answers));
    pthread_mutex_unlock(&program->lock);
    return code;
}
