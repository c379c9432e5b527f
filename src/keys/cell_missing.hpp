// The spellings of a missing value in CSV cells.
#pragma once

#include "keys/text_reader.hpp"

namespace gpusort {

/// Whether trimmed `text` is missing in any column that has no type of text.
GPUSORT_HD inline bool means_missing(ByteView text) {
  if (text.size == 0) return true;
  if (text.size > 4 || to_upper(text[0]) != 'N') return false;
  TextReader in{text};
  return in.take_one_of("NA N/A n/a NaN nan null NULL ", /*is_exact=*/true) != 0 && in.at_end();
}

/// Whether it is missing among numbers or dates, although it could be a name among names.
GPUSORT_HD inline bool means_no_value(ByteView text) {
  if (is_digit(text[text.size - 1]) || is_digit(text[0])) return false;
  TextReader in{text};
  return in.take_one_of(
             "\\N . -- - – — NONE NULL NAN NAT NA N/A <NA> #N/A #NA #DIV/0! #VALUE! #REF! #NAME? "
             "#NUM! "
             "#NULL! #SPILL! #CALC! #ERROR! #GETTING_DATA #FIELD! #BLOCKED! #CONNECT! #BUSY! "
             "#UNKNOWN! ") != 0 &&
         in.at_end();
}

}  // namespace gpusort
