#include "sim/lengths.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace wavecnt::inline sim {
namespace {

constexpr uint64_t kBudget = 8'000'000;  // In instructions.
constexpr int kLeastSamples = 6;
constexpr int kSamplesIfEven = 16;
constexpr int kSamples = 128;
constexpr size_t kMostSamples = 256;
constexpr double kUneven = 1.25;
constexpr double kUnlimited = std::numeric_limits<double>::max();

}  // namespace

WorkgroupLengths::WorkgroupLengths(const PathContext& paths, const DealtGrid& grid, uint64_t most_instructions)
    : paths_(paths), grid_(grid), most_instructions_(most_instructions) {
  Measure(0);
  Measure(grid.workgroups() - 1);
  // Steps of the golden ratio spread evenly, and fall in with no row length.
  for (int step = 1; step < (is_even_ ? kSamplesIfEven : kSamples) && (step < kLeastSamples || spent_ < kBudget);
       ++step)
    Measure(
        static_cast<int64_t>(std::fmod(step * (std::numbers::phi - 1), 1.0) * static_cast<double>(grid.workgroups())));
  if (!is_even_) Refine();
}

void WorkgroupLengths::Measure(int64_t number) {
  if (lengths_.contains(number) || spent_ > most_instructions_) return;
  Assumptions assumptions(paths_.program);
  ExecutedPath path({paths_.program, paths_.function, paths_.loops, paths_.inputs, assumptions, paths_.runner},
                    {.workgroup = grid_.At(number)});
  uint64_t length = 0;
  while (length <= most_instructions_ && path.Next() != kNowhere) ++length;
  spent_ += length;
  lengths_[number] = static_cast<double>(length);
  is_even_ = Of(longest()) <= kUneven * least();
}

// Halves the gap that leaves the sum most in doubt, which finds where the busy part of a padded grid ends.
void WorkgroupLengths::Refine() {
  while (lengths_.size() < kMostSamples && spent_ < std::min(2 * kBudget, most_instructions_)) {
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

// Each workgroup is taken to be as long as the nearest that was sampled.
double WorkgroupLengths::Sum(int64_t begin, int64_t end, double least, double most) const {
  double sum = 0;
  int64_t from = 0;
  for (auto sample = lengths_.begin(); sample != lengths_.end(); ++sample) {
    const auto next = std::next(sample);
    const int64_t to = next == lengths_.end() ? grid_.workgroups() : (sample->first + next->first) / 2 + 1;
    const int64_t count = std::max<int64_t>(0, std::min(to, end) - std::max(std::exchange(from, to), begin));
    sum += static_cast<double>(count) * std::min(std::max(sample->second, least), most);
  }
  return sum;
}

double WorkgroupLengths::Cycles(const Pace& pace) const {
  const auto units = static_cast<double>(grid_.units);
  const auto time_until = [&](int64_t end) {
    return Sum(0, end, pace.least_cycles / pace.together, kUnlimited) * pace.together / units;
  };
  double cycles = time_until(grid_.workgroups());
  for (const auto& [number, length] : lengths_) {
    // It shares its unit with its part of the round that it ends.
    const int64_t first = std::max<int64_t>(0, number + 1 - grid_.per_round());
    const double shared = Sum(first, number + 1, 0, length) / units * pace.together;
    cycles = std::max(cycles, time_until(first) + std::max(shared, length * pace.alone));
  }
  return cycles;
}

}  // namespace wavecnt::inline sim
