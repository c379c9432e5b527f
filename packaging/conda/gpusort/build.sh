#!/usr/bin/env bash
# Installs the Python package, and then the programs and the library from the same objects.
set -euo pipefail

export CMAKE_GENERATOR=Ninja
export CMAKE_ARGS="$CMAKE_ARGS -DGPUSORT_STATIC_RUNTIME=OFF -DGPUSORT_ARROW_ROOT=$PREFIX $GPUSORT_CMAKE_ARGS"
"$PYTHON" -m pip install --no-build-isolation --no-deps --verbose .

# The program itself starts sooner than pip's launcher for it.
rm "$PREFIX/bin/gpusort-ext"
cmake -S . -B build-wheel -DSKBUILD=OFF -DGPUSORT_PYTHON=OFF -DGPUSORT_INSTALL=ON \
  -DCMAKE_INSTALL_PREFIX="$PREFIX"
cmake --build build-wheel
cmake --install build-wheel --strip
