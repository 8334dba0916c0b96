// All that the workgroups of a launch share: the code, global memory, and what the runtime tells a kernel.
#pragma once

#include <atomic>
#include <vector>

#include "emulator/loaded_program.h"
#include "emulator/memory/global_memory.h"
#include "emulator/run_kernel.h"

namespace wavecnt::inline emulator {

class LaunchSetup {
 public:
  // The first regions of global memory.
  static constexpr uint64_t kCodeAddress = GlobalMemory::AddressOfRegion(0);
  static constexpr uint64_t kArgumentsAddress = GlobalMemory::AddressOfRegion(1);
  static constexpr uint64_t kPacketAddress = GlobalMemory::AddressOfRegion(2);
  static constexpr uint64_t kQueueAddress = GlobalMemory::AddressOfRegion(3);
  static constexpr size_t kFirstBufferRegion = 4;

  // Throws InputError.
  LaunchSetup(LoadedProgram& loaded, const Function& kernel, const KernelLaunch& given_launch);

  const Function& kernel() const { return kernel_; }
  int threads() const { return launch.shape[0] * launch.shape[1] * launch.shape[2]; }
  size_t waves() const { return static_cast<size_t>((threads() + target.wave_size - 1) / target.wave_size); }
  uint64_t workgroups() const;
  GridPoint PlaceOf(uint64_t workgroup) const;
  // "buffer a", or "the arguments". The address must lie in some region's slot.
  std::string NameOfRegionAt(uint64_t address) const;
  // 0 past their end.
  uint32_t ArgumentWord(uint32_t offset) const;
  // Whether what `assume=` states at the instruction holds for a wave that has just run it.
  bool FactsHold(uint32_t at, const RegisterFile& registers) const;

  const Program& program;
  const Target& target;
  const KernelLaunch& launch;
  Descriptor descriptor;
  const QueueModel& queues;
  const CodeImage& image;
  DecodedCode& code;
  GlobalMemory memory;
  std::vector<uint64_t> buffer_addresses;
  // These two are what the passes so far have found that the check of hand-offs must follow.
  std::vector<std::atomic<bool>> written_regions;
  std::atomic<bool> follows_atomics = false;
  bool has_facts = false;    // That are to be heeded.
  bool ends_in_lds = false;  // The kernel writes no global memory, so what it leaves in LDS is all its result.
  uint32_t entry = 0;
  uint32_t lds_bytes = 0;
  uint32_t scratch_bytes = 0;  // For each thread.

 private:
  [[noreturn]] void Refuse(const std::string& reason) const;
  void CheckLaunch(const KernelMetadata* metadata) const;
  void SizeArguments(const KernelMetadata* metadata);
  void PlaceLds(const KernelMetadata* metadata);
  void FillHiddenArguments(const KernelMetadata& metadata);
  void FillPacket();
  void MapMemory(LoadedProgram& loaded);
  int Dimensions() const;

  const Function& kernel_;
  std::vector<uint8_t> arguments_;
  std::vector<uint8_t> packet_;
  std::vector<uint8_t> queue_;
};

}  // namespace wavecnt::inline emulator
