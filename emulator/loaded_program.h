// A program that is ready to run. To launch its kernels many times, it need be assembled and decoded only once.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "emulator/code.h"

namespace wavecnt::inline emulator {

// For one launch at a time. A copy shares the image, and may serve another thread.
class LoadedProgram {
 public:
  // The program must have been read with `is_to_run`, and must outlive this. Throws InputError.
  explicit LoadedProgram(const Program& program);
  LoadedProgram(const LoadedProgram& other) : program_(other.program_), image_(other.image_) {}
  LoadedProgram& operator=(const LoadedProgram&) = delete;

  const Program& program() const { return program_; }
  const CodeImage& image() const { return *image_; }
  const QueueModel& QueuesOf(const Function& kernel) { return DecodingOf(kernel).queues; }
  DecodedCode& CodeOf(const Function& kernel) { return DecodingOf(kernel).code; }
  // The code and data as the loader leaves them, for a launch that may write from `first_writable` on.
  std::span<uint8_t> FreshBytes(size_t first_writable);

 private:
  struct Decoding {
    Decoding(const Program& program, const CodeImage& image, bool memory_ordered)
        : queues(program.target, memory_ordered), code(program, image, queues) {}

    QueueModel queues;
    DecodedCode code;
  };

  Decoding& DecodingOf(const Function& kernel);

  const Program& program_;
  std::shared_ptr<const CodeImage> image_;
  std::array<std::optional<Decoding>, 2> decodings_;  // By whether memory is ordered.
  std::vector<uint8_t> bytes_;
  size_t first_stale_ = 0;
};

}  // namespace wavecnt::inline emulator
