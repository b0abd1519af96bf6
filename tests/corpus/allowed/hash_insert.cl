// An open-addressing hash set.
kernel void hash_insert(global uint *table, global const uint *keys) {
  uint key = keys[get_global_id(0)];
  for (uint at = key * 2654435761u >> 21;; at = (at + 1) & 2047) {
    uint found = atomic_cmpxchg(&table[at], 0, key);
    if (found == 0 || found == key) break;
  }
}
