// A union of doubles that is copied whole, as in a complex type.
typedef union { struct { double re, im; }; double2 both; } Pair;
kernel void polar(global const double *in, global Pair *out)
{
    double x = in[get_global_id(0)];
    Pair p;
    p.re = exp(x);
    p.im = sin(x);
    out[get_global_id(0)] = p;
}
