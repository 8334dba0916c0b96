#include "emulator/waves/synchronisation.h"

#include <fmt/core.h>

#include <algorithm>

#include "emulator/waves/control.h"
#include "emulator/waves/landing.h"

namespace wavecnt::inline emulator {

bool Synchronisation::Run(const RunStep& step) {
  const Operation& op = step.op;
  Barriers& barriers = workgroup_.barriers;
  if (op.Is(Special::kBarrier)) {
    if (!barriers.HasSignalled(wave_.number, kWorkgroupBarrier)) Signal(step, kWorkgroupBarrier);
    return Pass(step, kWorkgroupBarrier);
  }
  const std::optional<size_t> joined = barriers.Joined(wave_.number);
  if (op.Is(Special::kBarrierLeave)) {
    if (barriers.Leave(wave_.number) && joined) Release(*joined);
    return true;
  }
  // M0 has a named barrier's number, and above that how many members it has.
  const bool reads_m0 = op.Reads(Registers(kM0));
  const uint32_t m0 = reads_m0 ? wave_.registers.scalar(kM0) : 0;
  const int number = !reads_m0 || op.immediate != 0 ? static_cast<int16_t>(op.immediate) : static_cast<int>(m0 & 63);
  const std::optional<size_t> barrier = op.Is(Special::kBarrierWait) && number > 0 ? joined : BarrierNumbered(number);
  if (op.Is(Special::kBarrierJoin)) barriers.Join(wave_.number, std::max(number, 0));
  if (!barrier) return true;
  const auto members = static_cast<uint8_t>(m0 >> 16 & 63);
  if (op.Is(Special::kBarrierInit) || (op.Is(Special::kBarrierSignal) && members != 0))
    barriers.SetMembers(*barrier, members);
  if (op.Is(Special::kBarrierSignal)) Signal(step, *barrier);
  return !op.Is(Special::kBarrierWait) || Pass(step, *barrier);
}

void Synchronisation::Signal(const RunStep& step, size_t barrier) {
  Barriers& barriers = workgroup_.barriers;
  if (step.op.events.Has(Event::kBarrierResult))
    WaveControl(workgroup_, wave_).SetResult(Registers(kScc), barriers.HasArrivals(barrier) ? 0 : 1);
  if (barrier < kFirstNamedBarrier) {
    const uint32_t earlier = std::exchange(wave_.signalled_at[barrier], step.at);
    if (barriers.HasSignalled(wave_.number, barrier)) {
      workgroup_.faults.Report(Rule::kBarrierMismatch, step.at, [&] {
        return LoggedFault{
            {.producer = earlier,
             .message = fmt::format("wave {} signals this barrier again before it has waited for it", wave_.number),
             .producer_note = "the first signal is here"}};
      });
    }
  }
  if (workgroup_.races) workgroup_.races->Signal(wave_.number, barrier, wave_.in_flight.Oldest());
  if (workgroup_.global_races) {
    workgroup_.global_races->order().Signal(wave_.number, barrier, step.at);
    if (barrier == kClusterBarrier) workgroup_.global_races->NoteClusterBarrier();
  }
  if (workgroup_.skipped_barriers && barrier == kWorkgroupBarrier)
    workgroup_.skipped_barriers->Signal(wave_.number, step.at);
  if (barriers.Signal(wave_.number, barrier)) Release(barrier);
}

bool Synchronisation::Pass(const RunStep& step, size_t barrier) {
  if (barrier == kWorkgroupBarrier && !workgroup_.barriers.HasSignalled(wave_.number, barrier)) {
    workgroup_.faults.Report(Rule::kBarrierMismatch, step.at, [&] {
      return LoggedFault{
          {.message = fmt::format("wave {} waits for a barrier that it has not signalled", wave_.number)}};
    });
  }
  if (!workgroup_.barriers.Pass(wave_.number, barrier)) return false;
  if (workgroup_.races)
    workgroup_.races->Pass(wave_.number, barrier, barrier == kWorkgroupBarrier ? wave_.signalled_at[barrier] : step.at);
  if (workgroup_.global_races) workgroup_.global_races->order().Pass(wave_.number, barrier, step.at);
  wave_.last_lds_use = LdsUse::kNone;
  return true;
}

void Synchronisation::Release(size_t barrier) {
  if (workgroup_.races) workgroup_.races->Release(barrier);
  if (workgroup_.global_races) workgroup_.global_races->order().Release(barrier);
  if (workgroup_.skipped_barriers && barrier == kWorkgroupBarrier) workgroup_.skipped_barriers->Release();
  for (const std::unique_ptr<EmulatedWave>& wave : workgroup_.waves) {
    wave->is_ahead = false;
    if (wave->standing == EmulatedWave::Standing::kWaitsAtBarrier) wave->standing = EmulatedWave::Standing::kRuns;
  }
}

// The hardware lets all that it has in flight finish.
void Synchronisation::End() {
  Landing landing(workgroup_, wave_);
  wave_.in_flight.Drain(landing);
  wave_.standing = EmulatedWave::Standing::kHasEnded;
  if (workgroup_.barriers.HasSignalled(wave_.number, kWorkgroupBarrier)) {
    workgroup_.faults.Report(Rule::kBarrierMismatch, wave_.signalled_at[kWorkgroupBarrier], [&] {
      return LoggedFault{
          {.message = fmt::format("wave {} signals this barrier, and ends without waiting for it", wave_.number)}};
    });
  }
  if (workgroup_.races) workgroup_.races->Signal(wave_.number, kWorkgroupBarrier, wave_.in_flight.Oldest());
  if (workgroup_.global_races) workgroup_.global_races->order().End(wave_.number, wave_.at);
  if (workgroup_.barriers.End(wave_.number)) Release(kWorkgroupBarrier);
}

}  // namespace wavecnt::inline emulator
