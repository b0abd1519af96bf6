// A hash table whose slots are claimed by compare-and-swap.
kernel void k(global uint *keys, global uint *counts, global const uint *in) {
  uint key = in[get_global_id(0)], h = key * 2654435761u >> 24;
  for (int t = 0; t < 256; t++) {
    uint old = atomic_cmpxchg(&keys[h], 0u, key);
    if (old == 0 || old == key) { atomic_inc(&counts[h]); return; }
    h = (h + 1) & 255;
  }
}
