file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(ptool_library OBJECT ${sources})
target_include_directories(ptool_library PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(ptool_library PUBLIC ptool_measure)
# What start() and stop() execute is counted with the user's region, so it is optimised in every build type.
set_source_files_properties(counter.cpp user_page.cpp PROPERTIES COMPILE_OPTIONS -O2)
