#include "analysis/lds_bytes.h"

#include <optional>

namespace wavecnt {
namespace {

// The constant that a move put into `reg`, if no other path and no other write comes between it and `at`.
std::optional<int64_t> ConstantIn(const Program& program, uint32_t at, RegisterRange reg) {
  constexpr uint32_t kFurthest = 64;
  for (uint32_t steps = 0; at > 0 && steps < kFurthest && !program.instructions[at].is_target; ++steps) {
    const Operation& op = program.op(--at);
    if (op.flow != Flow::kNext || op.Writes(kExecPair)) break;
    if (!op.Writes(reg)) continue;
    const bool moves = op.action.function == ScalarFunction::kMove || op.Is(Special::kVectorMove);
    return moves && !op.Has(Trait::kPartialWrite) ? op.constants[0] : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

bool ProvablySameLdsBytes(const Program& program, uint32_t dma, uint32_t access) {
  const Operation& load = program.op(dma);
  const Operation& user = program.op(access);
  if (load.Has(Trait::kTensor) || user.Has(Trait::kTwoOffsets)) return false;
  // An asynchronous load gives each lane's address. The older kind spreads its lanes out from M0.
  const bool per_lane = load.events.Has(Event::kAsyncLoad);
  const std::optional<int64_t> base = ConstantIn(program, dma, per_lane ? load.Find(Role::kAddress) : Registers(kM0));
  const std::optional<int64_t> address = ConstantIn(program, access, user.Find(Role::kAddress));
  if (!base || !address) return false;
  const int64_t distance = (*address + user.immediate) - (*base + load.immediate);
  const int64_t written = int64_t{4} * load.dwords * (per_lane ? 1 : program.target.wave_size);
  return distance > int64_t{-4} * user.dwords && distance < written;
}

}  // namespace wavecnt
