twin_suite(diffcheck twin_diffcheck)
