// Yield to maturity by Newton's method in double, and the modified duration.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
static double2 value_and_slope(double y, double c, int n)
{
    double disc = 1.0;
    double pv = 0.0;
    double weighted = 0.0;
    for (int k = 1; k <= n; k++) {
        double cash = k == n ? c + 100.0 : c;
        disc /= 1.0 + y;
        pv += cash * disc;
        weighted += k * cash * disc;
    }
    return (double2)(pv, -weighted / (1.0 + y));
}

kernel void bond_yield(global const double *price, global const double *coupon, global const int *periods,
                       global double *ytm, global double *duration)
{
    int b = get_global_id(0);
    double y = coupon[b] / price[b];
    double2 f;
    for (int it = 0; it < 30; it++) {
        f = value_and_slope(y, coupon[b], periods[b]);
        double delta = (f.x - price[b]) / f.y;
        y -= delta;
        if (fabs(delta) < 1e-13)
            break;
    }
    ytm[b] = 2.0 * y;
    duration[b] = -0.5 * f.y / f.x;
}
