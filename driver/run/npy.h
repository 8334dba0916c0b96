// The header of NumPy's .npy format.
#pragma once

#include <cstdint>
#include <istream>
#include <string>
#include <string_view>
#include <vector>

#include "driver/run/element_types.h"

namespace wavecnt::inline driver {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

struct NpyLayout {
  std::string dtype;  // "<f4"
  std::vector<uint64_t> shape;
};

struct NpyHeader {
  NpyLayout layout;
  const ElementType* type = nullptr;  // Null for records of other sizes.
  uint64_t data_bytes = 0;
};

// The magic has been read. Throws StatementError, also for an array whose bytes are not what a kernel would expect.
NpyHeader ReadNpyHeader(std::istream& file);

// All that stands before the data.
std::string NpyHeaderBytes(const NpyLayout& layout);

// The bytes of an array, or UINT64_MAX if they are more.
uint64_t BytesOfShape(const std::vector<uint64_t>& shape, uint64_t element_bytes);

}  // namespace wavecnt::inline driver
