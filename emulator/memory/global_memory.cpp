#include "emulator/memory/global_memory.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "emulator/limits.h"

namespace wavecnt::inline emulator {

uint64_t GlobalMemory::Add(Region region) {
  regions_.push_back(std::move(region));
  return AddressOfRegion(regions_.size() - 1);
}

std::vector<uint64_t> GlobalMemory::Add(std::span<const BoundBuffer> buffers) {
  const auto start = [&](size_t index) { return reinterpret_cast<uintptr_t>(buffers[index].bytes.data()); };
  std::vector<size_t> by_start(buffers.size());
  std::iota(by_start.begin(), by_start.end(), 0);
  std::ranges::stable_sort(by_start, {}, start);
  // Each buffer gets the first that it overlaps, directly or by way of others.
  std::vector<size_t> firsts(buffers.size());
  std::vector<uintptr_t> ends(buffers.size());
  std::optional<size_t> first;
  for (const size_t index : by_start) {
    if (!first || start(index) >= ends[*first]) first = index;
    firsts[index] = *first;
    ends[*first] = std::max(ends[*first], start(index) + buffers[index].bytes.size());
  }
  // In the order of the arguments, so that no address depends on the host's.
  std::vector<uint64_t> addresses(buffers.size());
  std::map<size_t, uint64_t> bases;
  for (size_t index = 0; index < buffers.size(); ++index) {
    const size_t own = firsts[index];
    const auto [base, is_new] = bases.try_emplace(own);
    if (is_new) base->second = Add({buffers[own].name, {buffers[own].bytes.data(), ends[own] - start(own)}});
    addresses[index] = base->second + (start(index) - start(own));
  }
  return addresses;
}

uint8_t* GlobalMemory::MadeUpBytes(uint64_t address, size_t count, bool is_written) {
  constexpr auto kPageBytes = static_cast<int64_t>(MadeUpMemory::kPageBytes);
  const size_t within = address % MadeUpMemory::kPageBytes;
  if (within + count > MadeUpMemory::kPageBytes) return nullptr;
  const uint64_t start = address - within;
  auto& [recent, page] = recent_pages_[start * 0x9e3779b97f4a7c15 >> 56];
  if (page == nullptr || recent != start) {
    const Region* region = RegionAt(address);
    if (region == nullptr || !region->made_up_argument) return nullptr;
    const MadeUpMemory::Place place = {*region->made_up_argument, OffsetOf(start) / kPageBytes};
    if (pages_.size() >= RunLimits::kMadeUpBytes / kPageBytes && !pages_.contains(place)) return nullptr;
    const auto [found, is_new] = pages_.try_emplace(place);
    if (is_new) made_up_->fill(place, found->second.bytes);
    recent = start;
    page = &found->second;
  }
  for (size_t byte = within; is_written && byte < within + count; ++byte) page->is_written[byte] = true;
  return &page->bytes[within];
}

std::map<MadeUpMemory::Place, MadeUpMemory::Page> GlobalMemory::WrittenPages() const {
  std::map<MadeUpMemory::Place, MadeUpMemory::Page> written;
  for (const auto& page : pages_) {
    if (page.second.is_written.any()) written.insert(page);
  }
  return written;
}

GlobalMemory::Contents GlobalMemory::Save() const {
  Contents contents = {{}, WrittenPages()};
  for (const Region& region : regions_) {
    const std::span<const uint8_t> writable = region.bytes.subspan(region.first_writable);
    contents.regions.emplace_back(writable.begin(), writable.end());
  }
  return contents;
}

// What has not changed is not written, since the caller may have mapped it to be read only.
void GlobalMemory::Restore(const Contents& contents) {
  for (size_t index = 0; index < regions_.size(); ++index) {
    const std::span<uint8_t> writable = regions_[index].bytes.subspan(regions_[index].first_writable);
    if (!std::ranges::equal(contents.regions[index], writable))
      std::ranges::copy(contents.regions[index], writable.begin());
  }
  pages_ = contents.pages;
  recent_pages_ = {};
}

GlobalView::GlobalView(GlobalMemory& memory, bool is_shared) : memory_(memory) {
  for (const GlobalMemory::Region& region : memory.regions()) {
    Window& window = windows_.emplace_back(Window{region.bytes.data(), region.bytes.size(), region.first_writable});
    if (!is_shared) continue;
    // Pages that are never touched then cost nothing.
    window.uses.reset(static_cast<uint8_t*>(std::calloc(window.size / 4 + 1, 1)));
    if (window.uses == nullptr) throw std::bad_alloc();
  }
}

bool GlobalView::HaveMet(std::span<const GlobalView* const> views) {
  constexpr size_t kWordsAtOnce = 4096;
  for (size_t region = 0; views.size() > 1 && region < views.front()->windows_.size(); ++region) {
    const size_t words = views.front()->windows_[region].size / 4 + 1;
    for (size_t first = 0; first < words; first += kWordsAtOnce) {
      const size_t count = std::min(kWordsAtOnce, words - first);
      std::array<uint8_t, kWordsAtOnce> earlier = {};
      uint8_t shared = 0;
      for (const GlobalView* view : views) {
        const uint8_t* uses = view->windows_[region].uses.get() + first;
        for (size_t word = 0; word < count; ++word) {
          shared |= uses[word] != 0 && earlier[word] != 0 ? uses[word] | earlier[word] : 0;
          earlier[word] |= uses[word];
        }
      }
      if ((shared & kWritten) != 0) return true;
    }
  }
  return false;
}

}  // namespace wavecnt::inline emulator
