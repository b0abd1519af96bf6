twin_suite(emitters twin_test_support)
target_sources(test_emitters PRIVATE ../language/generator.c)
