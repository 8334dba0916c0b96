#include "emulator/overflow/overflow_watch.h"

namespace wavecnt::inline emulator {
namespace {

// The one address of all these lanes, if they move whole words.
std::optional<uint64_t> SharedAddress(const MemoryStep& memory, const AccessAddresses& where, LaneSet lanes) {
  if (lanes == 0 || lanes != where.lanes || memory.bytes % 4 != 0) return std::nullopt;
  const uint64_t address = where.address[FirstLaneOf(lanes)];
  bool is_shared = address % 4 == 0;
  ForEachLane(lanes, [&](size_t lane) { is_shared = is_shared && where.address[lane] == address; });
  return is_shared ? std::optional(address) : std::nullopt;
}

}  // namespace

void OverflowWatch::Start() {
  alu_.Clear();
  spilled_.clear();
  const Descriptor& descriptor = setup_->descriptor;
  for (int word = 0; word < descriptor.preload_dwords; ++word) {
    const int reg = descriptor.preload_first_sgpr + word;
    if (reg < kScalarRegisterCount) SetArgument(reg, 1, *PreloadedArgument(descriptor, reg));
  }
}

void OverflowWatch::SetArgument(int reg, LaneSet lanes, uint32_t offset) {
  const bool is_missing = missing_words_ != nullptr && missing_words_->contains(offset);
  exact().Mark(reg, lanes, {.from_missing = is_missing ? UINT64_MAX : 0});
  const uint32_t word = setup_->ArgumentWord(offset);
  if (word <= INT32_MAX || !setup_->launch.positive_words.contains(offset)) return;
  ForEachLane(lanes, [&](size_t lane) { exact().Amend(reg, lane, {.value = word, .word = word}); });
}

void OverflowWatch::ChangeState(const RunStep& step) {
  const bool is_clock = missing_words_ != nullptr && (step.op.Is(Special::kTimer) || step.op.Is(Special::kMessage));
  for (const uint16_t reg : step.writes())
    exact().Mark(reg, 1, {.from_data = is_clock ? UINT64_MAX : 0, .is_bits = true});
}

void OverflowWatch::Spill(const MemoryStep& memory, const AccessAddresses& where, const RegisterFile& registers) {
  const std::optional<uint64_t> address = SharedAddress(memory, where, where.scratch);
  if (!address || memory.action != MemoryAction::kStore) {
    ForEachLane(where.scratch, [&](size_t lane) {
      spilled_.erase(spilled_.lower_bound(where.address[lane] & ~uint64_t{3}),
                     spilled_.lower_bound(where.address[lane] + static_cast<uint64_t>(memory.bytes)));
    });
    return;
  }
  for (int word = 0; word < memory.data.count; ++word) {
    const int reg = memory.data.first + word;
    ExactLanes& slot = spilled_[*address + 4 * static_cast<uint64_t>(word)];
    RegisterMarks marks = exact().marks(reg);
    for (const auto lanes :
         {&RegisterMarks::kept, &RegisterMarks::from_data, &RegisterMarks::from_missing, &RegisterMarks::unknown_upper})
      marks.*lanes = (marks.*lanes & where.lanes) | (slot.marks.*lanes & ~where.lanes);
    slot.marks = marks;
    ForEachLane(marks.kept & where.lanes, [&](size_t lane) { slot.words[lane] = exact().Read(reg, lane, registers); });
    if ((where.lanes & ~marks.from_data) != 0) ++spills_;
  }
}

void OverflowWatch::Load(const MemoryStep& memory, const AccessAddresses& where) {
  const GlobalMemory::Region* region =
      where.global == 0 ? nullptr : setup_->memory.RegionAt(where.address[FirstLaneOf(where.global)]);
  const auto is_in = [&](uint64_t address) { return region == setup_->memory.RegionAt(address); };
  const bool is_in_arguments = is_in(LaunchSetup::kArgumentsAddress);
  const bool is_of_launch = is_in(LaunchSetup::kPacketAddress) || is_in(LaunchSetup::kQueueAddress);
  const std::optional<uint64_t> slot = SharedAddress(memory, where, where.scratch);
  for (int word = 0; word < memory.result.count; ++word) {
    const int reg = memory.result.first + word;
    const uint64_t distance = 4 * static_cast<uint64_t>(word);
    if (is_in_arguments) {
      ForEachLane(where.lanes, [&](size_t lane) {
        const auto offset = static_cast<uint32_t>(where.address[lane] - LaunchSetup::kArgumentsAddress + distance);
        const bool is_missing = missing_words_ != nullptr && missing_words_->contains(offset & ~3U);
        if (memory.bytes < 4 && !is_missing) return exact().Mark(reg, LaneBit(lane), {});
        SetArgument(reg, LaneBit(lane), offset & ~3U);
      });
    } else if (const auto spilled = slot ? spilled_.find(*slot + distance) : spilled_.end();
               spilled != spilled_.end()) {
      exact().Write(reg, where.lanes, spilled->second);
    } else {
      // One half of a pair may have passed through LDS or scratch without the other.
      exact().Mark(reg, where.lanes,
                   {.from_data = missing_words_ != nullptr && !is_of_launch ? UINT64_MAX : 0,
                    .unknown_upper = where.lds | where.scratch | (memory.moves_lanes() ? UINT64_MAX : 0),
                    .is_bits = true});
    }
  }
}

std::optional<AddressOverflow> OverflowWatch::Access(const RunStep& step, const AccessAddresses& where,
                                                     const RegisterFile& registers) {
  const MemoryStep& memory = *step.memory;
  std::optional<AddressOverflow> overflow;
  if (memory.form != AddressForm::kNone || memory.is_tensor())
    overflow = FindAddressOverflow(step, where, exact(), registers, setup_->target);
  if (where.scratch != 0 && !step.op.Has(Trait::kLoad)) Spill(memory, where, registers);
  if (!memory.result.empty() && where.lanes != 0) Load(memory, where);
  return overflow;
}

}  // namespace wavecnt::inline emulator
