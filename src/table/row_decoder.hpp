// Turning the sorted records of a RowEncoder back into Arrow arrays.
#pragma once

#include <deque>

#include "base/thread_pool.hpp"
#include "table/field.hpp"

namespace gpusort {

using Arrays = std::deque<Owned<ArrowArray>>;

/// Returns the rows of whole `records` in one array, or in more where one would overflow an offset
/// or an index. See `row_prefix_bytes`.
[[nodiscard]] Arrays decode_rows(const Field& root, Bytes records, u32 prefix_bytes);
/// Likewise, with an array for each thread that has helped.
[[nodiscard]] Arrays decode_rows(const Field& root, Bytes records, u32 prefix_bytes,
                                 ThreadPool& pool);

/// The result of an argsort: a struct with one field, "index".
[[nodiscard]] Field numbers_field();
/// `numbers` are little-endian, of 8 bytes each.
[[nodiscard]] Arrays decode_numbers(const Field& root, Bytes numbers);

}  // namespace gpusort
