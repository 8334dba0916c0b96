#include "emulator/waves/transfers.h"

#include <algorithm>
#include <bit>

#include "emulator/checks/absent_lanes.h"
#include "emulator/each_lane.h"
#include "emulator/waves/control.h"
#include "emulator/waves/global_access.h"
#include "emulator/waves/local_access.h"
#include "emulator/waves/tensor_transfer.h"

namespace wavecnt::inline emulator {
namespace {

bool SendsRegisters(const MemoryStep& memory) {
  return memory.action == MemoryAction::kStore || memory.action == MemoryAction::kAtomic || memory.moves_lanes();
}

// The bytes of a lane's payload that go to memory.
size_t SentBytes(const MemoryStep& memory) {
  const bool has_second_operand = memory.parts == 1 && !memory.second_data.empty();
  return static_cast<size_t>(memory.bytes * memory.parts) + (has_second_operand ? Payload::kSecondOperand : 0);
}

bool MayRaiseFlag(const RunStep& write, LaneSet lanes) {
  return write.memory->bytes <= 8 && (std::has_single_bit(lanes) || write.op.scope != Scope::kNone);
}

}  // namespace

void Transfers::FollowAddresses(EmulatedWave& wave, const RunStep& step) {
  const MemoryStep& memory = *step.memory;
  LaneSet differing = 0;
  for (size_t twin = 0; twin < kTwinCount; ++twin) {
    AccessAddresses other;
    FindAddresses(memory, wave.twins->file(twin), workgroup_.setup.target, other);
    ForEachLane(where_.lanes, [&](size_t lane) {
      differing |= where_.LeadsTheSameWay(other, static_cast<int>(lane), memory.parts) ? 0 : LaneBit(lane);
    });
    if (other.lds_limit != where_.lds_limit) differing = where_.lanes;
  }
  DoubtId doubt = 0;
  for (const Operand& operand : step.op.operands) {
    if (differing == 0 || operand.written || (operand.role == Role::kData && !memory.is_direct())) continue;
    doubt =
        workgroup_.faults.Graver(doubt, wave.twins->Blame(operand.registers, differing, step.at, workgroup_.faults));
  }
  workgroup_.faults.Reach(doubt, step.at, Sink::kAddress);
}

void Transfers::FollowData(EmulatedWave& wave, const RunStep& step) {
  const MemoryStep& memory = *step.memory;
  twins_.payloads.fill(payload_);
  twins_.doubts = {};
  for (size_t twin = 0; twin < kTwinCount; ++twin)
    TakeFromRegisters(memory, wave.twins->file(twin), twins_.payloads[twin]);
  twins_.lanes = where_.lanes;
  ForEachLane(where_.lanes, [&](size_t lane) {
    if (!twins_.Differ(payload_, lane, 0, SentBytes(memory))) {
      twins_.lanes &= ~LaneBit(lane);
      return;
    }
    const LaneSet sources = memory.moves_lanes() ? wave.registers.all_lanes() : LaneBit(lane);
    const RegisterRange selectors = memory.moves_lanes() ? Registers(memory.lds_address) : RegisterRange();
    for (const RegisterRange registers : {memory.data, memory.second_data, selectors})
      twins_.Add(payload_, lane, wave.twins->Blame(registers, sources, step.at, workgroup_.faults), workgroup_.faults);
  });
}

void Transfers::InGlobalMemory(EmulatedWave& wave, const RunStep& step) {
  const MemoryStep& memory = *step.memory;
  GlobalAccess access(workgroup_, wave, step, memory.bytes, where_);
  if (workgroup_.skipped_barriers && !memory.is_scalar())
    workgroup_.skipped_barriers->TouchGlobal(wave.number, step.at);
  if (step.op.Has(Trait::kLoad)) {
    access.Load(payload_, twins_);
    return NotePoll(wave, step);
  }
  ForEachLane(twins_.lanes & where_.global, [&](size_t lane) {
    const bool is_cut = (where_.cut & LaneBit(lane)) != 0;
    if (twins_.Differ(payload_, lane, 0, is_cut ? where_.kept[lane] : SentBytes(memory)))
      workgroup_.faults.Reach(twins_.doubts[lane], step.at, Sink::kStore);
  });
  twins_.lanes &= ~(where_.global | where_.cut);
  if (workgroup_.schedule.interleaves && MayRaiseFlag(step, where_.global))
    wave.has_polled = wave.has_polled_memory = true;
  if (memory.action != MemoryAction::kAtomic) return access.Store(payload_);
  access.Update(payload_, twins_);
  if (!memory.result.empty()) NotePoll(wave, step);
}

// A wave waits for another if it reads what it has just read, in a way that lets it see a change.
void Transfers::NotePoll(EmulatedWave& wave, const RunStep& step) {
  if (where_.global == 0 || (step.op.scope == Scope::kNone && !step.op.Has(Trait::kAtomic) && !step.may_poll)) return;
  uint64_t load = step.at;
  ForEachLane(where_.global, [&](size_t lane) {
    load = load * 0x100000001b3 + where_.address[lane] + (uint64_t{payload_.words[Payload::kLaneWords * lane]} << 32);
  });
  if (std::ranges::find(wave.recent_loads, load) != wave.recent_loads.end()) {
    wave.has_polled = wave.has_polled_memory = true;
    return;
  }
  std::shift_right(wave.recent_loads.begin(), wave.recent_loads.end(), 1);
  wave.recent_loads.front() = load;
}

// This only lets the other waves run. Whether the access orders anything is for checks/lds_roles.h to say.
void Transfers::NotePollOfLds(EmulatedWave& wave, const RunStep& step) const {
  const uint64_t access = uint64_t{step.at} << 32 | where_.in_lds[0][FirstLaneOf(where_.lds)];
  const bool repeats = std::exchange(wave.last_lds_access, access) == access && !step.memory->result.empty();
  if (repeats || step.may_poll) wave.has_polled = true;
}

// Above the address, M0 has the size of the value as a power of two, and then whether it is signed.
void Transfers::ComputeWithLdsOperand(EmulatedWave& wave, const RunStep& step) {
  WaveControl(workgroup_, wave).RequireSettled(Registers(kM0), step, Sink::kAddress);
  MemoryStep memory = *step.memory;
  const uint32_t type = wave.registers.scalar(kM0) >> 16;
  memory.bytes = 1 << std::min(type & 3, 2U);
  memory.extends_sign = (type & 4) != 0;
  FindAddresses(memory, wave.registers, workgroup_.setup.target, where_);
  twins_.lanes = 0;
  if (!workgroup_.lands_at_once()) Landing(workgroup_, wave).PassThroughLds();
  LocalTransfer(workgroup_, wave, step, memory, where_, payload_, twins_).InLds();
  LandNow(wave, memory, std::span(&memory.result.first, 1));
  NotePollOfLds(wave, step);
  workgroup_.Compute(wave, step);
}

void Transfers::LandNow(EmulatedWave& wave, const MemoryStep& memory, std::span<const uint16_t> results) {
  if (memory.result.empty() || where_.lanes == 0) return;
  WidenLoaded(memory, where_.lanes, payload_);
  RegisterTwins* twins = wave.twins.get();
  const bool keeps_doubt = twins != nullptr && memory.half != Half::kBoth && !memory.clears_other_half &&
                           twins->AreInDoubt(results, where_.lanes);
  if (twins_.lanes == 0 && !keeps_doubt) {
    PutIntoRegisters(memory, where_.lanes, payload_, wave.registers);
    if (twins != nullptr) twins->Settle(results, where_.lanes);
    return;
  }
  if (twins_.lanes == 0) twins_.Add(payload_, FirstLaneOf(where_.lanes), 0, workgroup_.faults);
  twins->Prepare(results, wave.registers);
  PutIntoRegisters(memory, where_.lanes, payload_, wave.registers);
  for (size_t twin = 0; twin < kTwinCount; ++twin) {
    Payload& payload = twins_.payloads[twin];
    // A lane that is not in doubt may have been read after the twins were copied.
    ForEachLane(where_.lanes & ~twins_.lanes,
                [&](size_t lane) { std::memcpy(payload.Of(lane), payload_.Of(lane), 4 * Payload::kLaneWords); });
    WidenLoaded(memory, where_.lanes, payload);
    PutIntoRegisters(memory, where_.lanes, payload, twins->file(twin));
  }
  twins->Compare(results, wave.registers, twins_.doubts, twins_.doubts[FirstLaneOf(twins_.lanes)]);
}

void Transfers::LandLater(EmulatedWave& wave, const RunStep& step, MemoryFlight& flight) {
  flight.late = std::make_unique_for_overwrite<LateWork>();
  LateWork& late = *flight.late;
  late.has_reached_lds = where_.lds == 0 || step.memory->action == MemoryAction::kStoreFromLds;
  for (size_t part = 0; !late.has_reached_lds && std::cmp_less(part, step.memory->parts); ++part) {
    late.lds_lanes[part] =
        LocalTransfer(workgroup_, wave, step, *step.memory, where_, payload_, twins_).KeptInLds(part);
    late.in_lds[part] = where_.in_lds[part];
  }
  late.payload = payload_;
  Landing(workgroup_, wave).FinishEarlyIfChosen(flight);
}

void Transfers::Issue(EmulatedWave& wave, const RunStep& step) {
  const MemoryStep& memory = *step.memory;
  if (memory.is_tensor()) return TensorTransfer(workgroup_, wave, step).Issue();
  if (memory.lds_form == LdsForm::kOperand) return ComputeWithLdsOperand(wave, step);
  FindAddresses(memory, wave.registers, workgroup_.setup.target, where_);
  if (!where_.is_known)
    workgroup_.faults.Stop(Rule::kUnchecked, step.at, {.message = "this kind of buffer resource cannot be run"});
  if (workgroup_.watcher != nullptr) workgroup_.watcher->OnAccess({workgroup_.number, wave.number}, step.at, where_);
  workgroup_.WatchForOverflow(wave, step, where_);
  if (SendsRegisters(memory)) TakeFromRegisters(memory, wave.registers, payload_);
  twins_.lanes = 0;
  if (wave.twins != nullptr && wave.twins->AreInDoubt(step.reads(), memory.moves_lanes() ? UINT64_MAX : where_.lanes)) {
    wave.twins->Prepare(step.reads(), wave.registers);
    FollowAddresses(wave, step);
    if (SendsRegisters(memory)) FollowData(wave, step);
  }
  if (memory.moves_lanes() && wave.number == 0 && workgroup_.faults.is_in_first_workgroup())
    DoubtAbsentLanes(step, wave.registers, payload_, twins_, workgroup_.faults);

  Landing landing(workgroup_, wave);
  if (workgroup_.follows_flights) wave.in_flight.Issue(step, landing);
  const uint32_t first_access = workgroup_.races ? workgroup_.races->next_number() : 0;
  LocalTransfer local(workgroup_, wave, step, memory, where_, payload_, twins_);
  const bool starts_in_lds = memory.action == MemoryAction::kStoreFromLds;
  if (starts_in_lds && where_.lds != 0) local.InLds();
  if ((where_.global | where_.cut) != 0) InGlobalMemory(wave, step);
  if (where_.scratch != 0) local.InScratch();
  if (memory.action == MemoryAction::kLoadToLds && memory.bytes < memory.lds_bytes())
    WidenLoaded(memory, where_.lanes, payload_);
  if (workgroup_.lands_at_once()) {
    if (where_.lds != 0 && !starts_in_lds) local.InLds();
    LandNow(wave, memory, step.writes());
  }
  if (where_.lds != 0) NotePollOfLds(wave, step);

  const bool is_awaited = where_.lanes != 0 && (!memory.result.empty() || where_.lds != 0);
  if (!workgroup_.follows_flights || !is_awaited || step.queues == 0) return;
  MemoryFlight& flight =
      wave.in_flight.Add(step, where_.lanes, where_.lds != 0 ? step.queues_in_lds : step.queues, first_access);
  if (!workgroup_.lands_at_once()) LandLater(wave, step, flight);
}

}  // namespace wavecnt::inline emulator
