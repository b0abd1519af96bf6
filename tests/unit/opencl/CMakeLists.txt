add_executable(simulated_worker simulated/worker.c)
target_link_libraries(simulated_worker PRIVATE twin_opencl)

foreach(fault crash hang)
    add_library(simulated_driver_${fault} MODULE simulated/driver.c)
    target_link_libraries(simulated_driver_${fault} PRIVATE twin_flags)
endforeach()
target_compile_definitions(simulated_driver_hang PRIVATE SIMULATE_HANG)

twin_suite(opencl twin_opencl)
add_dependencies(test_opencl simulated_worker simulated_driver_crash simulated_driver_hang)
