// Makes a kernel of random instructions, addresses and descriptor, and a launch for it, from any bytes.
//
// The first six bytes choose the GPU, the job, the launch and the descriptor, and what the registers start with. Each
// further four give an instruction or a few. So a fuzzer's small change to the bytes is a small change to the kernel.
#pragma once

#include <optional>
#include <string_view>

#include "driver/option_table.h"

namespace wavecnt {

struct RandomLaunch {
  Job job = Job::kRun;  // Or kSimulate or kVerify, which use the emulator too.
  Buffer code;
  Options options;
};

// Nothing if the bytes are too few.
std::optional<RandomLaunch> MakeRandomLaunch(std::string_view bytes);

// Aborts if the text is wrong.
Buffer AssembledFor(const Target& target, std::string_view text);

}  // namespace wavecnt
