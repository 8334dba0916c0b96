#include "driver/advice/lds_arrays.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "sim/strides.h"

namespace wavecnt::inline driver {
namespace {

constexpr size_t kMostJudgedPatterns = 24;
constexpr size_t kSamplesOfPattern = 3;
constexpr size_t kMostRowLengths = 4;
constexpr uint32_t kBankBytes = 4;
constexpr uint32_t kLargestPadding = 64;
constexpr uint32_t kAllBanksBytes = 256;
constexpr double kMostConflictsLeft = 0.5;
// A layout that comes later in the search is harder to write, so it must be better by this much.
constexpr double kWorthAnotherLayout = 0.03;

// Accesses with the same distances between their lanes.
struct LikeAccesses {
  double count = 0;
  std::vector<std::pair<uint32_t, const Access*>> samples = {};
};

class LayoutSearch {
 public:
  LayoutSearch(const Study& study, const LdsArray& array) : program_(study.program) {
    absl::flat_hash_map<const AccessPattern*, size_t> numbers;
    for (const uint32_t at : array.instructions) {
      const SeenAccesses& seen = *study.accesses.Of(at);
      widest_ = std::max(widest_, std::bit_ceil<uint32_t>(program_.op(at).access_bytes));
      for (const Access& access : seen.samples) {
        const auto [number, is_new] = numbers.try_emplace(access.pattern.get(), patterns_.size());
        LikeAccesses& like = is_new ? patterns_.emplace_back() : patterns_[number->second];
        like.count += static_cast<double>(seen.count) / static_cast<double>(seen.samples.size());
        const bool is_other = like.samples.empty() || like.samples.back().second->lds_starts != access.lds_starts;
        if (is_other && like.samples.size() < kSamplesOfPattern) like.samples.emplace_back(at, &access);
      }
    }
    std::ranges::stable_sort(patterns_, std::greater<>(), &LikeAccesses::count);
    patterns_.resize(std::min(patterns_.size(), kMostJudgedPatterns));
    begin_ = array.begin / widest_ * widest_;
    as_written_ = ConflictsWith({}, std::numeric_limits<double>::max());
  }

  // No access may straddle a padding or a chunk, so both come in multiples of the widest.
  void Run(LdsArray& array) const {
    for (const uint32_t row : RowLengths()) {
      for (uint32_t padding = widest_; padding <= std::min(kLargestPadding, row / 2); padding *= 2)
        Try({.begin = begin_, .row_bytes = row, .padding = padding}, array.padded);
      for (uint32_t chunk = widest_; chunk <= kLargestPadding; chunk *= 2) TrySwizzles(row, chunk, array.swizzled);
    }
  }

 private:
  void TrySwizzles(uint32_t row, uint32_t chunk, std::optional<LayoutChoice>& best) const {
    for (uint32_t chunks = 2; row % (chunks * chunk) == 0 && chunks * chunk <= kAllBanksBytes; chunks *= 2) {
      for (uint32_t alike = 1; alike == 1 || alike * row <= kAllBanksBytes; alike *= 2)
        Try({begin_, row, 0, chunk, chunks, alike}, best);
    }
  }

  // It stops counting above `most`.
  double ConflictsWith(const LdsLayout& layout, double most) const {
    double cycles = 0;
    for (const LikeAccesses& like : patterns_) {
      if (cycles > most) break;
      for (const auto& [at, access] : like.samples) {
        cycles += static_cast<double>(ConflictCyclesWith(layout, program_.target, program_.op(at), *access)) *
                  like.count / static_cast<double>(like.samples.size());
      }
    }
    return cycles;
  }

  // The lanes' stride is the likeliest to be the source's row, so it comes first.
  std::vector<uint32_t> RowLengths() const {
    std::map<uint32_t, int64_t> votes;
    for (const LikeAccesses& like : patterns_) {
      const AccessPattern& pattern = *like.samples.front().second->pattern;
      const auto cycles = static_cast<int64_t>(like.count) * pattern.cycles;
      if (cycles == 0) continue;
      votes[SpreadOf(pattern.lanes).stride] += 2 * cycles;
      votes[pattern.collision.bytes_apart] += cycles;
    }
    std::vector<uint32_t> rows;
    for (const auto& [row, count] : Ranked(votes)) {
      if (row > widest_ && row % widest_ == 0 && rows.size() < kMostRowLengths) rows.push_back(row);
    }
    return rows;
  }

  void Try(const LdsLayout& layout, std::optional<LayoutChoice>& best) const {
    if (as_written_ == 0 || (best && best->conflicts_left == 0)) return;
    const double most = best ? std::max(best->conflicts_left - kWorthAnotherLayout, 0.0) : kMostConflictsLeft;
    const double left = ConflictsWith(layout, most * as_written_) / as_written_;
    if (left <= most) best = {layout, left};
  }

  const Program& program_;
  std::vector<LikeAccesses> patterns_;
  uint32_t widest_ = kBankBytes;
  uint32_t begin_ = 0;
  double as_written_ = 0;
};

std::vector<LdsArray> ArraysInLds(const Study& study) {
  std::vector<LdsArray> spans;
  for (const auto& [at, cost] : study.costs) {
    const SeenAccesses* seen = study.program.op(at).IsLds() ? study.accesses.Of(at) : nullptr;
    if (seen == nullptr || study.program.annotation(at).conflicts) continue;
    for (const LdsSpan span : seen->lds_spans) {
      // Kernels aim a lane past the end of LDS to have it dropped, and its span then says nothing.
      if (span.begin < span.end && span.end <= MostLdsBytes(study.program.target))
        spans.push_back({span.begin, span.end, {at}, cost.conflicts / 2});
    }
  }
  std::ranges::stable_sort(spans, {}, &LdsArray::begin);
  std::vector<LdsArray> arrays;
  for (LdsArray& span : spans) {
    if (arrays.empty() || arrays.back().end <= span.begin) {
      arrays.push_back(std::move(span));
      continue;
    }
    LdsArray& array = arrays.back();
    array.end = std::max(array.end, span.end);
    array.instructions.merge(span.instructions);
    array.conflicts += span.conflicts;
  }
  return arrays;
}

}  // namespace

std::vector<LdsArray> ConflictingArrays(const Study& study) {
  std::vector<LdsArray> arrays = ArraysInLds(study);
  Cycle all = 0;
  for (const LdsArray& array : arrays) all += array.conflicts;
  std::erase_if(arrays, [&](const LdsArray& array) { return array.conflicts == 0 || 10 * array.conflicts < all; });
  std::ranges::stable_sort(arrays, std::greater<>(), &LdsArray::conflicts);
  for (LdsArray& array : arrays) LayoutSearch(study, array).Run(array);
  return arrays;
}

}  // namespace wavecnt::inline driver
