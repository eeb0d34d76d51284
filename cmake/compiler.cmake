# Language standards, warnings and sanitizers for everything in this project.

if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_LESS 16
   AND NOT CMAKE_CROSSCOMPILING)
  message(FATAL_ERROR "savestone needs GCC 16 or newer; this is ${CMAKE_C_COMPILER_VERSION}")
endif()

set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
endif()

# With _GNU_SOURCE, MinGW puts in a strtod of its own, which rounds wrongly next to powers of two.
if(NOT WIN32)
  add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
endif()
add_compile_definitions(_FILE_OFFSET_BITS=64)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wvla
                    "$<$<COMPILE_LANGUAGE:C>:-Wconversion;-Wmissing-prototypes>")

if(MINGW)
  # Its isnan and isinf pass a double to a function for floats, in a branch that is never taken.
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Wno-float-conversion>")
  # GCC spills AVX registers with aligned moves, to a stack that it does not align on Windows.
  add_compile_options($<$<C_COMPILER_ID:GNU>:-Wa,-muse-unaligned-vector-move>)
endif()

if(SAVESTONE_SANITIZE)
  add_compile_options(-fsanitize=${SAVESTONE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SAVESTONE_SANITIZE})
endif()
