#include "emulator/hand_offs/global_shadow.h"

namespace wavecnt::inline emulator {

GlobalShadow::Page& GlobalShadow::Find(uint64_t number, uint64_t bounds) {
  std::unique_ptr<Page>& page = pages_[number];
  if (page == nullptr) {
    page = std::make_unique<Page>();
    page->shift = std::min(page->shift, std::countr_zero(bounds));
    page->alone.resize(kPageBytes >> page->shift);
    if (keeps_old_bytes_) page->before.resize(2 * kPageBytes);
    cell_bytes_ += page->alone.size() * sizeof(RecordId);
  }
  last_number_ = number;
  return *(last_page_ = page.get());
}

void GlobalShadow::Widen(Page& page) {
  page.cells.resize(page.alone.size());
  for (size_t index = 0; index < page.cells.size(); ++index) {
    const RecordId id = page.alone[index];
    ShadowCell& cell = page.cells[index];
    if (id != 0) (records_[id].stamp.op().Has(Trait::kLoad) ? cell.reads : cell.writes).front() = id;
  }
  cell_bytes_ += page.cells.size() * (sizeof(ShadowCell) - sizeof(RecordId));
  page.alone = std::vector<RecordId>();
}

void GlobalShadow::Halve(Page& page) {
  std::vector<RecordId> alone(2 * page.alone.size());
  for (size_t index = 0; index < page.alone.size(); ++index)
    Set(alone[2 * index + 1], alone[2 * index] = page.alone[index]);
  std::vector<ShadowCell> cells(2 * page.cells.size());
  for (size_t index = 0; index < page.cells.size(); ++index) {
    const ShadowCell& cell = cells[2 * index] = page.cells[index];
    ShadowCell& copy = cells[2 * index + 1];
    Set(copy.start, cell.start);
    for (size_t slot = 0; slot < cell.writes.size(); ++slot) {
      Set(copy.writes[slot], cell.writes[slot]);
      Set(copy.reads[slot], cell.reads[slot]);
    }
  }
  cell_bytes_ += page.alone.size() * sizeof(RecordId) + page.cells.size() * sizeof(ShadowCell);
  page.alone = std::move(alone);
  page.cells = std::move(cells);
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

void GlobalShadow::Free(RecordId id) {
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

}  // namespace wavecnt::inline emulator
