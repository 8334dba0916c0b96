#include "driver/run/compare_results.h"

#include "driver/input.h"
#include "driver/run/result_trial.h"

namespace wavecnt::inline driver {
namespace {

using ResultKind = ComparedResults::Kind;

// On made-up data, for a whole diff. The user's own data is worth more time.
constexpr size_t kMostComparedKernels = 64;
constexpr uint64_t kMostComparedInstructions = 4'000'000;

bool WritesBuffers(const Operation& op) {
  return !op.IsLds() && !op.Has(Trait::kScratch) &&
         op.traits.HasAny({Trait::kStore, Trait::kAtomic, Trait::kStoresFromLds});
}

ComparedResults UnknownResults(std::string reason) { return {.reason = std::move(reason)}; }

}  // namespace

ComparedResults ResultComparer::Compare(const FunctionPair& pair, const Options& options) {
  if (!pair.before || !pair.after) return UnknownResults("only one version has it");
  if (!options.compares_results) return UnknownResults("--no-results was given");
  const std::optional<CodePrint>& old_code = pair.before->code;
  const std::optional<CodePrint>& new_code = pair.after->code;
  if (!old_code || !new_code) return UnknownResults("a version cannot be loaded for a run, as a listing cannot");
  const auto is_of_launch = [](const std::string& setting) { return setting != "annotations"; };
  if (old_code == new_code && std::ranges::none_of(pair.changed_settings, is_of_launch))
    return {.kind = ResultKind::kSame, .reason = "its code is the same, but for any waits, nops and delays"};
  if (pair.is_passed_over) return UnknownResults("its code is the same, and the data beside it was not compared");
  if (pair.before->function().callable || pair.after->function().callable) return UnknownResults("it is no kernel");
  if (!HasOperationWithCallees(*pair.before, WritesBuffers) && !HasOperationWithCallees(*pair.after, WritesBuffers))
    return UnknownResults("neither version has a store");
  ComparedResults results = RunBoth(*pair.before, *pair.after, options);
  results.may_differ = results.kind == ResultKind::kUnknown;
  return results;
}

ComparedResults ResultComparer::CompareOnAnyData(const Side& before, const Side& after, const Options& options) {
  ComparedResults results = RunBoth(before, after, options);
  if (results.kind != ResultKind::kUnknown || !results.was_run) return results;
  instructions_ = 0;
  return RunBoth(before, after, options, true);
}

ComparedResults ResultComparer::RunBoth(const Side& before, const Side& after, const Options& options,
                                        bool on_integers) {
  const bool has_buffers = !options.data.buffers.empty();
  if (!has_buffers && (kernels_ == kMostComparedKernels || instructions_ > kMostComparedInstructions))
    return UnknownResults("too many kernels have changed to run them all; choose it with --kernel");
  const KernelSignature signature(before.program(), before.function());
  const std::optional<std::vector<KernelParameter>> parameters =
      SharedParameters(signature, KernelSignature(after.program(), after.function()));
  if (!parameters) return UnknownResults("the two take other arguments");
  GivenArguments given;
  try {
    given = signature.Bind(signature.Fitting(options.run.arguments), options.data.buffers);
  } catch (const StatementError& error) {
    if (misfit_.empty()) misfit_ = error.what();
    return UnknownResults(error.what());
  }
  has_used_buffers_ = has_used_buffers_ || has_buffers;
  TrialData data(*parameters, given, options.max_memory);
  if (on_integers) data.MakeUpIntegers();
  TriedResults tried = TryBothVersions(before, after, options, std::move(data), has_buffers);
  if (!has_buffers) {
    ++kernels_;
    instructions_ += tried.instructions;
  }
  return std::move(tried.results);
}

void ResultComparer::Finish() const {
  if (!misfit_.empty() && !has_used_buffers_) throw StatementError(misfit_);
}

}  // namespace wavecnt::inline driver
