find_package(Python3 3.10 COMPONENTS Interpreter)
if(Python3_FOUND)
    add_test(NAME kernels_are_current
        COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/kernels/make_cases.py --check)
endif()
