// A program's instructions as steps. Each is decoded when a wave first reaches it, and any thread may ask.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <atomic>
#include <deque>
#include <mutex>
#include <shared_mutex>
#include <vector>

#include "emulator/step.h"
#include "kernel/code_image.h"
#include "models/queues.h"

namespace wavecnt::inline emulator {

// What the state of a wave adds to the numbers of an instruction's registers, for each Bank.
using RegisterShift = std::array<uint16_t, 4>;

class DecodedCode {
 public:
  DecodedCode(const Program& program, const CodeImage& image, const QueueModel& queues);

  const RunStep& At(uint32_t instruction) {
    const RunStep* step = steps_[instruction].load(std::memory_order_acquire);
    return step != nullptr ? *step : DecodeOnce(instruction);
  }
  const RunStep& Shifted(uint32_t instruction, RegisterShift shift);

 private:
  const RunStep& DecodeOnce(uint32_t instruction);
  const RunStep& Decode(uint32_t instruction, RegisterShift shift);
  bool DecodeBytes(std::string_view bytes, RegisterShift shift, RunStep& step);
  void FindQueues(RunStep& step) const;

  const Program& program_;
  const CodeImage& image_;
  const QueueModel& queues_;
  std::vector<std::atomic<const RunStep*>> steps_;
  std::shared_mutex mutex_;  // For all that follows.
  InstructionDecoder decoder_;
  std::deque<RunStep> decoded_;
  absl::flat_hash_map<std::pair<uint32_t, RegisterShift>, const RunStep*> shifted_;
  absl::flat_hash_map<std::pair<std::string_view, RegisterShift>, const RunStep*> by_encoding_;
};

}  // namespace wavecnt::inline emulator
