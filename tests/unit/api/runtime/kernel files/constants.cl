kernel void constants(global REAL *out)
{
    out[0] = sum();
    out[1] = LEAST;
    out[2] = LARGE;
    out[3] = TENTH;
    out[4] = TINY;
    out[5] = ENDLESS;
    out[6] = 10 * sizeof(LEAST) + sizeof(TENTH);
}
