#include "analysis/lds_bytes.h"

#include <algorithm>
#include <optional>

#include "analysis/evaluator.h"

namespace wavecnt::inline analysis {
namespace {

constexpr uint32_t kFurthest = 64;

// The start of the straight code before `at`, in which the same lanes are active.
uint32_t StartOfRun(const Program& program, uint32_t at) {
  const uint32_t floor = at - std::min(at, kFurthest);
  while (at > floor && !program.instructions[at].is_target && program.op(at - 1).flow == Flow::kNext &&
         !program.op(at - 1).Writes(kExecPair))
    --at;
  return at;
}

// A vector register has a number if a move has given every lane the same one.
std::optional<uint32_t> NumberBefore(const Program& program, uint32_t at, RegisterRange reg) {
  if (reg.empty()) return std::nullopt;
  RegisterSketch wanted;
  wanted.Add(reg);
  uint32_t end = at;
  for (;; --end) {
    if (end == at - std::min(at, kFurthest) || program.instructions[end].is_target) return std::nullopt;
    if (program.op(end - 1).touched.Meets(wanted) && program.op(end - 1).Writes(reg)) break;
  }
  const Operation& writer = program.op(end - 1);
  if (reg.IsVector() &&
      (!writer.Is(Special::kVectorMove) || writer.Has(Trait::kPartialWrite) || writer.Find(Role::kSource0).IsVector()))
    return std::nullopt;
  const uint32_t first = StartOfRun(program, at);
  if (end <= first) return std::nullopt;
  StraightValues values(program);
  for (uint32_t step = first; step < end; ++step) values.Execute(step);
  return reg.IsVector() ? values.evaluator.SourceNumber(end - 1, 0, values.registers) : values.Number(reg.first);
}

// Whether the straight code before it has just set EXEC to anything but all lanes.
bool MayLackLanes(const Program& program, uint32_t at) {
  const uint32_t first = StartOfRun(program, at);
  if (first == 0 || !program.op(first - 1).Writes(kExecPair)) return false;
  return program.op(first - 1).action.function != ScalarFunction::kMove || program.op(first - 1).constants[0] != -1;
}

}  // namespace

bool HasKnownLdsAddress(const Program& program, uint32_t access) {
  return NumberBefore(program, access, program.op(access).Find(Role::kAddress)).has_value();
}

bool ProvablySameLdsBytes(const Program& program, uint32_t direct_load, uint32_t access) {
  const Operation& load = program.op(direct_load);
  const Operation& user = program.op(access);
  if (load.Has(Trait::kTensor) || user.Has(Trait::kTwoOffsets)) return false;
  const std::optional<uint32_t> address = NumberBefore(program, access, user.Find(Role::kAddress));
  if (!address) return false;
  // An asynchronous load gives each lane's address. The older kind spreads its lanes out from M0: it widens what is
  // less than a dword to one, and leaves the fourth unwritten after three.
  const bool per_lane = load.events.Has(Event::kAsyncLoad);
  const std::optional<uint32_t> base =
      NumberBefore(program, direct_load, per_lane ? load.Find(Role::kAddress) : Registers(kM0));
  if (!base || MayLackLanes(program, direct_load)) return false;
  const int64_t written = per_lane ? load.access_bytes : 4 * load.dwords;
  const int64_t stride = load.dwords == 3 ? 16 : written;
  const int64_t end = per_lane ? written : stride * program.target.wave_size;
  const int64_t first = int64_t{*address} + user.immediate - *base - load.immediate;
  for (int64_t byte = first; byte < first + user.access_bytes; ++byte) {
    if (byte >= 0 && byte < end && byte % stride < written) return true;
  }
  return false;
}

}  // namespace wavecnt::inline analysis
