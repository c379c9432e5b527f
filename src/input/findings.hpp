// What a sort has detected in its inputs, as resume and work folders store it. See docs/formats.md.
#pragma once

#include <vector>

#include "format/schema.hpp"

namespace gpusort {

/// With a `revision` of 0, they are as release 0.1 wrote them. See Preamble::key_revision.
[[nodiscard]] std::vector<u8> write_findings(const Schema& schema, u64 header_bytes, u64 revision);

/// Whether `findings` have a revision above 0.
[[nodiscard]] bool has_revision(Bytes findings);

/// Sets how the parts of `schema` read their cells. What `findings` say about records is skipped,
/// since headers have been removed by then.
void adopt_findings(Schema& schema, u64 header_bytes, Bytes findings);

}  // namespace gpusort
