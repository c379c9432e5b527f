#include "format/csv/sample.hpp"

#include <algorithm>
#include <map>

#include "format/record_splitter.hpp"
#include "gpusort/text.hpp"

namespace gpusort {

std::string shown(CellCursor value) {
  constexpr std::size_t kShownBytes = 60;
  std::string text;
  for (; !value.at_end() && text.size() < kShownBytes; value.advance())
    text += static_cast<char>(value.byte());
  return '\'' + printable(text) + (value.at_end() ? "'" : "...'");
}

CsvSample::CsvSample(Bytes text, bool is_whole, const RecordFormat& format)
    : format_(format),
      size_(text.size()),
      fed_bytes_(size_ + (is_whole ? 1 : 0)),
      text_(text.size() + 1 + kReadSlack) {
  std::ranges::copy(text, text_.begin());
  text_[size_] = format.terminator;
  // See `end_with_cr`.
  if (is_whole && as_text(text).ends_with('\n')) text_[size_ - 1] = format.terminator;
  RecordSplitter splitter(format, Bytes(text_).first(fed_bytes_));

  // More rows than this tell no more about the layout, and short ones would take much memory.
  constexpr std::size_t kMaxRows = 1 << 15;
  std::map<u32, u32> rows_by_width;
  for (std::optional<ByteView> content; rows_.size() < kMaxRows && (content = splitter.next());) {
    SampleRow row{*content, static_cast<u32>(splitter.count())};
    Cells cells(*content, format.syntax());
    for (u32 column = 0; cells.seek(column); ++column) {
      ++row.cells;
      if (cells.value(column).at_end()) continue;
      row.width = column + 1;
      ++row.filled;
    }
    has_clean_quotes_ = has_clean_quotes_ && !cells.has_met_stray_quote();
    rows_.push_back(row);
    if (row.width > 0) ++rows_by_width[row.width];
  }
  rows_seen_ = splitter.count();
  is_complete_ = is_whole && rows_.size() < kMaxRows && !splitter.is_within_record();
  const u64 unfinished = size_ - (rows_.empty() ? 0 : bytes_through(rows_.back()));
  if (rows_.size() < kMaxRows && (is_whole ? !is_complete_ : unfinished > size_ / 2))
    has_clean_quotes_ = false;

  u32 most = 0;
  for (const auto& [width, count] : rows_by_width) {
    if (count >= most) usual_width_ = width;
    most = std::max(most, count);
  }
}

void CsvSample::for_each_row(std::size_t skipped,
                             const std::function<void(ByteView)>& visit) const {
  RecordSplitter splitter(format_, Bytes(text_).first(fed_bytes_));
  for (std::size_t row = 0; const std::optional<ByteView> content = splitter.next(); ++row) {
    if (row >= skipped) visit(*content);
  }
}

std::string CsvSample::line_end() const {
  if (format_.terminator == '\r') return "\r";
  const ByteView first = rows_.empty() ? ByteView{} : rows_.front().content;
  return first.size > 0 && first[first.size - 1] == '\r' ? "\r\n" : "\n";
}

std::vector<std::string> CsvSample::values(const SampleRow& row) const {
  std::vector<std::string> found;
  Cells cells(row.content, format_.syntax());
  for (u32 column = 0; cells.seek(column); ++column) found.push_back(text_of(cells.value(column)));
  return found;
}

u64 CsvSample::bytes_through(const SampleRow& row) const {
  return std::min<u64>(row.content.data - text_.data() + row.content.size + 1, size_);
}

}  // namespace gpusort
