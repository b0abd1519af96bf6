twin_suite(reduce twin_diffcheck)
