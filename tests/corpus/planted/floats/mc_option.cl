// Prices an Asian call along one Monte Carlo path per work-item, using native functions.
float uniform01(uint *s) {
    *s = *s * 1664525u + 1013904223u;
    return ((*s >> 9) + 0.5f) * (1.0f / 8388608.0f);
}
float gaussian(uint *s) {
    float radius = native_sqrt(fmax(-2.0f * native_log(uniform01(s)), 0.0f));
    float phase = 2.0f * M_PI_F * (uniform01(s) - 0.5f);
    return radius * native_cos(phase);
}
__kernel void mc_option(__global float *payoff, __global const uint *seeds, float spot, float strike, float rate, float vol, int steps) {
    uint rng = seeds[get_global_id(0)];
    float dt = 1.0f / steps;
    float drift = (rate - 0.5f * vol * vol) * dt;
    float price = spot;
    float running = 0.0f;
    for (int i = 0; i < steps; i++) {
        price *= native_exp(drift + vol * sqrt(dt) * gaussian(&rng));
        running += price;
    }
    payoff[get_global_id(0)] = exp(-rate) * fmax(running / steps - strike, 0.0f);
}
