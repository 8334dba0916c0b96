// Who has last written and read each byte of global memory.
//
// Most of what a kernel reads it never writes, and that can be in no race. So only the regions that are written are
// watched. A page has one cell for every 16 bytes, until an access takes only a part of one.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "emulator/hand_offs/wave_order.h"

namespace wavecnt::inline emulator {

// Numbers an access that some cell still names, from 1.
using RecordId = uint32_t;

struct AccessRecord {
  GlobalStamp stamp;
  uint32_t users = 0;
  bool has_arrived = false;  // A wave has read it as a flag, and so it is in memory.
  uint64_t moment = 0;       // Of a write. It counts up through the pass.
  Publication publication;   // Of a write.
  std::optional<Knowledge> told;
};

// The last access of each kind, and the last before it by another workgroup, or else by another wave. Only an atomic
// leaves an earlier write that still counts.
struct ShadowCell {
  // In the place of the earlier write: waves have stored the same value there, so it does not matter whose is read.
  static constexpr RecordId kAgreed = UINT32_MAX;

  std::array<RecordId, 2> writes = {};
  std::array<RecordId, 2> reads = {};
  RecordId start = 0;  // The store that the atomics since have built on.

  bool is_agreed() const { return writes[1] == kAgreed; }
};

class GlobalShadow {
 public:
  static constexpr uint64_t kPageBytes = 4096;

  // A cell, and the bytes that it stands for.
  struct Piece {
    ShadowCell& cell;
    uint64_t address;
    uint32_t bytes;
    std::array<uint8_t*, 2> before;  // What they held before each of its writes, if that is kept.
  };

  explicit GlobalShadow(bool keeps_old_bytes) : keeps_old_bytes_(keeps_old_bytes), records_(1) {}

  template <typename Visit>
  void ForEachPiece(uint64_t address, uint32_t bytes, const Visit& visit) {
    for (const uint64_t end = address + bytes; address < end;) {
      Page& page = PageAt(address / kPageBytes);
      while (((address | end) & ((uint64_t{1} << page.shift) - 1)) != 0) Halve(page);
      const size_t within = address % kPageBytes;
      uint8_t* before = keeps_old_bytes_ ? &page.before[within] : nullptr;
      visit(Piece{page.cells[within >> page.shift],
                  address,
                  1U << page.shift,
                  {before, before == nullptr ? nullptr : before + kPageBytes}});
      address += uint64_t{1} << page.shift;
    }
  }

  AccessRecord& operator[](RecordId id) { return records_[id]; }
  // The caller is its first user.
  RecordId Add(const GlobalStamp& stamp);
  void Drop(RecordId id);
  void Set(RecordId& slot, RecordId id) {
    if (id != 0 && id != ShadowCell::kAgreed) ++records_[id].users;
    Drop(std::exchange(slot, id));
  }
  // Makes it the last of the two. Returns whether the one that was the last is kept.
  bool Push(std::array<RecordId, 2>& slots, RecordId id);

  uint64_t bytes_held() const { return cell_count_ * sizeof(ShadowCell) + records_.size() * sizeof(AccessRecord); }
  void Forget();

 private:
  struct Page {
    int shift = 4;  // A cell's bytes, as a power of two.
    std::vector<ShadowCell> cells;
    std::vector<uint8_t> before;
  };

  Page& PageAt(uint64_t number) { return last_page_ != nullptr && number == last_number_ ? *last_page_ : Find(number); }
  Page& Find(uint64_t number);
  void Halve(Page& page);

  bool keeps_old_bytes_;
  absl::flat_hash_map<uint64_t, std::unique_ptr<Page>> pages_;
  Page* last_page_ = nullptr;
  uint64_t last_number_ = 0;
  uint64_t cell_count_ = 0;
  std::deque<AccessRecord> records_;
  std::vector<RecordId> spare_;
};

}  // namespace wavecnt::inline emulator
