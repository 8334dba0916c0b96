#include "driver/run/element_types.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "support/name_pattern.h"
#include "support/scan.h"

namespace wavecnt::inline driver {
namespace {

using enum ElementType::Kind;

// Of two with one code in NumPy, the first is meant.
constexpr auto kElementTypes = std::to_array<ElementType>({
    {"i8", 1, kInteger, "|i1", "int8 char"},
    {"u8", 1, kInteger, "|u1", "uint8 uchar"},
    {"i16", 2, kInteger, "<i2", "int16 short"},
    {"u16", 2, kInteger, "<u2", "uint16 ushort"},
    {"i32", 4, kInteger, "<i4", "int32 int"},
    {"u32", 4, kInteger, "<u4", "uint32 uint"},
    {"i64", 8, kInteger, "<i8", "int64 long"},
    {"u64", 8, kInteger, "<u8", "uint64 ulong"},
    {"bool", 1, kInteger, "|b1", "i1"},
    {"f16", 2, kFloat, "<f2", "float16 fp16 half", FloatFormat::kF16},
    {"bf16", 2, kFloat, "<u2", "bfloat16", FloatFormat::kBf16},
    {"f32", 4, kFloat, "<f4", "float32 fp32 float"},
    {"f64", 8, kFloat, "<f8", "float64 fp64 double"},
    {"fp8", 1, kFloat, "|u1", "float8_e4m3fn f8E4M3FN", FloatFormat::kFp8},
    {"bf8", 1, kFloat, "|u1", "float8_e5m2 f8E5M2", FloatFormat::kBf8},
    {"fp8fnuz", 1, kFloat, "|u1", "float8_e4m3fnuz f8E4M3FNUZ", FloatFormat::kFp8Fnuz},
    {"bf8fnuz", 1, kFloat, "|u1", "float8_e5m2fnuz f8E5M2FNUZ", FloatFormat::kBf8Fnuz},
});

// ml_dtypes saves its types as these.
constexpr auto kOpaqueTypes = std::to_array<ElementType>({
    {"1-byte values", 1, kOpaque, "|V1"},
    {"1-byte floats", 1, kOpaque, "|f1"},
    {"2-byte values", 2, kOpaque, "|V2"},
});

template <typename Number>
Number NumberAt(const uint8_t* bytes, size_t size = sizeof(Number)) {
  Number number = 0;
  std::memcpy(&number, bytes, size);
  return number;
}

}  // namespace

double ElementType::Read(const uint8_t* element) const {
  if (narrow) return ValuesOf(*narrow)[NumberAt<uint16_t>(element, bytes)];
  return bytes == sizeof(float) ? NumberAt<float>(element) : NumberAt<double>(element);
}

void ElementType::Write(double value, uint8_t* element) const {
  if (narrow) {
    const uint32_t bits = Narrow(value, *narrow);
    std::memcpy(element, &bits, bytes);
  } else if (bytes == sizeof(float)) {
    const auto single = static_cast<float>(value);
    std::memcpy(element, &single, sizeof(single));
  } else {
    std::memcpy(element, &value, sizeof(value));
  }
}

const ElementType* FindElementType(std::string_view name) {
  for (const ElementType& type : kElementTypes) {
    if (type.name == name || MatchesAnyPattern(name, type.other_names)) return &type;
  }
  return nullptr;
}

const ElementType* ElementTypeOfNpy(std::string_view code) {
  if (code == "c8" || code == "c16") return FindElementType(code == "c8" ? "f32" : "f64");
  for (const std::span<const ElementType> types : {std::span<const ElementType>(kElementTypes), {kOpaqueTypes}}) {
    for (const ElementType& type : types) {
      if (type.npy.substr(1) == code) return &type;
    }
  }
  return nullptr;
}

const ElementType* PointeeOf(std::string_view stated) {
  if (!stated.ends_with('*')) return nullptr;
  const std::string_view element = Trim(stated.substr(0, stated.size() - 1));
  // OpenCL's float16 and int8 are vectors.
  const std::string_view scalar = element.substr(0, element.find_last_not_of("0123456789") + 1);
  const bool is_opencl = MatchesAnyPattern(scalar, "char uchar short ushort int uint long ulong half float double");
  return FindElementType(is_opencl ? scalar : element);
}

std::string ElementTypeNames() {
  std::string names;
  for (const ElementType& type : kElementTypes) names.append(names.empty() ? "" : ", ").append(type.name);
  return names;
}

bool MayStandFor(const ElementType& given, const ElementType& stated) {
  if (given.bytes != stated.bytes) return false;
  if (&given == &stated || given.kind == kOpaque) return true;
  // A language that lacks a narrow float keeps it in an integer.
  if (stated.kind == kInteger) return given.kind == kInteger || given.narrow.has_value();
  return given.kind == kInteger && stated.narrow && stated.narrow != FloatFormat::kF16;
}

}  // namespace wavecnt::inline driver
