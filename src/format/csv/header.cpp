#include "format/csv/header.hpp"

#include <algorithm>

#include "format/csv/columns.hpp"
#include "keys/csv_encoder.hpp"

namespace gpusort {
namespace {

constexpr std::size_t kMaxTitleRows = 1000;
/// The most rows under a candidate header that are compared with it.
constexpr std::size_t kComparedRows = 100;

/// A small number is more likely a column's position, so a cell that matches it proves nothing.
bool is_surely_a_name(const Column& column) {
  return column_number(column).value_or(kUnlimited) > kMaxKeys;
}

enum class Content { kMissing, kValue, kWords };

class HeaderFinder {
 public:
  HeaderFinder(CsvDialect& dialect, const CsvRequest& request)
      : dialect_(dialect),
        sample_(dialect.sample),
        rows_(sample_.rows()),
        request_(request),
        last_(std::min(rows_.size() - 1, kMaxTitleRows)) {}

  void find() {
    if (request_.header_rows) {
      const auto later =
          std::ranges::upper_bound(rows_, *request_.header_rows, {}, &SampleRow::number);
      dialect_.header = std::max<std::ptrdiff_t>(later - rows_.begin(), 1) - 1;
    } else if (!find_by_names()) {
      if (is_data_under_comment()) {
        dialect_.data_may_be_header =
            dialect_.comment_names.empty() && has(rows_.front(), Content::kWords);
        return;
      }
      find_by_shape();
      dialect_.header_may_be_data =
          looks_like_data(dialect_.header.value_or(0)) || comment_fits(rows_.front());
    }
    dialect_.has_row_names = has_row_names(dialect_.header.value_or(0));
  }

 private:
  [[nodiscard]] bool is_data_under_comment() const {
    if (!request_.comment) return false;
    if (has_the_names(dialect_.comment_names, request_.columns)) return true;
    if (!comment_fits(rows_.front()))
      return count_over_values(0, Content::kValue) > count_over_values(0, Content::kWords);
    return rows_.size() == 1 ? has(rows_.front(), Content::kValue) : looks_like_data(0);
  }

  [[nodiscard]] bool comment_fits(const SampleRow& row) const {
    return row.cells > 1 && dialect_.comment_names.size() == row.cells;
  }

  bool find_by_names() {
    for (std::size_t row = 0; row <= last_; ++row) {
      const std::vector<std::string> names = sample_.values(rows_[row]);
      if (request_.names.empty() ? !has_the_names(names, request_.columns)
                                 : names != request_.names)
        continue;
      if (!may_have_titles(row)) return false;
      dialect_.header = row;
      return true;
    }
    return false;
  }

  void find_by_shape() {
    std::size_t full = 0;
    while (full < last_ && is_short(rows_[full])) ++full;
    dialect_.header = 0;
    if (full == 0 || has_row_names(0)) return;
    const bool is_data = has(rows_[full], Content::kValue);
    if (!is_data && (follows_blank(full) || stands_over_values(full))) {
      dialect_.header = full;
    } else if (!is_data || is_sparse(rows_[0])) {
      // Where a name was asked for and not found, the error is about that.
      if (std::ranges::none_of(request_.columns, is_surely_a_name)) dialect_.rival_header = full;
      if (!dialect_.rival_header && !is_data) dialect_.header = full;
    }
  }

  /// Whether the rows above `header` may all be titles. A title has fewer filled cells than the
  /// header, or starts with "#", or has a blank line somewhere between it and the header.
  [[nodiscard]] bool may_have_titles(std::size_t header) const {
    for (std::size_t row = header; row > 0 && !follows_blank(row); --row) {
      if (rows_[row - 1].filled >= rows_[header].filled && rows_[row - 1].content[0] != '#')
        return false;
    }
    return true;
  }

  [[nodiscard]] bool follows_blank(std::size_t row) const {
    return rows_[row].number > rows_[row - 1].number + 1;
  }

  [[nodiscard]] bool is_short(const SampleRow& row) const {
    return row.width < sample_.usual_width() || is_sparse(row);
  }

  /// Whether a row is at most half full. A full-width row with one empty cell is exempt, since a
  /// header may have no name over a column of row names.
  [[nodiscard]] bool is_sparse(const SampleRow& row) const {
    const bool lacks_one = row.filled + 1 == row.width && row.width == sample_.usual_width();
    return 2 * row.filled <= sample_.usual_width() && !lacks_one;
  }

  /// R's write.table puts a quoted name in front of each row, and none in front of the header.
  [[nodiscard]] bool has_row_names(std::size_t header) const {
    const std::span<const SampleRow> body = std::span(rows_).subspan(header + 1);
    return !body.empty() && rows_[header].content[0] == '"' &&
           std::ranges::all_of(body,
                               [&](const SampleRow& row) {
                                 return row.cells == rows_[header].cells + 1 &&
                                        row.content[0] == '"';
                               }) &&
           std::ranges::any_of(body, [](const SampleRow& row) { return row.width == row.cells; });
  }

  [[nodiscard]] bool has(const SampleRow& row, Content content) const {
    for (u32 column = 0; column < std::min<u64>(row.width, kMaxKeys); ++column) {
      if (content_of(row, column) == content) return true;
    }
    return false;
  }

  /// How many cells of the row have `content`, and stand over a column of values and no words.
  [[nodiscard]] u32 count_over_values(std::size_t row, Content content) const {
    const std::span<const SampleRow> body =
        std::span(rows_).subspan(row + 1).first(std::min(rows_.size() - row - 1, kComparedRows));
    u32 count = 0;
    for (u32 column = 0; column < std::min<u64>(rows_[row].width, kComparedRows); ++column) {
      const auto own = [&](const SampleRow& below) { return content_of(below, column); };
      if (own(rows_[row]) == content &&
          std::ranges::find(body, Content::kWords, own) == body.end() &&
          std::ranges::find(body, Content::kValue, own) != body.end())
        ++count;
    }
    return count;
  }

  [[nodiscard]] bool stands_over_values(std::size_t row) const {
    return row + 1 == rows_.size() || count_over_values(row, Content::kWords) > 0;
  }

  /// Whether the row has values where the rows below have. Chromosome X may stand over 1 and 2.
  [[nodiscard]] bool looks_like_data(std::size_t row) const {
    return count_over_values(row, Content::kValue) >=
           std::max(count_over_values(row, Content::kWords), 1U);
  }

  [[nodiscard]] Content content_of(const SampleRow& row, u32 column) const {
    CellCursor value = Cells(row.content, sample_.format().syntax()).value(column);
    value.trim();
    if (means_missing(value.raw()) || means_no_value(value.raw())) return Content::kMissing;
    constexpr CellField kAnySpelling{
        .decimal_mark = Reading::kUnsettled, .date_order = Reading::kUnsettled, .unit = kAnyUnit};
    bool unclear = false;
    const bool is_value = read_cell_number(value.raw(), kAnySpelling, unclear).is_valid ||
                          read_cell_date(value.raw(), kAnySpelling, {}, unclear).is_valid ||
                          read_cell_address(value.raw()).is_valid;
    return is_value ? Content::kValue : Content::kWords;
  }

  CsvDialect& dialect_;
  const CsvSample& sample_;
  const std::vector<SampleRow>& rows_;
  const CsvRequest& request_;
  const std::size_t last_;  // The last row that could be the header.
};

/// A comment with fewer cells than the rows is prose, unless it has the names asked for.
std::vector<std::string> names_in_comment(const CsvSample& sample, const CsvRequest& request) {
  const CsvSample line(as_bytes(request.comment.value_or("")), /*is_whole=*/true, sample.format());
  if (line.rows().empty()) return {};
  std::vector<std::string> names = line.values(line.rows().front());
  const bool fits =
      names.size() >= std::max(sample.usual_width(), 2U) || has_the_names(names, request.columns);
  return fits ? names : std::vector<std::string>{};
}

}  // namespace

void find_header(CsvDialect& dialect, const CsvRequest& request) {
  dialect.comment_names = names_in_comment(dialect.sample, request);
  if (!dialect.sample.rows().empty() && request.header_rows != 0U)
    HeaderFinder(dialect, request).find();
}

bool has_the_names(const std::vector<std::string>& names, const std::vector<Column>& columns) {
  return std::ranges::any_of(columns, is_surely_a_name) &&
         std::ranges::all_of(columns, [&](const Column& column) {
           return !is_surely_a_name(column) || has_name(names, column);
         });
}

}  // namespace gpusort
