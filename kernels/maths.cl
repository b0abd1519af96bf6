// Elementary functions, which a device may approximate within the specification's limits.
kernel void maths(global float *results, global const float *angles)
{
    size_t i = get_global_id(0);
    float x = angles[i];
    results[5 * i] = sin(x);
    results[5 * i + 1] = cos(x);
    results[5 * i + 2] = exp(x);
    results[5 * i + 3] = log(x);
    results[5 * i + 4] = pow(x, 2.5f);
}
