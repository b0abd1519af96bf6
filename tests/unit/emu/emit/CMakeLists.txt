twin_suite(emitters twin_test_support)
target_sources(test_emitters PRIVATE ${PROJECT_SOURCE_DIR}/tests/unit/emu/lower/generator.c)
