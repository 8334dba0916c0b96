// The types of a buffer's elements, under the names that the user, NumPy, OpenCL and Triton give them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "emulator/numbers/float_formats.h"

namespace wavecnt::inline driver {

struct ElementType {
  enum class Kind : uint8_t { kInteger, kFloat, kOpaque };

  std::string_view name;
  uint8_t bytes = 1;
  Kind kind = Kind::kOpaque;
  std::string_view npy;  // Where NumPy lacks the type, that of the unsigned integer of its size.
  std::string_view other_names = {};
  std::optional<FloatFormat> narrow = {};

  bool is_float() const { return kind == Kind::kFloat; }
  // Of a float. These two take the element's own bytes.
  double Read(const uint8_t* element) const;
  void Write(double value, uint8_t* element) const;
};

// These three give null for a type that is not known.
const ElementType* FindElementType(std::string_view name);
// "f4". A complex number counts as two floats.
const ElementType* ElementTypeOfNpy(std::string_view code);
// What a pointer of the stated type leads to: "float4*" gives f32.
const ElementType* PointeeOf(std::string_view stated);

// "i8, u8, ..."
std::string ElementTypeNames();

// Whether data of one type may be meant for a pointer to another.
bool MayStandFor(const ElementType& given, const ElementType& stated);

}  // namespace wavecnt::inline driver
