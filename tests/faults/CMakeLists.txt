# A program of its own, since the linker sends the library's calls through its wrappers.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(gpusort-fault-tests ${sources} ../support/support.cpp ../support/host_trays.cpp
  ../files/gpu_runs_test.cpp ../files/workers_test.cpp)
target_include_directories(gpusort-fault-tests PRIVATE ${PROJECT_SOURCE_DIR}/src ..)
target_link_libraries(gpusort-fault-tests PRIVATE gpusort::static GTest::gtest_main)
target_compile_options(gpusort-fault-tests PRIVATE $<$<CONFIG:Release,RelWithDebInfo>:-O1>)
gpusort_warnings(gpusort-fault-tests)
gpusort_join_sources(gpusort-fault-tests)
# Where GCC can inline its operator delete, it warns of a mismatch with operator new.
set_source_files_properties(allocations.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Sends calls of `symbol` to its wrapper, and also those of any other names that follow it.
function(gpusort_wrap symbol)
  target_link_options(gpusort-fault-tests PRIVATE LINKER:--wrap=${symbol})
  foreach(alias ${ARGN})
    target_link_options(gpusort-fault-tests PRIVATE
      LINKER:--wrap=${alias},--defsym=__wrap_${alias}=__wrap_${symbol})
  endforeach()
endfunction()

# The C library's headers choose among these by _FILE_OFFSET_BITS and _FORTIFY_SOURCE.
gpusort_wrap(open open64 __open_2 __open64_2)
gpusort_wrap(read __read_chk)
gpusort_wrap(pread pread64 __pread_chk __pread64_chk)
foreach(symbol pwrite fallocate ftruncate stat fstat mmap)
  gpusort_wrap(${symbol} ${symbol}64)
endforeach()
foreach(symbol
    write close fsync sync_file_range rename linkat unlink flock fchmod io_uring_submit_and_wait
    ZSTD_compress2 libdeflate_deflate_compress
    _ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE
    _ZN7gpusort12gpu_pays_offERKNS_8WorkloadERKNS_6BudgetE
    _ZN7gpusort9make_planERKNS_6BudgetERKNS_8WorkloadE
    _ZN7gpusort9start_gpuEi
    _ZN7gpusort10gpu_traitsEi
    _ZN7gpusort15machine_has_gpuEv
    _ZN7gpusort16make_gpu_backendEiRKNS_4PlanERNS_10ThreadPoolERNS_11MemoryMeterES6_RNS_10StageClockE)
  gpusort_wrap(${symbol})
endforeach()

gtest_discover_tests(gpusort-fault-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
  TEST_PREFIX faults/)
