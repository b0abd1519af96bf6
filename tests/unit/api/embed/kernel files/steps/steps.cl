#include "../common/weight.h"
#include <weight.h>
#include "local.h"
#ifndef cl_ext_float_atomics
#include "../common/other_devices.h"
#endif

kernel void scale(global float *values, float a)
{
    twin_index i = get_global_id(0);
    values[i] = values[i] * a + weight(STEP);
}

kernel void reverse(global int *values, local int *turned)
{
    size_t width = get_local_size(0), count = width * get_local_size(1);
    size_t own = get_local_id(1) * width + get_local_id(0);
    size_t at = get_global_id(1) * get_global_size(0) + get_global_id(0);
    turned[count - 1 - own] = values[at];
    barrier(CLK_LOCAL_MEM_FENCE);
    values[at] = turned[own] + LOCAL_OFFSET;
}
