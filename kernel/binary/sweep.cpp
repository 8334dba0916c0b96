#include "kernel/binary/sweep.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

namespace wavecnt::inline kernel {
namespace {

size_t FillerLength(std::string_view bytes) {
  size_t length = 0;
  while (IsFiller(bytes.substr(length, 4))) length += 4;
  return length;
}

bool Stops(const Operation& op) {
  return op.flow == Flow::kEnd || op.flow == Flow::kIndirectJump || op.flow == Flow::kBranch;
}

class Sweep {
 public:
  Sweep(std::string_view bytes, uint64_t start, Decoder& decoder, Program& program)
      : bytes_(bytes), start_(start), decoder_(decoder), program_(program) {}

  void Run(std::span<const Landmark> landmarks) {
    uint64_t at = start_;
    for (const Landmark& landmark : landmarks) {
      if (landmark.address > at) DecodeRange(at, landmark.address);
      at = std::max(at, landmark.address + landmark.skip);
      if (const std::optional<uint64_t> size = landmark.function_size)
        function_end_ = *size == 0 ? UINT64_MAX : landmark.address + *size;
    }
    DecodeRange(at, start_ + bytes_.size());
  }

 private:
  void DecodeRange(uint64_t at, uint64_t end) {
    bool lost = at % 4 != 0;
    const Operation* op = nullptr;
    uint64_t filler_end = 0;
    while (at < end) {
      const std::string_view rest = bytes_.substr(at - start_, end - at);
      const bool between_functions = at >= function_end_ && op != nullptr && Stops(*op);
      if (between_functions && at >= filler_end) filler_end = at + FillerLength(rest);
      if (between_functions && filler_end == end) return;
      if (between_functions && at < filler_end && !IsBranchTarget(at)) {
        at += 4;
        continue;
      }
      lost = lost && !IsBranchTarget(at);
      uint64_t size = std::min<uint64_t>(4 - at % 4, end - at);
      op = lost ? nullptr : decoder_.Decode(rest, size);
      lost = op == nullptr;
      if (between_functions && !lost) program_.labels.push_back(program_.UnnamedEntry(at));
      if (lost) op = program_.Unknown(size);
      if (program_.instructions.size() == kMaxInstructions)
        throw StatementError("has more than 16 million instructions in one code object");
      Instruction& instruction = program_.instructions.emplace_back();
      instruction.op = op;
      instruction.address = at;
      if (lost) instruction.is_data = true;
      at += size;
    }
  }

  // Nearly all code decodes, so the branches are only looked at when some does not, or has no symbol.
  bool IsBranchTarget(uint64_t address) {
    for (; scanned_ < program_.instructions.size(); ++scanned_) {
      const Instruction& instruction = program_.instructions[scanned_];
      if (instruction.op->HasBranchOffset()) targets_.insert(instruction.OffsetTarget());
    }
    return targets_.contains(address);
  }

  std::string_view bytes_;
  uint64_t start_;
  Decoder& decoder_;
  Program& program_;
  uint64_t function_end_ = UINT64_MAX;
  size_t scanned_ = program_.instructions.size();
  absl::flat_hash_set<uint64_t> targets_;
};

}  // namespace

bool IsFiller(std::string_view word) {
  using namespace std::string_view_literals;
  return word == "\0\0\0\0"sv || word == "\0\0\x80\xbf"sv || word == "\0\0\x9f\xbf"sv;
}

void SweepSection(std::string_view bytes, uint64_t start, std::span<const Landmark> landmarks, Decoder& decoder,
                  Program& program) {
  Sweep(bytes, start, decoder, program).Run(landmarks);
}

}  // namespace wavecnt::inline kernel
