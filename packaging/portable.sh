# shellcheck shell=bash
# A toolchain from conda-forge whose programs run on glibc 2.28, and with drivers for CUDA 12. Its
# GCC, CMake and Boost are those of Ubuntu 22.04. It needs scripts/common.sh and notices.sh.

# shellcheck disable=SC2154 # common.sh sets `build`.
portable=$build/portable

install_portable() {
  local machine
  machine=$(uname -m)
  install_conda "$portable" "gxx_linux-${machine/x86_64/64}=11" "sysroot_linux-${machine/x86_64/64}=2.28" \
    cmake=3.22 ninja pkg-config boost-cpp=1.74 libhwy liburing xxhash zstd libdeflate isa-l xz bzip2 \
    lz4-c cuda-nvcc=12.9 cuda-nvtx-dev
  # This compiler would write its own folder into every binary.
  sed -i 's/%{!static:-rpath [^}]*}//' "$portable"/lib/gcc/*/*/specs
  [[ -d $portable/notices ]] || keep_notices "$portable"
}

# Makes the rest of this shell build with that toolchain.
use_portable() {
  CXX=$(echo "$portable"/bin/*-conda-linux-gnu-g++)
  export CXX CC=${CXX/%g++/gcc} CUDAHOSTCXX=$CXX CUDACXX=$portable/bin/nvcc PATH=$portable/bin:$PATH
  export CMAKE_PREFIX_PATH=$portable PKG_CONFIG_LIBDIR=$portable/lib/pkgconfig
  # Unlike a RUNPATH, an RPATH wins over an older libstdc++ on LD_LIBRARY_PATH.
  export LDFLAGS=-Wl,--disable-new-dtags,-rpath-link,$portable/lib
}

# That Boost is only a shared library.
# shellcheck disable=SC2034
portable_options=(-DGPUSORT_STATIC_RUNTIME=OFF -DCMAKE_BUILD_RPATH="$portable/lib")
