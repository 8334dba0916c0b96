#include "emulator/waves/landing.h"

#include <fmt/core.h>

#include "emulator/each_lane.h"
#include "emulator/waves/tensor_transfer.h"

namespace wavecnt::inline emulator {

void MoveLdsBytes(const RunStep& step, const LocalAccess& access, LocalMemory& lds, Payload& payload) {
  if (step.lds_use == LdsUse::kRead) lds.Read(access, payload);
  if (step.lds_use == LdsUse::kWrite) lds.Write(access, payload);
  if (step.lds_use == LdsUse::kAtomic) lds.Update(access, *step.memory, payload);
}

void Landing::Wait(const Waits& waits) {
  wave_.in_flight.Wait(waits, *this);
  // Within one compute unit, an access that has read its sources is ahead of any other wave's.
  if (waits[Counter::kVmVsrc] != 0 || workgroup_.setup.descriptor.workgroup_processor_mode) return;
  if (workgroup_.races) wave_.in_flight.SettleLds(workgroup_.races->next_number());
  PassThroughLds();
}

void Landing::PassThroughLds() {
  for (MemoryFlight& flight : wave_.in_flight.all()) {
    if (flight.late != nullptr && flight.step->op.IsLds()) ReachLds(flight);
  }
}

QueueSet Landing::Blocking(const MemoryFlight& flight, const RunStep& step, const Operand*& blocked) const {
  const QueueModel& model = workgroup_.setup.queues;
  const Half half = flight.step->memory->half;
  const bool keeps_to_lanes = !step.uses_all_lanes && !(step.memory && step.memory->moves_lanes());
  const LaneSet lanes = wave_.registers.exec();
  QueueSet blocking = 0;
  for (const Operand& operand : step.op.operands) {
    if (!operand.registers.Overlaps(flight.result) || (keeps_to_lanes && lanes == 0 && operand.registers.IsVector()))
      continue;
    const bool is_apart = keeps_to_lanes && operand.registers.IsVector() && (lanes & flight.lanes) == 0;
    ForEachLane(flight.queues, [&](size_t queue) {
      const Event event = kFollowedEvents[queue];
      if (is_apart && model.SparesOtherLanes(event, step.op, operand)) return;
      if (!model.ResultBlocks(event, half, ResultPathOf(flight.step->op), step.op, operand)) return;
      blocking |= 1U << queue;
      if (blocked == nullptr) blocked = &operand;
    });
  }
  return blocking;
}

void Landing::CheckRegisters(const RunStep& step) {
  Waits cure;
  const MemoryFlight* first = nullptr;
  const Operand* blocked = nullptr;
  for (const MemoryFlight& flight : wave_.in_flight.all()) {
    const QueueSet blocking = flight.queues == 0 ? 0 : Blocking(flight, step, blocked);
    if (blocking != 0 && first == nullptr) first = &flight;
    ForEachLane(blocking, [&](size_t queue) {
      cure.Require(workgroup_.setup.queues[kFollowedEvents[queue]].counter, wave_.in_flight.Younger(flight, queue));
    });
  }
  if (first == nullptr) return;
  workgroup_.faults.Report(Rule::kMissingWait, step.at, [&] {
    const RegisterRange registers = Intersection(blocked->registers, first->result);
    return LoggedFault{{.producer = first->step->at,
                        .registers = registers,
                        .message = fmt::format("{} is {} while its load may be in flight", RegisterName(registers),
                                               blocked->written ? "written" : "read"),
                        .producer_note = fmt::format("loaded here, by wave {}", wave_.number),
                        .cure = cure}};
  });
  wave_.in_flight.Wait(cure, *this);
}

// A wave's direct loads reach LDS in order. So do its tensor operations, and so do its other accesses.
void Landing::ReachLds(MemoryFlight& flight) {
  if (flight.late->has_reached_lds) return;
  for (MemoryFlight& older : wave_.in_flight.all()) {
    LateWork& late = *older.late;
    const MemoryStep& memory = *older.step->memory;
    if (!late.has_reached_lds && memory.is_direct() == flight.step->memory->is_direct() &&
        memory.is_tensor() == flight.step->memory->is_tensor()) {
      if (late.tensor) TensorTransfer(workgroup_, wave_, *older.step).Move(*late.tensor);
      for (size_t part = 0; !late.tensor && std::cmp_less(part, memory.parts); ++part) {
        MoveLdsBytes(
            *older.step,
            {late.lds_lanes[part], late.in_lds[part], memory.lds_bytes(), part * static_cast<size_t>(memory.bytes)},
            workgroup_.lds, late.payload);
      }
      late.has_reached_lds = true;
    }
    if (&older == &flight) return;
  }
}

void Landing::Finish(MemoryFlight& flight) {
  LateWork& late = *flight.late;
  if (std::exchange(late.has_landed, true)) return;
  ReachLds(flight);
  // Where the hardware keeps two loads of one register in order, so must the schedule.
  for (size_t index = 0; wave_.in_flight.IsShared(flight.result) && &wave_.in_flight.all()[index] != &flight; ++index) {
    MemoryFlight& older = wave_.in_flight.all()[index];
    const Operand* blocked = nullptr;
    const bool shares = older.result.Overlaps(flight.result) && !older.late->has_landed;
    if (shares && Blocking(older, *flight.step, blocked) == 0) Finish(older);
  }
  WidenLoaded(*flight.step->memory, flight.lanes, late.payload);
  PutIntoRegisters(*flight.step->memory, flight.lanes, late.payload, wave_.registers);
}

void Landing::FinishEarlyIfChosen(MemoryFlight& flight) {
  const Schedule& schedule = workgroup_.schedule;
  const bool is_seeded = schedule.timing == RunTiming::kSeeded;
  if (is_seeded && workgroup_.random.Below(3) == 0) return Finish(flight);
  const bool writes = flight.step->lds_use >= LdsUse::kWrite;
  if (is_seeded ? workgroup_.random.Below(2) == 0 : writes && schedule.writes_lds_early) ReachLds(flight);
}

}  // namespace wavecnt::inline emulator
