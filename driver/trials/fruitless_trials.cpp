#include "driver/trials/fruitless_trials.h"

#include <algorithm>

#include "kernel/binary/machine_code.h"
#include "kernel/digest.h"
#include "kernel/metadata.h"

namespace wavecnt::inline driver {
namespace {

// So that memory does not grow with a library. Each takes a few KiB.
constexpr size_t kMostFruitlessTrials = 20'000;

bool MayKnowOwnAddress(const Instruction& instruction) {
  const bool stays = kLocalTransfers.Has(instruction.transfer) || instruction.transfer == Transfer::kEnd;
  return !stays || instruction.has_symbol || instruction.op->action.function == ScalarFunction::kGetPc;
}

}  // namespace

// A text has no bytes to compare, and its annotations may differ. Where a program has callable functions, what they do
// decides how often a launch is run.
bool MayShareTrials(const Program& program) {
  const LaunchSettings& launch = program.link->launch;
  return program.is_binary() && !launch.stored && launch.by_pattern.empty() &&
         std::ranges::none_of(program.functions, &Function::callable);
}

std::optional<KernelIdentity> KernelIdentity::Of(const Program& program, const Function& kernel) {
  const uint32_t first = std::ranges::min_element(kernel.blocks, {}, &Block::begin)->begin;
  const uint32_t end = std::ranges::max_element(kernel.blocks, {}, &Block::end)->end;
  const auto instructions = std::span(program.instructions).subspan(first, end - first);
  const bool is_one_stretch =
      first == kernel.entry() && SameSection(instructions.front().address, instructions.back().address);
  if (!is_one_stretch || !kernel.gaps.empty() || std::ranges::any_of(instructions, MayKnowOwnAddress))
    return std::nullopt;
  const std::string_view bytes =
      program.link->machine_code->BytesBetween(instructions.front().address, instructions.back().NextAddress());
  KernelIdentity identity = {DigestOf({program.link->features, bytes}), program.target, *kernel.descriptor, {}};
  identity.descriptor.name = std::string();
  if (const KernelMetadata* metadata = MetadataOf(program, kernel))
    identity.metadata.emplace(*metadata).name = std::string();
  return identity;
}

bool FruitlessTrials::Has(TrialKind kind, const KernelIdentity& identity) const {
  const std::scoped_lock lock(mutex_);
  const auto [first, end] = by_code_.equal_range({kind, identity.code});
  return std::any_of(first, end, [&](const auto& entry) { return entry.second == identity; });
}

void FruitlessTrials::Add(TrialKind kind, const KernelIdentity& identity) {
  const std::scoped_lock lock(mutex_);
  if (by_code_.size() == kMostFruitlessTrials) by_code_.clear();
  by_code_.emplace(std::pair(kind, identity.code), identity);
}

}  // namespace wavecnt::inline driver
