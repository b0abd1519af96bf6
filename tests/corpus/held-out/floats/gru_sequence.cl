// A gated recurrent unit of 16 cells run over a scalar series, one series to a group.
#define H 16
#define SIGMOID(v) (1.0f / (1.0f + exp(-(v))))
float row_dot(global const float *w, int row, local const float *v)
{
    float s = 0.0f;
    for (int k = 0; k < H; k++)
        s = fma(w[row * H + k], v[k], s);
    return s;
}

kernel void gru_sequence(global const float *wz, global const float *wr, global const float *wh,
                         global const float4 *win, global const float *input, global float *hidden, int len)
{
    local float h[H];
    local float gated[H];
    int u = get_local_id(0);
    h[u] = 0.0f;
    for (int t = 0; t < len; t++) {
        float4 drive = win[u] * input[get_group_id(0) * len + t];
        barrier(CLK_LOCAL_MEM_FENCE);
        float z = SIGMOID(drive.x + row_dot(wz, u, h) - 1.0f);
        float r = SIGMOID(drive.y + row_dot(wr, u, h));
        gated[u] = r * h[u];
        barrier(CLK_LOCAL_MEM_FENCE);
        float cand = tanh(drive.z + row_dot(wh, u, gated));
        h[u] = mix(h[u], cand, z);
    }
    hidden[get_global_id(0)] = h[u];
}
