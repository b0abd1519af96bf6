// A chaotic map. Its early steps can be bounded, and its late ones cannot.
kernel void chaos(global float *early, global float *late, global const float *start) {
  size_t i = get_global_id(0);
  float x = start[i];
  for (int k = 0; k < 80; k++) {
    x = 0.97f * sin(3.14159f * x);
    if (k == 2) early[i] = x;
  }
  late[i] = x;
}
