// Gives each distinct token a dense id: whoever first sets its bit numbers it.
#define WORD(t) ((t) >> 5)
#define BIT(t) (1u << ((t) & 31))
kernel void dedupe_ids(global int *id_of, global int *uniques, volatile global int *count, volatile global uint *seen, global const int *tokens) {
    const int token = tokens[get_global_id(0)];
    const uint before = atomic_or(&seen[WORD(token)], BIT(token));
    if (!(before & BIT(token))) {
        const int id = atomic_inc(count);
        uniques[id] = token;
        id_of[token] = id;
    }
}
