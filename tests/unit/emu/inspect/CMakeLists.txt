twin_suite(inspect twin_test_support twin_diffcheck)
target_sources(test_inspect PRIVATE ${PROJECT_SOURCE_DIR}/tests/unit/emu/lower/generator.c)
