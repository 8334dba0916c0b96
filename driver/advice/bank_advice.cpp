// The trial gives each conflicting array a new layout. Padding is easier to write, and is preferred unless it removes
// fewer conflicts than a swizzle does, or its bytes leave room for fewer workgroups.
#include <fmt/format.h>

#include "driver/advice/advisers.h"
#include "driver/advice/lds_arrays.h"
#include "support/divide_up.h"

namespace wavecnt::inline driver {
namespace {

// A swizzle costs a few instructions, so padding may leave this much more of the conflicts.
constexpr double kPaddingHandicap = 0.1;

std::string LayoutText(const LdsLayout& layout) {
  if (layout.padding > 0) return fmt::format("pad each row of {} bytes by {}", layout.row_bytes, layout.padding);
  return fmt::format("in each row r of {} bytes, move the {}-byte element c to c ^ (r{} % {})", layout.row_bytes,
                     layout.chunk_bytes, layout.rows_alike == 1 ? "" : fmt::format(" / {}", layout.rows_alike),
                     layout.chunks);
}

int PaddingBytes(const LdsArray& array, const LdsLayout& layout) {
  return static_cast<int>(DivideUp(int64_t{array.end - layout.begin}, int64_t{layout.row_bytes}) * layout.padding);
}

double ConflictCyclesOf(const Study& study) {
  Cycle conflicts = 0;
  for (const auto& [at, cost] : study.costs) conflicts += cost.conflicts;
  return static_cast<double>(conflicts);
}

class BankAdviser {
 public:
  explicit BankAdviser(const Study& study) : study_(study), residency_(study.residency()), needs_(residency_.needs()) {}

  std::optional<AdviceReport> Run() && {
    for (const LdsArray& array : ConflictingArrays(study_)) {
      if (const std::optional<LayoutChoice> choice = Choose(array)) Adopt(array, *choice);
    }
    if (cures_.empty()) return std::nullopt;
    std::vector<std::string> sentences;
    sentences.reserve(cures_.size());
    for (const auto& [cure, spans] : cures_)
      sentences.push_back(fmt::format("In bytes {} of LDS, {}.", fmt::join(spans, " and "), cure));
    std::string message = fmt::format("{} That removes {:.0f}% of the bank conflicts.", fmt::join(sentences, " "),
                                      100 * removed_ / ConflictCyclesOf(study_));
    message += residency_.Limit(needs_, what_if_) + against_padding_;
    return study_.Advised(AdviceKind::kBankConflict, std::move(message), study_.GainOf(what_if_), blame_);
  }

 private:
  std::optional<LayoutChoice> Choose(const LdsArray& array) {
    if (!array.padded || CutsDirectLoad(array.padded->layout)) return array.swizzled;
    KernelNeeds padded = needs_;
    padded.lds_bytes += PaddingBytes(array, array.padded->layout);
    const int64_t fitting = residency_.WorkgroupsWith(padded);
    if (fitting == 0) return array.swizzled;
    if (!array.swizzled) return array.padded;
    if (array.padded->conflicts_left > array.swizzled->conflicts_left + kPaddingHandicap) return array.swizzled;
    if (!residency_.follows_needs() || fitting >= WorkgroupsInUse()) return array.padded;
    against_padding_ = fmt::format(" Padding would leave a unit room for {} workgroup{}, not {}.", fitting,
                                   fitting == 1 ? "" : "s", residency_.workgroups());
    return array.swizzled;
  }

  // A direct load fills its bytes of LDS with no gap, so padding can only come between two.
  bool CutsDirectLoad(const LdsLayout& padded) const {
    return study_.program.HasOperation(study_.function(), [&](const Operation& op) {
      const auto filled = static_cast<uint32_t>(std::max<int>(op.access_bytes, 4) * study_.program.target.wave_size);
      return op.Has(Trait::kLoadsToLds) && padded.row_bytes % filled != 0;
    });
  }

  // A small grid leaves room that padding may take.
  int64_t WorkgroupsInUse() const {
    const std::optional<LaunchSummary>& launch = study_.report.launch;
    return std::min(residency_.workgroups(), launch ? DivideUp(launch->workgroups, launch->units) : INT64_MAX);
  }

  void Adopt(const LdsArray& array, const LayoutChoice& choice) {
    needs_.lds_bytes += PaddingBytes(array, choice.layout);
    removed_ += static_cast<double>(array.conflicts) * (1 - choice.conflicts_left);
    cures_[LayoutText(choice.layout)].push_back(fmt::format("{} to {}", choice.layout.begin, array.end - 1));
    for (const uint32_t at : array.instructions) {
      what_if_.layouts.try_emplace(at, choice.layout);
      if (const Cycle conflicts = study_.costs.at(at).conflicts; conflicts > 0) blame_[at] = conflicts;
    }
  }

  const Study& study_;
  const Residency& residency_;
  KernelNeeds needs_;
  WhatIf what_if_;
  Blame blame_;
  std::map<std::string, std::vector<std::string>> cures_;  // The arrays that each is for.
  double removed_ = 0;                                     // Cycles.
  std::string against_padding_;
};

}  // namespace

std::optional<AdviceReport> AdviseOnBanks(const Study& study) {
  // At best, every cycle that they add to the LDS pipe is one that the unit saves.
  const double added = 100 * ConflictCyclesOf(study) / static_cast<double>(study.report.cycles);
  if (std::min(added, study.RoomLeftBy(kEveryPipe - EnumSet<Pipe>{Pipe::kLds})) < kLeastRoom) return std::nullopt;
  return BankAdviser(study).Run();
}

}  // namespace wavecnt::inline driver
