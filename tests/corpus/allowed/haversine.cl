// Great-circle distances in double precision.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void haversine(global double *out, global const double2 *from, global const double2 *to) {
  size_t i = get_global_id(0);
  double2 s = sin((to[i] - from[i]) * 0.5);
  double a = s.x * s.x + cos(from[i].x) * cos(to[i].x) * s.y * s.y;
  out[i] = 12742.0 * atan2(sqrt(a), sqrt(1.0 - a));
}
