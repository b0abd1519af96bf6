// Negative log-likelihood of a GARCH(1,1) model for many candidate parameter sets.
typedef struct {
    float omega;
    float alpha;
    float beta;
} Garch;

__kernel void garch_likelihood(__global const float *returns, __global const Garch *params,
                               __global float *nll, __global float *forecast, int n)
{
    const int id = get_global_id(0);
    const Garch g = params[id];
    float var = g.omega / (1.0f - g.alpha - g.beta);
    float sum = 0.0f;
    for (int t = 0; t < n; t++) {
        float r2 = returns[t] * returns[t];
        sum += log(var) + r2 / var;
        var = g.omega + g.alpha * r2 + g.beta * var;
    }
    nll[id] = 0.5f * (sum + n * 1.8378771f);
    forecast[id] = sqrt(252.0f * var);
}
