pkg_check_modules(uring REQUIRED IMPORTED_TARGET liburing)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# These programs judge the sorter, so they take nothing from its library but gpusort/text.hpp.
add_library(gpusort_bench_common STATIC common/arguments.cpp common/system.cpp)
target_include_directories(gpusort_bench_common PUBLIC .)
target_link_libraries(gpusort_bench_common PUBLIC gpusort::static Threads::Threads)
gpusort_warnings(gpusort_bench_common)

add_executable(gpusort-floor floor/main.cpp floor/methods.cpp floor/timing.cpp floor/transfer.cpp)
target_link_libraries(gpusort-floor PRIVATE gpusort_bench_common PkgConfig::uring)
gpusort_warnings(gpusort-floor)
gpusort_join_sources(gpusort-floor)

add_executable(gpusort-check
  check/csv_order.cpp
  check/field_keys.cpp
  check/latest.cpp
  check/layout.cpp
  check/main.cpp
  check/scan.cpp
  check/source.cpp)
target_link_libraries(gpusort-check PRIVATE gpusort_bench_common PkgConfig::xxhash)
gpusort_warnings(gpusort-check)
gpusort_join_sources(gpusort-check)

add_executable(gpusort-terabyte terabyte/main.cpp)
target_include_directories(gpusort-terabyte PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(gpusort-terabyte PRIVATE gpusort_bench_common)
gpusort_warnings(gpusort-terabyte)

add_subdirectory(embed)
