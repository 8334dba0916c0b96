#include "emulator/waves/global_access.h"

#include <fmt/core.h>

#include "emulator/each_lane.h"
#include "emulator/limits.h"

namespace wavecnt::inline emulator {

GlobalRaces* GlobalAccess::BeginWatch() {
  std::optional<GlobalRaces>& races = workgroup_.global_races;
  return races && races->Begin(wave_.number, step_, where_, bytes_) ? &*races : nullptr;
}

bool GlobalAccess::Read(size_t lane, uint8_t* into) {
  const auto size = static_cast<size_t>(where_.BytesOf(static_cast<int>(lane), bytes_));
  if (const uint8_t* found = workgroup_.view.Find(where_.address[lane], size, false)) {
    std::memcpy(into, found, size);
    return true;
  }
  if (workgroup_.view.memory().RegionAt(where_.address[lane]) == nullptr) {
    std::memset(into, 0, size);
    return size == 0;
  }
  bool is_inside = true;
  for (size_t byte = 0; byte < size; ++byte) {
    const uint8_t* found = workgroup_.view.Find(where_.address[lane] + byte, 1, false);
    into[byte] = found == nullptr ? 0 : *found;
    is_inside = is_inside && found != nullptr;
  }
  return is_inside;
}

bool GlobalAccess::Write(size_t lane, const uint8_t* from) {
  const auto size = static_cast<size_t>(where_.BytesOf(static_cast<int>(lane), bytes_));
  if (uint8_t* found = workgroup_.view.Find(where_.address[lane], size, true)) {
    std::memcpy(found, from, size);
    return true;
  }
  bool is_inside = true;
  for (size_t byte = 0; byte < size; ++byte) {
    uint8_t* found = workgroup_.view.Find(where_.address[lane] + byte, 1, true);
    if (found != nullptr) *found = from[byte];
    is_inside = is_inside && found != nullptr;
  }
  return is_inside;
}

void GlobalAccess::Load(Payload& payload, PayloadTwins& twins) {
  const LaneSet regular = where_.global & ~where_.cut;
  LaneSet irregular = where_.global & where_.cut;
  ForEachLane(where_.cut, [&](size_t lane) { std::memset(payload.Of(lane), 0, static_cast<size_t>(bytes_)); });
  WithSize(bytes_, [&](auto size) {
    GlobalView::Reach reach = workgroup_.view.ReachAround(FirstAddress(regular));
    ForEachLane(regular, [&](size_t lane) {
      const uint8_t* found = reach.Find(where_.address[lane], size, false);
      if (found == nullptr) {
        reach = workgroup_.view.ReachToRead(where_.address[lane]);
        found = reach.Find(where_.address[lane], size, false);
      }
      if (found != nullptr) std::memcpy(payload.Of(lane), found, size);
      if (found == nullptr) irregular |= LaneBit(lane);
    });
  });
  ForEachLane(irregular, [&](size_t lane) {
    if (Read(lane, payload.Of(lane))) return;
    if (step_.memory->is_scalar()) return DoubtOverrun(payload, twins);
    ReportOutside(lane);
  });
  if (GlobalRaces* races = BeginWatch()) races->Load(payload, twins);
}

// Compilers widen a scalar load past the end of the arguments or of an array, and drop the rest.
void GlobalAccess::DoubtOverrun(const Payload& payload, PayloadTwins& twins) {
  constexpr uint64_t kSpareArgumentBytes = 4096;
  const uint64_t address = where_.address[0];
  const GlobalMemory::Region* region = workgroup_.view.memory().RegionAt(address);
  const auto offset = static_cast<uint64_t>(GlobalMemory::OffsetOf(address));
  const bool is_in_arguments = region == workgroup_.view.memory().RegionAt(LaunchSetup::kArgumentsAddress);
  if (region == nullptr || offset >= region->bytes.size() + (is_in_arguments ? kSpareArgumentBytes : 0))
    return ReportOutside(0);
  if (!workgroup_.follows_doubts) return;
  const DoubtId doubt =
      workgroup_.faults.Doubt(Rule::kOutOfBounds, step_.at, 0, [logged = DescribeOutside(0)] { return logged; });
  const size_t inside = region->bytes.size() - std::min<size_t>(offset, region->bytes.size());
  twins.Blur(payload, 0, inside, static_cast<size_t>(where_.BytesOf(0, bytes_)) - inside, doubt, workgroup_.faults);
}

void GlobalAccess::KeepOldBytes() const {
  if (StoreJournal* journal = workgroup_.journal)
    ForEachLane(where_.global, [&](size_t lane) { journal->Keep(where_.address[lane], bytes_); });
}

void GlobalAccess::Store(const Payload& payload) {
  KeepOldBytes();
  if (GlobalRaces* races = BeginWatch()) races->Store(payload);
  const LaneSet regular = where_.global & ~where_.cut;
  LaneSet irregular = where_.global & where_.cut;
  WithSize(bytes_, [&](auto size) {
    ForEachLane(regular, [&, reach = workgroup_.view.ReachAround(FirstAddress(regular))](size_t lane) {
      uint8_t* found = reach.Find(where_.address[lane], size, true);
      if (found == nullptr) found = workgroup_.view.Find(where_.address[lane], size, true);
      if (found != nullptr) std::memcpy(found, payload.Of(lane), size);
      if (found == nullptr) irregular |= LaneBit(lane);
    });
  });
  ForEachLane(irregular, [&](size_t lane) {
    if (!Write(lane, payload.Of(lane))) ReportOutside(lane);
  });
}

void GlobalAccess::Update(Payload& payload, PayloadTwins& twins) {
  KeepOldBytes();
  GlobalRaces* races = BeginWatch();
  ForEachLane(where_.cut, [&](size_t lane) { std::memset(payload.Of(lane), 0, static_cast<size_t>(bytes_)); });
  ForEachLane(where_.global, [&](size_t lane) {
    std::array<uint8_t, sizeof(uint64_t)> word = {};
    Read(lane, word.data());
    if (races != nullptr) races->BeginUpdate(lane, word.data());
    ApplyAtomicAt(*step_.memory, word.data(), payload.Of(lane));
    if (races != nullptr) races->EndUpdate(lane, word.data());
    if (!Write(lane, word.data())) ReportOutside(lane);
  });
  if (races != nullptr) races->Finish(payload, twins);
}

void GlobalAccess::ReportOutside(size_t lane) {
  const GlobalMemory::Region* region = workgroup_.view.memory().RegionAt(where_.address[lane]);
  if (region != nullptr && region->made_up_argument) {
    workgroup_.faults.Stop(
        Rule::kUnchecked, step_.at,
        {.message = fmt::format("the run needs more than {} MiB of made-up memory", RunLimits::kMadeUpBytes >> 20)});
  }
  workgroup_.faults.Report(Rule::kOutOfBounds, step_.at, [&] { return DescribeOutside(lane); });
}

LoggedFault GlobalAccess::DescribeOutside(size_t lane) const {
  const uint64_t address = where_.address[lane];
  const GlobalMemory::Region* region = workgroup_.view.memory().RegionAt(address);
  const std::string who = NameOfAccessor(*step_.memory, lane, wave_.number);
  const std::string access = fmt::format("{} {} {} byte{}", who, step_.op.Has(Trait::kLoad) ? "reads" : "writes",
                                         bytes_, bytes_ == 1 ? "" : "s");
  if (region != nullptr) {
    return {{.message = fmt::format("{} at offset {} of {}, whose size is {}", access, GlobalMemory::OffsetOf(address),
                                    workgroup_.setup.NameOfRegionAt(address), region->bytes.size())}};
  }
  if (const std::optional<std::string> symbol = workgroup_.setup.image.MissingSymbolAt(address))
    return {{.message = fmt::format("{} of '{}', which this file does not define", access, *symbol)}};
  // One null pointer is one mistake, however many instructions use it.
  const bool is_null = address <= UINT32_MAX;
  return {{.message = fmt::format("{} at {:#x}, which is in no buffer{}", access, address,
                                  is_null ? "; a pointer that was given no buffer is null" : "")},
          is_null ? 1U + (step_.op.Has(Trait::kLoad) ? 1 : 0) : 0};
}

}  // namespace wavecnt::inline emulator
