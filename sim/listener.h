// What a run tells its listeners. Every cycle of every wave lies in one issue or one stall.
#pragma once

#include <cstdint>
#include <string_view>

#include "kernel/program.h"

namespace wavecnt::inline sim {

using Cycle = int64_t;

struct Access;

// The memory counters come first, in the order of Counter.
enum class Cause : uint8_t {
  kFirstCounter = 0,
  kCounterFull = Index(Counter::kTensor) + 1,
  kWaitAlu,
  kValuDependency,
  kSaluDependency,
  kValuToScalar,
  kValuToMemory,
  kMemorySource,
  kValuBusy,
  kTransBusy,
  kMatrixBusy,
  kLdsBusy,
  kMemoryBusy,
  kArbitration,
  kPipeline,
  kBranch,
  kBarrier,
  kNop,
  kSleep,
  kRegisterBank,
};
inline constexpr size_t kCauseCount = Index(Cause::kRegisterBank) + 1;

inline Cause CauseOf(Counter counter) {
  return kAluCounters.Has(counter) ? Cause::kWaitAlu : static_cast<Cause>(counter);
}
std::string_view CauseName(Family family, Cause cause);

enum class Pipe : uint8_t { kValu, kTrans, kMatrix, kSalu, kLds, kVectorMemory, kScalarMemory, kL2, kMall, kDram };
inline constexpr size_t kPipeCount = Index(Pipe::kDram) + 1;
std::string_view PipeName(Pipe pipe);

// The latest of the things that hold an instruction back.
struct Delayed {
  Cycle until = 0;
  Cause cause = Cause::kPipeline;
  uint32_t awaited = kNowhere;  // The instruction that a counter wait ended on.

  void AtLeast(Cycle cycle, Cause why, uint32_t instruction = kNowhere) {
    if (cycle > until) *this = {cycle, why, instruction};
  }
};

struct StaleAccess {
  uint32_t instruction = 0;
  uint32_t producer = kNowhere;  // kNowhere for the caller.
  RegisterRange registers;
  bool written = false;
};

// The lanes of one LDS access that queue longest for a bank.
struct BankCollision {
  uint64_t lanes = 0;        // None where an annotation stands for the addresses.
  uint32_t bytes_apart = 0;  // The least distance between two of the dwords that they want there.
};

class Listener {
 public:
  virtual ~Listener() = default;

  // Whether it is told of each issue and stall.
  virtual bool WantsTimes() const { return true; }
  // `cycle` is when a trace would show it: a wait or a nop at its release. It takes `length` cycles.
  virtual void OnIssue(uint32_t /*wave*/, uint32_t /*instruction*/, Cycle /*cycle*/, Cycle /*length*/) {}
  virtual void OnStall(uint32_t /*wave*/, uint32_t /*instruction*/, Cycle /*begin*/, const Delayed& /*stall*/) {}
  virtual void OnBankConflicts(uint32_t /*wave*/, uint32_t /*instruction*/, Cycle /*cycles*/, BankCollision /*worst*/) {
  }
  virtual void OnAccess(uint32_t /*instruction*/, const Access& /*access*/) {}
  virtual void OnStale(uint32_t /*wave*/, const StaleAccess& /*access*/) {}

  // An operation is on its counter from `begin` until `done`. Only a listener that wants these is told, so that the
  // others pay nothing for them.
  virtual bool WantsOperations() const { return false; }
  virtual void OnOperation(uint32_t /*wave*/, Counter /*counter*/, Cycle /*begin*/, Cycle /*done*/) {}
};

}  // namespace wavecnt::inline sim
