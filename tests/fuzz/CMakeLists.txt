# A project of its own, as libFuzzer needs Clang. scripts/fuzz builds and runs it.
cmake_minimum_required(VERSION 3.25)
project(gpusort_fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)

find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options)
find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

set(sanitize -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
add_compile_options(-O1 -gline-tables-only ${sanitize})
add_link_options(${sanitize})
include_directories(${root}/include ${root}/src ${root}/tools)

add_library(common OBJECT entry.cpp ${root}/src/base/errors.cpp
  ${root}/src/base/mention.cpp ${root}/src/base/setting.cpp ${root}/src/base/text.cpp)
target_precompile_headers(common PRIVATE
  <algorithm> <charconv> <functional> <map> <mutex> <optional> <span> <string> <vector>)

# Each target takes from this archive only what it calls.
file(GLOB csv_sources CONFIGURE_DEPENDS RELATIVE ${root} ${root}/src/format/csv/*.cpp)
set(sources
  ${csv_sources}
  src/layout/column.cpp
  src/layout/key.cpp
  src/layout/line_key.cpp
  src/base/byte_stream.cpp
  src/base/machine.cpp
  src/base/slurm.cpp
  src/cluster/receipts.cpp
  src/format/genome/presets.cpp
  src/format/jsonl/errors.cpp
  src/format/jsonl/path_sample.cpp
  src/format/jsonl/paths.cpp
  src/format/npy/header.cpp
  src/format/npy/python_literal.cpp
  src/format/record_ends.cpp
  src/format/schema.cpp
  src/io/file.cpp
  src/io/file_system.cpp
  src/io/hidden_path.cpp
  src/keys/date_format.cpp
  src/keys/general_number.cpp
  src/keys/json_path.cpp
  src/keys/word_table.cpp
  src/run/store/checksum.cpp
  src/run/store/packet_log.cpp
  src/run/index.cpp
  src/run/resume/manifest.cpp
  tools/ext/arguments.cpp
  tools/ext/command.cpp
  tools/ext/flag_lookup.cpp
  tools/ext/flags.cpp
  tools/ext/line_layout.cpp
  tools/ext/parser.cpp
  tools/ext/values.cpp)
list(TRANSFORM sources PREPEND ${root}/)
add_library(parsers STATIC ${sources})
target_link_libraries(parsers PRIVATE Boost::program_options PkgConfig::xxhash)
target_precompile_headers(parsers REUSE_FROM common)

foreach(target cells csv jsonl keys manifests npy options runs)
  add_executable(${target} ${target}.cpp)
  target_link_libraries(${target} PRIVATE common parsers)
  target_precompile_headers(${target} REUSE_FROM common)
endforeach()
