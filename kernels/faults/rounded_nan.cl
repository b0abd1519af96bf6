// rint() of a NaN is a NaN.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void rounded_nan(global double *out)
{
    out[0] = rint((double)NAN);
    out[1] = rint(1.0);
}
