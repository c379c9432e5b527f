# shellcheck shell=bash disable=SC2034,SC2154
# Collects the licence texts of the libraries that a package holds. It needs scripts/common.sh.

# Our binaries have code of the first kind inside them. The second kind lies beside them.
linked_in_conda=(libhwy cuda-cudart-static cuda-cccl cuda-nvtx-dev)
bundled_in_conda=(boost-cpp libgcc libstdcxx liburing xxhash zstd libdeflate isa-l liblzma bzip2 lz4-c)
linked_in_debian=(libhwy-dev libboost-dev libstdc++6)
bundled_in_debian=(liburing-dev libxxhash-dev libzstd-dev libdeflate-dev libisal-dev liblzma-dev
  libbz2-dev liblz4-dev)

# Usage: keep_notices ENVIRONMENT
# Copies them into a new environment from micromamba's cache, which may be cleaned later.
keep_notices() {
  local package record source kept=$1/notices.part gpl=/usr/share/common-licenses/GPL-3
  rm -rf "$kept"
  mkdir "$kept"
  for package in "${linked_in_conda[@]}" "${bundled_in_conda[@]}"; do
    # CUDA has its files in packages that are named after the platform.
    record=$(compgen -G "$1/conda-meta/${package}_linux-*.json" || echo "$1/conda-meta/$package"-[0-9]*.json)
    source=$(grep -oP '"extracted_package_dir": "\K[^"]+' "$record")
    [[ -d $source/info/licenses ]] && source+=/info || source+=/share
    cp -rL "$source/licenses" "$kept/$package"
  done
  # GCC's libraries come with only their exception to this licence. The second path is RHEL's.
  [[ -e $gpl ]] || gpl=/usr/share/licenses/libgcc/COPYING3
  cp "$gpl" "$kept/libgcc" || say "the text of the GPL is missing, and the tarball will lack it"
  mv "$kept" "$1/notices"
}

# Usage: notices_of_conda FOLDER PACKAGE...
notices_of_conda() {
  mkdir -p "$1"
  (cd "$portable/notices" && cp -r "${@:2}" "$1")
}

# Usage: notices_of_debian FOLDER PACKAGE...
# It adds CUDA's, from the toolkit or else from the portable toolchain.
notices_of_debian() {
  local package text toolkit
  mkdir -p "$1"
  for package in "${@:2}"; do
    # Debian's Boost has its text under a name with its version.
    for text in /usr/share/doc/${package/%boost-dev/boost[0-9]*-dev}/copyright; do
      [[ ! -e $text ]] || install -D -m644 "$text" "$1/${package%-dev}/copyright"
    done
  done
  # Those files refer to these for the longer licences.
  [[ ! -d /usr/share/common-licenses ]] || cp -rL /usr/share/common-licenses "$1"

  have_nvcc || return 0
  toolkit=$(dirname "$(realpath "$(find_nvcc)")")/..
  if [[ -e $toolkit/EULA.txt ]]; then
    install -D -m644 "$toolkit/EULA.txt" "$1/cuda/EULA.txt"
  elif have_micromamba; then
    install_portable
    notices_of_conda "$1" cuda-cudart-static cuda-cccl cuda-nvtx-dev
  else
    say "the CUDA Toolkit has no EULA.txt, so this package lacks the notice of the CUDA runtime"
  fi
}

# Usage: notice_of_pybind11 FOLDER PYTHON
notice_of_pybind11() {
  mkdir -p "$1/pybind11"
  "$2" -c 'from importlib.metadata import files
print(next(one for one in files("pybind11") if one.name == "LICENSE").read_text(), end="")' \
    >"$1/pybind11/LICENSE"
}
