// Integrates exp(-a x^2) / (1 + x) by Simpson's rule, in double.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
static double integrand(double x, double a) {
    return exp(-a * x * x) / (1.0 + x);
}
__kernel void simpson_double(__global double *area, __global const double *decay, double upper, int panels) {
    size_t id = get_global_id(0);
    double a = decay[id];
    double h = upper / panels;
    double sum = integrand(0.0, a) + integrand(upper, a);
    for (int i = 1; i < panels; i++) {
        double weight = (i & 1) ? 4.0 : 2.0;
        sum += weight * integrand(i * h, a);
    }
    area[id] = sum * h / 3.0;
}
