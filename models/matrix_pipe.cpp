#include "models/matrix_pipe.h"

#include <algorithm>

namespace wavecnt::inline models {
namespace {

uint8_t Saturated(int count) { return static_cast<uint8_t>(std::min(count, UINT8_MAX)); }

bool IsXdlWmma(const Operation& op) { return op.traits.HasAll({Trait::kWmma, Trait::kXdl}); }

// After a dense WMMA with a K of 128 and two passes, the CDNA5 ISA asks for one VALU fewer than LLVM does.
bool IsShorterInManual(const Operation& op, const Target& target) {
  constexpr int kFlopsOfDeepWmma = 2 * 16 * 16 * 128 / 32;
  return IsXdlWmma(op) && op.passes == 2 && op.flops >= kFlopsOfDeepWmma && !op.Has(Trait::kSparse) &&
         !target.Has(Quirk::kSlowWmma);
}

}  // namespace

PipeSpacing::PipeSpacing(const Operation& producer)
    : free_at_(Saturated(producer.Has(Trait::kMfma) ? producer.passes - 1 : 0)), is_xdl_(producer.Has(Trait::kXdl)) {}

int PipeSpacing::StartOf(const Operation& op) const {
  const bool shares_pipe = op.Has(Trait::kMfma) && op.Has(Trait::kXdl) == is_xdl_;
  return shares_pipe ? std::max(elapsed_, free_at_) : elapsed_;
}

void PipeSpacing::Pass(const Hazard& row, const Operation& producer, const Operation& op, int progress) {
  if (row.spacing == Spacing::kWaitStates && op.Has(Trait::kMfma)) {
    elapsed_ = Saturated(StartOf(op));
    free_at_ = Saturated(elapsed_ + op.passes);
    is_xdl_ = op.Has(Trait::kXdl);
    has_matrix_between_ = true;
  }
  // LLVM pull request 213201 counts a WMMA between by its cycles.
  const bool is_between_wmmas = row.spacing == Spacing::kValus && IsXdlWmma(producer) && IsXdlWmma(op);
  elapsed_ = Saturated(elapsed_ + (is_between_wmmas ? 4 * op.passes : progress));
}

bool PipeSpacing::Join(const PipeSpacing& other) {
  const PipeSpacing before = *this;
  elapsed_ = std::min(elapsed_, other.elapsed_);
  free_at_ = is_xdl_ == other.is_xdl_ ? std::min(free_at_, other.free_at_) : uint8_t{0};
  has_matrix_between_ = has_matrix_between_ && other.has_matrix_between_;
  return *this != before;
}

bool PipeSpacing::Covers(const Hazard& row, const HazardPair& pair, int needed) const {
  // The tables already allow for a consumer's wait behind its own producer.
  const int spacing = has_matrix_between_ ? StartOf(pair.consumer) : elapsed_;
  const bool is_one_too_many =
      row.spacing == Spacing::kValus && needed > 1 && IsShorterInManual(pair.producer, pair.target);
  return spacing >= needed - (is_one_too_many ? 1 : 0);
}

}  // namespace wavecnt::inline models
