twin_suite(core twin_core)
