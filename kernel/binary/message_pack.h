#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

namespace wavecnt::inline kernel {

// A step into a map or an array.
struct PackedKey {
  std::string_view name;
  uint64_t index = 0;
};

struct PackedValue {
  std::string_view text;
  uint64_t number = 0;
};

using PackedVisitor = std::function<void(std::span<const PackedKey>, const PackedValue&)>;

// Calls `visit` with each string and integer of the MessagePack value that opens `bytes`, and the keys that lead to it.
// LLVM's document class is not used, since a damaged key can crash it. Throws StatementError.
void ForEachPackedValue(std::string_view bytes, const PackedVisitor& visit);
// The same for values that follow one another to the end of `bytes`, as if they were an array's.
void ForEachPackedValueOfAll(std::string_view bytes, const PackedVisitor& visit);

// Whether it is whole, and holds nothing but maps with string keys, arrays, strings, integers and booleans.
bool IsPlainMessagePack(std::string_view bytes);

}  // namespace wavecnt::inline kernel
