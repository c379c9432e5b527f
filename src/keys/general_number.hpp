// The encoder for `sort -g`. It needs `long double`, which a GPU lacks.
#pragma once

#include <cfloat>

#include "keys/key_output.hpp"

namespace gpusort {

/// A class, an exponent, and the mantissa in words of 8 bytes.
inline constexpr u32 kGeneralNumberBytes = 1 + 2 + (LDBL_MANT_DIG + 63) / 64 * 8;

/// Orders text that is no number, then all NaNs as equals, then numbers from -inf to inf.
void write_general_number(ByteView text, KeyWriter& out);

/// A GPU can measure such keys, but only the host can write them.
template <class Output>
GPUSORT_HD void encode_general_number([[maybe_unused]] ByteView text, Output& out) {
  u8 bytes[kGeneralNumberBytes] = {};
#ifndef __CUDA_ARCH__
  KeyWriter writer{bytes};
  if constexpr (Output::kWrites) write_general_number(text, writer);
#endif
  for (const u8 byte : bytes) out.put(byte);
}

}  // namespace gpusort
