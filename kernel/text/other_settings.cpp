#include "kernel/text/other_settings.h"

#include <algorithm>
#include <utility>

#include "support/name_pattern.h"
#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

// No wait or hazard depends on these, but for the search for races.
constexpr NamePatterns kSizeFields =
    ".amdhsa_next_free_* .amdhsa_accum_offset .amdhsa_kernarg_size .amdhsa_*_segment_fixed_size *gpr_count "
    "*_segment_byte_size";

}  // namespace

bool OtherSettings::IsRewritten(std::string_view statement) const {
  return Trim(program_.sources->Statement(preprocessor_.location())) != statement;
}

void OtherSettings::OnTarget(std::string_view statement) {
  VarianceTracker& variance = preprocessor_.variance();
  variance.unseen().OnTarget(statement);
  target_varies_ = target_varies_ || (variance.counts().raises > 0 && IsRewritten(statement));
}

// A guard around the code and the block together cannot leave out the block alone.
void OtherSettings::OnBlockStart() {
  const VarianceTracker& variance = preprocessor_.variance();
  seen_ = variance.counts();
  if (preprocessor_.MayBeLeftOut() && variance.pending() != Variance::kNone) program_.sources->has_variance = true;
}

void OtherSettings::OnMetadataEnd() {
  if (preprocessor_.variance().counts().raises != seen_.raises) program_.sources->has_variance = true;
}

void OtherSettings::OnDescriptor(std::string_view kernel) {
  OnBlockStart();
  kernel_ = kernel;
  was_rewritten_ = IsRewritten(".amdhsa_kernel " + kernel_);
}

void OtherSettings::OnField(std::string_view statement) {
  const VarianceTracker::Counts before = std::exchange(seen_, preprocessor_.variance().counts());
  if (seen_.raises == before.raises) {
    was_rewritten_ = false;
    return;
  }
  program_.sources->has_variance = true;
  // The C preprocessor marks the line after one that it has rewritten, too.
  const bool is_rewritten = IsRewritten(statement);
  const bool only_follows =
      std::exchange(was_rewritten_, is_rewritten) && !is_rewritten && !preprocessor_.variance().statement_varies();
  if (seen_.conditionals != before.conditionals || (!only_follows && !NameMatches(LeadingName(statement), kSizeFields)))
    varying_kernels_.insert(kernel_);
}

void OtherSettings::Finish(bool is_preprocessed) {
  Sources& sources = *program_.sources;
  const UnseenEffects unseen = std::move(preprocessor_.variance().unseen()).Effects(sources, is_preprocessed);
  sources.has_variance = sources.has_variance || unseen.has_code;
  // A mode that skipped text sets would last, however far the code goes on.
  const VarianceTracker& variance = preprocessor_.variance();
  const bool may_set_mode =
      variance.may_renumber() || (variance.may_set_register() && program_.target.Has(Capability::kExpertScheduling));
  if (target_varies_ || unseen.may_change_target || (sources.has_variance && may_set_mode)) {
    sources.has_variance = true;
    for (Instruction& instruction : program_.instructions)
      instruction.variance = std::max<Variance>(instruction.variance, Variance::kConditional);
  }
  if (!sources.has_variance) return;
  for (const Label& label : program_.labels) {
    const Instruction& instruction = program_.instructions[label.instruction];
    if (!instruction.is_data && (varying_kernels_.contains(label.name) || unseen.Names(label.name)))
      program_.link->symbol_offsets.push_back({label.address, label.address, instruction.location});
  }
}

}  // namespace wavecnt::inline kernel
