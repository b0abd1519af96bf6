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

/* Only an empty file, or the outputs of an earlier run, may be replaced. A pipe has no size. */
static void start_saving(const char *path)
{
    char word[16] = "";
    FILE *old = fopen(path, "a+");
    if (old && fseek(old, 0, SEEK_END) == 0 && ftell(old) > 0 && fseek(old, 0, SEEK_SET) == 0 &&
        (fscanf(old, "%15s", word) != 1 || strcmp(word, "cltwin-outputs") != 0)) {
        fprintf(stderr, "--save: %s holds something else, and is not replaced\n", path);
        exit(STATUS_TROUBLE);
    }
    saved = fopen(path, "w");
    if (old) {
        fclose(old);
    }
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
