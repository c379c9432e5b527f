# shellcheck shell=bash
# What the scripts share. All of it prints to standard error and leaves standard input unread.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
ray_prefix=$build/ray

# shellcheck disable=SC2034 # The scripts that source this use it.
build_packages=(g++ cmake ninja-build pkg-config libboost-program-options-dev
  liburing-dev libxxhash-dev libzstd-dev libdeflate-dev libisal-dev liblzma-dev libbz2-dev liblz4-dev)
# Ubuntu 22.04 is older than Highway 1.0, and the build can do without.
grep -qs 'CODENAME=jammy' /etc/os-release || build_packages+=(libhwy-dev)
# shellcheck disable=SC2034
test_packages=(libgtest-dev python3 python3-numpy zstd gzip xz-utils bzip2 lz4 isal pigz time locales
  groff-base zsh strace acl bindfs btrfs-progs e2fsprogs xfsprogs tabix samtools bcftools bedtools)

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }

# Installs those of the named Debian packages that are missing.
install_packages() {
  if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
    [[ -x $build/gpusort-ext ]] || say "this is not Debian or Ubuntu; install the likes of: $*"
    return
  fi
  local package missing=() as_root=()
  for package; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    as_root=(sudo)
    command -v sudo >/dev/null || {
      say "as root, run: apt-get install ${missing[*]}"
      exit 2
    }
  fi
  say "installing ${missing[*]}"
  if ! { "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq -y --no-install-recommends "${missing[@]}"; } </dev/null >&2; then
    say "that failed; as root, run: apt-get install ${missing[*]}"
    exit 2
  fi
}

have_micromamba() { command -v micromamba >/dev/null; }

# Usage: install_conda FOLDER PACKAGE...
# Makes FOLDER an environment with those packages of conda-forge, unless it is one.
install_conda() {
  [[ $(cat "$1/.installed" 2>/dev/null) != "${*:2}" ]] || return 0
  say "installing ${*:2} in $1"
  rm -rf "$1"
  micromamba create --quiet --yes --channel conda-forge --prefix "$@" </dev/null >&2 &&
    echo "${*:2}" >"$1/.installed"
}

# Usage: install_python FOLDER 'CONDA_PACKAGE...' 'PIP_PACKAGE...'
# Installs a Python with those packages in a folder of its own: from conda-forge where micromamba is
# at hand, else with pip.
# shellcheck disable=SC2086 # The lists are split into words.
install_python() {
  if have_micromamba; then
    install_conda "$1" python=3.11 $2
  elif [[ $(cat "$1/.installed" 2>/dev/null) != "$3" ]]; then
    say "installing $3 in $1"
    rm -rf "$1"
    install_packages python3-venv python3-dev
    { python3 -m venv "$1" && "$1/bin/pip" install --quiet $3; } </dev/null >&2 &&
      echo "$3" >"$1/.installed"
  fi
}

# Prints where Arrow's C++ library lies: the system's, or else one that it installs.
install_arrow() {
  local prefix=$build/arrow
  if pkg-config --atleast-version=25 parquet; then
    pkg-config --variable=prefix parquet
  elif [[ -e $prefix/lib/libparquet.so ]]; then
    echo "$prefix"
  elif have_micromamba; then
    install_conda "$prefix" libparquet=25 && echo "$prefix"
  else
    install_python "$prefix" pyarrow 'pyarrow==25.*' &&
      "$prefix/bin/python" -c 'import pyarrow; print(pyarrow.__path__[0])'
  fi
}

# Usage: configure_with_arrow FOLDER [CMAKE_OPTION]...
configure_with_arrow() {
  local arrow_root
  arrow_root=$(install_arrow) || exit 2
  configure "$@" -DGPUSORT_ARROW=ON -DGPUSORT_ARROW_ROOT="$arrow_root"
}

# The Python for the tests of tables and of the Python package.
install_pyarrow() {
  install_python "$build/pyarrow" 'pyarrow=25 numpy python-duckdb polars' 'pyarrow==25.* numpy duckdb polars'
}

# The Python that builds the wheel.
install_wheel_tools() {
  local tools='scikit-build-core pybind11 auditwheel patchelf'
  install_python "$build/wheel-tools" "pip pyarrow=25 $tools" "pyarrow==25.* $tools"
}

install_ray() { install_python "$ray_prefix" ray-core ray; }

find_nvcc() { PATH=$PATH:/usr/local/cuda/bin command -v "${CUDACXX:-nvcc}"; }
have_nvcc() { [[ -n ${CUDACXX:-} ]] || find_nvcc >/dev/null; }

mention_unused_gpu() {
  if ! have_nvcc && { [[ -e /dev/nvidiactl ]] || nvidia-smi -L >/dev/null 2>&1; }; then
    say "there is an NVIDIA GPU but no nvcc, so only the CPU backend is built. Install the CUDA" \
      "Toolkit, 12 or later (NVIDIA's package cuda-toolkit), and run this again."
  fi
}

# Usage: configure FOLDER [CMAKE_OPTION]...
configure() {
  mention_unused_gpu
  CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$@" </dev/null >&2
}

# Usage: compile FOLDER [CMAKE_BUILD_OPTION]...
compile() { cmake --build "$@" --parallel "$(nproc)" </dev/null >&2; }
