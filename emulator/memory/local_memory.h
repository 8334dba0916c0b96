// The LDS of a workgroup or the scratch of a wave, with the twins of those bytes that are in doubt.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "emulator/checks/twins.h"

namespace wavecnt::inline emulator {

// The same bytes at an address of each lane.
struct LocalAccess {
  LaneSet lanes = 0;
  const LaneWords& addresses;
  int bytes = 0;
  size_t first_byte = 0;  // Within each lane's part of the payload.
};

class LocalMemory {
 public:
  // An access that starts inside it may end in the spare bytes after it.
  LocalMemory(size_t size, bool follows_doubts);

  // It then holds zeros, which nothing has set.
  void Clear();
  // Of one with the same size. Doubts are not copied.
  void CopyBytes(const LocalMemory& other) { bytes_ = other.bytes_; }
  size_t size() const { return size_; }
  const uint8_t* bytes() const { return bytes_.data(); }

  void Read(const LocalAccess& access, Payload& payload) const;
  void Write(const LocalAccess& access, const Payload& payload);
  void Update(const LocalAccess& access, const MemoryStep& step, Payload& payload);

  // Each of these two follows the access of its kind. `unset` gives the doubt for a byte that was never written.
  void ReadDoubts(const LocalAccess& access, const Payload& real, PayloadTwins& twins, const WorkgroupFaults& faults,
                  const std::function<DoubtId(uint32_t)>& unset) const;
  void WriteDoubts(const LocalAccess& access, const Payload& real, const PayloadTwins& twins);
  // The byte might have had the other value.
  void Doubt(uint32_t address, uint8_t other, DoubtId doubt);
  // In the place of Update. The twins take each lane in turn, as the real bytes do.
  void UpdateWithDoubts(const LocalAccess& access, const MemoryStep& step, Payload& real, PayloadTwins& twins,
                        const WorkgroupFaults& faults, const std::function<DoubtId(uint32_t)>& unset);

 private:
  enum class State : uint8_t { kSettled, kUnset, kInDoubt };
  using Twins = std::array<uint8_t, kTwinCount>;

  bool IsSettled(uint32_t address, size_t bytes) const;
  Twins TwinsOfUnset(size_t address) const;
  uint8_t TwinAt(size_t twin, size_t address) const;

  size_t size_;
  std::vector<uint8_t> bytes_;
  std::vector<State> states_;
  // These two mean something only where the state is kInDoubt.
  std::unique_ptr<Twins[]> twins_;
  std::unique_ptr<DoubtId[]> doubts_;
};

}  // namespace wavecnt::inline emulator
