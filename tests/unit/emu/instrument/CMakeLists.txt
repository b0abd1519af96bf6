twin_suite(instrument twin_test_support)
target_sources(test_instrument PRIVATE ../sanitize/trial.c)
