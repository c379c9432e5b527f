// What each format has in front of an input's records.
#pragma once

#include <memory>
#include <utility>

#include "base/errors.hpp"
#include "format/request.hpp"
#include "format/schema.hpp"
#include "gpusort/stats.hpp"
#include "gpusort/text.hpp"
#include "io/input.hpp"

namespace gpusort {

/// What a Preamble has learnt from the front of one input.
struct Entry {
  u64 lines = 0;
  std::string line_end;             ///< What its last record gets if that lacks a terminator.
  std::optional<u64> stated_bytes;  ///< Of the records that follow, if a header gives it.

  auto operator<=>(const Entry&) const = default;
};

/// The first input settles the schema and gives the output its header. Later ones must agree.
class Preamble {
 public:
  virtual ~Preamble() = default;

  /// `is_only` says that no other input follows.
  [[nodiscard]] virtual Entry take_first(Input& input, bool is_only) = 0;
  [[nodiscard]] virtual Entry take_later(Input& input) = 0;

  /// For a format whose records and keys depend on the inputs. It is final once an input with
  /// records has been taken from, if there is one.
  [[nodiscard]] virtual Schema schema() const { return {}; }

  /// The header for an output of `records` records. Its size does not depend on that number.
  [[nodiscard]] virtual std::vector<u8> header(u64 records) const = 0;
  /// The records that the inputs so far have said they hold, if the header states such a number.
  [[nodiscard]] virtual std::optional<u64> stated_records() const { return std::nullopt; }
  /// Above 0 if release 0.1.0 may make different keys for the same input and layout. Resume and
  /// work folders store this number, so that runs in two different orders are never merged.
  [[nodiscard]] virtual u64 key_revision() const { return 0; }
  /// What was detected, for a forecast.
  [[nodiscard]] virtual std::vector<Forecast::Detail> details() const { return {}; }

  /// Returns the notes for the user that have come up since the last call.
  [[nodiscard]] std::vector<std::string> take_notes() { return std::exchange(notes_, {}); }

 protected:
  void note(const Input& input, const std::string& text) {
    notes_.push_back(printable(input.name()) + ": " + text);
  }
  /// Gives a note, once, if the `skipped` lines of a later input are not the `kept` ones.
  void compare_headers(const Input& input, Bytes kept, Bytes skipped);

 private:
  std::vector<std::string> notes_;
  bool has_noted_header_ = false;
};

/// Takes off what the request's HeaderRule says, and looks at nothing else.
[[nodiscard]] std::unique_ptr<Preamble> make_plain_preamble(const FormatRequest& request,
                                                            u64 host_budget);

/// A factory for `Format::make_preamble`.
template <class Kind>
[[nodiscard]] std::unique_ptr<Preamble> make_preamble_of(const FormatRequest& request,
                                                         u64 host_budget) {
  return std::make_unique<Kind>(request, host_budget);
}

/// Puts an input's name in front of an Error from `parse`, which reads no file.
template <class Parse>
auto naming(const std::string& name, const Parse& parse) {
  try {
    return parse();
  } catch (const Error& failure) {
    throw Error(failure.code(), printable(name) + ": " + message_of(failure));
  }
}

}  // namespace gpusort
