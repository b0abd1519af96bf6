#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void dmaths(global const double *x, global double *y)
{
    double v = x[get_global_id(0)];
    y[get_global_id(0)] = exp(-v) * sin(v) + log(v) * pow(v, 1.3) + atan2(v, 2.0);
}