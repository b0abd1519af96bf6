// Riemann's zeta function at sigma + it in double, by a direct sum with an Euler-Maclaurin tail.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double2 cplx;
static inline cplx cdiv(cplx a, cplx b)
{
    return (cplx)(a.x * b.x + a.y * b.y, a.y * b.x - a.x * b.y) / dot(b, b);
}

static inline cplx inverse_power(double n, cplx s)
{
    double ln = log(n);
    double c;
    double sn = sincos(s.y * ln, &c);
    return exp(-s.x * ln) * (cplx)(c, -sn);
}

__kernel void zeta_series(__global const double *ts, __global double2 *zeta, double sigma, int terms)
{
    cplx s = (cplx)(sigma, ts[get_global_id(0)]);
    cplx sum = 0.0;
    for (int n = 1; n < terms; n++)
        sum += inverse_power(n, s);
    cplx last = inverse_power(terms, s);
    sum += 0.5 * last;
    sum += cdiv(last * (double)terms, s - (cplx)(1.0, 0.0));
    zeta[get_global_id(0)] = sum;
}
