// Which bytes of a kernel's arguments reach which registers.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "kernel/program.h"
#include "models/operation.h"

namespace wavecnt::inline analysis {

using ArgumentBytes = std::map<uint32_t, uint8_t>;  // By offset.

// The lowest `size` bytes of the value, and at most all eight.
void PutArgument(uint32_t offset, uint64_t size, uint64_t value, ArgumentBytes& bytes);

// Why a setting cannot be given to a kernel.
struct ArgumentMisfit {
  enum class Kind : uint8_t { kNoSuchName, kNoSuchOffset, kValueTooLarge };

  Kind kind = Kind::kNoSuchName;
  std::string name;     // As the setting has it.
  std::string message;  // "n=256: k has 1 byte for that argument, which cannot hold the value"
};

// The metadata does not tell a pair of words, such as a uint2, from one long number. To give both halves shows a pair.
void MarkFollowingWords(std::vector<ArgumentSetting>& settings);

// In these two, `metadata` may be null.
std::optional<ArgumentMisfit> MisfitOf(const ArgumentSetting& setting, const std::string& kernel,
                                       const KernelMetadata* metadata);
// Leaves out the settings that do not fit. Returns a name among them that this kernel lacks, if there is one.
std::optional<std::string> PlaceArguments(std::vector<ArgumentSetting> settings, const KernelMetadata* metadata,
                                          ArgumentBytes& bytes);

// The byte offset of the word that hardware puts into this register before the kernel starts.
inline std::optional<uint32_t> PreloadedArgument(const Descriptor& descriptor, int reg) {
  const int word = reg - descriptor.preload_first_sgpr;
  if (word < 0 || word >= descriptor.preload_dwords) return std::nullopt;
  return static_cast<uint32_t>(4 * (descriptor.preload_offset + word));
}

// The manuals drop the low bits of each part of a scalar load's address, so it is known only if those have not carried
// into `sum`. `offset` is what its register adds.
inline bool HaveLowBitsCarried(const Target& target, const Operation& op, uint32_t offset, uint32_t sum) {
  const uint32_t low_bits = std::min<uint32_t>(op.access_bytes, 4) - 1;
  return (offset & low_bits) + (static_cast<uint32_t>(ScalarOffsetBytes(target, op)) & low_bits) > (sum & low_bits);
}

// The byte offset that a scalar load starts at. `distance` gives how far a pair of registers points past the start of
// the arguments, and `number` the value of one register; each gives nothing if it does not know.
template <typename Distance, typename Number>
std::optional<uint32_t> LoadedArgument(const Target& target, const Operation& op, const Distance& distance,
                                       const Number& number) {
  const RegisterRange base = op.IsSmem() && op.Has(Trait::kLoad) ? op.Find(Role::kAddress) : RegisterRange();
  const std::optional<uint32_t> start = base.count == 2 ? distance(base) : std::nullopt;
  if (!start || op.recipe->other_bits == OtherBits::kUnknown) return std::nullopt;
  const std::optional<uint32_t> offset = op.Find(Role::kOffset).empty() ? 0 : number(op.Find(Role::kOffset));
  if (!offset) return std::nullopt;
  // The scalar cache ignores the low bits of an address.
  const uint32_t low_bits = std::min<uint32_t>(op.access_bytes, 4) - 1;
  const uint32_t sum = *start + *offset + static_cast<uint32_t>(ScalarOffsetBytes(target, op));
  return HaveLowBitsCarried(target, op, *offset, sum) ? std::nullopt : std::optional(sum & ~low_bits);
}

}  // namespace wavecnt::inline analysis
