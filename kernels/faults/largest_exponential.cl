// The result is some 200 ULPs below DBL_MAX, and so does not overflow.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void largest_exponential(global double *out, global const double *in)
{
    size_t me = get_global_id(0);
    out[me] = exp(in[me]);
}
