// Who has last written and read each byte of global memory.
//
// Most of what a kernel reads it never writes, and that can be in no race. So only the regions that are written are
// watched. A page has one cell for every 16 bytes, until an access takes only a part of one. And its cells name one
// access each, until one needs more.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "emulator/hand_offs/wave_order.h"

namespace wavecnt::inline emulator {

// Numbers an access that some cell still names, from 1.
using RecordId = uint32_t;

struct Tidings {
  uint64_t moment = 0;  // It counts up through the pass.
  Publication publication;
  std::optional<Knowledge> told = {};
};

struct AccessRecord {
  GlobalStamp stamp;
  uint32_t users = 0;
  bool has_arrived = false;               // A wave has read it as a flag, and so it is in memory.
  std::unique_ptr<Tidings> tidings = {};  // Of a write, if any wave could see it as a flag.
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

  // Makes it the one access of each of these bytes, if `replaces` holds for any that they have. False if it cannot be.
  template <typename Replaces>
  bool KeepAlone(uint64_t address, uint32_t bytes, RecordId id, const Replaces& replaces) {
    if (keeps_old_bytes_ || address % kPageBytes + bytes > kPageBytes) return false;
    Page& page = PageAt(address / kPageBytes, address | bytes);
    if (page.alone.empty()) return false;
    const std::span<RecordId> cells(&page.alone[address % kPageBytes >> page.shift], bytes >> page.shift);
    if (!std::ranges::all_of(cells, [&](RecordId old) { return old == 0 || replaces(records_[old].stamp); }))
      return false;
    for (RecordId& cell : cells) Set(cell, id);
    return true;
  }

  template <typename Visit>
  void ForEachPiece(uint64_t address, uint32_t bytes, const Visit& visit) {
    for (const uint64_t end = address + bytes; address < end;) {
      Page& page = PageAt(address / kPageBytes, address | end);
      if (page.cells.empty()) Widen(page);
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
  void Drop(RecordId id) {
    if (id != 0 && id != ShadowCell::kAgreed && --records_[id].users == 0) Free(id);
  }
  void Set(RecordId& slot, RecordId id) {
    if (id != 0 && id != ShadowCell::kAgreed) ++records_[id].users;
    Drop(std::exchange(slot, id));
  }
  // Makes it the last of the two. Returns whether the one that was the last is kept.
  bool Push(std::array<RecordId, 2>& slots, RecordId id);

  uint64_t bytes_held() const { return cell_bytes_ + records_.size() * sizeof(AccessRecord); }

 private:
  struct Page {
    int shift = 4;                // A cell's bytes, as a power of two.
    std::vector<RecordId> alone;  // It has one of these two.
    std::vector<ShadowCell> cells;
    std::vector<uint8_t> before;
  };

  // With cells whose size `bounds` is a multiple of.
  Page& PageAt(uint64_t number, uint64_t bounds) {
    Page& page = last_page_ != nullptr && number == last_number_ ? *last_page_ : Find(number, bounds);
    while (std::countr_zero(bounds) < page.shift) Halve(page);
    return page;
  }
  Page& Find(uint64_t number, uint64_t bounds);
  void Widen(Page& page);
  void Free(RecordId id);
  void Halve(Page& page);

  bool keeps_old_bytes_;
  absl::flat_hash_map<uint64_t, std::unique_ptr<Page>> pages_;
  Page* last_page_ = nullptr;
  uint64_t last_number_ = 0;
  uint64_t cell_bytes_ = 0;
  std::deque<AccessRecord> records_;
  std::vector<RecordId> spare_;
};

}  // namespace wavecnt::inline emulator
