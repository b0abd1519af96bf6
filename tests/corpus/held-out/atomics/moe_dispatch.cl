// Mixture-of-experts routing: sends each token to its two best experts, as far as they have room.
#define EXPERTS 8
int best_expert(global const float *row, int skip)
{
    int best = skip == 0 ? 1 : 0;
    for (int e = 0; e < EXPERTS; e++)
        if (e != skip && row[e] > row[best])
            best = e;
    return best;
}

kernel void moe_dispatch(global const float *logits, global int *fill, global int *token_of, global float *gate,
                         global int *slot_of, int capacity)
{
    int token = get_global_id(0);
    global const float *row = logits + token * EXPERTS;
    int pick[2];
    pick[0] = best_expert(row, -1);
    pick[1] = best_expert(row, pick[0]);
    float first = 1.0f / (1.0f + exp(row[pick[1]] - row[pick[0]]));
    for (int k = 0; k < 2; k++) {
        int place = atomic_inc(&fill[pick[k]]);
        int slot = place < capacity ? pick[k] * capacity + place : -1;
        slot_of[2 * token + k] = slot;
        if (slot >= 0) {
            token_of[slot] = token;
            gate[slot] = k == 0 ? first : 1.0f - first;
        }
    }
}
