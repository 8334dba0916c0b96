#include "sim/sharing.h"

#include <algorithm>
#include <numeric>

#include "models/fences.h"

namespace wavecnt::inline sim {
namespace {

constexpr uint64_t kTracedTrips = 3;
constexpr int64_t kLongestWave = 20'000;
constexpr int64_t kMostWork = 3'000'000;  // Instructions and lines.
constexpr int64_t kWorkForMoreRounds = 500'000;
constexpr int64_t kMostWorkOnStores = 1'000'000;
constexpr int64_t kMostSharingRounds = 33;
// On data no loop can be cut short, so a wave needs longer to show its lines.
constexpr int64_t kWorkFactorOnData = 4;
constexpr int64_t kShortestWaveOnData = 1000;
// Once so many lines are held, one in several stands for the rest.
constexpr size_t kMostLinesOnData = 1 << 18;
constexpr uint64_t kLinesForEachSampled = 16;

// Of the lines that were new to a unit.
struct Tally {
  double lines = 0;
  double group_lines = 0;  // Those that were new to a workgroup.
  double new_to_die = 0;   // In this round, as is the next.
  double new_to_device = 0;
  double earlier_in_die = 0;  // Of each of those three, the lines that the round before had.
  double earlier_in_device = 0;
  double die_misses_earlier_in_die = 0;
  double device_misses_earlier = 0;
  double first_in_die = 0;  // In the whole launch, as is the next.
  double first_in_device = 0;
  double handed_over = 0;  // Written out by another workgroup of the round, so neither earlier nor new to the device.
};

struct Holders {
  int64_t round = 0;          // The latest that had the line.
  uint32_t dies = 0;          // A bit for each, in that round,
  uint32_t earlier_dies = 0;  // ... and in the one before.
  uint32_t all_dies = 0;      // In any round.
  int64_t last_unit = -1;
  int64_t last_workgroup = -1;
};

class SharingFinder {
 public:
  SharingFinder(const PathContext& context, const Timing& timing, const DealtGrid& grid)
      : inputs_(context.inputs),
        assumptions_(context.program),
        context_(context.With(inputs_, assumptions_)),
        timing_(timing),
        grid_(grid) {
    inputs_.most_trips = kTracedTrips;
  }

  // A unit's workgroups are run together, so that one mark says whether it has had a line.
  void Run(const std::vector<uint32_t>& waves) {
    const int64_t factor = inputs_.data.is_given() ? kWorkFactorOnData : 1;
    if (inputs_.data.is_given() && !waves.empty()) {
      const int64_t in_two_rounds = std::min(2 * grid_.per_round(), grid_.workgroups()) * std::ssize(waves);
      longest_wave_ = std::clamp(factor * kMostWork / in_two_rounds, kShortestWaveOnData, kLongestWave);
      inputs_.wanted_instructions = static_cast<uint64_t>(longest_wave_);
    }
    for (int64_t round = 0; round < kMostSharingRounds && (round < 2 || work_ < factor * kWorkForMoreRounds); ++round) {
      const int64_t first = round * grid_.per_round();
      const int64_t end = std::min(first + grid_.per_round(), grid_.workgroups());
      FindWriters(first, end, waves);
      for (int64_t unit = 0; unit < grid_.units && work_ < factor * kMostWork; ++unit) {
        for (int64_t number = first + unit; number < end; number += grid_.units) {
          for (const uint32_t wave : waves) RunWave(number, wave, round);
        }
      }
    }
  }

  Sharing Finish(const absl::flat_hash_map<uint32_t, double>& lines) {
    for (const auto& [at, rounds] : repeats_) {
      std::array<Tally, 2>& own = tallies_[at];
      if (own[0].lines + own[1].lines == 0) own = rounds;
    }
    Tally all;
    double die_lines = 0;  // In a round, for each workgroup.
    double device_lines = 0;
    for (const auto& [at, rounds] : tallies_) {
      all.lines += rounds[0].lines;
      all.new_to_die += rounds[0].new_to_die;
      const double scale = lines.contains(at) ? lines.at(at) / std::max(rounds[0].group_lines, 1.0) : 0;
      die_lines += scale * rounds[0].new_to_die;
      device_lines += scale * rounds[0].new_to_device;
    }
    // A cache keeps a round's lines for the next only if they all fit.
    const auto bytes = static_cast<double>(timing_.line_bytes * grid_.resident);
    const bool l2_keeps = die_lines * bytes < static_cast<double>(timing_.l2_bytes);
    const bool mall_keeps = device_lines * bytes < static_cast<double>(timing_.mall_bytes);
    Sharing sharing = {{}, all.lines / std::max(all.new_to_die, 1.0)};
    for (const auto& [at, rounds] : tallies_) {
      if (rounds[0].lines + rounds[1].lines == 0) continue;
      const bool has_both = rounds[0].lines > 0 && rounds[1].lines > 0;
      const Tally& first = rounds[rounds[0].lines > 0 ? 0 : 1];
      sharing.supplies[at] = {SupplyOf(first, false, false),
                              SupplyOf(has_both ? rounds[1] : first, l2_keeps, mall_keeps)};
    }
    return sharing;
  }

  // The rounds that were not run bring in new lines as the later ones that were did.
  double LaunchLines(const Work& work, double Tally::* first_touches) const {
    const auto workgroups = static_cast<double>(grid_.workgroups());
    const double in_first_round = std::min(workgroups, static_cast<double>(grid_.per_round()));
    double total = work.other_lines * workgroups;
    for (const auto& [at, lines] : work.lines) {
      const auto found = tallies_.find(at);
      const auto share = [&](size_t round, double otherwise) {
        if (found == tallies_.end() || found->second[round].group_lines == 0) return otherwise;
        return found->second[round].*first_touches / found->second[round].group_lines;
      };
      const double at_first = share(0, 1);
      total += lines * (at_first * in_first_round + share(1, at_first) * (workgroups - in_first_round));
    }
    return total;
  }

 private:
  static LineSupply SupplyOf(const Tally& tally, bool l2_keeps, bool mall_keeps) {
    const double in_l2 = l2_keeps ? tally.earlier_in_die : 0;
    const double in_mall = (mall_keeps ? tally.earlier_in_device - in_l2 : 0) + tally.handed_over;
    const double past_l2 = (tally.new_to_die - (l2_keeps ? tally.die_misses_earlier_in_die : 0)) / tally.lines;
    const double from_dram = (tally.new_to_device - (mall_keeps ? tally.device_misses_earlier : 0)) / tally.lines;
    return {past_l2, std::min(past_l2, from_dram), in_l2 / tally.lines, in_mall / tally.lines};
  }

  // Visits those of the wave's vector accesses of one kind whose lines are known.
  template <typename Visit>
  void ForEachAccess(int64_t number, uint32_t wave, Trait kind, const Visit& visit) {
    const std::unique_ptr<Path> path =
        StartPath(context_, {.slot = static_cast<uint32_t>(number), .number = wave, .workgroup = grid_.At(number)});
    for (const int64_t limit = work_ + longest_wave_; work_ < limit; ++work_) {
      const uint32_t at = path->Next();
      if (at == kNowhere) return;
      const Operation& op = context_.program.op(at);
      if (!op.IsVmem() || !op.Has(kind)) continue;
      const Access& access = path->access();
      if (access.pattern == nullptr || !access.is_placed || access.pattern->lines.empty()) continue;
      visit(at, access);
      work_ += std::ssize(access.pattern->lines) / 4;
    }
  }

  // What is written through L2, or written back from it, lands in the MALL.
  void FindWriters(int64_t first, int64_t end, const std::vector<uint32_t>& waves) {
    const Program& program = context_.program;
    const auto writes_through = [&](const Operation& op) {
      return op.IsVmem() && op.Has(Trait::kStore) && !LeavesDirtyLines(program.target, op);
    };
    const bool writes_back = program.HasOperation(context_.function, [&](const Operation& op) {
      return op.Has(Trait::kWriteback) && IsFenceOfL2(program.target, op);
    });
    if (timing_.mall_latency == 0 || !(writes_back || program.HasOperation(context_.function, writes_through))) return;
    writers_.clear();
    // This has a budget of its own, so that the loads are followed as far as in any other kernel.
    const int64_t work_on_loads = std::exchange(work_, work_on_stores_);
    for (int64_t number = first; number < end && work_ < kMostWorkOnStores; ++number) {
      const auto note = [&](uint32_t at, const Access& access) {
        if (!writes_back && !writes_through(program.op(at))) return;
        for (const TouchedLine line : access.pattern->lines) writers_.try_emplace(access.LineOf(line), number);
      };
      for (const uint32_t wave : waves) ForEachAccess(number, wave, Trait::kStore, note);
    }
    work_on_stores_ = std::exchange(work_, work_on_loads);
  }

  bool IsHandedOver(uint64_t line, int64_t reader) const {
    const auto writer = writers_.find(line);
    return writer != writers_.end() && writer->second != reader;
  }

  void RunWave(int64_t number, uint32_t wave, int64_t round) {
    is_sampling_ = inputs_.data.is_given() && holders_.size() > kMostLinesOnData;
    ForEachAccess(number, wave, Trait::kLoad, [&](uint32_t at, const Access& access) {
      const auto count = [&](uint64_t salt, Tally& tally) {
        for (const TouchedLine touched : access.pattern->lines) {
          const uint64_t line = access.LineOf(touched);
          if (is_sampling_ && Mix(line) % kLinesForEachSampled != 0) continue;
          Count(holders_[line + salt], number, round, IsHandedOver(line, number), tally);
        }
      };
      Tally& tally = tallies_[at][round == 0 ? 0 : 1];
      count(0, tally);
      // A load that steps along a line may come to no new one in the few trips that are run.
      if (tally.lines == 0) count(Mix(at + 1), repeats_[at][round == 0 ? 0 : 1]);
    });
  }

  void Count(Holders& holders, int64_t workgroup, int64_t round, bool is_handed_over, Tally& tally) const {
    if (holders.round != round) holders = {round, 0, holders.round == round - 1 ? holders.dies : 0, holders.all_dies};
    if (std::exchange(holders.last_workgroup, workgroup) == workgroup) return;
    const double weight = is_sampling_ ? kLinesForEachSampled : 1;
    tally.group_lines += weight;
    const int64_t unit = workgroup % grid_.units;
    if (std::exchange(holders.last_unit, unit) == unit) return;
    const uint32_t die = 1U << unit % grid_.dies;
    const uint32_t earlier = is_handed_over ? 0 : holders.earlier_dies;
    const auto add = [&](double& sum, bool counts) { sum += counts ? weight : 0; };
    tally.lines += weight;
    add(tally.new_to_die, (holders.dies & die) == 0);
    add(tally.new_to_device, holders.dies == 0 && !is_handed_over);
    add(tally.handed_over, is_handed_over);
    add(tally.earlier_in_die, (earlier & die) != 0);
    add(tally.earlier_in_device, earlier != 0);
    add(tally.die_misses_earlier_in_die, (earlier & die & ~holders.dies) != 0);
    add(tally.device_misses_earlier, earlier != 0 && holders.dies == 0);
    add(tally.first_in_die, (holders.all_dies & die) == 0);
    add(tally.first_in_device, holders.all_dies == 0);
    holders.dies |= die;
    holders.all_dies |= die;
  }

  Inputs inputs_;
  Assumptions assumptions_;
  PathContext context_;
  const Timing& timing_;
  const DealtGrid& grid_;
  absl::flat_hash_map<uint64_t, Holders> holders_;
  absl::flat_hash_map<uint32_t, std::array<Tally, 2>> tallies_;  // Of the first round, and of the later ones.
  absl::flat_hash_map<uint32_t, std::array<Tally, 2>> repeats_;  // As if each instruction had lines of its own.
  absl::flat_hash_map<uint64_t, int64_t> writers_;  // By line, the first workgroup of this round to write it out.
  int64_t longest_wave_ = kLongestWave;
  bool is_sampling_ = false;
  int64_t work_ = 0;
  int64_t work_on_stores_ = 0;
};

}  // namespace

Sharing FindSharing(const PathContext& context, const Timing& timing, const DealtGrid& grid, const Work& work) {
  SharingFinder finder(context, timing, grid);
  // On data all waves are run anyway, and each gathers from places of its own.
  std::vector<uint32_t> every_wave(context.runner->dispatch().waves());
  std::iota(every_wave.begin(), every_wave.end(), 0);
  finder.Run(context.inputs.data.is_given() ? every_wave : work.loaders);
  Sharing sharing = finder.Finish(work.lines);
  sharing.launch_lines = finder.LaunchLines(work, &Tally::first_in_device);
  sharing.die_lines = finder.LaunchLines(work, &Tally::first_in_die);
  return sharing;
}

}  // namespace wavecnt::inline sim
