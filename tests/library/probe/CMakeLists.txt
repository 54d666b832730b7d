# Beside ptool, where the tests in tests/reference look for it.
add_executable(counter_probe counter_probe.cpp)
target_link_libraries(counter_probe PRIVATE ptool_library)
target_compile_options(counter_probe PRIVATE -O2)
set_target_properties(counter_probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Here, so that a cross build can make it too.
add_executable(region_overhead ${PROJECT_SOURCE_DIR}/tests/bench/region_overhead.cpp)
target_link_libraries(region_overhead PRIVATE ptool_library)
target_compile_options(region_overhead PRIVATE -O2)
