/* The twin's own profile. */
#include "emu/emu.h"

#include "core/os/machine.h"

#include <unistd.h>

static const twin_profile own = {
    .name = TWIN_PLATFORM_VENDOR,
    .vendor = TWIN_PLATFORM_VENDOR,
    .version = "OpenCL 3.0 cltwin",
    .driver_version = TWIN_VERSION_TEXT,
    .platform = "cltwin",
    .platform_vendor = TWIN_PLATFORM_VENDOR,
    .type = TWIN_DEVICE_CPU,

    .address_bits = 64,
    .opencl_version = 300,
    .c_version = 300,
    .sub_group_size = 16,
    .images = true,
    .extensions = "cl_khr_byte_addressable_store cl_khr_fp16 cl_khr_fp64 "
                  "cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics "
                  "cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics "
                  "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics "
                  "cl_khr_3d_image_writes cl_khr_extended_bit_ops cl_khr_integer_dot_product "
                  "cl_khr_subgroups "
                  "cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative "
                  "cl_ext_float_atomics cl_intel_required_subgroup_size",
    .features =
        "__opencl_c_int64 __opencl_c_fp64 __opencl_c_images __opencl_c_3d_image_writes "
        "__opencl_c_read_write_images __opencl_c_atomic_order_acq_rel "
        "__opencl_c_atomic_order_seq_cst __opencl_c_atomic_scope_device "
        "__opencl_c_atomic_scope_all_devices __opencl_c_generic_address_space "
        "__opencl_c_program_scope_global_variables __opencl_c_subgroups "
        "__opencl_c_work_group_collective_functions "
        "__opencl_c_integer_dot_product_input_4x8bit "
        "__opencl_c_integer_dot_product_input_4x8bit_packed "
        "__opencl_c_ext_fp32_global_atomic_add __opencl_c_ext_fp32_local_atomic_add "
        "__opencl_c_ext_fp32_global_atomic_min_max __opencl_c_ext_fp32_local_atomic_min_max "
        "__opencl_c_ext_fp64_global_atomic_add __opencl_c_ext_fp64_local_atomic_add "
        "__opencl_c_ext_fp64_global_atomic_min_max __opencl_c_ext_fp64_local_atomic_min_max",

    .float_subnormals = true,
    .fused_multiply_add = true,
    .exact_divide_sqrt = true,

    .base_align_bytes = 128,
    .non_uniform_groups = true,
    .max_group_size = 1024,
    .max_group_dims = {1024, 1024, 1024},
    .local_bytes = 256 << 10,
    .parameter_bytes = 4096,
    .max_image2d = {16384, 16384},
    .max_image3d = {2048, 2048, 2048},
    .max_image_layers = 2048,
    .max_image_buffer = 1 << 27,
};

void twin_emu_profile(twin_profile *out)
{
    *out = own;
    out->compute_units = (uint32_t)sysconf(_SC_NPROCESSORS_ONLN);
    out->global_bytes = twin_machine_memory();
    out->max_alloc_bytes = out->global_bytes / 2;
    out->constant_bytes = out->max_alloc_bytes;
}
