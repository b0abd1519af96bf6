kernel void gelu(global const float *x, global float *y)
{
    float v = x[get_global_id(0)];
    y[get_global_id(0)] =
        0.5f * v * (1 + tanh(0.79788f * (v + 0.044715f * v * v * v))) + log1p(exp(v));
}