#include "format/foreign.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <string_view>

#include "format/detect.hpp"

namespace gpusort {
namespace {

using namespace std::string_view_literals;

struct Signature {
  const char* format;
  std::string_view magic;
  u64 offset = 0;
  /// For a format that may start with much text: a string that confirms the magic in place of
  /// binary data.
  std::string_view landmark;
};

constexpr Signature kTableSignatures[] = {
    {"a Parquet file", "PAR1", 0, "PAR1\x15"},
    {"an Arrow (Feather) file", "ARROW1"},
};

/// ORC's magic has three bytes and all others have more, so only about one random input in ten
/// million matches a signature.
constexpr Signature kSignatures[] = {
    {"an encrypted Parquet file", "PARE"},
    {"a Feather file of version 1", "FEA1"},
    {"an ORC file", "ORC"},
    {"an Avro file", "Obj\1", 0, "avro."},
    {"a BAM file", "BAM\1", 0, "\tSN:"},
    {"a BCF file", "BCF\2", 0, "##fileformat"},
    {"a BCF file", "BCF\4"},
    {"a CRAM file", "CRAM"},
    {"a BAM index", "BAI\1"},
    {"a CSI index", "CSI\1"},
    {"a tabix index", "TBI\1"},
    {"a bigWig file", "\x26\xFC\x8F\x88"},
    {"a bigWig file", "\x88\x8F\xFC\x26"},
    {"a bigBed file", "\xEB\xF2\x89\x87"},
    {"a bigBed file", "\x87\x89\xF2\xEB"},
    {"a 2bit file", "\x43\x27\x41\x1A"},
    {"a tar archive", "ustar\0"sv, 257},
    {"a tar archive", "ustar  \0"sv, 257},
    {"a zip archive (or xlsx, or npz)", "PK\3\4"},
    {"a zip archive", "PK\5\6"},
    {"a zip archive", "PK\7\x08"},
    {"a 7z archive", "7z\xBC\xAF\x27\x1C"},
    {"a rar archive", "Rar!\x1A\7"},
    {"an ar archive", "!<arch>\n", 0, "`\n"},
    {"an xls or other old Office file", "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"},
    {"an HDF5 (or netCDF-4) file", "\x89HDF\r\n\x1A\n"},
    {"an HDF5 file", "\x89HDF\r\n\x1A\n", 512},
    {"an HDF5 file", "\x89HDF\r\n\x1A\n", 1024},
    {"an HDF5 file", "\x89HDF\r\n\x1A\n", 2048},
    {"an HDF4 file", "\x0E\x03\x13\x01"},
    {"a netCDF file", "CDF\1"},
    {"a netCDF file", "CDF\2"},
    {"a netCDF file", "CDF\5"},
    {"a MATLAB file", "MATLAB 5.0 MAT-file"},
    {"an R data file", "X\n\0\0\0"sv},
    {"an R data file", "RDX2\n"},
    {"an R data file", "RDX3\n"},
    {"an SPSS file", "$FL2"},
    {"a Stata file", "<stata_dta>"},
    {"an SQLite database", "SQLite format 3\0"sv},
    {"a DuckDB database", "DUCK", 8},
    {"a PostgreSQL dump", "PGDMP"},
    {"a PDF file", "%PDF-", 0, " 0 obj"},
    {"a PNG image", "\x89PNG\r\n\x1A\n"},
    {"a JPEG image", "\xFF\xD8\xFF\xDB"},
    {"a JPEG image", "\xFF\xD8\xFF\xE0"},
    {"a JPEG image", "\xFF\xD8\xFF\xE1"},
    {"a JPEG image", "\xFF\xD8\xFF\xE2"},
    {"a JPEG image", "\xFF\xD8\xFF\xEE"},
    {"a GIF image", "GIF87a"},
    {"a GIF image", "GIF89a"},
    {"a TIFF image", "II*\0"sv},
    {"a TIFF image", "MM\0*"sv},
    {"a WebP image", "WEBPVP8", 8},
    {"a WAV or other RIFF file", "RIFF"},
    {"an MP4 or HEIF file", "ftyp", 4},
    {"an ELF file", "\177ELF"},
};

/// More eager than `looks_binary`, since a signature has matched already. Single NULs are not
/// enough, as they may end lines.
bool has_binary_data(Bytes head) {
  constexpr u8 kEscape = 0x1B;
  const std::string_view text = as_text(head);
  if (text.find("\0\0\0\0"sv) != std::string_view::npos) return true;
  const bool has_control = std::ranges::any_of(head, [](u8 byte) {
    return byte != 0 && byte < ' ' && byte != kEscape && (byte < '\t' || byte > '\r');
  });
  return has_control && (text.find('\0') != std::string_view::npos || looks_binary(head));
}

bool has_signature(Bytes head, const Signature& signature) {
  const std::string_view text = as_text(head);
  if (text.size() < signature.offset || !text.substr(signature.offset).starts_with(signature.magic))
    return false;
  return has_binary_data(head) ||
         (!signature.landmark.empty() && text.find(signature.landmark) != std::string_view::npos);
}

/// The oldest tar has no magic. Its header holds the sum of its own bytes in octal, with that
/// field counted as spaces.
bool has_tar_checksum(Bytes head) {
  constexpr u64 kHeaderBytes = 512;
  if (head.size() < kHeaderBytes) return false;
  const Bytes field = head.subspan(148, 8);
  const auto sum = [](Bytes bytes) { return std::accumulate(bytes.begin(), bytes.end(), u64{0}); };
  std::string_view digits = as_text(field);
  while (digits.starts_with(' ')) digits.remove_prefix(1);
  u64 stated = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), stated, 8);
  return stated == sum(head.first(kHeaderBytes)) - sum(field) + field.size() * ' ' &&
         has_binary_data(head);
}

/// An Arrow stream has no magic either. It starts with four bytes of ones, the padded size of its
/// schema, and the offset of that FlatBuffer's root.
bool starts_arrow_stream(Bytes head) {
  if (head.size() < 12 || !as_text(head).starts_with("\xFF\xFF\xFF\xFF")) return false;
  const u64 size = little_endian(head.subspan(4, 4));
  const u64 root = little_endian(head.subspan(8, 4));
  return size % 8 == 0 && size < 256 * kMiB && root % 4 == 0 && root > 0 &&
         root < std::min<u64>(size, 256);
}

}  // namespace

const char* foreign_format(Bytes head) {
  // A tar archive starts with a member's name, which may look like any other magic.
  if (has_tar_checksum(head)) return "a tar archive";
  for (const Signature& signature : kSignatures) {
    if (has_signature(head, signature)) return signature.format;
  }
  return table_format(head);
}

const char* table_format(Bytes head) {
  if (has_tar_checksum(head)) return nullptr;
  for (const Signature& signature : kTableSignatures) {
    if (has_signature(head, signature)) return signature.format;
  }
  return starts_arrow_stream(head) ? "an Arrow stream" : nullptr;
}

}  // namespace gpusort
