# Dependencies come from pkg-config. For a platform that has none, SAVESTONE_SOURCES names a folder
# that holds their sources as xxhash/, libzstd/, libsodium/ and cmocka/, and they are compiled in.

set(SAVESTONE_SOURCES "" CACHE PATH "Compile dependencies from this folder instead of finding them")

if(NOT SAVESTONE_SOURCES)
  find_package(PkgConfig REQUIRED)
elseif(SAVESTONE_INSTALL)
  message(FATAL_ERROR "The installed package finds its dependencies with pkg-config, so it cannot "
                      "be made with SAVESTONE_SOURCES; pass -DSAVESTONE_INSTALL=OFF")
endif()

function(savestone_compile_package package)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;INCLUDE;DEFINE")
  list(TRANSFORM arg_SOURCES PREPEND ${SAVESTONE_SOURCES}/)
  list(TRANSFORM arg_INCLUDE PREPEND ${SAVESTONE_SOURCES}/)
  file(GLOB_RECURSE sources ${arg_SOURCES})
  if(NOT sources)
    message(FATAL_ERROR "SAVESTONE_SOURCES lacks ${package}: nothing matches ${arg_SOURCES}")
  endif()
  set(target savestone_${package})
  add_library(${target} STATIC ${sources})
  set_target_properties(${target} PROPERTIES C_STANDARD 11 C_EXTENSIONS ON OUTPUT_NAME ${package}
                                             PREFIX "" COMPILE_WARNING_AS_ERROR OFF)
  target_include_directories(${target} SYSTEM PUBLIC ${arg_INCLUDE})
  target_compile_definitions(${target} PRIVATE ${arg_DEFINE})
  target_compile_options(${target} PRIVATE -w) # Their warnings are not ours to fix.
endfunction()

function(savestone_compile_libxxhash)
  savestone_compile_package(libxxhash SOURCES xxhash/xxhash.c INCLUDE xxhash)
endfunction()

function(savestone_compile_libzstd)
  savestone_compile_package(libzstd INCLUDE libzstd/lib
    SOURCES libzstd/lib/common/*.c libzstd/lib/compress/*.c libzstd/lib/decompress/*.c
    DEFINE ZSTD_DISABLE_ASM ZSTD_TRACE=0 XXH_NAMESPACE=ZSTD_ ZSTDLIB_VISIBLE= ZSTDERRORLIB_VISIBILITY=)
endfunction()

# The definitions are those that its configure script would find.
function(savestone_compile_libsodium)
  set(found CONFIGURED=1 NATIVE_LITTLE_ENDIAN HAVE_INLINE_ASM HAVE_ATOMIC_OPS)
  if(NOT WIN32)
    list(APPEND found HAVE_PTHREAD)
  endif()
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$" AND CMAKE_C_COMPILER_ID STREQUAL GNU)
    list(APPEND found HAVE_TI_MODE HAVE_CPUID HAVE_EMMINTRIN_H HAVE_PMMINTRIN_H HAVE_TMMINTRIN_H)
  endif()
  set(library libsodium/src/libsodium)
  savestone_compile_package(libsodium SOURCES ${library}/*.c DEFINE ${found}
                            INCLUDE ${library}/include ${library}/include/sodium)
  set(generated ${PROJECT_BINARY_DIR}/libsodium)
  file(COPY ${SAVESTONE_SOURCES}/libsodium/builds/msvc/version.h DESTINATION ${generated}/sodium)
  target_include_directories(savestone_libsodium SYSTEM PUBLIC ${generated} ${generated}/sodium)
  target_compile_definitions(savestone_libsodium PUBLIC SODIUM_STATIC)
endfunction()

function(savestone_compile_cmocka)
  savestone_compile_package(cmocka SOURCES cmocka/src/cmocka.c INCLUDE cmocka/include
    DEFINE HAVE_SIGNAL_H HAVE_STRINGS_H HAVE_INTTYPES_H HAVE_GCC_THREAD_LOCAL_STORAGE)
endfunction()

# Sets `result` to the targets that give the named pkg-config packages.
function(savestone_find_packages result name)
  if(NOT SAVESTONE_SOURCES)
    pkg_check_modules(${name} REQUIRED IMPORTED_TARGET GLOBAL ${ARGN})
    set(${result} PkgConfig::${name} PARENT_SCOPE)
    return()
  endif()
  foreach(package IN LISTS ARGN)
    if(NOT COMMAND savestone_compile_${package})
      message(FATAL_ERROR "${package} cannot be compiled from SAVESTONE_SOURCES; turn off the "
                          "component that needs it, or find all dependencies with pkg-config")
    endif()
    cmake_language(CALL savestone_compile_${package})
  endforeach()
  list(TRANSFORM ARGN PREPEND savestone_ OUTPUT_VARIABLE targets)
  set(${result} ${targets} PARENT_SCOPE)
endfunction()
