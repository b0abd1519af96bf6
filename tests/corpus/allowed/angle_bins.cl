// A histogram whose bins are cut from floats.
kernel void angle_bins(global uint *bins, global const float2 *in) {
  float2 p = in[get_global_id(0)];
  int bin = (int)((atan2(p.y, p.x) + M_PI_F) * (16.0f / M_PI_F));
  atomic_inc(&bins[clamp(bin, 0, 31)]);
}
