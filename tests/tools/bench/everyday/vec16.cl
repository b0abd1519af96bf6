kernel void vec16(global const float16 *a, global const float16 *b, global float16 *c)
{
    size_t i = get_global_id(0);
    c[i] = fmax(a[i] * b[i] + 0.5f, 0.7f);
}