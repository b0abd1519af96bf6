twin_suite(scan twin_diffcheck)
