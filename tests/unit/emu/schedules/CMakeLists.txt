twin_suite(schedules twin_diffcheck twin_test_support)
target_sources(test_schedules PRIVATE ../bounds/trial.c)
