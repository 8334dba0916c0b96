#include "analysis/missing_links.h"

#include <fmt/format.h>

#include <vector>

#include "kernel/wording.h"

namespace wavecnt::inline analysis {
namespace {

constexpr std::string_view kOnlyUnpromised = " (the hardware may well do without, but nothing promises that)";

constexpr std::string_view kLeftOutByCompilers =
    " (compilers leave that wait out, but a release waits only for its own wave)";

const char* NounOfAccess(const Operation& op) {
  return op.Has(Trait::kAtomic) ? "atomic" : op.Has(Trait::kStore) ? "store" : "load";
}

// "the barrier at line 12"
std::string SignalName(const Program& program, uint32_t at) {
  const Operation& op = program.op(at);
  const char* noun = op.Has(Trait::kAtomic)       ? "atomic"
                     : op.Has(Trait::kStore)      ? "flag"
                     : op.Has(Trait::kLoad)       ? "load"
                     : op.Has(Trait::kWriteback)  ? "write-back"
                     : op.Has(Trait::kInvalidate) ? "invalidate"
                     : op.Is(Special::kWait)      ? "wait for the flag"
                                                  : "barrier";
  return fmt::format("the {} at {}", noun, PlaceName(program, at));
}

std::string LackOfOrder(const MissingLinks& links, Evidence evidence) {
  const char* lack =
      links.crosses_workgroups ? "no chain of flags and barriers orders the two" : "no barrier orders the two";
  return fmt::format("{}{}", lack,
                     evidence == Evidence::kEstablished ? "" : " (unless both are meant as relaxed atomics)");
}

std::string LackOfInvalidate(const Program& program, const Visibility& visibility, const MissingLinks& links) {
  const std::string place =
      links.invalidate_after == kNowhere ? "before it" : "after " + SignalName(program, links.invalidate_after);
  return fmt::format("it can hit a stale line in the {}, with no {} {}", visibility.NameOf(links.stale),
                     fmt::join(visibility.InvalidatesOf(links.stale), " and "), place);
}

}  // namespace

Evidence EvidenceOfLinks(const Visibility& visibility, const MissingLinks& links, const Operation& later) {
  Links sure = links.missing;
  if (links.is_as_compiled) sure.Remove(Link::kDrain);
  if (visibility.EvidenceOfStale(links.stale, later) != Evidence::kEstablished) sure.Remove(Link::kInvalidate);
  return sure.empty() ? Evidence::kConditional : Evidence::kEstablished;
}

std::string DescribeLinks(const Program& program, const Visibility& visibility, HandOffPair pair,
                          const MissingLinks& links, Evidence evidence) {
  if (links.missing.Has(Link::kOrder)) return LackOfOrder(links, evidence);
  const Operation& earlier = program.op(pair.earlier);
  const char* noun = NounOfAccess(earlier);
  std::vector<std::string> lacks;
  // The wait after a write-back also drains its own wave.
  const bool awaits_writeback = links.missing.HasAny({Link::kWriteback, Link::kWritebackWait});
  if (links.missing.Has(Link::kDrain) && !(awaits_writeback && links.drain_before == links.writeback_before)) {
    lacks.push_back(links.drain_before == pair.later
                        ? fmt::format("the {} may still be in flight", noun)
                        : fmt::format("the {} may be in flight at {}", noun, SignalName(program, links.drain_before)));
  }
  if (links.missing.Has(Link::kWriteback)) {
    lacks.push_back(fmt::format("the {} can stay in the writer's {}, with no {} before {}", noun,
                                earlier.IsSmem() ? "scalar cache" : "L2", visibility.WritebackFor(earlier),
                                SignalName(program, links.writeback_before)));
  }
  if (links.missing.Has(Link::kWritebackWait))
    lacks.push_back(fmt::format("its write-back may be in flight at {}", SignalName(program, links.writeback_before)));
  if (links.missing.Has(Link::kScope)) lacks.emplace_back("the atomics' scope does not reach from one to the other");
  if (links.missing.Has(Link::kInvalidate)) lacks.push_back(LackOfInvalidate(program, visibility, links));
  if (links.missing.Has(Link::kInvalidateWait))
    lacks.push_back(fmt::format("it can overtake {}", SignalName(program, links.invalidate_after)));
  const std::string_view doubt = links.is_as_compiled ? kLeftOutByCompilers : kOnlyUnpromised;
  return fmt::format("{}{}", fmt::join(lacks, ", and "), evidence == Evidence::kEstablished ? "" : doubt);
}

std::string DescribeStaleFlag(const Program& program, const Visibility& visibility, HandOffPair pair,
                              const MissingLinks& links, Evidence evidence) {
  std::vector<std::string> lacks;
  if (!links.stale.empty()) {
    const Operation& read = program.op(pair.later);
    lacks.push_back(fmt::format("this {} has no {}, so it can hit one value in the {} again and again",
                                NounOfAccess(read), visibility.DeviceBitsFor(read), visibility.NameOf(links.stale)));
  }
  if (links.missing.Has(Link::kScope)) {
    const Operation& write = program.op(pair.earlier);
    lacks.push_back(fmt::format("the flag's {} has no {}, so it need not reach another workgroup", NounOfAccess(write),
                                visibility.DeviceBitsFor(write)));
  }
  return fmt::format("{}{}", fmt::join(lacks, ", and "), evidence == Evidence::kEstablished ? "" : kOnlyUnpromised);
}

}  // namespace wavecnt::inline analysis
