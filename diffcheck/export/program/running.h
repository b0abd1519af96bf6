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
