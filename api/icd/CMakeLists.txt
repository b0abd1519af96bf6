# The OpenCL driver: as the twin alone, and in front of real devices.
file(GLOB sources CONFIGURE_DEPENDS *.c guard/*.c)
add_library(twin_icd STATIC ${sources})
target_link_libraries(twin_icd PUBLIC twin_runtime twin_dep::opencl_headers)

# twin_driver(TARGET TYPE NAME IS_GUARDED ICD_FILE FOLDER)
function(twin_driver target type name is_guarded icd folder)
    add_library(${target} ${type} modules/driver.c)
    target_compile_definitions(${target} PRIVATE TWIN_ICD_IS_GUARDED=${is_guarded})
    target_link_libraries(${target} PRIVATE twin_icd)

    # -Bsymbolic: the loader exports functions of the same names, and must not get our own calls.
    # nodelete: OpenMP's threads outlive a dlclose().
    set(exports ${CMAKE_CURRENT_SOURCE_DIR}/modules/driver.map)
    target_link_options(${target} PRIVATE
        "LINKER:--version-script=${exports}" "LINKER:-Bsymbolic" "LINKER:-z,nodelete")
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LINK_DEPENDS ${exports})

    # Only ocl-icd takes a file in OCL_ICD_VENDORS. Every loader takes a folder.
    foreach(place IN ITEMS ${PROJECT_BINARY_DIR} ${PROJECT_BINARY_DIR}/${folder})
        file(GENERATE OUTPUT ${place}/${icd} CONTENT "$<TARGET_FILE:${target}>\n")
    endforeach()
endfunction()
twin_driver(cltwin_icd MODULE cltwin-icd false cltwin.icd vendors)
twin_driver(cltwin_guard SHARED cltwin-guard true cltwin-guard.icd guarded)
add_dependencies(cltwin_guard cltwin_worker)

# What an application links in place of OpenCL::OpenCL.
add_library(cltwin_opencl SHARED modules/link.c)
target_link_libraries(cltwin_opencl PRIVATE cltwin_guard twin_flags Threads::Threads
    PUBLIC $<BUILD_INTERFACE:twin_dep::opencl_headers>)
target_include_directories(cltwin_opencl INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/api/include>
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/core/include>)
set_target_properties(cltwin_opencl PROPERTIES OUTPUT_NAME cltwin-opencl SOVERSION 0
    INSTALL_RPATH $ORIGIN)
add_library(cltwin::OpenCL ALIAS cltwin_opencl)
