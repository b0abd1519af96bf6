twin_suite(profile twin_core)
