// Accesses to buffers, arrays, rows, members and vectors, all inside them.
typedef struct { int hist[4]; int total; } Tally;
typedef struct { int count; int items[1]; } List;
int sum(const int *p, int count) {
  int total = 0;
  for (int j = 0; j < count; j++) total += p[j];
  return total;
}
kernel void memory(global int *out, global const int *in, global int *none, int n) {
  int i = get_global_id(0), total = in[i];
  int grid[3][4] = {{i, 1, 2, 3}, {4, 5, 6, 7}, {8, 9, 10, i}};
  Tally tally = {{i, 1, 2, 3}, 4};
  int4 v = (int4)(i, 1, 2, 3);
  total += grid[1][i % 4];
  total += grid[0][(i + 1) % 4];
  total += sum(grid[1], 4);
  total += tally.hist[i % 4];
  total += sum(tally.hist, 4);
  total += v[i % 4];
  total += ((global const List *)in)->items[0];
  total += ((global const int2 *)in)[i / 2].x;
  total += vload2(0, in + 1).y;
  total += vload4(7, in).w;
  total += in[i * n / 4];
  int last = 31 + i - i;
  total += in[last];
  if (none) total += *none;
  out[i] = total;
}
