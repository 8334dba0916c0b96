#include "emulator/waves/state.h"

#include <fmt/core.h>

#include <algorithm>

#include "emulator/memory/addresses.h"
#include "emulator/waves/rehearsal.h"
#include "models/memory_addressing.h"
#include "models/workgroup_info.h"

namespace wavecnt::inline emulator {
namespace {

// LDS is handed out in blocks, so an access just past what was asked for still works.
size_t AllocatedLds(const LaunchSetup& setup) {
  constexpr size_t kBlockBytes = 512;
  return (setup.lds_bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes;
}

class WaveStart {
 public:
  WaveStart(const LaunchSetup& setup, const GridPoint& place, EmulatedWave& wave)
      : setup_(setup), descriptor_(setup.descriptor), place_(place), wave_(wave) {}

  void SetRegisters() {
    RegisterFile& registers = wave_.registers;
    registers.lanes = setup_.target.wave_size;
    registers.mode = descriptor_.mode;
    registers.scalars = {};
    wave_.signalled_at = {};
    if (wave_.twins != nullptr) wave_.twins->Start(registers.lanes);
    const int threads = std::min(setup_.threads() - static_cast<int>(wave_.number) * registers.lanes, registers.lanes);
    SetPair(kExec, UINT64_MAX >> (kWidestWave - threads));
    SetUserRegisters();
    SetWorkgroupIds();
    SetThreadIds();
  }

 private:
  void Set(std::optional<int> reg, uint32_t value) {
    if (!reg || *reg >= kScalarRegisterCount) return;
    wave_.registers.scalar(*reg) = value;
    if (wave_.twins != nullptr) wave_.twins->Settle(*reg);
  }

  void SetPair(std::optional<int> reg, uint64_t value) {
    if (!reg) return;
    Set(reg, static_cast<uint32_t>(value));
    Set(*reg + 1, static_cast<uint32_t>(value >> 32));
  }

  // Every wave finds its own scratch at the same addresses.
  void SetUserRegisters() {
    SetPair(descriptor_.kernarg_pointer, LaunchSetup::kArgumentsAddress);
    SetPair(descriptor_.dispatch_pointer, LaunchSetup::kPacketAddress);
    SetPair(descriptor_.queue_pointer, LaunchSetup::kQueueAddress);
    SetPair(descriptor_.dispatch_id, 0);
    SetPair(descriptor_.flat_scratch_init, 0);
    SetPair(kFlatScratch, 0);
    SetPair(kXnackMask, 0);
    Set(descriptor_.scratch_size, setup_.scratch_bytes);
    Set(descriptor_.scratch_wave_offset, 0);
    for (int word = 0; descriptor_.scratch_buffer && word < 4; ++word)
      Set(*descriptor_.scratch_buffer + word, ScratchResource(kScratchResourceBase)[static_cast<size_t>(word)]);
    for (int word = 0; word < descriptor_.preload_dwords; ++word) {
      const int reg = descriptor_.preload_first_sgpr + word;
      Set(reg, setup_.ArgumentWord(*PreloadedArgument(descriptor_, reg)));
    }
  }

  void SetWorkgroupIds() {
    const auto wave = static_cast<uint32_t>(wave_.number);
    if (setup_.target.Has(Capability::kIdsInTrapRegisters)) {
      constexpr uint32_t kHasLaterIds = 1U << 30;
      Set(kTtmp0 + 6, 0);
      Set(kTtmp0 + 7, (place_[1] & 0xffff) | place_[2] << 16);
      Set(kTtmp0 + 8, wave << 25 | kHasLaterIds);
      Set(kTtmp0 + 9, place_[0]);
      return;
    }
    for (size_t side = 0; side < place_.size(); ++side) Set(descriptor_.workgroup_ids[side], place_[side]);
    Set(descriptor_.workgroup_info, WorkgroupInfoOf(setup_.target, wave, static_cast<uint32_t>(setup_.waves())).value);
  }

  void SetThreadIds() {
    const bool is_packed = setup_.target.Has(Capability::kPackedThreadIds);
    const int dimensions = std::clamp(descriptor_.thread_dimensions, 1, 3);
    const WorkgroupShape& shape = setup_.launch.shape;
    wave_.cleared_vgprs = static_cast<uint16_t>(kVgpr0 + (is_packed ? 1 : dimensions));
    wave_.cleared_agprs = kAgpr0;
    for (int reg = kVgpr0; reg < wave_.cleared_vgprs; ++reg) {
      wave_.registers.vector(reg) = {};
      if (wave_.twins != nullptr) wave_.twins->Settle(reg);
    }
    const int first = static_cast<int>(wave_.number) * wave_.registers.lanes;
    std::array<int, 3> ids = {first % shape[0], first / shape[0] % shape[1], first / shape[0] / shape[1]};
    for (size_t lane = 0; std::cmp_less(lane, wave_.registers.lanes); ++lane) {
      for (int side = 0; side < dimensions; ++side) {
        const auto id = static_cast<uint32_t>(ids[static_cast<size_t>(side)]);
        wave_.registers.vector(kVgpr0 + (is_packed ? 0 : side))[lane] |= id << (is_packed ? 10 * side : 0);
      }
      for (size_t side = 0; side < ids.size() && ++ids[side] == shape[side]; ++side) ids[side] = 0;
    }
  }

  const LaunchSetup& setup_;
  const Descriptor& descriptor_;
  const GridPoint& place_;
  EmulatedWave& wave_;
};

}  // namespace

std::string NameOfAccessor(const MemoryStep& memory, size_t lane, size_t wave) {
  return memory.is_scalar() || memory.is_tensor() ? fmt::format("wave {}", wave)
                                                  : fmt::format("lane {} of wave {}", lane, wave);
}

RunState::RunState(LaunchSetup& its_setup, GlobalView& its_view, const Schedule& its_schedule, Rules rules,
                   FaultLog& log, LaunchAccesses* accesses)
    : setup(its_setup),
      view(its_view),
      schedule(its_schedule),
      faults(setup.program, rules, log),
      follows_doubts(rules.HasAny({Rule::kUnsetRegister, Rule::kUnsetLds, Rule::kLdsRace, Rule::kLdsBounds,
                                   Rule::kOutOfBounds, Rule::kLaneRange, Rule::kGlobalRace})),
      follows_flights(!lands_at_once() || rules.HasAny({Rule::kMissingWait, Rule::kLdsRace, Rule::kGlobalRace})),
      lds(AllocatedLds(setup), follows_doubts) {
  // A flag in LDS orders global memory too.
  if (rules.HasAny({Rule::kLdsRace, Rule::kGlobalRace}))
    races.emplace(setup.program, lds.size(), setup.waves(), faults, RehearserOf(*this));
  if (accesses != nullptr) global_races.emplace(setup, *accesses, view, faults);
  if (rules.Has(Rule::kBarrierDivergence)) skipped_barriers.emplace();
  for (size_t wave = 0; wave < setup.waves(); ++wave) {
    waves.push_back(std::make_unique<EmulatedWave>(wave, setup, follows_doubts));
    if (rules.Has(Rule::kAddressOverflow)) waves.back()->overflows = std::make_unique<OverflowWatch>(setup);
  }
}

void RunState::WatchForOverflow(EmulatedWave& wave, const RunStep& step, const AccessAddresses& where) {
  if (wave.overflows == nullptr) return;
  const std::optional<AddressOverflow> overflow = wave.overflows->Access(step, where, wave.registers);
  if (!overflow) return;
  faults.Report(Rule::kAddressOverflow, overflow->origin.at,
                [&] { return LoggedFault{DescribeOverflow(*overflow, step, wave.number)}; });
}

void RunState::Start(uint64_t workgroup, std::span<const OvertakenReads> replayed) {
  const GridPoint place = setup.PlaceOf(workgroup);
  number = workgroup;
  faults.Start(workgroup, place);
  lds.Clear();
  if (races) races->Start(replayed);
  if (skipped_barriers) skipped_barriers->Start(waves.size());
  barriers = Barriers(waves.size());
  random = Random(Mix(schedule.seed) + workgroup);
  if (global_races) global_races->Start(workgroup, schedule.timing == RunTiming::kSeeded ? Mix(schedule.seed) | 1 : 0);
  instructions = 0;
  for (const std::unique_ptr<EmulatedWave>& wave : waves) {
    wave->at = setup.entry;
    wave->instructions = 0;
    wave->returns_to = kNowhere;
    wave->standing = EmulatedWave::Standing::kRuns;
    wave->is_ahead = wave->has_polled = wave->has_polled_memory = false;
    wave->last_lds_use = LdsUse::kNone;
    wave->recent_loads = {};
    wave->last_lds_access = UINT64_MAX;
    wave->in_flight.Clear();
    wave->scratch.Clear();
    if (wave->overflows != nullptr) wave->overflows->Start();
    WaveStart(setup, place, *wave).SetRegisters();
  }
}

}  // namespace wavecnt::inline emulator
