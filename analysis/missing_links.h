// What a hand-off through global memory lacks, whether a run or the code's shape shows it.
#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "kernel/program.h"
#include "models/visibility.h"

namespace wavecnt::inline analysis {

// From the writer to the reader.
enum class Link : uint8_t {
  kOrder,  // No barrier, flag or atomic lies between the two at all.
  kDrain,
  kWriteback,
  kWritebackWait,
  kScope,  // Of the write that is the flag.
  kInvalidate,
  kInvalidateWait,
};
using Links = EnumSet<Link>;

// Instructions. A poll that the kernel itself never serves has no earlier one.
struct HandOffPair {
  uint32_t earlier = kNowhere;
  uint32_t later = kNowhere;

  auto operator<=>(const HandOffPair&) const = default;
};

struct MissingLinks {
  Links missing = {};
  Caches stale = {};
  bool crosses_workgroups = false;
  bool is_as_compiled = false;  // Compilers take the drain that is missing to be needless.
  // Where they belong. The last is kNowhere for just before the later access.
  uint32_t drain_before = kNowhere;
  uint32_t writeback_before = kNowhere;
  uint32_t invalidate_after = kNowhere;
};

// Conditional if the hardware is known to do without each of them.
Evidence EvidenceOfLinks(const Visibility& visibility, const MissingLinks& links, const Operation& later);

// "the store may be in flight at the barrier at line 12, and ..."
std::string DescribeLinks(const Program& program, const Visibility& visibility, HandOffPair pair,
                          const MissingLinks& links, Evidence evidence);
// Why a poll may never see its flag.
std::string DescribeStaleFlag(const Program& program, const Visibility& visibility, HandOffPair pair,
                              const MissingLinks& links, Evidence evidence);

}  // namespace wavecnt::inline analysis
