// s_delay_alu: a hint, from gfx11 on, that an instruction depends on a recent ALU result.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/operation.h"
#include "models/target.h"

namespace wavecnt::inline models {

// The pipes that a delay counts instructions on.
enum class DelayPipe : uint8_t { kValu, kTranscendental, kSalu, kNone };

// One half of a delay: the `count`-th latest instruction on a vector pipe, or `count` cycles of the scalar one.
struct DelayId {
  DelayPipe pipe = DelayPipe::kNone;
  uint8_t count = 0;

  bool empty() const { return pipe == DelayPipe::kNone; }
  bool operator==(const DelayId&) const = default;
};

inline constexpr int kLongestDelaySkip = 5;

// `first` is for the next instruction and `second` for the one `skip` places after that.
struct Delay {
  DelayId first;
  DelayId second;
  int skip = 0;
};

Delay DecodeDelay(int immediate);
int EncodeDelay(const Delay& delay);
std::string SpellDelay(const Delay& delay);
std::string DelayIdName(DelayId id);

// Adds `id` to the halves that one instruction needs, keeping the stricter on each pipe and two at most.
void MergeDelayId(std::vector<DelayId>& ids, DelayId id);

// The largest count that a delay can give for the pipe.
int DelayReach(DelayPipe pipe);

DelayPipe DelayPipeOf(const Operation& op, Family family);

// In cycles, as compilers assume when they place delays.
int DelayLatency(const Operation& op, Family family);

// Whether the hardware hands `producer`'s result to this operand with no stall.
bool IsForwarded(const Operation& producer, const Operation& consumer, const Operand& operand);

}  // namespace wavecnt::inline models
