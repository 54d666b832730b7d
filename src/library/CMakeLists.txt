file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(ptool_library OBJECT ${sources})
target_include_directories(ptool_library PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(ptool_library PUBLIC ptool_measure)
