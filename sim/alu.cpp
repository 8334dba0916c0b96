#include "sim/alu.h"

#include <algorithm>
#include <utility>

#include "models/hazards.h"

namespace wavecnt::inline sim {
namespace {

bool IsSingleTrans(const Operation& op) { return op.Has(Trait::kTranscendental) && !op.Has(Trait::kDouble); }

template <size_t kSize>
Cycle Latest(const std::array<Cycle, kSize>& cycles, RegisterRange registers) {
  const Cycle* first = &cycles[registers.first];
  return registers.count == 1 ? *first : *std::max_element(first, first + registers.count);
}

}  // namespace

Cycle AluModel::Rate(const Operation& op) const {
  if (op.IsMatrix()) return Cycle{4} * op.passes * halves_;
  const bool two_halves = halves_ == 2;
  Cycle rate = 0;
  if (op.Has(Trait::kDouble)) {
    rate = target_.Has(Quirk::kFastDouble) ? timing_.fast_double_rate : timing_.double_rate;
    if (op.Has(Trait::kTranscendental)) rate = std::max(rate, timing_.trans_rate);
  } else if (op.Has(Trait::kTranscendental)) {
    // The scalar forms work on one lane.
    if (!op.Find(Role::kDestination).IsVector()) return timing_.issue_cycles;
    rate = timing_.trans_rate;
  } else if (op.Has(Trait::kQuarterRate)) {
    rate = timing_.quarter_rate;
  } else if (op.Has(Trait::kWideInteger)) {
    rate = timing_.wide_rate;
  } else {
    return timing_.issue_cycles * (two_halves ? timing_.wave64_passes : 1);
  }
  return rate * (two_halves ? 2 : 1);
}

Cycle AluModel::OperandsReady(const Operation& op, const WaveAlus& wave) {
  Cycle ready = 0;
  for (const Operand& operand : op.operands) {
    // Lane masks and the accumulator of a matrix instruction are forwarded.
    const bool forwarded = operand.role == Role::kLaneMask || (op.Has(Trait::kMfma) && operand.role == Role::kSource2);
    if (operand.written || forwarded || operand.registers.first == kScc) continue;
    ready = std::max(ready, Latest(wave.ready, operand.registers));
  }
  return ready;
}

void AluModel::AwaitAluCounters(const Waits& waits, const WaveAlus& wave, Delayed& delayed) const {
  const auto await = [&](Counter counter, Cycle done) {
    if (waits[counter] == 0) delayed.AtLeast(done, Cause::kWaitAlu);
  };
  if (const int limit = waits[Counter::kVaVdst]; limit != Waits::kNone) {
    const Cycle done = limit == 0 ? wave.all_valus_done : wave.valu_done.Back(static_cast<size_t>(limit) + 1);
    delayed.AtLeast(done + timing_.valu_to_memory, Cause::kWaitAlu);
  }
  await(Counter::kVaSdst, wave.sgpr_done + timing_.valu_to_scalar);
  await(Counter::kVaVcc, wave.vcc_done + timing_.valu_to_scalar);
  await(Counter::kSaSdst, wave.salu_executed + timing_.salu_to_branch - timing_.issue_cycles);
  await(Counter::kVmVsrc, wave.sources_sent);
}

// RDNA counts outstanding writes by kind, so an instruction waits for all of a kind, whichever register it needs.
void AluModel::AwaitByCounter(const Instruction& instruction, const WaveAlus& wave, Delayed& delayed) const {
  const Operation& op = *instruction.op;
  const auto await_scalar = [&](Cycle done) { delayed.AtLeast(done + timing_.valu_to_scalar, Cause::kValuToScalar); };
  const auto await_salu = [&](Cycle gap) { delayed.AtLeast(wave.salu_executed + gap, Cause::kSaluDependency); };
  if (op.IsValu()) {
    for (const Operand& operand : op.operands) {
      if (!operand.written) continue;
      if (!operand.registers.IsVector()) {
        await_salu(timing_.salu_to_branch);
      } else if (!instruction.mode.expert_scheduling) {
        delayed.AtLeast(Latest(wave.sent, operand.registers), Cause::kMemorySource);
      }
    }
    return;
  }
  if (AwaitsValuResults(op) && op.waits.empty() && !instruction.mode.expert_scheduling) {
    delayed.AtLeast(wave.all_valus_done + ValuToMemory(op), Cause::kValuToMemory);
  }
  if (op.IsVmem() || op.IsSmem()) {
    await_scalar(std::max(wave.sgpr_done, wave.vcc_done));
    await_salu(op.IsSmem() ? timing_.salu_to_smem : timing_.salu_to_vmem);
    return;
  }
  if (op.flow == Flow::kConditionalBranch) await_salu(timing_.salu_to_branch);
  if (op.Is(Special::kNop)) delayed.AtLeast(wave.sources_sent, Cause::kMemorySource);
  for (const Operand& operand : op.operands) {
    if (operand.registers.Overlaps(kVccPair)) {
      await_scalar(wave.vcc_done);
    } else if (operand.registers.Overlaps(kExecPair)) {
      await_scalar(wave.exec_done);
    } else if (operand.registers.end() <= kM0) {
      await_scalar(wave.sgpr_done);
      delayed.AtLeast(wave.vcc_issue + timing_.valu_vcc_to_salu, Cause::kValuToScalar);
    }
  }
}

void AluModel::AwaitByRegister(const Operation& op, const WaveAlus& wave, Delayed& delayed) const {
  if (op.IsValu()) {
    delayed.AtLeast(OperandsReady(op, wave), Cause::kValuDependency);
    return;
  }
  if (op.IsLds() || op.IsVmem()) delayed.AtLeast(wave.valu_issue + timing_.valu_to_any_memory, Cause::kValuToMemory);
  if (op.IsSalu()) delayed.AtLeast(wave.scalar_write_issue + timing_.valu_sgpr_to_salu, Cause::kValuToScalar);
  const Cycle from_salu = op.IsVmem()                           ? timing_.salu_to_vmem
                          : op.IsSmem()                         ? timing_.salu_to_smem
                          : op.flow == Flow::kConditionalBranch ? timing_.salu_to_branch
                                                                : timing_.salu_latency;
  for (const Operand& operand : op.operands) {
    if (operand.written) continue;
    const Cycle ready = Latest(wave.ready, operand.registers);
    if (operand.registers.IsVector()) {
      delayed.AtLeast(ready + ValuToMemory(op), Cause::kValuToMemory);
    } else if (wave.from_valu[operand.registers.first]) {
      delayed.AtLeast(ready + timing_.valu_to_scalar, Cause::kValuToScalar);
    } else {
      delayed.AtLeast(ready - timing_.salu_latency + from_salu, Cause::kSaluDependency);
    }
  }
}

void AluModel::AwaitOperands(const Instruction& instruction, const WaveAlus& wave, Delayed& delayed) const {
  const Operation& op = *instruction.op;
  if (op.waits.counters().HasAny(kAluCounters)) AwaitAluCounters(op.waits, wave, delayed);
  if (has_alu_counters_) AwaitByCounter(instruction, wave, delayed);
  if (!HasQueue()) AwaitByRegister(op, wave, delayed);
}

void AluModel::AwaitDelay(DelayId id, const WaveAlus& wave, Delayed& delayed) {
  if (id.empty()) return;
  const History<Cycle>& expected = wave.expected[Index(id.pipe)];
  if (id.pipe == DelayPipe::kSalu) {
    delayed.AtLeast(expected.Back(1) + id.count, Cause::kSaluDependency);
  } else {
    delayed.AtLeast(expected.Back(id.count), Cause::kValuDependency);
  }
}

void AluModel::AwaitPipe(const Operation& op, const SimdAlus& simd, Delayed& delayed) const {
  if (op.IsLds() || op.IsVmem()) {
    delayed.AtLeast(simd.matrix_reads, Cause::kMatrixBusy);
    return;
  }
  if (!op.IsValu()) {
    delayed.AtLeast(simd.salu, Cause::kArbitration);
    return;
  }
  if (HasQueue()) {
    const SimdAlus::Queued& oldest = simd.queue.Back(static_cast<size_t>(timing_.valu_queue));
    delayed.AtLeast(oldest.executes - timing_.valu_queue_slack, oldest.cause);
  } else if (op.IsMatrix()) {
    delayed.AtLeast(simd.matrix, Cause::kMatrixBusy);
  } else if (op.Has(Trait::kPackedFloat) && timing_.matrix_blocks_packed > 0 && simd.matrix > 0) {
    delayed.AtLeast(simd.matrix + timing_.matrix_blocks_packed, Cause::kMatrixBusy);
  }
  if (IsSingleTrans(op)) delayed.AtLeast(simd.trans_issue, Cause::kTransBusy);
  delayed.AtLeast(CanPair(op) ? std::min(simd.valu_issue, simd.second_issue) : simd.valu_issue, Cause::kValuBusy);
}

// A scaled MFMA is two instructions in one.
Cycle AluModel::SlotsOf(const Operation& op) const {
  return timing_.issue_cycles * (op.Has(Trait::kMfma) && op.size > 8 ? 2 : 1);
}

bool AluModel::CanPair(const Operation& op) const {
  return timing_.valu_pair_gap != 0 && !op.IsMatrix() &&
         !op.traits.HasAny({Trait::kPackedFloat, Trait::kTranscendental, Trait::kDouble, Trait::kPermuteLanes});
}

// Returns when the last source has been read. The banks can run a few cycles ahead, so a lone conflict costs nothing.
Cycle AluModel::ReadBanks(const Operation& op, Cycle wanted, const WaveAlus& wave, SimdAlus& simd) const {
  auto previous = std::exchange(simd.bank_kept, {});
  if (std::exchange(simd.kept_for, &wave) != &wave) previous = {};
  Cycle read = wanted;
  for (const Operand& operand : op.operands) {
    if (operand.written || !operand.registers.IsVector() || operand.role < Role::kSource0 ||
        operand.role > Role::kSource2)
      continue;
    const size_t bank = operand.registers.first % simd.bank_free.size();
    const size_t source = Index(operand.role) - Index(Role::kSource0);
    const bool is_read = std::ranges::count(simd.bank_kept[bank], operand.registers.first) > 0;
    simd.bank_kept[bank][source] = operand.registers.first;
    if (is_read || previous[bank][source] == operand.registers.first) continue;
    Cycle& free = simd.bank_free[bank];
    free = std::max(free, wanted - timing_.vgpr_read_ahead) + 1;
    read = std::max(read, free - 1);
  }
  return read;
}

void AluModel::NoteResults(const Operation& op, Cycle now, Cycle done, WaveAlus& wave) {
  for (const Operand& operand : op.operands) {
    if (!operand.written) continue;
    std::fill_n(&wave.ready[operand.registers.first], operand.registers.count, done);
    if (operand.registers.IsVector()) continue;
    std::fill_n(&wave.from_valu[operand.registers.first], operand.registers.count, true);
    const bool is_vcc = operand.registers.Overlaps(kVccPair);
    (is_vcc ? wave.vcc_done : operand.registers.Overlaps(kExecPair) ? wave.exec_done : wave.sgpr_done) = done;
    if (is_vcc) wave.vcc_issue = now;
    wave.scalar_write_issue = now;
  }
  if (op.Has(Trait::kWritesNull)) wave.sgpr_done = done;
  wave.all_valus_done = std::max(wave.all_valus_done, done);
  wave.valu_done.Push(done);
  if (!op.IsMatrix()) wave.valu_issue = now;
}

Cycle AluModel::IssueValu(const Operation& op, Cycle now, WaveAlus& wave, SimdAlus& simd) const {
  const Cycle rate = Rate(op);
  const bool matrix = op.IsMatrix();
  const bool trans = IsSingleTrans(op);
  // How long the main pipe is taken: a unit of its own frees it early.
  const Cycle occupied = matrix ? std::min(rate, timing_.matrix_blocks_valu + SlotsOf(op) - timing_.issue_cycles)
                         : trans && timing_.trans_has_own_pipe != 0 ? timing_.issue_cycles
                                                                    : rate;
  Delayed executes = {now + timing_.valu_to_execute, Cause::kValuBusy};
  if (HasQueue()) {
    executes.AtLeast(simd.valu_execute, simd.queue.Back(1).cause);
    if (matrix) executes.AtLeast(simd.matrix, Cause::kMatrixBusy);
    executes.AtLeast(OperandsReady(op, wave), Cause::kValuDependency);
    if (timing_.vgpr_read_ahead > 0 && !matrix)
      executes.AtLeast(ReadBanks(op, executes.until, wave, simd), Cause::kRegisterBank);
    simd.queue.Push({executes.until, matrix ? Cause::kMatrixBusy : executes.cause});
  }
  simd.valu_execute = executes.until + occupied;
  const Cycle port_free = now + (matrix && HasQueue() ? timing_.issue_cycles : occupied);
  const bool is_second = simd.valu_issue > now;
  if (is_second) {
    simd.second_issue = now + timing_.valu_pair_gap;
  } else {
    simd.valu_issue = port_free;
    if (!CanPair(op)) simd.second_issue = std::max(simd.second_issue, port_free);
  }
  if (trans) simd.trans_issue = now + rate;
  if (matrix) simd.matrix = executes.until + rate;
  if (matrix && !HasQueue()) simd.matrix_reads = port_free;
  busy_[Index(matrix ? Pipe::kMatrix : trans ? Pipe::kTrans : Pipe::kValu)] += is_second ? 0 : rate;

  const Cycle latency = matrix  ? rate + timing_.matrix_latency
                        : trans ? timing_.trans_latency + 2 * std::max<Cycle>(0, rate - timing_.trans_rate)
                                : timing_.valu_latency + rate - timing_.issue_cycles;
  const Cycle done = executes.until + latency;
  NoteResults(op, now, done, wave);
  if (has_delays_) wave.expected[Index(DelayPipeOf(op, target_.family()))].Push(now + latency);
  return done;
}

void AluModel::IssueSalu(const Operation& op, Cycle now, WaveAlus& wave, SimdAlus& simd) const {
  // With no register to read, it skips half of the pipe's stages.
  const bool reads = std::ranges::any_of(op.operands, [](const Operand& operand) { return !operand.written; });
  const Cycle earliest = now + timing_.salu_to_execute / (reads ? 1 : 2);
  const Cycle executes = HasQueue() ? std::max({earliest, wave.salu_executed + 1, OperandsReady(op, wave)}) : earliest;
  const Cycle done = executes + (op.Has(Trait::kScalarFloat) ? timing_.salu_float_latency : timing_.salu_latency);
  for (const Operand& operand : op.operands) {
    if (!operand.written) continue;
    std::fill_n(&wave.ready[operand.registers.first], operand.registers.count, done);
    std::fill_n(&wave.from_valu[operand.registers.first], operand.registers.count, false);
  }
  wave.salu_executed = executes;
  if (has_delays_) wave.expected[Index(DelayPipe::kSalu)].Push(now + timing_.issue_cycles);
  // Its own queue is short, so a chain of dependent instructions soon holds up issue.
  simd.salu = std::max(now + timing_.issue_cycles, executes - timing_.salu_to_execute);
  busy_[Index(Pipe::kSalu)] += timing_.issue_cycles;
}

}  // namespace wavecnt::inline sim
