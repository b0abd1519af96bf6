twin_suite(case twin_diffcheck)
target_sources(test_case PRIVATE ../fixture.c)
