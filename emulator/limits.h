// What bounds a run's time and memory.
#pragma once

#include <cstddef>
#include <cstdint>

namespace wavecnt::inline emulator {

struct RunLimits {
  // A region has half of its slot of addresses.
  static constexpr uint64_t kBufferBytes = uint64_t{32} << 30;
  static constexpr size_t kBuffers = 1024;
  static constexpr uint64_t kArgumentBytes = 1 << 20;
  static constexpr int64_t kMadeUpBytes = 256 << 20;
  static constexpr int kScratchBytes = 256 << 10;  // For each thread. The hardware has no more.
  static constexpr int kStackBytes = 16 << 10;     // For each thread, where the descriptor cannot say how much.
  // Each notes the words that it touches, in a quarter of the buffers' size.
  static constexpr unsigned kThreads = 16;
  // For the workgroups that wait for one another. A GPU holds only so many at once, too.
  static constexpr uint64_t kResidentBytes = uint64_t{4} << 30;
  // Of the workgroups in which two instructions race, how many are run again to see whether the value is used.
  static constexpr size_t kReplaysOfRace = 2;
  static constexpr size_t kRacingReads = 1 << 18;  // That one workgroup keeps for that, before it keeps only new kinds.
  // The same for global memory, and for each pair of instructions.
  static constexpr size_t kOvertakenGlobalPieces = 4096;
  // For one thread's record of who has touched global memory.
  static constexpr uint64_t kGlobalShadowBytes = uint64_t{4} << 30;
  // In nodes of vector clocks: what each flag that is seen may take, and what all may take beyond that.
  static constexpr int64_t kWorkOfJoin = 16;
  static constexpr int64_t kSpareJoinWork = 50'000'000;
  static constexpr uint64_t kInterleavedWorkgroups = 8;
  static constexpr uint64_t kCacheLineBytes = 128;
  // The search for offsets that overflow, for a kernel and for one of its waves. A skipped lap of a loop does not
  // count.
  static constexpr uint64_t kOverflowSearchInstructions = 400'000;
  static constexpr uint64_t kProbedWaveInstructions = 200'000;
  // A run for the simulator: of one workgroup, and of a grid whose workgroups depend on one another.
  static constexpr uint64_t kWatchedWorkgroupInstructions = 20'000'000;
  static constexpr uint64_t kWatchedGridInstructions = 40'000'000;
  static constexpr uint64_t kWatchedWaves = 1 << 18;
  static constexpr int kPollsAlone = 64;  // After these, a workgroup is taken to wait for another.
  // A rehearsal must get a few times round a loop of unoptimised code.
  static constexpr int kRehearsedInstructions = 4096;
  // How often an instruction is found to be no poll, before its workgroup stops asking. Only the last wave to come to
  // an atomic may test it.
  static constexpr int kRehearsalsOfRead = 4;
  static constexpr int kRehearsalsOfAtomic = 32;
};

}  // namespace wavecnt::inline emulator
