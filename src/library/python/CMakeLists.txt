# Python_EXECUTABLE chooses the interpreter that the module is for.
find_package(Python 3.9 QUIET COMPONENTS Interpreter Development.Module)
set(PYBIND11_NOPYTHON ON)  # Otherwise it searches too, and may find another.
find_package(pybind11 2.10 CONFIG QUIET)
if(NOT Python_FOUND OR NOT pybind11_FOUND)
  set(level STATUS)
  if(PTOOL_PYTHON STREQUAL "REQUIRED")
    set(level FATAL_ERROR)
  endif()
  message(${level} "The Python module is not built: it needs pybind11 2.10 and the headers of Python 3.9, or later "
                   "(Debian's pybind11-dev and python3-dev)")
  return()
endif()

# The module is the __init__ of a package, as type checkers look for stubs only in packages.
set(package ${PROJECT_BINARY_DIR}/python/ptool)
Python_add_library(ptool_python MODULE WITH_SOABI module.cpp)
ptool_link_library(ptool_python exports.map)
target_link_libraries(ptool_python PRIVATE pybind11::headers)
set_target_properties(ptool_python PROPERTIES OUTPUT_NAME __init__ LIBRARY_OUTPUT_DIRECTORY ${package}
                      INTERPRETER ${Python_EXECUTABLE})
configure_file(ptool/__init__.pyi ${package}/__init__.pyi COPYONLY)
configure_file(ptool/py.typed ${package}/py.typed COPYONLY)
