// Trains one logistic regression per work-item by stochastic gradient descent, each with its own rate.
#define SIGMOID(z) (1.0f / (1.0f + exp(-(z))))
#define L2 0.01f
__kernel void logreg_sgd(__global float4 *weights, __global float *loss, __constant float4 *features, __global const float *rates, int rows, int epochs) {
    const int id = get_global_id(0);
    const float lr = rates[id];
    float4 w = weights[id];
    float epoch_loss = 0.0f;
    for (int e = 0; e < epochs; e++) {
        epoch_loss = 0.0f;
        for (int i = 0; i < rows; i++) {
            float4 x = features[i];
            float label = x.x > x.z ? 1.0f : 0.0f;
            float z = dot(w, x);
            epoch_loss += log1p(exp(z)) - label * z;
            w -= lr * ((SIGMOID(z) - label) * x + L2 * w);
        }
    }
    weights[id] = w;
    loss[id] = epoch_loss / rows;
}
