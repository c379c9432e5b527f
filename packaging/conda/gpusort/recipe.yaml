# scripts/package builds this with rattler-build. variants.yaml has the versions of the tools.
package:
  name: gpusort
  version: 0.2.0

source:
  path: ../../..

build:
  script:
    file: build.sh
    env:
      GPUSORT_CMAKE_ARGS: ${{ env.get("GPUSORT_CMAKE_ARGS", default="") }}

requirements:
  build:
    - ${{ compiler("cxx") }}
    - ${{ compiler("cuda") }}
    - ${{ stdlib("c") }}
    - cmake
    - ninja
    - pkg-config
  host:
    - python
    - pip
    - scikit-build-core
    - pybind11
    - libboost-devel
    - libhwy
    - cuda-version ${{ cuda_compiler_version }}.*
    - cuda-nvtx-dev
    - liburing
    - xxhash
    - zstd
    - libdeflate
    - isa-l
    - liblzma-devel
    - bzip2
    - lz4-c
    - libarrow 25.*
    - libparquet 25.*
  run:
    - python
    - gpusort-nvcomp 1.*
  # The CUDA runtime is linked statically, so the environment may have any CUDA.
  ignore_run_exports:
    by_name: [cuda-version, cuda-nvtx, libhwy]

tests:
  - python:
      imports: [gpusort]
      pip_check: false
  - script:
      - gpusort-gen --size 1MB -o big.dat
      - gpusort-ext --record-size 100 big.dat -o sorted.dat --verify

about:
  summary: An external sort for very large files, tables and arrays, on the GPU or on all CPU cores
