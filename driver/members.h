// Reads an input of any kind, one member at a time, so that a large library is never in memory whole.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "driver/input.h"
#include "support/workers.h"

namespace wavecnt::inline driver {

// A text, a part of a log, or one code object of a binary.
struct Member {
  using Order = std::vector<size_t>;

  Order order;
  std::string name;                // Empty if it is the whole input.
  double share = 1;                // Of the input's bytes.
  std::string target_id = {};      // Of a code object.
  bool is_beside_bitcode = false;  // The input also holds GPU code that has yet to be compiled.
  std::string remark = {};         // If it is no member, but tells of code that is left unchecked.
  std::string cache_key = {};      // Empty unless its verdict may be kept.
};

// All that a member is read from, if it names no other file.
struct MemberCode {
  std::string_view bytes;
  const ReadOptions& options;
};

using MemberVisitor = std::function<void(const Member&, absl::StatusOr<std::vector<Program>>)>;
// Is offered such a member first, and may give it a key. If it returns true, the member is neither read nor visited.
using MemberRecall = std::function<bool(Member&, const MemberCode&)>;

// Visits the members that --mcpu selects, on any of the workers' threads, and returns how many there were.
// Throws InputError or StatementError if it cannot tell the members apart, and NoGpuCode if there is none.
size_t ForEachMember(const Buffer& input, const ReadOptions& given, Workers& workers, const MemberVisitor& visit,
                     const MemberRecall& recall = {});

}  // namespace wavecnt::inline driver
