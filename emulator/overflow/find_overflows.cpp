#include "emulator/overflow/find_overflows.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

#include "emulator/limits.h"
#include "emulator/overflow/wave_probe.h"

namespace wavecnt::inline emulator {
namespace {

// What is made up for one search.
struct ProbeWorld {
  uint32_t data_word = 0;
  uint32_t pointer_low = 0;  // The lower word of every pointer.
  uint64_t work = 0;         // In instructions.
};

// Large allocations are aligned to this much, so a smaller offset from one needs no carry.
constexpr uint32_t kAllocationBytes = 2 << 20;
// Where no access reaches this far, the rest of the grid is not worth a look.
constexpr int64_t kSuspectReach = 1 << 24;

KernelLaunch LaunchInWorld(const OverflowRequest& request, const ProbeWorld& world) {
  // Between the emulator's own regions and the 48 bits of a buffer's base.
  constexpr uint64_t kFirstPlace = 32;
  constexpr uint64_t kPlaces = 192;
  KernelLaunch launch = request.launch;
  launch.sample = {{0, 0, 0}};
  for (size_t index = 0; index < request.pointers.size(); ++index) {
    const uint64_t address = (kFirstPlace + index % kPlaces) << WaveProbe::kPointerBits | world.pointer_low;
    const uint32_t offset = request.pointers[index];
    PutArgument(offset, sizeof(address), address, launch.arguments);
    launch.positive_words.insert(offset);
  }
  return launch;
}

class GridSearch {
 public:
  GridSearch(LoadedProgram& loaded, const Function& kernel, const OverflowRequest& request, const ProbeWorld& world)
      : work_(world.work),
        launch_(LaunchInWorld(request, world)),
        setup_(loaded, kernel, launch_),
        probe_(setup_, request.missing_words, world.data_word) {}

  const WaveProbe& probe() const { return probe_; }

  // The workgroups whose accesses reach furthest, with the furthest first.
  std::vector<GridPoint> Leaders() const {
    constexpr size_t kMostLeaders = 6;
    std::multimap<int64_t, GridPoint, std::greater<>> by_reach;
    for (const auto& [access, record] : records_) by_reach.emplace(record.reach, record.place);
    std::vector<GridPoint> leaders;
    for (const auto& [reach, place] : by_reach) {
      if (leaders.size() < kMostLeaders && std::ranges::count(leaders, place) == 0) leaders.push_back(place);
    }
    return leaders;
  }

  int64_t FurthestReach() const {
    int64_t furthest = 0;
    for (const auto& [access, record] : records_) furthest = std::max(furthest, record.reach);
    return furthest;
  }

  void VisitWhole(const std::vector<GridPoint>& places, double share) {
    for (size_t wave = setup_.waves(); wave-- > 0;) {
      for (const GridPoint& place : places) Visit(place, wave, share);
    }
  }

  // Each stage may go on until its share of the work has been done.
  void Search() {
    constexpr uint64_t kFirstScattered = 16;
    const std::vector<GridPoint> corners = Corners();
    for (const size_t wave : {setup_.waves() - 1, size_t{0}}) {
      for (const GridPoint& place : corners) Visit(place, wave, 0.4);
    }
    Scatter(0, kFirstScattered, 0.45);
    Climb(0.65);
    VisitWhole(WithSuccessors(Leaders()), 0.75);
    VisitWhole(corners, 0.8);
    if (FurthestReach() < kSuspectReach) return;
    Scatter(kFirstScattered, UINT64_MAX, 0.9);
    Climb(0.97);
    VisitWhole(WithSuccessors(Leaders()), 1);
  }

 private:
  struct Record {
    int64_t reach = -1;
    GridPoint place = {};
  };

  bool IsSpent(double share) const {
    // One look at a few more workgroups finds a kernel's other overflows, and more would only take time.
    constexpr size_t kVisitsAfterFinding = 16;
    return static_cast<double>(probe_.work()) >= share * static_cast<double>(work_) ||
           visits_since_finding_ > kVisitsAfterFinding;
  }

  void Visit(const GridPoint& place, size_t wave, double share) {
    if (IsSpent(share) || !visited_.emplace(place, wave).second) return;
    launch_.sample[0] = place;
    probe_.Run(0, wave, RunLimits::kProbedWaveInstructions);
    if (!probe_.overflows().empty()) ++visits_since_finding_;
    for (const auto& [access, reach] : probe_.reaches()) {
      if (Record& record = records_[access]; reach > record.reach) record = {reach, place};
    }
  }

  // The last wave reaches furthest, unless a bound has left it idle.
  void VisitEnds(const GridPoint& place, double share) {
    const size_t visits = visited_.size();
    Visit(place, setup_.waves() - 1, share);
    if (visited_.size() > visits && probe_.reaches().empty()) Visit(place, 0, share);
  }

  // The end of a tensor may lie in the first wave of the workgroup after a leader.
  std::vector<GridPoint> WithSuccessors(std::vector<GridPoint> places) const {
    for (size_t index = 0, count = places.size(); index < count; ++index) {
      GridPoint next = places[index];
      if (++next[0] < launch_.grid[0]) places.push_back(next);
    }
    return places;
  }

  std::vector<GridPoint> Corners() const {
    std::set<GridPoint, std::greater<>> corners;
    for (unsigned corner = 0; corner < 8; ++corner) {
      GridPoint place = {};
      for (size_t side = 0; side < place.size(); ++side) place[side] = (corner >> side & 1) * (launch_.grid[side] - 1);
      corners.insert(place);
    }
    return {corners.begin(), corners.end()};
  }

  // By steps of about 0.618 of the grid, which spread evenly and meet every workgroup once.
  void Scatter(uint64_t first, uint64_t end, double share) {
    const GridPoint& grid = launch_.grid;
    const auto count = static_cast<uint64_t>(std::min(0x1p62, static_cast<double>(grid[0]) * grid[1] * grid[2]));
    auto stride = static_cast<uint64_t>(0.6180339887 * static_cast<double>(count));
    while (std::gcd(stride, count) != 1) ++stride;
    uint64_t number = 0;
    for (uint64_t index = 0; index < std::min(end, count) && !IsSpent(share); ++index) {
      number = (number + stride) % count;
      if (index >= first) VisitEnds(PlaceInGrid(grid, number), share);
    }
  }

  // Steps that halve find the edge of a bound, as a binary search does, and the top of a tooth of a swizzle.
  void ClimbFrom(uint32_t access, double share) {
    for (size_t side = 0; side < launch_.grid.size(); ++side) {
      for (uint32_t step = std::bit_floor(launch_.grid[side] - 1); step > 0; step /= 2) {
        const GridPoint from = records_.at(access).place;
        for (const int64_t place : {int64_t{from[side]} + step, int64_t{from[side]} - step}) {
          GridPoint neighbour = from;
          neighbour[side] = static_cast<uint32_t>(place);
          if (place >= 0 && place < launch_.grid[side]) VisitEnds(neighbour, share);
        }
      }
    }
  }

  void Climb(double share) {
    for (size_t visits = 0; std::exchange(visits, visited_.size()) != visited_.size();) {
      for (const GridPoint& leader : Leaders()) {
        const auto led = std::ranges::find(records_, leader, [](const auto& entry) { return entry.second.place; });
        if (led != records_.end()) ClimbFrom(led->first, share);
      }
    }
  }

  uint64_t work_;
  KernelLaunch launch_;
  LaunchSetup setup_;
  WaveProbe probe_;
  std::set<std::pair<GridPoint, size_t>> visited_;
  std::map<uint32_t, Record> records_;  // By access.
  size_t visits_since_finding_ = 0;
};

std::string DataInWords(uint32_t word) { return fmt::format("data in which every word is {}", word); }

// An overflow behind a branch on data is sure only if other data leads to it too.
void TryOtherData(LoadedProgram& loaded, const Function& kernel, const OverflowRequest& request,
                  std::map<uint32_t, FoundOverflow>& found) {
  GridSearch search(loaded, kernel, request, {.data_word = 1, .work = RunLimits::kOverflowSearchInstructions / 2});
  std::vector<GridPoint> suspects;
  suspects.reserve(found.size());
  for (const auto& [at, overflow] : found) suspects.push_back(overflow.fault.workgroup);
  search.VisitWhole(suspects, 0.5);
  search.Search();
  for (const auto& [at, overflow] : search.probe().overflows()) {
    const auto [known, is_new] = found.try_emplace(at, FoundOverflow{overflow.fault, overflow.follows_missing});
    known->second.made_up = is_new && overflow.follows_data ? DataInWords(1) : "";
  }
}

}  // namespace

OverflowOutcome SearchForOverflows(const Program& program, const Function& kernel, const OverflowRequest& request) {
  if (std::ranges::count(request.launch.grid, 0) > 0) return {};
  LoadedProgram loaded(program);
  GridSearch search(loaded, kernel, request, {.work = RunLimits::kOverflowSearchInstructions});
  search.Search();
  std::map<uint32_t, FoundOverflow> found;
  for (const auto& [at, overflow] : search.probe().overflows())
    found[at] = {overflow.fault, overflow.follows_missing, overflow.follows_data ? DataInWords(0) : ""};
  if (search.probe().has_followed_data()) TryOtherData(loaded, kernel, request, found);

  // A sum into a pointer's lower word alone is wrong wherever the buffer lies across a multiple of 4 GiB.
  if (found.empty() && search.FurthestReach() >= kAllocationBytes) {
    GridSearch across(loaded, kernel, request,
                      {.pointer_low = 0 - kAllocationBytes, .work = RunLimits::kOverflowSearchInstructions / 8});
    across.VisitWhole(search.Leaders(), 0.25);
    for (const auto& [at, overflow] : across.probe().overflows())
      found[at] = {overflow.fault, overflow.follows_missing, "a buffer that starts 2 MiB below a multiple of 4 GiB"};
  }
  OverflowOutcome outcome = {.overflows = {}, .unfinished_at = search.probe().unfinished_at()};
  for (auto& [at, overflow] : found) outcome.overflows.push_back(std::move(overflow));
  return outcome;
}

}  // namespace wavecnt::inline emulator
