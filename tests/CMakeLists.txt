find_package(GTest REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC ptool_base GTest::gmock GTest::gtest_main)
target_compile_definitions(test_support PRIVATE PTOOL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Optimising GoogleTest's macros costs far more time than it saves.
target_compile_options(test_support PUBLIC -O0)

# One test program for each folder of src.
foreach(layer base machine model counts plan counters recording analysis measure output cli)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  if(sources)
    add_executable(${layer}_test ${sources})
    target_link_libraries(${layer}_test PRIVATE test_support ptool_${layer})
    add_test(NAME ${layer} COMMAND ${layer}_test)
  endif()
endforeach()
