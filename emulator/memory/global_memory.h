// The memory that all workgroups share: the code object, the arguments and the buffers, each far from the others.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "emulator/run_kernel.h"

namespace wavecnt::inline emulator {

class GlobalMemory {
 public:
  static constexpr int kSlotBits = 36;
  static constexpr uint64_t kFirstSlot = 0x100;
  // A region starts in the middle of its slot, so that an access before it can be named too.
  static constexpr uint64_t kStartInSlot = uint64_t{1} << (kSlotBits - 1);
  static constexpr uint64_t AddressOfRegion(size_t index) { return ((kFirstSlot + index) << kSlotBits) + kStartInSlot; }

  struct Region {
    std::string name;
    std::span<uint8_t> bytes;
    std::optional<uint32_t> made_up_argument = {};  // It then has no end, and its pages are made when they are used.
    size_t first_writable = 0;
  };

  // All that a run may change.
  struct Contents {
    std::vector<std::vector<uint8_t>> regions;  // The part of each that can be written.
    std::map<MadeUpMemory::Place, MadeUpMemory::Page> pages;
  };

  explicit GlobalMemory(const std::optional<MadeUpMemory>& made_up) : made_up_(made_up) {}

  // These return addresses. Buffers that overlap on the host share a region.
  uint64_t Add(Region region);
  std::vector<uint64_t> Add(std::span<const BoundBuffer> buffers);

  const std::vector<Region>& regions() const { return regions_; }
  // The one in whose slot the address lies, or null.
  const Region* RegionAt(uint64_t address) const {
    const uint64_t index = (address >> kSlotBits) - kFirstSlot;
    return index < regions_.size() ? &regions_[index] : nullptr;
  }
  static int64_t OffsetOf(uint64_t address) {
    return static_cast<int64_t>((address & (2 * kStartInSlot - 1)) - kStartInSlot);
  }
  bool Holds(uint64_t address, size_t count) const {
    const Region* region = RegionAt(address);
    const auto offset = static_cast<uint64_t>(OffsetOf(address));
    return region != nullptr &&
           (region->made_up_argument || (offset < region->bytes.size() && count <= region->bytes.size() - offset));
  }

  // Null unless they lie in one page of made-up memory, within the limit on those. Only one thread may use it.
  uint8_t* MadeUpBytes(uint64_t address, size_t count, bool is_written);
  std::map<MadeUpMemory::Place, MadeUpMemory::Page> WrittenPages() const;

  Contents Save() const;
  void Restore(const Contents& contents);

 private:
  const std::optional<MadeUpMemory>& made_up_;
  std::vector<Region> regions_;
  std::map<MadeUpMemory::Place, MadeUpMemory::Page> pages_;
  std::array<std::pair<uint64_t, MadeUpMemory::Page*>, 256> recent_pages_ = {};  // By a hash of their addresses.
};

// One thread's way into global memory. Beside other threads it notes the words that it touches.
class GlobalView {
 public:
  GlobalView(GlobalMemory& memory, bool is_shared);

  const GlobalMemory& memory() const { return memory_; }

  // One region, for the many lanes that lie in it.
  struct Reach {
    // Null unless the bytes lie in it.
    uint8_t* Find(uint64_t address, size_t count, bool is_written) const {
      const uint64_t offset = address - start;
      if (offset >= size || count > size - offset || (is_written && offset < first_writable)) return nullptr;
      for (uint64_t word = offset / 4; uses != nullptr && 4 * word < offset + count; ++word)
        uses[word] |= is_written ? kWritten : kRead;
      return bytes + offset;
    }

    uint64_t start = 0;
    uint64_t size = 0;
    uint8_t* bytes = nullptr;
    uint8_t* uses = nullptr;
    uint64_t first_writable = 0;
  };

  Reach ReachAround(uint64_t address) const {
    const uint64_t index = (address >> GlobalMemory::kSlotBits) - GlobalMemory::kFirstSlot;
    if (index >= windows_.size()) return {};
    const Window& window = windows_[index];
    return {GlobalMemory::AddressOfRegion(index), window.size, window.bytes, window.uses.get(), window.first_writable};
  }
  // The same, or else the made-up page there.
  Reach ReachToRead(uint64_t address) const {
    const Reach region = ReachAround(address);
    const uint64_t start = address - address % MadeUpMemory::kPageBytes;
    uint8_t* page = region.size == 0 ? memory_.MadeUpBytes(start, 0, false) : nullptr;
    return page == nullptr ? region : Reach{start, MadeUpMemory::kPageBytes, page};
  }
  // Null unless the bytes lie together in a region, or in a made-up page.
  uint8_t* Find(uint64_t address, size_t bytes, bool is_written) const {
    uint8_t* found = ReachAround(address).Find(address, bytes, is_written);
    return found != nullptr ? found : memory_.MadeUpBytes(address, bytes, is_written);
  }

  // Whether one thread has written a word that another has touched, so that their timing may have shown.
  static bool HaveMet(std::span<const GlobalView* const> views);

 private:
  static constexpr uint8_t kRead = 1;
  static constexpr uint8_t kWritten = 2;

  struct Window {
    uint8_t* bytes = nullptr;
    uint64_t size = 0;
    uint64_t first_writable = 0;
    std::unique_ptr<uint8_t, decltype(&std::free)> uses = {nullptr, std::free};  // For each word.
  };

  GlobalMemory& memory_;
  std::vector<Window> windows_;
};

}  // namespace wavecnt::inline emulator
