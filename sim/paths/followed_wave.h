// One wave's values, as far as the lanes and the annotations give them.
#pragma once

#include "sim/paths/path.h"

namespace wavecnt::inline sim {

class FollowedWave {
 public:
  // The context must have a runner.
  FollowedWave(const PathContext& context, const WaveIdentity& place);

  // Sets `access` for a memory instruction, if the context has `accesses`.
  void Execute(uint32_t at, Access& access) {
    const Instruction& instruction = context_.program.instructions[at];
    if (instruction.annotation != 0) return ExecuteAnnotated(at, access);
    ExecuteAsWritten(at, *instruction.op, access);
  }

  const PathContext& context() const { return context_; }
  Word Read(int reg) const { return context_.runner->executor().Read(wave_->lanes, reg); }
  // 0 if it is not known.
  uint64_t AddressIn(RegisterRange registers) const;
  bool HasAssumed() const { return !wave_->assumed.all().empty(); }

  // What decides that the branch is taken.
  Decision TestOf(uint32_t branch) const;
  std::optional<bool> Known(Decision taken) const { return Decide(wave_->assumed, taken); }
  std::optional<bool> Recalled(Decision taken) const { return Decide(wave_->guessed, taken); }
  // An earlier guess about the same value stands.
  void Remember(Decision taken, bool is_taken);

 private:
  void ExecuteAsWritten(uint32_t at, const Operation& op, Access& access) {
    if (op.IsMemory() && context_.accesses != nullptr) FindAccess(at, access);
    context_.runner->Execute(at, *wave_);
  }
  void FindAccess(uint32_t at, Access& access);
  void ExecuteAnnotated(uint32_t at, Access& access);
  void Assume(const Fact& fact);
  std::optional<bool> Decide(const Decisions& facts, Decision taken) const;

  PathContext context_;
  WaveIdentity place_;
  Runner::WaveHandle wave_;
};

}  // namespace wavecnt::inline sim
