#pragma once

#include <string_view>

namespace gpusort::cli {

/// The flags and the choices that each release added, oldest first, with spaces between them. Where
/// an abbreviation fits several names, those of the oldest release win. A new flag or choice needs
/// no entry. Each release appends one string, and never changes an earlier one.
inline constexpr std::string_view kReleasedNames[] = {
    // 0.1
    "by reverse unique stable limit key field-separator zero-terminated count header "
    "header-prefix numeric-sort general-numeric-sort human-numeric-sort month-sort version-sort "
    "random-sort sort sort=general-numeric sort=human-numeric sort=month sort=numeric sort=random "
    "sort=version random-source ignore-leading-blanks ignore-case dictionary-order "
    "ignore-nonprinting csv no-header decimal decimal=point decimal=comma decimal=. decimal=, "
    "format format=auto format=fixed format=lines format=csv format=npy input-compression "
    "input-compression=auto input-compression=zstd input-compression=gzip input-compression=none "
    "output-compression output-compression=auto output-compression=zstd output-compression=gzip "
    "output-compression=none compression-level verbatim record-size type header-bytes output "
    "files0-from merge check check=diagnose-first check=quiet check=silent check-quietly verify "
    "resume no-sync work step step=runs step=merge step=finish step=status part buffer-size "
    "gpu-memory temporary-directory parallel backend backend=auto backend=gpu backend=cpu devices "
    "io io=auto io=uring io=threads spill-compression spill-compression=auto "
    "spill-compression=zstd spill-compression=none run-memory staging staging=auto "
    "staging=write-combined staging=plain run-size input-size progress progress=auto "
    "progress=always progress=never stats dry-run help version generate generate=man "
    "generate=bash generate=zsh batch-size compress-program debug",
};

}  // namespace gpusort::cli
