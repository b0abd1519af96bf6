twin_suite(passes twin_test_support)
