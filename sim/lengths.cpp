#include "sim/lengths.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <set>

#include "models/semantics.h"
#include "sim/paths/recording.h"

namespace wavecnt::inline sim {
namespace {

constexpr uint64_t kBudget = 8'000'000;  // In instructions.
constexpr int kLeastSamples = 6;
constexpr int kSamplesIfEven = 16;
constexpr int kSamples = 128;
constexpr int kMostRefinements = 128;
constexpr double kUneven = 1.25;
constexpr double kNearlyEven = 1.03;
constexpr double kUnlimited = std::numeric_limits<double>::max();

// The search for rare workgroups has the longer budget once it has shown that an even grid is not so.
constexpr uint64_t kSearchBudget = 1'000'000;
constexpr uint64_t kLongSearchBudget = 3'000'000;
constexpr uint64_t kSearchBudgetOnData = 20'000'000;  // There any workgroup may be the long one.
constexpr uint64_t kCostOfStart = 40;                 // Of a wave, as so many instructions.
constexpr size_t kMostKept = 2048;

// Only a loop or a call lets a path be longer than the code.
double MostLength(const PathContext& paths) {
  double length = 0;
  for (const Block& block : paths.function.blocks) {
    if (paths.loops.Innermost(block.begin) != kNowhere) return kUnlimited;
    length += block.end - block.begin;
  }
  const auto calls = [](const Operation& op) { return op.IsCall() || op.flow == Flow::kIndirectJump; };
  return paths.program.HasOperation(paths.function, calls) ? kUnlimited : length;
}

// The numbers that an id may be tested against: the constants of comparisons, and the arguments.
std::set<int64_t> NamedIds(const PathContext& paths, const std::vector<ArgumentSetting>& arguments) {
  std::set<int64_t> ids;
  for (const Block& block : paths.function.blocks) {
    for (uint32_t at = block.begin; at < block.end; ++at) {
      const Operation& op = paths.program.op(at);
      if (!op.Has(Trait::kCompare) && !IsComparison(op.action.function)) continue;
      for (const std::optional<int64_t>& constant : op.constants) ids.insert(constant.value_or(0));
    }
  }
  for (const ArgumentSetting& argument : arguments)
    ids.insert({static_cast<int64_t>(argument.value), static_cast<int64_t>(argument.value - 1)});
  return ids;
}

// The workgroup that has `id` as its number, and those that have it in y or in z, with 0 for the rest.
std::vector<int64_t> WorkgroupsWithId(const DealtGrid& grid, int64_t id) {
  if (id < 0 || id >= grid.workgroups()) return {};
  std::vector<int64_t> numbers = {id};
  if (id < grid.size[1]) numbers.push_back(grid.NumberOf({0, static_cast<uint32_t>(id), 0}));
  if (id < grid.size[2]) numbers.push_back(grid.NumberOf({0, 0, static_cast<uint32_t>(id)}));
  return numbers;
}

}  // namespace

WorkgroupLengths::WorkgroupLengths(const PathContext& paths, const DealtGrid& grid, const SimulationOptions& options)
    : paths_(paths), grid_(grid), most_instructions_(options.max_instructions) {
  Sample();
  const bool may_differ = paths.function.descriptor && MostLength(paths) / kUneven > least();
  if (may_differ && options.seeks_rare_workgroups && SeekRare(options.arguments)) Sample();
}

void WorkgroupLengths::Sample() {
  Measure(0);
  Measure(grid_.workgroups() - 1);
  // Steps of the golden ratio spread evenly, and fall in with no row length.
  for (int step = 1; step < (is_even_ ? kSamplesIfEven : kSamples) && (step < kLeastSamples || spent_ < kBudget);
       ++step)
    Measure(
        static_cast<int64_t>(std::fmod(step * (std::numbers::phi - 1), 1.0) * static_cast<double>(grid_.workgroups())));
  if (!is_even_) Refine();
}

double WorkgroupLengths::Count(int64_t number) {
  if (Recording* recording = paths_.inputs.data.recording) {
    const WorkgroupLength length = recording->LengthOf(grid_.At(number));
    spent_ += length.all_waves;
    return static_cast<double>(length.longest_wave);
  }
  Assumptions assumptions(paths_.program);
  PathContext context = paths_.With(paths_.inputs, assumptions);
  context.accesses = nullptr;
  const std::unique_ptr<Path> path = StartPath(context, {.workgroup = grid_.At(number)});
  uint64_t length = 0;
  while (length <= most_instructions_ && path->Next() != kNowhere) ++length;
  spent_ += length;
  return static_cast<double>(length);
}

void WorkgroupLengths::Record(int64_t number, double length) {
  lengths_[number] = length;
  is_even_ = is_even_ && Of(longest()) <= kUneven * least();
}

void WorkgroupLengths::Measure(int64_t number) {
  if (!lengths_.contains(number) && spent_ <= most_instructions_) Record(number, Count(number));
}

// First the ids that the kernel names, and then all in turn, which finds those that a mask or a remainder picks.
bool WorkgroupLengths::SeekRare(const std::vector<ArgumentSetting>& arguments) {
  const uint64_t spent_before = spent_;
  const bool was_even = is_even_;
  uint64_t starts = 0;
  bool has_found = false;
  const auto try_id = [&](int64_t id) {
    for (const int64_t number : WorkgroupsWithId(grid_, id)) {
      const uint64_t cost = spent_ - spent_before + kCostOfStart * starts++;
      const uint64_t budget = paths_.inputs.data.is_given() ? kSearchBudgetOnData
                              : has_found && was_even       ? kLongSearchBudget
                                                            : kSearchBudget;
      if (cost > budget || spent_ > most_instructions_ || lengths_.size() >= kMostKept) return false;
      has_found = Probe(number) || has_found;
    }
    return true;
  };
  bool has_budget = std::ranges::all_of(NamedIds(paths_, arguments), try_id);
  int64_t id = 0;
  for (; has_budget && id < grid_.workgroups(); ++id) has_budget = try_id(id);
  if (!has_budget) cut_short_at_ = std::max<int64_t>(id, std::ssize(lengths_));
  return has_found;
}

bool WorkgroupLengths::Probe(int64_t number) {
  // The first workgroup and the last are samples, so any other lies between two.
  const auto after = lengths_.lower_bound(number);
  if (after == lengths_.end() || after->first == number) return false;
  const auto before = std::prev(after);
  const double expected = (number <= (before->first + after->first) / 2 ? before : after)->second;
  const double length = Count(number);
  if (std::max(length, expected) <= kUneven * std::min(length, expected)) return false;
  // With its neighbours, so that it stands for no more than itself.
  Record(number, length);
  Measure(number - 1);
  Measure(number + 1);
  return true;
}

// Halves the gap that leaves the sum most in doubt, which finds where the busy part of a padded grid ends.
void WorkgroupLengths::Refine() {
  for (int count = 0; count < kMostRefinements && spent_ < std::min(2 * kBudget, most_instructions_); ++count) {
    double most = total() / 200;
    std::optional<int64_t> middle;
    for (auto left = lengths_.begin(), right = std::next(left); right != lengths_.end(); left = right++) {
      const double doubt = std::abs(left->second - right->second) * static_cast<double>(right->first - left->first - 1);
      if (doubt <= most) continue;
      most = doubt;
      middle = (left->first + right->first) / 2;
    }
    if (!middle) return;
    Measure(*middle);
  }
}

int64_t WorkgroupLengths::longest() const {
  return std::ranges::max_element(lengths_, {}, &std::pair<const int64_t, double>::second)->first;
}
double WorkgroupLengths::least() const {
  return std::ranges::min_element(lengths_, {}, &std::pair<const int64_t, double>::second)->second;
}
double WorkgroupLengths::total() const { return Sum(0, grid_.workgroups(), 0, kUnlimited); }

// Each workgroup is taken to be as long as the nearest that was sampled. Visits each sample, with how many of those
// from `begin` to before `end` it stands for.
template <typename Visit>
void WorkgroupLengths::ForEachStretch(int64_t begin, int64_t end, const Visit& visit) const {
  int64_t from = 0;
  for (auto sample = lengths_.begin(); sample != lengths_.end(); ++sample) {
    const auto next = std::next(sample);
    const int64_t to = next == lengths_.end() ? grid_.workgroups() : (sample->first + next->first) / 2 + 1;
    visit(sample->first, sample->second,
          std::max<int64_t>(0, std::min(to, end) - std::max(std::exchange(from, to), begin)));
  }
}

double WorkgroupLengths::Sum(int64_t begin, int64_t end, double least, double most) const {
  double sum = 0;
  ForEachStretch(begin, end, [&](int64_t /*sample*/, double length, int64_t count) {
    sum += static_cast<double>(count) * std::min(std::max(length, least), most);
  });
  return sum;
}

int64_t WorkgroupLengths::median() const {
  std::multimap<double, std::pair<int64_t, int64_t>> by_length;
  ForEachStretch(0, grid_.workgroups(), [&](int64_t sample, double length, int64_t count) {
    by_length.emplace(length, std::pair(sample, count));
  });
  int64_t shorter = 0;
  for (const auto& [length, stretch] : by_length) {
    shorter += stretch.second;
    if (2 * shorter >= grid_.workgroups()) return stretch.first;
  }
  return longest();
}

bool WorkgroupLengths::is_even() const {
  return is_even_ || Sum(0, grid_.workgroups(), Of(longest()) / kUneven, kUnlimited) <= kNearlyEven * total();
}

int64_t WorkgroupLengths::StandInFor(int64_t number) const {
  const bool is_short = !is_even_ && lengths_.contains(number) && kUneven * Of(number) < Of(longest());
  return is_short ? longest() : number;
}

double WorkgroupLengths::Cycles(const Pace& pace) const {
  const auto units = static_cast<double>(grid_.units);
  const auto time_of = [&](int64_t begin, int64_t end, double least, double most) {
    return (Sum(begin, end, least, most) * pace.together + static_cast<double>(end - begin) * pace.fixed_cycles) /
           units;
  };
  const auto time_until = [&](int64_t end) {
    return time_of(0, end, (pace.least_cycles - pace.fixed_cycles) / pace.together, kUnlimited);
  };
  double cycles = time_until(grid_.workgroups());
  for (const auto& [number, length] : lengths_) {
    // It shares its unit with its part of the round that it ends.
    const int64_t first = std::max<int64_t>(0, number + 1 - grid_.per_round());
    const double shared = time_of(first, number + 1, 0, length);
    cycles = std::max(cycles, time_until(first) + std::max(shared, length * pace.alone));
  }
  return cycles;
}

}  // namespace wavecnt::inline sim
