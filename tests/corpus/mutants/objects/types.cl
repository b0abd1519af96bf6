// Objects that are accessed by the types, and with the alignment, that they allow.
typedef struct { int x, y; } Point;
typedef struct { int width, height; } Size;
typedef struct { bool on; uchar level; } Lamp;
kernel void types(global int *out, global float *scratch, global const Lamp *lamps) {
  int i = get_global_id(0), total = 0;
  uint words[4] __attribute__((aligned(16))) = {i, 1, 2, 3};
  uchar key[8] __attribute__((aligned(4))) = {i, 1, 2, 3, 4, 5, 6, 7};
  Point point = {i, 2};
  union { float f; int n; } bits = {1.0f};
  int limit[2] = {i, 7};
  scratch[i] = i;
  total += ((int *)words)[i % 4];
  total += ((uint4 *)words)->x;
  total += ((uint *)key)[i % 2] >> 24;
  total += ((global uchar *)scratch)[4 * i + 3];
  total += ((Point *)&point)->y;
  bits.f = i;
  total += bits.n >> 23;
  ((int *)limit)[i % 2] = 1;
  total += limit[0] + (lamps[i % 2].on ? 1 : 2);
  out[i] = total + sizeof(int);
}
