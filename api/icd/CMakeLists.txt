# The twin as an installable OpenCL driver.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(cltwin_icd MODULE ${sources})
target_link_libraries(cltwin_icd PRIVATE twin_emu twin_dep::opencl_headers)

# -Bsymbolic: the loader exports functions of the same names, and must not get our own calls.
# nodelete: OpenMP's threads outlive a dlclose().
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(cltwin_icd PRIVATE
    "LINKER:--version-script=${exports}" "LINKER:-Bsymbolic" "LINKER:-z,nodelete")
set_target_properties(cltwin_icd PROPERTIES OUTPUT_NAME cltwin-icd LINK_DEPENDS ${exports})

# Only ocl-icd takes a file in OCL_ICD_VENDORS. Every loader takes a folder.
foreach(folder IN ITEMS ${PROJECT_BINARY_DIR} ${PROJECT_BINARY_DIR}/vendors)
    file(GENERATE OUTPUT ${folder}/cltwin.icd CONTENT "$<TARGET_FILE:cltwin_icd>\n")
endforeach()
