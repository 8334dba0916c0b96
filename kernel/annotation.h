// What a "; wavecnt: ..." comment says about an instruction.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/operation.h"
#include "models/selection.h"

namespace wavecnt::inline kernel {

inline constexpr std::string_view kAnnotationMarker = "wavecnt:";

// From the wave outwards. A target that lacks a level serves it from the next one.
enum class MemoryLevel : uint8_t { kL0, kL1, kL2, kMall, kDram };
inline constexpr size_t kMemoryLevelCount = 5;

std::string_view MemoryLevelName(MemoryLevel level);
std::optional<MemoryLevel> FindMemoryLevel(std::string_view name);

// "s4=64" or "s[4:5]=0x100000000".
struct RegisterSetting {
  RegisterRange registers;
  uint64_t value = 0;

  bool operator==(const RegisterSetting&) const = default;
};

// The kernel argument at a byte offset, or of a name in the metadata: "16=64", "scale=1.5" or "24=f64:1.5".
struct ArgumentSetting {
  enum class Form : uint8_t {
    kBits,
    kDecimal,  // A whole number, which an argument that is stated to be a float takes as one.
    kFloat,    // `value` holds the bits of a double, to be rounded to the argument's size.
  };

  std::string name;
  uint64_t value = 0;
  Form form = Form::kBits;
  uint8_t size = 0;           // In bytes, if the value came with its type.
  bool follows_word = false;  // It is by offset, and another setting gives the four bytes before it.

  bool operator==(const ArgumentSetting&) const = default;
};

// What holds in every run, as a signed 32-bit comparison: "s4>=2" or "arg.K!=0".
struct Fact {
  RegisterRange registers;  // Empty for an argument.
  std::string argument;
  uint32_t argument_offset = 0;  // Set once the metadata has been read.
  ScalarFunction relation = ScalarFunction::kEqual;
  uint32_t value = 0;

  bool operator==(const Fact&) const = default;
};

struct Annotation {
  std::optional<uint64_t> trip;
  std::optional<double> taken;
  std::optional<MemoryLevel> hit;
  std::optional<uint32_t> latency;
  std::optional<uint32_t> conflicts;
  std::vector<RegisterSetting> registers;
  std::vector<ArgumentSetting> arguments;
  std::vector<Fact> facts;
  Named ignored;
  bool keep = false;
  bool kernel = false;
  bool callable = false;
  bool same_die = false;  // These two hold for the whole kernel.
  bool uncached = false;

  bool operator==(const Annotation&) const = default;
};

// These throw StatementError.

// Adds what the comment says, if anything. Returns whether it is an annotation.
bool ParseAnnotation(std::string_view comment, Annotation& annotation);
RegisterSetting ParseRegisterSetting(std::string_view text);
ArgumentSetting ParseArgumentSetting(std::string_view text);

// Moves out the keys that are about a branch, a memory instruction or a value, with a copy of the ignored rules.
std::optional<Annotation> TakeOperationKeys(Annotation& annotation);

// Refuses a key that means nothing on this instruction.
void CheckAnnotationFits(const Annotation& annotation, const Operation& op);

}  // namespace wavecnt::inline kernel
