twin_layer(twin_diffcheck twin_emu twin_opencl twin_core twin_dep::jansson)
