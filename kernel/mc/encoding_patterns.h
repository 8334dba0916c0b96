// Turns encodings into operations, and remembers them with their register numbers left out. LLVM's disassembler would
// take most of a run, and the code objects of one target differ in little else.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <optional>
#include <string_view>

#include "kernel/mc/classifier.h"
#include "kernel/mc/disassembler.h"
#include "kernel/mc/register_fields.h"
#include "support/stable_vector.h"

namespace wavecnt::inline kernel {

// The first `count` words of some code. The rest are zero.
struct CodeWords {
  Words words = {};
  uint32_t count = 0;

  uint64_t FirstTwo() const { return uint64_t{words[1]} << 32 | words[0]; }
  CodeWords First(size_t kept) const {
    return {{words[0], kept > 1 ? words[1] : 0, kept > 2 ? words[2] : 0}, static_cast<uint32_t>(kept)};
  }
  bool operator==(const CodeWords&) const = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const CodeWords& code) {
    return Hash::combine(std::move(hash), code.FirstTwo() + code.words[2] * uint64_t{0x9e3779b97f4a7c15});
  }
};

class EncodingPatterns {
 public:
  static constexpr uint32_t kNoPattern = UINT32_MAX;

  struct Decoded {
    Operation& op;                  // The caller's to take, until the next is decoded.
    uint32_t pattern = kNoPattern;  // Dense, and the same for operations of one form.
  };

  // Each thread keeps its patterns for each target, and drops them all once there are too many.
  static std::shared_ptr<EncodingPatterns> For(const Target& target, std::string_view features);

  EncodingPatterns(const Target& target, std::string_view features);

  // `code` is the start of `bytes`.
  std::optional<Decoded> Decode(std::string_view bytes, const CodeWords& code);

 private:
  struct Pattern {
    static constexpr int8_t kFixed = -1;

    Operation model;
    Words words;                               // The model's.
    absl::InlinedVector<int8_t, 16> field_of;  // For each operand. Empty until it is needed.
    bool is_refused = false;
  };

  std::optional<Operation> Disassemble(std::string_view bytes, const Words& words);
  std::optional<Decoded> DecodeExactly(std::string_view bytes, const CodeWords& code);
  bool Learn(Pattern& pattern, const EncodingFields& found);
  bool Fill(const Pattern& pattern, const EncodingFields& found, const Words& words);

  using Index = absl::flat_hash_map<CodeWords, uint32_t>;
  static uint32_t Find(const Index& index, const CodeWords& code, size_t fewest_words);
  std::optional<Decoded> Add(Index& index, const CodeWords& key, std::string_view bytes, const Words& words,
                             size_t fewest_words);

  Target target_;
  Disassembler disassembler_;
  Classifier classifier_;
  StableVector<Pattern> patterns_;
  Operation latest_;
  Index blanked_;
  Index exact_;  // Encodings with no register field, or whose pattern was refused.
};

}  // namespace wavecnt::inline kernel
