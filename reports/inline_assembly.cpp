#include "reports/inline_assembly.h"

#include <fmt/core.h>

#include <algorithm>

#include "kernel/wording.h"

namespace wavecnt::inline reports {
namespace {

constexpr uint32_t kFurthestMove = 256;

// The outermost call first.
std::vector<SourceLine> ChainOf(const Origin& origin) {
  std::vector<SourceLine> chain(origin.inlined_at.rbegin(), origin.inlined_at.rend());
  chain.push_back(origin);
  return chain;
}

// Nothing if the source does not show.
std::optional<bool> IsWrittenBefore(const Program& program, uint32_t first, uint32_t second) {
  const std::optional<Origin> a = OriginOf(program, first);
  const std::optional<Origin> b = OriginOf(program, second);
  if (!a || !b) return std::nullopt;
  const std::vector<SourceLine> own = ChainOf(*a);
  const std::vector<SourceLine> other = ChainOf(*b);
  const auto [left, right] = std::ranges::mismatch(own, other);
  if (left == own.end() || right == other.end() || left->path != right->path) return std::nullopt;
  return *left < *right;
}

}  // namespace

bool IsAuthorsWait(const Program& program, uint32_t wait) {
  if (!program.is_binary()) return program.IsInlineAssembly(wait);
  const std::optional<Origin> own = OriginOf(program, wait);
  uint32_t next = program.Following(wait);
  if (!own || next == kNowhere) return false;
  const std::optional<Origin> following = OriginOf(program, next);
  return following && ChainOf(*own) != ChainOf(*following);
}

std::optional<OvertakenWait> FindOvertakenWait(const Program& program, const Finding& finding) {
  const AddWait* cure = finding.edits.empty() ? nullptr : finding.edits.front().As<AddWait>();
  if (finding.rule != Rule::kMissingWait || cure == nullptr || finding.producer == kNowhere ||
      finding.registers.empty())
    return std::nullopt;
  const bool may_be_authors_load = program.is_binary() || program.IsInlineAssembly(finding.producer);
  if (!may_be_authors_load) return std::nullopt;
  const QueueModel queues(program.target, true);
  Waits needed = cure->waits;
  for (uint32_t at = finding.instruction; at < finding.instruction + kFurthestMove; ++at) {
    const Operation& op = program.op(at);
    if (op.flow != Flow::kNext || program.Following(at) == kNowhere) break;
    for (const Event event : program.op(finding.producer).events) {
      const Queue& queue = queues[event];
      if (needed.counters().Has(queue.counter) && queue.in_order_with.HasAny(op.events))
        needed.Set(queue.counter, std::min(needed[queue.counter] + 1, queue.capacity - 1));
    }
    if (!op.Is(Special::kWait) || !op.waits.Covers(needed) || !IsAuthorsWait(program, at)) continue;
    // The compiler keeps volatile asm statements in their order, so with no lines only its own code is suspected.
    const std::optional<bool> is_before = IsWrittenBefore(program, at, finding.instruction);
    if (!is_before.value_or(!program.is_binary() && !program.IsInlineAssembly(finding.instruction))) break;
    return OvertakenWait{
        at, fmt::format("the compiler {} the use above this wait, since nothing ties the two; make the loaded value an "
                        "operand of the wait, as in asm volatile(\"{}\" : \"+{}\"(value))",
                        is_before ? "moved" : "may have moved", TextOf(program, at),
                        RegisterName(finding.registers).front())};
  }
  return std::nullopt;
}

}  // namespace wavecnt::inline reports
