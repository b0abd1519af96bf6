// Scaled forward algorithm of a six-state hidden Markov model: log-likelihood of each sequence.
enum { STATES = 6, SYMBOLS = 4 };
kernel void hmm_forward(constant float *trans, constant float *emit, global const uchar *obs,
                        global float *loglik, global float *posterior, int len)
{
    size_t seq = get_global_id(0);
    float alpha[STATES];
    float next[STATES];
    float ll = 0.0f;
    for (int s = 0; s < STATES; s++)
        alpha[s] = 1.0f / STATES;
    for (int t = 0; t < len; t++) {
        uchar o = obs[seq * len + t];
        float scale = 0.0f;
        for (int to = 0; to < STATES; to++) {
            float a = 0.0f;
            for (int from = 0; from < STATES; from++)
                a += alpha[from] * trans[from * STATES + to];
            next[to] = a * emit[to * SYMBOLS + o];
            scale += next[to];
        }
        for (int s = 0; s < STATES; s++)
            alpha[s] = next[s] / scale;
        ll += log(scale);
    }
    loglik[seq] = ll;
    for (int s = 0; s < STATES; s++)
        posterior[seq * STATES + s] = alpha[s];
}
