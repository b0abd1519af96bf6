/* Runs one OpenCL kernel, and holds its results against what the specification allows. Written by
 * cltwin; it needs only a C99 compiler and OpenCL 1.2.
 *
 *     cc THIS.c -o repro -lOpenCL         (macOS: -framework OpenCL)
 *     cl THIS.c OpenCL.lib                (Windows)
 *
 *     repro [DEVICE] [--save FILE] [--seconds N]
 *     repro --list
 *
 * DEVICE is a number from the list, or a part of a name. --save writes the outputs and a
 * description of the device, for `cltwin import`. --seconds limits the build and the launch
 * together.
 *
 * Exit status: 0, the results are allowed; 1, they are wrong, or the device failed or hung; 2, the
 * kernel could not be started; 3, the results are not known to be either right or wrong. */
#ifdef _WIN32
#define _CRT_SECURE_NO_WARNINGS
#endif
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120

#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#endif

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#else
#include <signal.h>
#include <unistd.h>
#endif

/* Bytes that are repeated as often as it takes to fill their place. */
typedef struct blob {
    const void *bytes;
    size_t size;
} blob;

/* Both texts are in pieces, up to a NULL. */
typedef struct unit_data {
    const char *const *source, *const *options;
} unit_data;

/* Scalars in a row. A RANGE is from `low` to `high`. The MEMBER values, as `low` has them, may come
 * in any order, in the places of their own kind and of PLACE. */
typedef struct run_data {
    size_t count, size;
    enum {
        SIGNED,
        UNSIGNED,
        REAL
    } type;
    enum {
        EXACT,
        RANGE,
        ANY,
        PLACE,
        MEMBER
    } rule;
} run_data;

typedef struct memory_data {
    const char *name;
    size_t size, first, element; /* in bytes: of it all, before `name[0]`, and of an element */
    const run_data *runs;        /* taken again from the start at a count of 0 */
    unsigned long long strays;   /* so many wrong values may come from a legal difference of path */
    blob initial, expected, low, high;
} memory_data;

typedef struct image_data {
    cl_mem_object_type type;
    cl_mem_flags flags;
    cl_image_format format;
    size_t texel, width, height, slices, row_pitch, slice_pitch;
} image_data;

typedef struct arg_data {
    const char *name;
    enum {
        VALUE,
        BUFFER,
        NULL_POINTER,
        LOCAL,
        IMAGE,
        SAMPLER
    } kind;
    size_t size, memory, offset;
    blob value;
    image_data image;
    struct {
        cl_bool is_normalized;
        cl_addressing_mode addressing;
        cl_filter_mode filter;
    } sampler;
} arg_data;

typedef struct launch_data {
    const unit_data *units;
    cl_uint unit_count;
    const memory_data *memories; /* both lists end with a NULL name */
    const arg_data *args;
    cl_uint dims;
    size_t global[3], local[3], offset[3];
    const char *kernel, *failed_device, *failed_driver;
    const char *doubt; /* unless empty, why no device can be blamed */
    const char *key;
    unsigned long long seed;
    unsigned seconds;

    /* What the expected values take for granted. */
    cl_uint address_bits;
    int needs_subnormals, needs_full_profile, needs_sub_group_size;
} launch_data;

extern const launch_data launch;

/* From here on, it is the same for every kernel. */

enum {
    STATUS_RIGHT,
    STATUS_FAULT,
    STATUS_TROUBLE,
    STATUS_UNKNOWN
};
enum {
    MOST_DEVICES = 64,
    MOST_SHOWN = 16,
    TEXT_BYTES = 1024,
    SAVED_LINE_BYTES = 32
};

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static FILE *saved;
static unsigned long checksum = 2166136261UL;

/* For one memory or one argument. */
typedef struct object {
    unsigned char *bytes;
    cl_mem buffer, image;
    int is_copy; /* the buffer is no view of its memory's */
} object;

static object *memory_objects, *arg_objects;

static void *allocate(size_t size)
{
    void *bytes = calloc(size + 1, 1);
    if (!bytes) {
        fputs("out of memory\n", stderr);
        exit(STATUS_TROUBLE);
    }
    return bytes;
}

static void require(cl_int code, const char *call)
{
    if (code != CL_SUCCESS) {
        fprintf(stderr, "%s failed with error %d\n", call, (int)code);
        exit(STATUS_TROUBLE);
    }
}

static unsigned char *expand(blob pattern, size_t size)
{
    unsigned char *bytes = allocate(size);
    for (size_t at = 0; pattern.size && at < size; at += pattern.size) {
        memcpy(bytes + at, pattern.bytes, pattern.size);
    }
    return bytes;
}

static char *join(const char *const *pieces)
{
    size_t length = 0;
    for (size_t i = 0; pieces[i]; i++) {
        length += strlen(pieces[i]);
    }
    char *text = allocate(length), *end = text;
    for (size_t i = 0; pieces[i]; end += strlen(pieces[i++])) {
        memcpy(end, pieces[i], strlen(pieces[i]) + 1);
    }
    return text;
}

/* Saving the outputs. */

static void save(const char *word, unsigned long long number, const void *bytes, size_t size)
{
    for (size_t at = 0; saved && (at < size || at == 0); at += SAVED_LINE_BYTES) {
        char line[TEXT_BYTES];
        int length = snprintf(line, sizeof line, size ? "%s %llx " : "%s %llx", word, number);
        for (size_t i = at; i < size && i < at + SAVED_LINE_BYTES; i++) {
            length += snprintf(line + length, 3, "%02x", ((const unsigned char *)bytes)[i]);
        }
        for (int i = 0; i < length; i++) {
            checksum = ((checksum ^ (unsigned char)line[i]) * 16777619UL) & 0xffffffffUL;
        }
        fprintf(saved, "%s\n", line);
    }
}

static void save_device(void)
{
    /* The last five are OpenCL 3.0's languages, features and non-uniform groups, and the widths of
     * AMD's and NVIDIA's sub-groups. */
    static const cl_device_info questions[] = {CL_DEVICE_NAME,
                                               CL_DEVICE_VENDOR,
                                               CL_DEVICE_VERSION,
                                               CL_DRIVER_VERSION,
                                               CL_DEVICE_VENDOR_ID,
                                               CL_DEVICE_TYPE,
                                               CL_DEVICE_PROFILE,
                                               CL_DEVICE_OPENCL_C_VERSION,
                                               CL_DEVICE_ADDRESS_BITS,
                                               CL_DEVICE_IMAGE_SUPPORT,
                                               CL_DEVICE_EXTENSIONS,
                                               CL_DEVICE_SINGLE_FP_CONFIG,
                                               CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT,
                                               CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT,
                                               CL_DEVICE_MAX_COMPUTE_UNITS,
                                               CL_DEVICE_MEM_BASE_ADDR_ALIGN,
                                               CL_DEVICE_MAX_WORK_GROUP_SIZE,
                                               CL_DEVICE_LOCAL_MEM_SIZE,
                                               CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE,
                                               CL_DEVICE_GLOBAL_MEM_SIZE,
                                               CL_DEVICE_MAX_MEM_ALLOC_SIZE,
                                               CL_DEVICE_MAX_PARAMETER_SIZE,
                                               CL_DEVICE_IMAGE2D_MAX_WIDTH,
                                               CL_DEVICE_IMAGE2D_MAX_HEIGHT,
                                               CL_DEVICE_IMAGE3D_MAX_WIDTH,
                                               CL_DEVICE_IMAGE3D_MAX_HEIGHT,
                                               CL_DEVICE_IMAGE3D_MAX_DEPTH,
                                               CL_DEVICE_IMAGE_MAX_ARRAY_SIZE,
                                               CL_DEVICE_IMAGE_MAX_BUFFER_SIZE,
                                               0x1066,
                                               0x106F,
                                               0x1065,
                                               0x4043,
                                               0x4003};
    static char answer[1 << 15];
    size_t size = 0, dims[16] = {1, 1, 1};
    cl_platform_id platform = NULL;
    for (size_t i = 0; i < sizeof questions / sizeof *questions; i++) {
        if (clGetDeviceInfo(device, questions[i], sizeof answer, answer, &size) == CL_SUCCESS) {
            save("info", questions[i], answer, size);
        }
    }
    clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof dims, dims, NULL);
    const cl_ulong wide_dims[3] = {dims[0], dims[1], dims[2]};
    save("info", CL_DEVICE_MAX_WORK_ITEM_SIZES, wide_dims, sizeof wide_dims);
    clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), (void *)&platform, NULL);
    for (cl_platform_info name = CL_PLATFORM_NAME; name <= CL_PLATFORM_VENDOR; name++) {
        if (clGetPlatformInfo(platform, name, sizeof answer, answer, &size) == CL_SUCCESS) {
            save("info", name, answer, size);
        }
    }
}

static void start_saving(const char *path)
{
    saved = fopen(path, "w");
    if (!saved) {
        perror(path);
        exit(STATUS_TROUBLE);
    }
    save("cltwin-outputs", 1, NULL, 0);
    save("launch", launch.seed, launch.key, strlen(launch.key));
    save_device();
    fflush(saved);
}

static void finish_saving(void)
{
    if (saved && (fprintf(saved, "end %08lx\n", checksum) < 0 || ferror(saved) || fclose(saved))) {
        perror("the outputs could not be saved");
        exit(STATUS_TROUBLE);
    }
    saved = NULL;
}

/* A failure that is the device's, if the kernel is as clean as it was found to be. */
static void require_of_device(cl_int code, const char *call, const char *record)
{
    char message[TEXT_BYTES];
    if (code != CL_SUCCESS) {
        snprintf(message, sizeof message, "%s failed with error %d", call, (int)code);
        printf("FAILED: %s\n", message);
        save(record, 0, message, strlen(message));
        finish_saving();
        exit(STATUS_FAULT);
    }
}

/* The device. */

static const char *device_text(cl_device_id id, cl_device_info name, char text[TEXT_BYTES])
{
    memset(text, 0, TEXT_BYTES);
    clGetDeviceInfo(id, name, TEXT_BYTES - 1, text, NULL);
    return text;
}

static int device_has(cl_device_id id, cl_device_info name, const char *part)
{
    char text[TEXT_BYTES];
    return strstr(device_text(id, name, text), part) != NULL;
}

static void print_device(const char *title, cl_device_id id)
{
    char name[TEXT_BYTES], version[TEXT_BYTES], driver[TEXT_BYTES];
    printf("%s: %s (%s; driver %s)\n", title, device_text(id, CL_DEVICE_NAME, name),
           device_text(id, CL_DEVICE_VERSION, version), device_text(id, CL_DRIVER_VERSION, driver));
}

static cl_uint find_devices(cl_device_id devices[MOST_DEVICES])
{
    cl_platform_id platforms[MOST_DEVICES];
    cl_uint platform_count = 0, count = 0;
    clGetPlatformIDs(MOST_DEVICES, platforms, &platform_count);
    for (cl_uint i = 0; i < platform_count && i < MOST_DEVICES && count < MOST_DEVICES; i++) {
        cl_uint more = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST_DEVICES - count, devices + count,
                           &more) == CL_SUCCESS) {
            count += more;
        }
    }
    return count < MOST_DEVICES ? count : MOST_DEVICES;
}

static void list_devices(void)
{
    cl_device_id devices[MOST_DEVICES];
    const cl_uint count = find_devices(devices);
    for (cl_uint i = 0; i < count; i++) {
        char number[16];
        snprintf(number, sizeof number, "%u", (unsigned)i);
        print_device(number, devices[i]);
    }
}

/* With no wish: the device that failed, if it is here, or else the first. */
static void choose_device(const char *wish)
{
    cl_device_id devices[MOST_DEVICES];
    const cl_uint count = find_devices(devices);
    const int is_number = wish && *wish && strspn(wish, "0123456789") == strlen(wish);
    for (cl_uint i = count; i-- > 0;) {
        if (device_has(devices[i], CL_DEVICE_NAME, wish ? wish : launch.failed_device)) {
            device = devices[i];
        }
    }
    if (is_number && strtoul(wish, NULL, 10) < count) {
        device = devices[strtoul(wish, NULL, 10)];
    }
    if (!device && !wish && count) {
        device = devices[0];
    }
    if (!device) {
        fprintf(stderr, count ? "no such device; there are:\n" : "there is no OpenCL device\n");
        list_devices();
        exit(STATUS_TROUBLE);
    }
}

/* Why values that differ may be right all the same, or NULL. */
static const char *find_doubt(void)
{
    cl_uint bits = 0;
    cl_device_fp_config arithmetic = 0;
    clGetDeviceInfo(device, CL_DEVICE_ADDRESS_BITS, sizeof bits, &bits, NULL);
    clGetDeviceInfo(device, CL_DEVICE_SINGLE_FP_CONFIG, sizeof arithmetic, &arithmetic, NULL);
    const int has_failed = *launch.failed_device &&
                           device_has(device, CL_DEVICE_NAME, launch.failed_device) &&
                           device_has(device, CL_DRIVER_VERSION, launch.failed_driver);
    if (*launch.doubt) {
        return launch.doubt;
    }
    if (bits != launch.address_bits) {
        return "the expected values are for addresses of another width";
    }
    if ((launch.needs_subnormals && !(arithmetic & CL_FP_DENORM)) ||
        (launch.needs_full_profile && device_has(device, CL_DEVICE_PROFILE, "EMBEDDED"))) {
        return "this device may round in ways that the expected values do not allow for";
    }
    return launch.needs_sub_group_size && !has_failed ? "the expected values are for one size of "
                                                        "sub-group, and a device may choose another"
                                                      : NULL;
}

static const char hang_message[] = "FAILED: the device has not finished in its time\n";

#ifdef _WIN32
static DWORD WINAPI watch(void *seconds)
{
    Sleep(1000 * *(const unsigned *)seconds);
    fputs(hang_message, stdout);
    fflush(stdout);
    return (DWORD)TerminateProcess(GetCurrentProcess(), STATUS_FAULT);
}

static HANDLE watcher;

/* 0 lifts the limit. */
static void limit_time(unsigned seconds)
{
    static unsigned limit;
    if (watcher) {
        SuspendThread(watcher);
    }
    limit = seconds ? seconds : limit;
    watcher = seconds ? CreateThread(NULL, 0, watch, &limit, 0, NULL) : NULL;
}
#else
static void give_up(int number)
{
    (void)number;
    _exit(write(STDOUT_FILENO, hang_message, sizeof hang_message - 1) < 0 ? STATUS_TROUBLE
                                                                          : STATUS_FAULT);
}

/* 0 lifts the limit. */
static void limit_time(unsigned seconds)
{
    signal(SIGALRM, give_up);
    alarm(seconds);
}
#endif

/* Building and running. */

static void require_built(cl_int code, const char *call, cl_program program)
{
    size_t size = 0;
    if (code != CL_SUCCESS && program &&
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) ==
            CL_SUCCESS) {
        char *log = allocate(size);
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
        puts(log);
        save("log", 0, log, strlen(log));
        free(log);
    }
    require_of_device(code, call, "build-failure");
}

static cl_kernel build_kernel(void)
{
    cl_program *programs = (cl_program *)allocate(launch.unit_count * sizeof(cl_program));
    cl_int code = CL_SUCCESS;
    for (cl_uint i = 0; i < launch.unit_count; i++) {
        char *source = join(launch.units[i].source), *options = join(launch.units[i].options);
        programs[i] = clCreateProgramWithSource(context, 1, (const char *[]){source}, NULL, &code);
        require(code, "clCreateProgramWithSource");
        code = launch.unit_count == 1
                   ? clBuildProgram(programs[i], 1, &device, options, NULL, NULL)
                   : clCompileProgram(programs[i], 1, &device, options, 0, NULL, NULL, NULL, NULL);
        require_built(code, launch.unit_count == 1 ? "clBuildProgram" : "clCompileProgram",
                      programs[i]);
        free(source);
        free(options);
    }
    cl_program program = programs[0];
    if (launch.unit_count > 1) {
        program =
            clLinkProgram(context, 1, &device, "", launch.unit_count, programs, NULL, NULL, &code);
        require_built(code, "clLinkProgram", program);
    }
    free((void *)programs);
    cl_kernel kernel = clCreateKernel(program, launch.kernel, &code);
    require_built(code, "clCreateKernel", program);
    return kernel;
}

static cl_mem create_buffer(void *bytes, size_t size)
{
    cl_int code = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                                   size ? size : 1, bytes, &code);
    require(code, "clCreateBuffer");
    return buffer;
}

/* Arguments with the same bytes get the same buffer. A part that cannot be a sub-buffer is copied,
 * unless another argument would have to see its changes. */
static void create_view(const arg_data *arg, object *out)
{
    const object *whole = &memory_objects[arg->memory];
    const cl_buffer_region part = {arg->offset, arg->size};
    int overlaps = 0;
    cl_int code = CL_SUCCESS;
    for (const arg_data *other = launch.args; other->name; other++) {
        const object *made = &arg_objects[other - launch.args];
        if (other == arg || (other->kind != BUFFER && other->kind != IMAGE) ||
            other->memory != arg->memory) {
            continue;
        }
        if (other->offset != arg->offset || other->size != arg->size) {
            overlaps |= other->offset < arg->offset + arg->size &&
                        arg->offset < other->offset + other->size;
        } else if (made->buffer) {
            out->buffer = made->buffer;
            return;
        }
    }
    out->buffer = arg->size == launch.memories[arg->memory].size || arg->size == 0
                      ? whole->buffer
                      : clCreateSubBuffer(whole->buffer, CL_MEM_READ_WRITE,
                                          CL_BUFFER_CREATE_TYPE_REGION, &part, &code);
    out->is_copy = code == CL_MISALIGNED_SUB_BUFFER_OFFSET && !overlaps;
    if (out->is_copy) {
        out->buffer = create_buffer(whole->bytes + arg->offset, arg->size);
    } else {
        require(code, "clCreateSubBuffer");
    }
}

/* Texels cross to the driver tightly packed, since drivers disagree on the pitches of arrays. */
static void copy_texels(const arg_data *arg, unsigned char *packed, int is_upload)
{
    const image_data *image = &arg->image;
    const size_t row = image->width * image->texel;
    for (size_t z = 0; z < image->slices; z++) {
        for (size_t y = 0; y < image->height; y++, packed += row) {
            unsigned char *linear = memory_objects[arg->memory].bytes + arg->offset +
                                    (z * image->slice_pitch) + (y * image->row_pitch);
            memcpy(is_upload ? packed : linear, is_upload ? linear : packed, row);
        }
    }
}

static void create_image(const arg_data *arg, object *out)
{
    const image_data *image = &arg->image;
    cl_image_desc shape;
    cl_int code = CL_SUCCESS;
    memset(&shape, 0, sizeof shape);
    shape.image_type = image->type;
    shape.image_width = image->width;
    shape.image_height = image->height;
    shape.image_depth = image->type == CL_MEM_OBJECT_IMAGE3D ? image->slices : 1;
    shape.image_array_size = image->type == CL_MEM_OBJECT_IMAGE3D ? 1 : image->slices;
    if (image->type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
        create_view(arg, out);
        shape.buffer = out->buffer;
    } else {
        out->bytes = allocate(image->width * image->texel * image->height * image->slices);
        copy_texels(arg, out->bytes, 1);
    }
    out->image = clCreateImage(context, image->flags | (out->bytes ? CL_MEM_COPY_HOST_PTR : 0),
                               &image->format, &shape, out->bytes, &code);
    require(code, "clCreateImage");
}

static void set_argument(cl_kernel kernel, cl_uint index)
{
    const arg_data *arg = &launch.args[index];
    object *made = &arg_objects[index];
    cl_int code = CL_SUCCESS;
    if (arg->kind == SAMPLER) {
        cl_sampler sampler = clCreateSampler(context, arg->sampler.is_normalized,
                                             arg->sampler.addressing, arg->sampler.filter, &code);
        require(code, "clCreateSampler");
        code = clSetKernelArg(kernel, index, sizeof(cl_sampler), (const void *)&sampler);
    } else if (arg->kind == VALUE || arg->kind == LOCAL) {
        made->bytes = arg->kind == VALUE ? expand(arg->value, arg->size) : NULL;
        code = clSetKernelArg(kernel, index, arg->size, made->bytes);
    } else if (arg->kind == IMAGE) {
        create_image(arg, made);
        code = clSetKernelArg(kernel, index, sizeof(cl_mem), (const void *)&made->image);
    } else {
        if (arg->kind == BUFFER) {
            create_view(arg, made);
        }
        code = clSetKernelArg(kernel, index, sizeof(cl_mem),
                              made->buffer ? (const void *)&made->buffer : NULL);
    }
    require(code, "clSetKernelArg");
}

static void create_objects(cl_kernel kernel)
{
    size_t memory_count = 0;
    cl_uint arg_count = 0;
    while (launch.memories[memory_count].name) {
        memory_count++;
    }
    while (launch.args[arg_count].name) {
        arg_count++;
    }
    memory_objects = allocate(memory_count * sizeof(object));
    arg_objects = allocate(arg_count * sizeof(object));
    for (size_t i = 0; i < memory_count; i++) {
        const memory_data *memory = &launch.memories[i];
        memory_objects[i].bytes = expand(memory->initial, memory->size);
        memory_objects[i].buffer = create_buffer(memory_objects[i].bytes, memory->size);
    }
    for (cl_uint i = 0; i < arg_count; i++) {
        set_argument(kernel, i);
    }
}

static void read_buffer(cl_mem buffer, void *bytes, size_t size)
{
    if (size) {
        require_of_device(
            clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, bytes, 0, NULL, NULL),
            "clEnqueueReadBuffer", "launch-failure");
    }
}

static void read_image(const arg_data *arg, const object *made)
{
    const image_data *image = &arg->image;
    const int layers_second = image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    const size_t origin[3] = {0, 0, 0};
    const size_t extent[3] = {image->width, layers_second ? image->slices : image->height,
                              layers_second ? 1 : image->slices};
    require_of_device(clEnqueueReadImage(queue, made->image, CL_TRUE, origin, extent, 0, 0,
                                         made->bytes, 0, NULL, NULL),
                      "clEnqueueReadImage", "launch-failure");
    copy_texels(arg, made->bytes, 0);
}

static void run_kernel(cl_kernel kernel)
{
    cl_event event = NULL;
    const cl_int code = clEnqueueNDRangeKernel(queue, kernel, launch.dims, launch.offset,
                                               launch.global, launch.local, 0, NULL, &event);
    if (code == CL_INVALID_WORK_GROUP_SIZE || code == CL_INVALID_WORK_ITEM_SIZE) {
        require(code, "clEnqueueNDRangeKernel, with groups that this device cannot take,");
    }
    require_of_device(code, "clEnqueueNDRangeKernel", "launch-failure");
    require_of_device(clFinish(queue), "clFinish", "launch-failure");
    require_of_device(clWaitForEvents(1, &event), "clWaitForEvents", "launch-failure");
    for (size_t i = 0; launch.memories[i].name; i++) {
        read_buffer(memory_objects[i].buffer, memory_objects[i].bytes, launch.memories[i].size);
    }
    for (const arg_data *arg = launch.args; arg->name; arg++) {
        const object *made = &arg_objects[arg - launch.args];
        if (made->is_copy) {
            read_buffer(made->buffer, memory_objects[arg->memory].bytes + arg->offset, arg->size);
        } else if (made->image && made->bytes && arg->image.flags != CL_MEM_READ_ONLY) {
            read_image(arg, made);
        }
    }
}

/* Judging the results. */

typedef struct inquiry {
    const memory_data *memory;
    const unsigned char *actual;
    unsigned char *expected, *low, *high;
    size_t compared, wrong;
    size_t wrong_words, last_word; /* of 8 bytes, which one stray store may cover */

    /* The values that may come in any order, and the bytes that they may be in. */
    run_data member;
    cl_ulong *members;
    size_t member_count, places_start, places_end;
} inquiry;

static cl_ulong top_bit(const run_data *run)
{
    return (cl_ulong)1 << ((8 * run->size) - 1);
}

static cl_ulong all_bits(const run_data *run)
{
    return top_bit(run) | (top_bit(run) - 1);
}

static cl_ulong bits_at(const unsigned char *bytes, size_t at, const run_data *run)
{
    cl_ulong bits = 0;
    memcpy(&bits, bytes + at, run->size);
    return bits;
}

/* Numbers in the order of the values, with one for both zeros and one for every NaN. */
static cl_ulong rank_of(cl_ulong bits, const run_data *run)
{
    const cl_ulong size = bits & (top_bit(run) - 1);
    const cl_ulong infinity = run->size == 2   ? 0x7c00
                              : run->size == 4 ? 0x7f800000
                                               : (cl_ulong)0x7ff << 52;
    if (run->type != REAL) {
        return bits;
    }
    if (size > infinity) {
        return all_bits(run);
    }
    return bits == size ? top_bit(run) + size : top_bit(run) - size;
}

static void print_value(const char *before, cl_ulong bits, const run_data *run)
{
    const cl_uint narrow = (cl_uint)bits;
    float single = 0;
    double real = 0;
    memcpy(&single, &narrow, sizeof single);
    memcpy(&real, &bits, sizeof real);
    if (run->type == SIGNED && (bits & top_bit(run))) {
        printf("%s-%llu", before, (unsigned long long)(~bits & all_bits(run)) + 1);
    } else if (run->type != REAL) {
        printf("%s%llu", before, (unsigned long long)bits);
    } else if (run->size == 2) {
        printf("%s0x%04x (a half's bits)", before, (unsigned)narrow);
    } else {
        printf("%s%.*g", before, run->size == 4 ? 9 : 17, run->size == 4 ? (double)single : real);
    }
}

static void print_place(const memory_data *memory, size_t at, const run_data *run)
{
    const size_t first = at < memory->first ? 0 : memory->first;
    printf("  %s[%llu]", first == memory->first ? memory->name : "the buffer",
           (unsigned long long)((at - first) / memory->element));
    if (memory->element != run->size) {
        printf(" at byte %llu", (unsigned long long)((at - first) % memory->element));
    }
}

static int is_allowed(const inquiry *in, size_t at, const run_data *run)
{
    const cl_ulong bits = bits_at(in->actual, at, run), expected = bits_at(in->expected, at, run);
    const cl_ulong rank = rank_of(bits, run);
    if (bits == expected ||
        (run->type == REAL && rank == all_bits(run) && rank == rank_of(expected, run))) {
        return 1;
    }
    if (run->rule != RANGE) {
        return 0;
    }
    const cl_ulong low = rank_of(bits_at(in->low, at, run), run);
    const cl_ulong high = rank_of(bits_at(in->high, at, run), run);
    return ((rank - low) & all_bits(run)) <= ((high - low) & all_bits(run));
}

static void judge_value(inquiry *in, size_t at, const run_data *run)
{
    in->compared++;
    if (is_allowed(in, at, run)) {
        return;
    }
    in->wrong_words += in->wrong == 0 || in->last_word != at / 8;
    in->last_word = at / 8;
    if (in->wrong++ < MOST_SHOWN) {
        print_place(in->memory, at, run);
        print_value(": expected ", bits_at(in->expected, at, run), run);
        if (run->rule == RANGE) {
            print_value(" (allowed: ", bits_at(in->low, at, run), run);
            print_value(" to ", bits_at(in->high, at, run), run);
            putchar(')');
        }
        print_value(", actual ", bits_at(in->actual, at, run), run);
        putchar('\n');
    }
}

static void note_place(inquiry *in, size_t at, const run_data *run)
{
    in->places_start = in->places_end ? in->places_start : at;
    in->places_end = at + run->size;
    if (run->rule == MEMBER && !in->members) {
        in->member = *run;
        in->members = allocate(in->memory->size / run->size * sizeof(cl_ulong));
    }
    if (run->rule == MEMBER && run->size == in->member.size) {
        in->members[in->member_count++] = bits_at(in->low, at, run);
    }
}

static const run_data *sorted_type;

static int by_rank(const void *a, const void *b)
{
    const cl_ulong x = rank_of(*(const cl_ulong *)a, sorted_type);
    const cl_ulong y = rank_of(*(const cl_ulong *)b, sorted_type);
    return (x > y) - (x < y);
}

/* Gives how many of the members are in none of the places. */
static size_t count_missing(inquiry *in)
{
    const run_data *run = sorted_type = &in->member;
    cl_ulong *values = allocate(in->memory->size / run->size * sizeof(cl_ulong));
    size_t count = 0, next = 0, missing = 0;
    for (size_t at = in->places_start / run->size * run->size; at + run->size <= in->places_end;
         at += run->size) {
        values[count++] = bits_at(in->actual, at, run);
    }
    qsort(values, count, sizeof *values, by_rank);
    qsort(in->members, in->member_count, sizeof *values, by_rank);
    for (size_t i = 0; i < in->member_count; i++) {
        while (next < count && by_rank(&values[next], &in->members[i]) < 0) {
            next++;
        }
        if (next < count && by_rank(&values[next], &in->members[i]) == 0) {
            next++;
        } else if (missing++ < MOST_SHOWN) {
            printf("  %s", in->memory->name);
            print_value(": expected somewhere ", in->members[i], run);
            puts(", actual nowhere");
        }
    }
    free(values);
    sorted_type = NULL;
    return missing;
}

static void judge_values(inquiry *in)
{
    const run_data *run = in->memory->runs;
    for (size_t at = 0; at < in->memory->size; run = run[1].count ? run + 1 : in->memory->runs) {
        for (size_t i = 0; i < run->count && at < in->memory->size; i++, at += run->size) {
            if (run->rule == EXACT || run->rule == RANGE) {
                judge_value(in, at, run);
            } else if (run->rule != ANY) {
                note_place(in, at, run);
            }
        }
    }
}

static int judge_memory(const memory_data *memory, const unsigned char *actual)
{
    inquiry in;
    if (!memory->expected.size) {
        return memory->size ? STATUS_UNKNOWN : STATUS_RIGHT;
    }
    memset(&in, 0, sizeof in);
    in.memory = memory;
    in.actual = actual;
    in.expected = expand(memory->expected, memory->size);
    in.low = expand(memory->low, memory->size);
    in.high = expand(memory->high, memory->size);
    judge_values(&in);
    const size_t missing = in.members ? count_missing(&in) : 0;
    printf("%s: %llu of %llu values are not as expected\n", memory->name,
           (unsigned long long)in.wrong + missing,
           (unsigned long long)in.compared + in.member_count);
    free(in.expected);
    free(in.low);
    free(in.high);
    free(in.members);
    if (in.wrong_words > memory->strays || missing > memory->strays) {
        return STATUS_FAULT;
    }
    return in.wrong + missing ? STATUS_UNKNOWN : STATUS_RIGHT;
}

static int judge(void)
{
    const char *doubt = find_doubt();
    int status = STATUS_RIGHT;
    for (size_t i = 0; launch.memories[i].name; i++) {
        const int own = judge_memory(&launch.memories[i], memory_objects[i].bytes);
        status = status == STATUS_FAULT || own == STATUS_RIGHT ? status : own;
    }
    if (status == STATUS_RIGHT) {
        puts("PASSED: no value is outside what is allowed");
    } else if (status == STATUS_FAULT && !doubt) {
        puts("FAILED: the device's results are wrong");
    } else {
        printf("UNDECIDED: %s\n", doubt ? doubt : "a device may legally take other paths here");
        status = STATUS_UNKNOWN;
    }
    return status;
}

static void save_memories(void)
{
    for (size_t i = 0; saved && launch.memories[i].name; i++) {
        const memory_data *memory = &launch.memories[i];
        unsigned char *initial = expand(memory->initial, memory->size);
        if (memcmp(initial, memory_objects[i].bytes, memory->size) != 0) {
            save("memory", i, memory_objects[i].bytes, memory->size);
        }
        free(initial);
    }
    finish_saving();
}

static int run(const char *wish, const char *path, unsigned seconds)
{
    cl_int code = CL_SUCCESS;
    choose_device(wish);
    print_device("device", device);
    fflush(stdout);
    if (path) {
        start_saving(path);
    }
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    require(code, "clCreateContext");
    queue = clCreateCommandQueue(context, device, 0, &code);
    require(code, "clCreateCommandQueue");
    limit_time(seconds);
    cl_kernel kernel = build_kernel();
    create_objects(kernel);
    run_kernel(kernel);
    limit_time(0);
    save_memories();
    return judge();
}

int main(int argc, char **argv)
{
    const char *wish = NULL, *path = NULL;
    unsigned seconds = launch.seconds;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--list") == 0) {
            list_devices();
            return STATUS_RIGHT;
        }
        if (strcmp(argv[i], "--save") == 0 && i + 1 < argc) {
            path = argv[++i];
        } else if (strcmp(argv[i], "--seconds") == 0 && i + 1 < argc) {
            seconds = (unsigned)strtoul(argv[++i], NULL, 10);
        } else if (argv[i][0] != '-' && !wish) {
            wish = argv[i];
        } else {
            fprintf(stderr, "usage: %s [--list] [DEVICE] [--save FILE] [--seconds N]\n", argv[0]);
            return STATUS_TROUBLE;
        }
    }
    return run(wish, path, seconds);
}
