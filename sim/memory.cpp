#include "sim/memory.h"

#include <algorithm>
#include <utility>

namespace wavecnt {
namespace {

Cycle DivideUp(int64_t amount, int64_t each) { return (amount + each - 1) / each; }

int VectorSources(const Operation& op) {
  int dwords = 0;
  for (const Operand& operand : op.operands) {
    if (!operand.written && operand.registers.IsVector()) dwords += operand.registers.count;
  }
  return std::max(dwords, 1);
}

}  // namespace

MemoryModel::MemoryModel(const Program& program, const Timing& timing, Assumptions& assumptions, PipeCycles& busy)
    : program_(program),
      timing_(timing),
      assumptions_(assumptions),
      busy_(busy),
      pipes_(static_cast<size_t>(timing.simds)),
      ports_(static_cast<size_t>(timing.simds)),
      lds_ports_(static_cast<size_t>(timing.simds)) {}

void MemoryModel::AwaitPipe(const Operation& op, int simd, Delayed& delayed) const {
  const Pipes& pipes = pipes_[PipesOf(simd)];
  const Ports& ports = ports_[static_cast<size_t>(simd)];
  if (op.IsSmem()) {
    delayed.AtLeast(ports.scalar, Cause::kArbitration);
  } else if (op.IsVmem()) {
    delayed.AtLeast(pipes.vector.starts.Back(static_cast<size_t>(timing_.vmem_queue)), Cause::kMemoryBusy);
    delayed.AtLeast(ports.vector, Cause::kArbitration);
  } else {
    delayed.AtLeast(pipes.lds.starts.Back(static_cast<size_t>(timing_.lds_queue)), Cause::kLdsBusy);
    delayed.AtLeast(lds_ports_[LdsPortOf(simd)], Cause::kLdsBusy);
  }
}

MemoryTimes MemoryModel::Issue(uint32_t at, int simd, Cycle now) {
  const Operation& op = program_.op(at);
  Pipes& pipes = pipes_[PipesOf(simd)];
  Ports& ports = ports_[static_cast<size_t>(simd)];
  if (op.IsLds()) {
    lds_ports_[LdsPortOf(simd)] = now + std::max(timing_.issue_cycles, timing_.lds_port_rate * VectorSources(op));
    return IssueLds(at, now, pipes.lds);
  }
  (op.IsSmem() ? ports.scalar : ports.vector) = now + timing_.issue_cycles;
  return op.IsSmem() ? IssueScalar(at, now, pipes) : IssueVector(at, now, pipes.vector);
}

// Returns when the sources have crossed the bus, and when the pipe has finished with the request.
MemoryTimes MemoryModel::Send(const Operation& op, Cycle now, Cycle source_rate, Cycle length, Channel& channel) const {
  const int halves = program_.target.Halves();
  const Cycle transfer = source_rate * VectorSources(op) * halves;
  const Cycle start = std::max(now, channel.free);
  channel.bus_free = std::max(now, channel.bus_free) + transfer;
  channel.free = start + std::max(length, transfer);
  channel.starts.Push(start);
  return {channel.bus_free + timing_.source_latency, channel.free};
}

MemoryTimes MemoryModel::IssueLds(uint32_t at, Cycle now, Channel& channel) {
  const Operation& op = program_.op(at);
  const Annotation& annotation = program_.annotation(at);
  if (!annotation.conflicts && !annotation.latency && op.Has(Trait::kTouchesLds))
    assumptions_.Note(Guess::kNoConflicts, at);
  const int64_t bytes = int64_t{4} * std::max<int>(op.dwords, 1) * program_.target.wave_size;
  const Cycle length =
      std::max(timing_.lds_rate, DivideUp(bytes, timing_.lds_bytes_per_cycle)) * annotation.conflicts.value_or(1);
  const Cycle start = std::max(now, channel.free);
  MemoryTimes times = Send(op, now, timing_.lds_source_rate, length, channel);
  busy_[Index(Pipe::kLds)] += times.done - start;
  times.done = annotation.latency ? start + *annotation.latency : times.done + timing_.lds_latency;
  return times;
}

MemoryTimes MemoryModel::IssueVector(uint32_t at, Cycle now, Channel& channel) {
  const Operation& op = program_.op(at);
  const Annotation& annotation = program_.annotation(at);
  const bool maintains = op.traits.HasAny({Trait::kInvalidate, Trait::kWriteback});
  const int64_t bytes = maintains ? 0 : int64_t{4} * op.dwords * program_.target.wave_size;
  const Cycle start = std::max(now, channel.free);
  MemoryTimes times = Send(op, now, timing_.vmem_source_rate,
                           std::max(timing_.vmem_rate, DivideUp(bytes, timing_.vmem_bytes_per_cycle)), channel);
  busy_[Index(Pipe::kVectorMemory)] += times.done - start;
  const Cycle cache_time = maintains ? MaintainCaches(op) : 0;
  if (annotation.latency) {
    times.done = start + *annotation.latency;
  } else if (maintains) {
    times.done += cache_time;
  } else if (annotation.hit) {
    const MemoryLevel level = LevelOf(at, *annotation.hit);
    const std::array<int64_t, kMemoryLevelCount> bandwidths = {
        0, 0, timing_.l2_bytes_per_cycle, timing_.mall_bytes_per_cycle, timing_.dram_bytes_per_cycle};
    if (const int64_t bandwidth = bandwidths[Index(level)]; bandwidth > 0) {
      Cycle& free = level_free_[Index(level)];
      free = std::max(free, start) + DivideUp(bytes, bandwidth);
      times.done = std::max(times.done, free);
    }
    times.done += LatencyOf(level);
  } else if (op.events.HasAny({Event::kStore, Event::kFlatStore, Event::kAsyncStore})) {
    times.done += timing_.store_latency;
  } else {
    assumptions_.Note(Guess::kVectorLevel, at);
    times.done += timing_.vmem_default_latency;
  }
  return times;
}

// The first wave to run a load fills the scalar cache for the rest.
MemoryTimes MemoryModel::IssueScalar(uint32_t at, Cycle now, Pipes& pipes) {
  const Operation& op = program_.op(at);
  const Annotation& annotation = program_.annotation(at);
  const Cycle start = std::max(now, pipes.scalar_free);
  const Cycle length = std::max<Cycle>(timing_.smem_rate, op.dwords / 4);
  pipes.scalar_free = start + length;
  busy_[Index(Pipe::kScalarMemory)] += length;
  Cycle done = start + timing_.smem_hit;
  if (annotation.latency) {
    done = start + *annotation.latency;
  } else if (annotation.hit) {
    if (*annotation.hit != MemoryLevel::kL0) done = start + LatencyOf(LevelOf(at, *annotation.hit));
  } else if (op.Has(Trait::kLoad)) {
    assumptions_.Note(Guess::kScalarLevel, at);
    done = std::max(done, scalar_fills_.try_emplace(at, start + timing_.smem_miss).first->second);
  }
  return {start + timing_.source_latency, done};
}

// An operation's scope, or before gfx942 its name, says how far out it reaches.
Cycle MemoryModel::MaintainCaches(const Operation& op) {
  const bool reaches_l2 = op.scope == Scope::kSystem ||
                          (op.scope == Scope::kDevice && program_.target.Has(Capability::kDeviceScopeReachesL2));
  Cycle time = 0;
  if (op.Has(Trait::kWriteback)) time += reaches_l2 ? timing_.writeback_far : timing_.writeback_near;
  if (op.Has(Trait::kInvalidate)) {
    const MemoryLevel deepest = reaches_l2                   ? MemoryLevel::kL2
                                : op.scope == Scope::kDevice ? MemoryLevel::kL1
                                                             : MemoryLevel::kL0;
    std::fill_n(emptied_.begin(), Index(deepest) + 1, ++invalidates_);
    time += reaches_l2 ? timing_.invalidate_far : timing_.invalidate_near;
  }
  return time;
}

// A load misses each level that has been emptied since it last ran, and any that the GPU lacks.
MemoryLevel MemoryModel::LevelOf(uint32_t at, MemoryLevel asked) {
  const uint64_t seen = program_.op(at).IsVmem() ? std::exchange(refilled_[at], invalidates_) : invalidates_;
  MemoryLevel level = asked;
  while (level != MemoryLevel::kDram && (emptied_[Index(level)] > seen || LatencyOf(level) == 0)) {
    level = static_cast<MemoryLevel>(Index(level) + 1);
  }
  return level;
}

Cycle MemoryModel::LatencyOf(MemoryLevel level) const {
  return std::array{timing_.l0_latency, timing_.l1_latency, timing_.l2_latency, timing_.mall_latency,
                    timing_.dram_latency}[Index(level)];
}

}  // namespace wavecnt
