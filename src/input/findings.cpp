#include "input/findings.hpp"

#include "run/store/numbers.hpp"

namespace gpusort {
namespace {

/// It is added to a revision, which is the last number. Findings without one end in a smaller
/// number.
constexpr u64 kRevisionMark = 16;

u64 number(auto value) { return static_cast<u64>(value); }

std::vector<u8> findings_of_records(const RecordFormat& format, u64 header_bytes) {
  std::vector<u8> found;
  put_numbers(found, {header_bytes, format.fixed_size, format.terminator, format.delimiter,
                      number(format.skips_spaces)});
  return found;
}

}  // namespace

std::vector<u8> write_findings(const Schema& schema, u64 header_bytes, u64 revision) {
  std::vector<u8> found = findings_of_records(schema.format, header_bytes);
  for (const KeyPart& part : schema.parts) {
    const CellField& cell = part.cell;
    put_numbers(found, {cell.column, number(cell.has_dates), number(cell.decimal_mark),
                        number(cell.date_order)});
  }
  if (revision == 0) return found;
  for (const KeyPart& part : schema.parts) {
    const CellField& cell = part.cell;
    put_numbers(found, {number(cell.has_values), number(cell.has_date_format),
                        number(cell.short_date), cell.unit});
  }
  put_numbers(found, {schema.format.quote, schema.format.escape, number(schema.format.escapes_all),
                      kRevisionMark + revision});
  return found;
}

bool has_revision(Bytes findings) { return !findings.empty() && findings.back() > kRevisionMark; }

void adopt_findings(Schema& schema, u64 header_bytes, Bytes findings) {
  constexpr u64 kNumbersPerPart = 4;  // Each number takes at least a byte.
  NumberReader in(findings);
  const auto take_reading = [&] {
    return static_cast<Reading>(in.take(number(Reading::kUnsettled)));
  };
  in.take_bytes(findings_of_records(schema.format, header_bytes).size());
  for (KeyPart& part : schema.parts) {
    if (in.left() < kNumbersPerPart) return;
    part.cell.column = static_cast<u32>(in.take());
    part.cell.has_dates = in.take(1) != 0;
    part.cell.decimal_mark = take_reading();
    part.cell.date_order = take_reading();
  }
  for (KeyPart& part : schema.parts) {
    if (in.left() < kNumbersPerPart) return;
    part.cell.has_values = in.take(1) != 0;
    part.cell.has_date_format = in.take(1) != 0;
    part.cell.short_date = take_reading();
    part.cell.unit = in.take();
  }
}

}  // namespace gpusort
