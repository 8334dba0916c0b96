#include "driver/run/npy.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/input_error.h"
#include "support/little_endian.h"
#include "support/scan.h"

namespace wavecnt::inline driver {
namespace {

constexpr uint64_t kLongestNpyHeader = 1 << 20;
constexpr size_t kMostDimensions = 64;
constexpr size_t kNpyAlignment = 64;

[[noreturn]] void ThrowDamagedNpy() { throw StatementError("has a damaged .npy header"); }

std::string HeaderPart(std::istream& file, uint64_t size) {
  if (size > kLongestNpyHeader) ThrowDamagedNpy();
  std::string bytes(size, 0);
  if (!file.read(bytes.data(), static_cast<std::streamsize>(size)))
    throw StatementError("is cut short within its .npy header");
  return bytes;
}

// The header is a dictionary in Python's syntax. This gives all from the key's value on.
std::string_view ValueOfKey(std::string_view header, std::string_view key) {
  for (const char quote : {'\'', '"'}) {
    const size_t at = header.rfind(fmt::format("{0}{1}{0}", quote, key));
    const std::string_view rest = at == std::string_view::npos ? "" : TrimLeft(header.substr(at + key.size() + 2));
    if (rest.starts_with(':')) return TrimLeft(rest.substr(1));
  }
  ThrowDamagedNpy();
}

std::vector<uint64_t> NpyShape(std::string_view text) {
  if (!text.starts_with('(') || text.find(')') == std::string_view::npos) ThrowDamagedNpy();
  std::vector<uint64_t> shape;
  for (text = Trim(text.substr(1, text.find(')') - 1)); !text.empty(); text = Trim(text)) {
    std::string_view digits = Trim(TakeUntil(text, ','));
    if (digits.ends_with('L')) digits.remove_suffix(1);  // As Python 2 wrote it.
    const int64_t size = ParseInteger(digits).value_or(-1);
    if (size < 0 || shape.size() == kMostDimensions) ThrowDamagedNpy();
    shape.push_back(static_cast<uint64_t>(size));
  }
  return shape;
}

std::string NpyDtype(std::string_view text) {
  if (text.starts_with('['))
    throw StatementError("holds records; write them as raw bytes, with array.tofile(), and give that file");
  if (!text.starts_with('\'') && !text.starts_with('"')) ThrowDamagedNpy();
  const char quote = text.front();
  text.remove_prefix(1);
  std::string dtype(TakeUntil(text, quote));
  if (dtype.find_first_of("<>|=") != 0) dtype.insert(0, "=");
  if (dtype.size() < 2) ThrowDamagedNpy();
  if (dtype[1] == 'O') throw StatementError("holds Python objects, not numbers; save it with a numeric dtype");
  if (std::string_view("biufcV").find(dtype[1]) == std::string_view::npos)
    throw StatementError(fmt::format("holds '{:.20}', which are not numbers; save it with a numeric dtype", dtype));
  return dtype;
}

}  // namespace

uint64_t BytesOfShape(const std::vector<uint64_t>& shape, uint64_t element_bytes) {
  if (std::ranges::count(shape, 0) > 0) return 0;
  uint64_t bytes = element_bytes;
  for (const uint64_t size : shape) {
    if (__builtin_mul_overflow(bytes, size, &bytes)) return UINT64_MAX;
  }
  return bytes;
}

NpyHeader ReadNpyHeader(std::istream& file) {
  const int version = static_cast<uint8_t>(HeaderPart(file, 2).front());
  if (version < 1 || version > 3)
    throw StatementError(fmt::format("is a .npy of version {}, and wavecnt reads 1 to 3", version));
  const std::string text = HeaderPart(file, FromLittleEndian(HeaderPart(file, version == 1 ? 2 : 4)));
  NpyHeader header;
  header.layout.dtype = NpyDtype(ValueOfKey(text, "descr"));
  header.layout.shape = NpyShape(ValueOfKey(text, "shape"));
  const std::string_view dtype = header.layout.dtype;
  const std::string_view order = LeadingName(ValueOfKey(text, "fortran_order"));
  const int64_t element_bytes = ParseInteger(dtype.substr(2)).value_or(0);
  if (element_bytes < 1 || (order != "True" && order != "False")) ThrowDamagedNpy();
  header.type = ElementTypeOfNpy(dtype.substr(1));
  if (header.type == nullptr && dtype[1] != 'V')
    throw StatementError(fmt::format("holds '{:.20}', which no GPU has", dtype));
  if (dtype.front() == '>' && element_bytes > 1) {
    throw StatementError(
        fmt::format("is big-endian, and the GPU is not; save array.astype('<{}') in its place", dtype.substr(1)));
  }
  if (order == "True" && std::ranges::count_if(header.layout.shape, [](uint64_t size) { return size > 1; }) > 1) {
    throw StatementError(
        "is in Fortran order, as a transposed array is; save numpy.ascontiguousarray(array) if the kernel expects "
        "rows, or array.T if it expects columns");
  }
  header.data_bytes = BytesOfShape(header.layout.shape, static_cast<uint64_t>(element_bytes));
  return header;
}

std::string NpyHeaderBytes(const NpyLayout& layout) {
  std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}", layout.dtype,
                                 fmt::join(layout.shape, ", "), layout.shape.size() == 1 ? "," : "");
  const size_t unpadded = kNpyMagic.size() + 4 + text.size() + 1;
  text.append((kNpyAlignment - unpadded % kNpyAlignment) % kNpyAlignment, ' ').append("\n");
  return std::string(kNpyMagic) + LittleEndian(1, 2) + LittleEndian(text.size(), 2) + text;
}

}  // namespace wavecnt::inline driver
