#include "sim/memory.h"

#include <algorithm>
#include <utility>

#include "models/fences.h"
#include "support/divide_up.h"

namespace wavecnt::inline sim {
namespace {

constexpr int64_t kScalarCacheBytes = 16384;

int VectorSources(const Operation& op) {
  int dwords = 0;
  for (const Operand& operand : op.operands) {
    if (!operand.written && operand.registers.IsVector()) dwords += operand.registers.count;
  }
  return std::max(dwords, 1);
}

}  // namespace

MemoryModel::MemoryModel(const Program& program, const Timing& timing, const Surroundings& surroundings,
                         Assumptions& assumptions, PipeCycles& busy)
    : program_(program),
      timing_(timing),
      assumptions_(assumptions),
      busy_(busy),
      pipes_(static_cast<size_t>(timing.simds)),
      ports_(static_cast<size_t>(timing.simds)),
      lds_ports_(static_cast<size_t>(timing.simds)),
      lds_returns_(lds_ports_.size()),
      lds_queues_(lds_ports_.size()),
      hierarchy_(program, timing, surroundings, assumptions),
      scalar_cache_(kScalarCacheBytes / timing.line_bytes) {}

void MemoryModel::AwaitPipe(const Operation& op, Seat seat, Delayed& delayed) const {
  const Pipes& pipes = pipes_[PipesOf(seat.simd)];
  const Ports& ports = ports_[static_cast<size_t>(seat.simd)];
  if (op.IsSmem()) {
    delayed.AtLeast(ports.scalar, Cause::kArbitration);
  } else if (op.IsVmem()) {
    delayed.AtLeast(pipes.vector.starts.Back(static_cast<size_t>(timing_.vmem_queue)), Cause::kMemoryBusy);
    delayed.AtLeast(ports.vector, Cause::kArbitration);
  } else {
    delayed.AtLeast(pipes_[PipesOf(seat.lds_simd)].lds.starts.Back(static_cast<size_t>(timing_.lds_queue)),
                    Cause::kLdsBusy);
    delayed.AtLeast(lds_queues_[LdsPortOf(seat.simd)].Back(static_cast<size_t>(timing_.lds_port_queue)),
                    Cause::kLdsBusy);
    delayed.AtLeast(lds_ports_[LdsPortOf(seat.simd)], Cause::kLdsBusy);
  }
}

MemoryTimes MemoryModel::Issue(uint32_t at, const Access& access, Seat seat, Cycle now) {
  const Operation& op = program_.op(at);
  Pipes& pipes = pipes_[PipesOf(seat.simd)];
  Ports& ports = ports_[static_cast<size_t>(seat.simd)];
  if (op.IsLds()) {
    lds_ports_[LdsPortOf(seat.simd)] = now + std::max(timing_.issue_cycles, timing_.lds_port_rate * VectorSources(op));
    MemoryTimes times = IssueLds(at, access, now, seat);
    times.wave_free = lds_ports_[LdsPortOf(seat.simd)];
    return times;
  }
  (op.IsSmem() ? ports.scalar : ports.vector) = now + timing_.issue_cycles;
  return op.IsSmem() ? IssueScalar(at, access, now, pipes) : IssueVector(at, access, now, PipesOf(seat.simd));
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

MemoryTimes MemoryModel::IssueLds(uint32_t at, const Access& access, Cycle now, Seat seat) {
  const Operation& op = program_.op(at);
  const Annotation& annotation = program_.annotation(at);
  const int64_t bytes = int64_t{4} * std::max<int>(op.dwords, 1) * program_.target.wave_size;
  const int64_t bandwidth = op.Has(Trait::kLoad)
                                ? timing_.lds_bytes_per_cycle
                                : std::min(timing_.lds_bytes_per_cycle, timing_.lds_write_bytes_per_cycle);
  const Cycle plain = std::max(timing_.lds_rate, DivideUp(bytes, bandwidth));
  Cycle conflicts = 0;
  if (annotation.conflicts) {
    conflicts = plain * (Cycle{*annotation.conflicts} - 1);
  } else if (access.pattern != nullptr) {
    conflicts = access.pattern->cycles;
  } else if (!annotation.latency && op.Has(Trait::kTouchesLds)) {
    assumptions_.Note(Guess::kNoConflicts, at);
  }
  Cycle length = plain + conflicts;
  if (access.is_unaligned && !annotation.conflicts)
    length = std::max(length, timing_.lds_unaligned_rate * access.pattern->bytes / access.pattern->lanes.bytes);
  lds_bytes_ += access.pattern != nullptr ? access.pattern->bytes : op.Has(Trait::kTouchesLds) ? bytes : 0;
  Channel& channel = pipes_[PipesOf(seat.lds_simd)].lds;
  const Cycle start = std::max(now, channel.free);
  const Cycle crossing =
      PipesOf(seat.simd) == PipesOf(seat.lds_simd) ? 0 : (length * timing_.lds_far_percent + 50) / 100;
  MemoryTimes times = Send(op, now, timing_.lds_source_rate, length + crossing, channel);
  busy_[Index(Pipe::kLds)] += times.done - start;
  // Results go back over a bus of the port's, and a request keeps its place in the queue until that is free.
  Cycle& returns = lds_returns_[LdsPortOf(seat.simd)];
  const Cycle leaves = std::max(start, returns);
  lds_queues_[LdsPortOf(seat.simd)].Push(leaves);
  returns = leaves + timing_.lds_return_rate * op.Find(Role::kDestination).count;
  times.done = std::max(times.done, returns);
  times.done = annotation.latency ? start + *annotation.latency : times.done + timing_.lds_latency;
  times.conflict_cycles = conflicts;
  if (!annotation.conflicts && access.pattern != nullptr) times.collision = access.pattern->collision;
  return times;
}

void MemoryModel::MakeRoom(int64_t bytes, Cycle now, Pipes& pipes) const {
  while (!pipes.in_flight.empty()) {
    const auto [done, freed] = pipes.in_flight.front();
    if (done > std::max(now, pipes.vector.free) && pipes.bytes_in_flight + bytes <= timing_.vmem_bytes_in_flight)
      return;
    pipes.vector.free = std::max(pipes.vector.free, done);
    pipes.bytes_in_flight -= freed;
    pipes.in_flight.pop_front();
  }
}

MemoryTimes MemoryModel::IssueVector(uint32_t at, const Access& access, Cycle now, size_t pipe) {
  const Operation& op = program_.op(at);
  const Annotation& annotation = program_.annotation(at);
  Pipes& pipes = pipes_[pipe];
  const bool maintains = IsFence(op);
  const int64_t whole = maintains ? 0 : int64_t{4} * op.dwords * program_.target.wave_size;
  const AccessPattern* pattern = annotation.hit || annotation.latency ? nullptr : access.pattern.get();
  const int64_t bytes =
      pattern != nullptr ? pattern->bytes : whole / std::max(1, 4 / std::max<int>(op.access_bytes, 1));
  const RoutedBytes traffic =
      maintains || annotation.latency ? RoutedBytes() : hierarchy_.Route(at, access, pipe, bytes);
  const auto missed = static_cast<int64_t>(traffic.bytes[Index(MemoryLevel::kL2)]);
  if (missed > 0) MakeRoom(missed, now, pipes);

  const Cycle start = std::max(now, pipes.vector.free);
  const Cycle length = std::max(
      {timing_.vmem_rate, DivideUp(whole, timing_.vmem_bytes_per_cycle), pattern != nullptr ? pattern->cycles : 0});
  MemoryTimes times = Send(op, now, timing_.vmem_source_rate, length, pipes.vector);
  busy_[Index(Pipe::kVectorMemory)] += times.done - start;
  // A write-back cannot start on the stores ahead of it until L2 has them.
  if (op.Has(Trait::kWriteback)) times.done = std::max(times.done, pipes.stores_done);
  times.done = maintains ? hierarchy_.Maintain(at, times.done) : hierarchy_.Transfer(traffic, start, times.done);
  if (annotation.latency) {
    times.done = start + *annotation.latency;
  } else if (op.Has(Trait::kLoad)) {
    // Data comes back in the order that it was asked for, so one wave's hit waits behind another's miss.
    times.done = pipes.last_return = std::max(times.done, pipes.last_return + length);
  }
  // Nor does a load come back before an invalidate that is ahead of it has finished.
  if (op.Has(Trait::kInvalidate)) pipes.last_return = std::max(pipes.last_return, times.done);
  if (op.Has(Trait::kStore)) pipes.stores_done = std::max(pipes.stores_done, times.done);
  if (missed > 0) {
    pipes.in_flight.emplace_back(times.done, missed);
    pipes.bytes_in_flight += missed;
  }
  return times;
}

// The first wave to load a line fills the scalar cache for the rest. With no address, each load has a line of its own.
MemoryTimes MemoryModel::IssueScalar(uint32_t at, const Access& access, Cycle now, Pipes& pipes) {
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
    if (*annotation.hit != MemoryLevel::kL0) done = start + hierarchy_.ScalarLatency(*annotation.hit);
  } else if (op.Has(Trait::kLoad)) {
    if (access.pattern == nullptr) assumptions_.Note(Guess::kScalarLevel, at);
    bool is_hit = false;
    Cache::Line& line = scalar_cache_.Touch(access.pattern != nullptr ? access.first_line : at, is_hit);
    if (!is_hit) line.arrives = start + hierarchy_.ScalarMissLatency(access);
    done = std::max(done, line.arrives);
  }
  return {start + timing_.source_latency, done};
}

}  // namespace wavecnt::inline sim
