// Works out what one lane of a workgroup's first wave holds in a register, as far as constants and the lane's number
// decide it. It goes backwards from the question, through registers that one instruction sets on every path, so it
// looks at only the few instructions that an index comes from.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <tuple>
#include <vector>

#include "analysis/algebra/known_bits.h"
#include "verifier/validity/formula_machine.h"
#include "verifier/validity/inventory.h"

namespace wavecnt::inline verifier {

class LaneIndices final : public FormulaMachine {
 public:
  LaneIndices(const Program& program, const Function& function);

  // Just before the instruction. It is quickest to ask all about one lane before going on to the next.
  KnownBits BitsOf(int reg, BlockPlace place, uint32_t lane);

  Word Apply(Primitive primitive, Word a, Word b, Word c) override;

 private:
  struct Definition {
    enum class Kind : uint8_t { kUnknown, kEntry, kInstruction };

    Kind kind = Kind::kUnknown;
    BlockPlace place = {};
  };

  Word Read(int reg) override;
  void Write(int reg, Word value, bool is_copy) override;
  Word Unknown() override { return Word::Symbol(0); }
  Word Lane() override { return lane_; }
  Word FlagOf(Wide mask) override;
  Wide MaskOf(Word flag) override;

  Word WordOf(KnownBits bits);
  KnownBits BitsOf(Word word) const { return word.is_number() ? KnownBits::Of(word.bits) : symbols_[word.bits]; }
  Word AtEntry(int reg);

  uint32_t LastWrite(int reg, uint32_t begin, uint32_t end);
  Definition DefinitionBefore(int reg, BlockPlace place);
  Definition DefinitionInto(int reg, uint32_t block);
  bool MayLeaveLanes(BlockPlace definition);

  const Program& program_;
  const Function& function_;
  std::vector<std::vector<uint32_t>> predecessors_;
  int64_t steps_left_ = 0;
  // By block, register and instruction. A search stops where an earlier one started.
  std::map<std::tuple<uint32_t, int, uint32_t>, Definition> definitions_;

  uint32_t lane_ = 0;
  BlockPlace place_;
  int depth_ = 0;
  std::vector<KnownBits> symbols_{1};
  absl::flat_hash_map<std::tuple<uint32_t, uint32_t, int>, Word> results_;  // By block, instruction and register.
};

}  // namespace wavecnt::inline verifier
