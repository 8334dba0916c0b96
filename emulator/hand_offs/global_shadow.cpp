#include "emulator/hand_offs/global_shadow.h"

namespace wavecnt::inline emulator {

GlobalShadow::Page& GlobalShadow::Find(uint64_t number) {
  std::unique_ptr<Page>& page = pages_[number];
  if (page == nullptr) {
    page = std::make_unique<Page>();
    page->cells.resize(kPageBytes >> page->shift);
    if (keeps_old_bytes_) page->before.resize(2 * kPageBytes);
    cell_count_ += page->cells.size();
  }
  last_number_ = number;
  return *(last_page_ = page.get());
}

void GlobalShadow::Halve(Page& page) {
  std::vector<ShadowCell> halves(2 * page.cells.size());
  for (size_t index = 0; index < page.cells.size(); ++index) {
    const ShadowCell& cell = page.cells[index];
    halves[2 * index] = cell;
    Set(halves[2 * index + 1].start, cell.start);
    for (size_t slot = 0; slot < cell.writes.size(); ++slot) {
      Set(halves[2 * index + 1].writes[slot], cell.writes[slot]);
      Set(halves[2 * index + 1].reads[slot], cell.reads[slot]);
    }
  }
  cell_count_ += page.cells.size();
  page.cells = std::move(halves);
  --page.shift;
}

RecordId GlobalShadow::Add(const GlobalStamp& stamp) {
  if (spare_.empty()) {
    spare_.push_back(static_cast<RecordId>(records_.size()));
    records_.emplace_back();
  }
  const RecordId id = spare_.back();
  spare_.pop_back();
  records_[id].stamp = stamp;
  records_[id].users = 1;
  return id;
}

void GlobalShadow::Drop(RecordId id) {
  if (id == 0 || id == ShadowCell::kAgreed || --records_[id].users > 0) return;
  records_[id] = {};
  spare_.push_back(id);
}

bool GlobalShadow::Push(std::array<RecordId, 2>& slots, RecordId id) {
  if (slots[0] == id) return false;
  const GlobalStamp& stamp = records_[id].stamp;
  const auto remoteness = [&](RecordId other) {
    if (other == 0 || other == ShadowCell::kAgreed) return 0;
    const GlobalStamp& theirs = records_[other].stamp;
    return theirs.workgroup != stamp.workgroup ? 2 : theirs.wave != stamp.wave ? 1 : 0;
  };
  const bool is_kept = slots[0] != 0 && remoteness(slots[0]) >= remoteness(slots[1]);
  if (is_kept) std::swap(slots[0], slots[1]);
  Set(slots[0], id);
  return is_kept;
}

void GlobalShadow::Forget() { *this = GlobalShadow(keeps_old_bytes_); }

}  // namespace wavecnt::inline emulator
