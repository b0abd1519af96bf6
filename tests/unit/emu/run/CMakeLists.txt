twin_suite(jit twin_emu)
