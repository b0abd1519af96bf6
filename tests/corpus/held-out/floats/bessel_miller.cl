// Bessel functions J0 and J5 in double by Miller's downward recurrence.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
__kernel void bessel_miller(__global const double *xs, __global double *j0, __global double *j5, int top)
{
    int id = get_global_id(0);
    double tox = 2.0 / xs[id];
    double above = 0.0;
    double cur = 1e-150;
    double even = 0.0;
    double fifth = 0.0;
    for (int k = top; k > 0; k--) {
        double below = k * tox * cur - above;
        above = cur;
        cur = below;
        if (k & 1)
            even += cur;
        if (k == 5)
            fifth = above;
    }
    double norm = 2.0 * even - cur;
    j0[id] = cur / norm;
    j5[id] = fifth / norm;
}
