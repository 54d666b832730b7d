# Only the headers of fmt are used, so the host's copy serves a cross build too.
find_path(FMT_INCLUDE_DIR fmt/format.h REQUIRED)
find_package(nlohmann_json REQUIRED)

# One library for each folder, made of all its sources. A layer may use only the layers that it names.
function(ptool_layer name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(ptool_${name} STATIC ${sources})
  list(TRANSFORM ARGN PREPEND ptool_)
  target_link_libraries(ptool_${name} PUBLIC ${ARGN})
endfunction()

ptool_layer(base)
ptool_layer(machine base)
ptool_layer(model machine)
ptool_layer(counts model)
ptool_layer(plan model)
ptool_layer(counters counts plan)
ptool_layer(recording counts plan)
ptool_layer(analysis counts)
ptool_layer(measure counters recording analysis)
ptool_layer(output analysis)
ptool_layer(top measure output)

target_include_directories(ptool_base PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(ptool_base SYSTEM PUBLIC ${FMT_INCLUDE_DIR})
set_source_files_properties(base/format.cpp PROPERTIES COMPILE_DEFINITIONS FMT_HEADER_ONLY)

# Builds a decoder if its library is there. The static archive comes first, as loading a shared one slows every start.
function(ptool_codec feature header library)
  string(TOUPPER ${feature} name)
  find_path(${name}_INCLUDE_DIR ${header})
  find_library(${name}_LIBRARY NAMES lib${library}.a ${library})
  if(${name}_INCLUDE_DIR AND ${name}_LIBRARY)
    target_include_directories(ptool_base SYSTEM PRIVATE ${${name}_INCLUDE_DIR})
    target_link_libraries(ptool_base PRIVATE ${${name}_LIBRARY})
    set_property(SOURCE base/codecs.cpp APPEND PROPERTY COMPILE_DEFINITIONS PTOOL_HAS_${name})
    set(features ${features} +${feature} PARENT_SCOPE)
  else()
    set(features ${features} -${feature} PARENT_SCOPE)
  endif()
endfunction()

# On its own, so that the library, which reads no files, leaves the decoders out.
set_source_files_properties(base/decompression.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
ptool_codec(gzip zlib.h z)
ptool_codec(xz lzma.h lzma)
ptool_codec(zstd zstd.h zstd)
# The library is loaded only for --xlsx, so the build needs only its header.
find_path(XLSX_INCLUDE_DIR xlsxwriter.h)
if(XLSX_INCLUDE_DIR)
  target_include_directories(ptool_output SYSTEM PRIVATE ${XLSX_INCLUDE_DIR})
  target_link_libraries(ptool_output PRIVATE ${CMAKE_DL_LIBS})
  set_property(SOURCE output/workbook.cpp PROPERTY COMPILE_DEFINITIONS PTOOL_HAS_XLSX)
  list(APPEND features +xlsx)
else()
  list(APPEND features -xlsx)
endif()
# Likewise, libpfm4 is loaded only for an event that nothing else knows.
find_path(LIBPFM_INCLUDE_DIR perfmon/pfmlib_perf_event.h)
if(LIBPFM_INCLUDE_DIR)
  target_include_directories(ptool_counters SYSTEM PRIVATE ${LIBPFM_INCLUDE_DIR})
  target_link_libraries(ptool_counters PRIVATE ${CMAKE_DL_LIBS})
  set_property(SOURCE counters/libpfm.cpp PROPERTY COMPILE_DEFINITIONS PTOOL_HAS_LIBPFM)
  list(APPEND features +libpfm)
else()
  list(APPEND features -libpfm)
endif()
# Static like the decoders, for the same reason.
find_path(NCURSES_INCLUDE_DIR curses.h)
find_library(NCURSES_LIBRARY NAMES libncursesw.a ncursesw)
find_library(TINFO_LIBRARY NAMES libtinfo.a tinfo)
if(NCURSES_INCLUDE_DIR AND NCURSES_LIBRARY AND TINFO_LIBRARY)
  target_include_directories(ptool_top SYSTEM PRIVATE ${NCURSES_INCLUDE_DIR})
  target_link_libraries(ptool_top PRIVATE ${NCURSES_LIBRARY} ${TINFO_LIBRARY} ${CMAKE_DL_LIBS})
  set_property(SOURCE top/screen.cpp PROPERTY COMPILE_DEFINITIONS PTOOL_HAS_NCURSES)
  list(APPEND features +ncurses)
else()
  list(APPEND features -ncurses)
endif()
# Static too. Only the program reads profiles.
find_path(PUGIXML_INCLUDE_DIR pugixml.hpp)
find_library(PUGIXML_LIBRARY NAMES libpugixml.a pugixml)
if(PUGIXML_INCLUDE_DIR AND PUGIXML_LIBRARY)
  list(APPEND features +pugixml)
else()
  list(APPEND features -pugixml)
endif()
list(JOIN features " " features)
set_property(SOURCE base/version.cpp PROPERTY COMPILE_DEFINITIONS
             PTOOL_VERSION="${PROJECT_VERSION}" PTOOL_FEATURES="${features}")

# Puts the files under FOLDER into a layer, as the function that LAYER/FUNCTION.hpp declares.
function(ptool_embed layer function folder)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/${folder} -DHEADER=${layer}/${function}.hpp
            -DFUNCTION=${function} -DOUTPUT=${output} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
    DEPENDS ${files} embed.cmake
    VERBATIM)
  set_source_files_properties(${output} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
  target_sources(ptool_${layer} PRIVATE ${output})
endfunction()

ptool_embed(model model_data model/data)
target_link_libraries(ptool_base PRIVATE nlohmann_json::nlohmann_json)
ptool_embed(recording script_data recording/data)

if(PTOOL_PROGRAM)
  find_package(CLI11 REQUIRED)
  ptool_layer(page output)
  ptool_embed(page page_assets page/assets)
  ptool_layer(profile page recording)
  if(PUGIXML_INCLUDE_DIR AND PUGIXML_LIBRARY)
    target_include_directories(ptool_profile SYSTEM PRIVATE ${PUGIXML_INCLUDE_DIR})
    target_link_libraries(ptool_profile PRIVATE ${PUGIXML_LIBRARY})
    set_property(SOURCE profile/experiment_xml.cpp PROPERTY COMPILE_DEFINITIONS PTOOL_HAS_PUGIXML)
  endif()
  ptool_layer(gpu profile measure)
  ptool_layer(cli gpu top)
  target_link_libraries(ptool_cli PRIVATE CLI11::CLI11)
  add_executable(ptool cli/main.cpp)
  target_link_libraries(ptool PRIVATE ptool_cli)
  set_target_properties(ptool PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  if(NOT PTOOL_SANITIZE)
    # Loading the C++ runtime would take longer than all the rest of a short run.
    target_link_options(ptool PRIVATE -static-libstdc++ -static-libgcc)
  endif()
endif()

# These loops have their bottlenecks only as optimised code, with nothing added.
set_source_files_properties(measure/known_loops.cpp PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=all")

find_package(Threads REQUIRED)
target_link_libraries(ptool_measure PUBLIC Threads::Threads)

add_subdirectory(library)
