// One instruction, decoded for running.
#pragma once

#include <absl/container/inlined_vector.h>

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "emulator/arithmetic.h"
#include "emulator/memory/memory_step.h"
#include "emulator/overflow/integer_step.h"

namespace wavecnt::inline emulator {

// The events that can hold a register or leave an access to LDS unfinished. Those of accesses come first.
inline constexpr std::array kFollowedEvents = {Event::kLds,       Event::kFlatLds,    Event::kLoad,
                                               Event::kAsyncLoad, Event::kAsyncStore, Event::kTensor,
                                               Event::kStore,     Event::kFlatLoad,   Event::kScalarMemory};
inline constexpr size_t kLdsQueues = 7;
// Of indices into those.
using QueueSet = uint32_t;

enum class StepKind : uint8_t {
  kNothing,
  kCompute,
  kMemory,
  kBranch,
  kJump,  // It reads or writes the program counter.
  kBarrier,
  kState,  // It reads or writes MODE, a clock or another register of the hardware's.
  kEnd,
  kTrap,
  kUnknown,
};

enum class LdsUse : uint8_t { kNone, kRead, kWrite, kAtomic };

struct RunStep {
  std::span<const uint16_t> touched() const { return registers; }
  std::span<const uint16_t> reads() const { return touched().first(read_count); }
  std::span<const uint16_t> writes() const { return touched().subspan(read_count); }

  StepKind kind = StepKind::kUnknown;
  LdsUse lds_use = LdsUse::kNone;  // If its addresses lie in LDS.
  bool has_waits = false;
  bool orders_memory = false;   // It waits, or is an access or a cache operation.
  bool uses_all_lanes = false;  // Of its registers, whatever EXEC says.
  bool is_relative = false;     // To M0.
  bool may_poll = false;        // A load that a small loop repeats at one address. Its wave lets the others run.
  bool swaps = false;           // An exchange, with a comparison or without.
  bool is_idempotent = false;   // An atomic that changes nothing when it is done again, as a swap or a maximum.
  bool tests_equality = false;
  uint16_t vgpr_end = 0;  // Past the highest of each kind that it names.
  uint16_t agpr_end = 0;
  uint32_t at = 0;  // These three are instructions of the program.
  uint32_t next = 0;
  uint32_t target = 0;
  QueueSet queues = 0;         // That it joins.
  QueueSet queues_in_lds = 0;  // ... if it reaches LDS, where the checks take flat accesses to be global.
  QueueSet follows = 0;        // On which it counts as a younger one.
  std::shared_ptr<const Arithmetic> computation;
  size_t read_count = 0;
  absl::InlinedVector<uint16_t, 12> registers;  // Those that it reads, and then those that it writes.
  std::optional<MemoryStep> memory;
  IntegerOps integer_ops;
  Operation op;
  std::string name;    // LLVM's.
  int64_t number = 0;  // Its source, if that is a constant.
};

}  // namespace wavecnt::inline emulator
