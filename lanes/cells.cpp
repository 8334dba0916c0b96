#include "lanes/cells.h"

#include <absl/container/flat_hash_set.h>

#include "lanes/scratch_buffer.h"

namespace wavecnt::inline lanes {
namespace {

bool HasFixedDwords(const Operation& op) {
  return op.Find(Role::kAddress).empty() && !op.Has(Trait::kStoresFromLds) &&
         op.recipe->calculations[0].sources[0] == Ingredient{.kind = Ingredient::Kind::kNumber} && op.immediate >= 0 &&
         op.immediate % 4 == 0 && MovesWholeDwords(op) && op.recipe->other_bits != OtherBits::kUnknown;
}

bool IsSpill(const Operation& op, const Function& function) {
  return op.IsVmem() && op.Has(Trait::kStore) && HasFixedDwords(op) &&
         (!function.descriptor || op.immediate + op.access_bytes <= function.descriptor->scratch_bytes);
}

// Whether all that may write scratch is a plain store of dwords at a fixed place in the kernel's segment, and all
// accesses go one way: by scratch_*, or by the descriptor in `buffer`, whose base may differ.
bool IsScratchOnlySpilledTo(const Program& program, const Function& function, RegisterRange buffer) {
  const auto has = [&](const auto& wanted) { return program.HasOperation(function, wanted); };
  const auto is_by_buffer = [&](const Operation& op) {
    return op.Has(Trait::kBuffer) && !buffer.empty() && op.Find(Role::kDescriptor) == buffer;
  };
  // Before gfx9 a flat address is read as global, but can reach scratch once that has been set up.
  const bool is_flat_set_up = program.target.Has(Capability::kApertureInQueue) &&
                              has([](const Operation& op) { return op.Writes(Registers(kFlatScratch, 2)); });
  const auto may_write_otherwise = [&](const Operation& op) {
    if (op.IsCall()) return true;
    if (!op.IsMemory()) return !buffer.empty() && op.Reads(buffer) && !op.Writes(buffer);
    if (!op.traits.HasAny({Trait::kStore, Trait::kAtomic})) return false;
    if (op.Has(Trait::kScratch) || is_by_buffer(op)) return !IsSpill(op, function);
    return op.IsSmem() || op.events.Has(Event::kFlatLds) || (is_flat_set_up && op.Has(Trait::kGenericFlat)) ||
           (!buffer.empty() && op.Reads(buffer));
  };
  return !has(may_write_otherwise) &&
         !(has(is_by_buffer) && has([](const Operation& op) { return op.Has(Trait::kScratch); }));
}

}  // namespace

std::optional<std::pair<int, uint32_t>> NamedLane(const Operation& op, uint32_t wave_size) {
  const Crossing crossing = op.recipe->crossing;
  const Ingredient& lane = op.recipe->calculations[0].sources[1];
  if ((crossing != Crossing::kWriteLane && crossing != Crossing::kReadLane) || lane.kind != Ingredient::Kind::kNumber ||
      std::ranges::any_of(op.operands, &Operand::indexed))
    return std::nullopt;
  return std::pair(op.Find(crossing == Crossing::kWriteLane ? Role::kDestination : Role::kSource0).first,
                   lane.number % wave_size);
}

RegisterRange ReachOf(const Operand& operand) {
  if (!operand.indexed) return operand.registers;
  const RegisterRange named = operand.registers;
  const int file_end = named.first >= kAgpr0 ? kRegisterCount : named.IsVector() ? kAgpr0 : kVccPair.end();
  return Registers(named.first, std::max(named.end(), file_end) - named.first);
}

Slots::Slots(const Program& program, const Function& function)
    : wave_size_(static_cast<uint32_t>(program.target.wave_size)) {
  const ScratchBuffer buffer = FindScratchBuffer(program, function);
  scratch_buffer_ = buffer.registers;
  if (!program.specials.Has(Special::kWriteLane) && !program.traits.Has(Trait::kScratch) && scratch_buffer_.empty())
    return;
  written_otherwise_.Add(Registers(kVgpr0, 3));  // The hardware puts the thread's ids there.
  for (const Block& block : function.blocks) {
    for (uint32_t at = block.begin; at < block.end; ++at) Note(program.op(at));
  }
  follows_scratch_ = IsScratchOnlySpilledTo(program, function, scratch_buffer_) && HasFixedBase(program, function);
  // Only the address in the descriptor of scratch is ever changed.
  if (!scratch_buffer_.empty() && !buffer.is_moved &&
      written_otherwise_.HasAny(Registers(scratch_buffer_.first + 2, 2)))
    scratch_buffer_ = {};
}

// From gfx10 on, the base of scratch_* is in hardware registers.
bool Slots::MayMoveScratch(const Operation& op) const {
  if (op.Is(Special::kSetRegister)) {
    const int id = HardwareRegister(op).id;
    return id != HardwareRegister::kMode && id != HardwareRegister::kSchedulingMode;
  }
  return std::ranges::any_of(op.operands, [&](const Operand& operand) {
    return operand.written && (operand.registers.Overlaps(Registers(kFlatScratch, 2)) ||
                               (!scratch_buffer_.empty() && ReachOf(operand).Overlaps(scratch_buffer_)));
  });
}

// A prologue sets the base up. It must do so outside any loop, and before the first access.
bool Slots::HasFixedBase(const Program& program, const Function& function) const {
  bool has_access = false;
  uint32_t end_of_prologue = 0;
  for (uint32_t index = 0; index < function.blocks.size(); ++index) {
    const Block& block = function.blocks[index];
    for (uint32_t at = block.begin; at < block.end; ++at) {
      has_access = has_access || IsScratch(program.op(at));
      if (!MayMoveScratch(program.op(at))) continue;
      if (has_access) return false;
      end_of_prologue = index + 1;
    }
    if (std::ranges::any_of(block.successors, [&](Edge edge) { return edge.block < end_of_prologue; })) return false;
  }
  return true;
}

void Slots::Note(const Operation& op) {
  const std::optional<std::pair<int, uint32_t>> lane = NamedLane(op, wave_size_);
  if (lane && op.Is(Special::kWriteLane) && std::ssize(lanes_) < kLaneSlots)
    lanes_.try_emplace(*lane, kRegisterSlots + std::ssize(lanes_));
  for (const Operand& operand : op.operands) {
    if (!operand.written || (lane && op.Is(Special::kWriteLane) && lanes_.contains(*lane))) continue;
    written_otherwise_.Add(ReachOf(operand));
  }
}

bool Slots::IsScratch(const Operation& op) const {
  return op.Has(Trait::kScratch) ||
         (op.Has(Trait::kBuffer) && !scratch_buffer_.empty() && op.Find(Role::kDescriptor) == scratch_buffer_);
}

RegisterRange Slots::Of(const Operation& op) const {
  if (op.IsVmem()) {
    const bool is_slot = follows_scratch_ && IsScratch(op) && HasFixedDwords(op) &&
                         !op.traits.HasAny({Trait::kAtomic, Trait::kLoadsToLds});
    const int first = op.immediate / 4;
    if (!is_slot || first >= kScratchSlots) return {};
    return Registers(kRegisterSlots + kLaneSlots + first, std::min<int>(op.dwords, kScratchSlots - first));
  }
  if (lanes_.empty()) return {};
  const std::optional<std::pair<int, uint32_t>> lane = NamedLane(op, wave_size_);
  const auto found = lane && !written_otherwise_.Has(lane->first) ? lanes_.find(*lane) : lanes_.end();
  return found == lanes_.end() ? RegisterRange() : Registers(found->second);
}

Callee CalleeOf(const Program& program, uint32_t call) {
  constexpr std::array kResults = {Registers(0, kReturnAddress.first), Registers(kVgpr0, 32)};
  Callee callee;
  absl::flat_hash_set<const Function*> seen;
  for (std::vector<uint32_t> calls = {call}; !calls.empty() && !callee.may_touch_lds;) {
    const uint32_t target = program.instructions[calls.back()].target;
    calls.pop_back();
    const Function* function = target == kNowhere ? nullptr : program.FunctionAround(target);
    callee.may_touch_lds = function == nullptr || function->entry() != target || !function->gaps.empty();
    if (callee.may_touch_lds || !seen.insert(function).second) continue;
    for (const Block& block : function->blocks) {
      for (uint32_t at = block.begin; at < block.end; ++at) {
        const Operation& op = program.op(at);
        if (program.instructions[at].CallsFunction()) calls.push_back(at);
        callee.may_touch_lds = callee.may_touch_lds || op.traits.HasAny({Trait::kTouchesLds, Trait::kLoadsToLds}) ||
                               op.ArrivesAtBarrier() || op.Is(Special::kBarrierWait);
        callee.has_flat_accesses = callee.has_flat_accesses || op.events.Has(Event::kFlatLds);
        for (const Operand& operand : op.operands) {
          for (const RegisterRange results : kResults)
            callee.results.Add(operand.written ? Intersection(ReachOf(operand), results) : RegisterRange());
        }
      }
    }
  }
  for (const RegisterRange results : kResults) callee.results.Add(callee.may_touch_lds ? results : RegisterRange());
  return callee;
}

}  // namespace wavecnt::inline lanes
