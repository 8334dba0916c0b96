// Follows bad values, bit by bit, to where they do harm: an address, a branch or a store.
//
//   v_lshl_or_b32 v1, s3, 8, v0        s3 was never set, so the upper 24 bits of v1 are bad
//   v_and_b32 v2, 0xff, v1             v2 is good
//   global_load_dword v3, v1, s[4:5]   a use
//
// Compilers compute with undefined values that they never use. So a bit stays bad only where the formula of models/
// shows that it gets through, and an instruction with no formula passes on only operands that are bad as a whole.
#pragma once

#include <string>
#include <vector>

#include "verifier/finding.h"
#include "verifier/validity/register_mask.h"

namespace wavecnt::inline verifier {

enum class TaintCertainty : uint8_t {
  // It is bad on every path that gets to the use. A mask or a choice that is not known is taken to drop it.
  kEveryPath,
  // The same on some path, and a store to LDS is a use too. This is for a value that is bad whenever it is made.
  kSomePath,
  // On some path, if masks and choices let it through. A store to scratch is a use too.
  kPossible,
};

// An instruction that leaves a bad value in these registers.
struct TaintSource {
  uint32_t at = 0;
  RegisterRange registers;
};

struct TaintQuery {
  TaintCertainty certainty;
  RegisterMask unset = {};
  std::vector<TaintSource> sources = {};
};

enum class TaintSink : uint8_t { kAddress, kBranch, kStore, kOtherFunction };

struct TaintUse {
  uint32_t origin = 0;  // A source, or the first read of unset registers.
  RegisterRange registers;
  uint32_t at = 0;
  TaintSink sink = TaintSink::kAddress;
};

// In the order of their origins, with the first use of each.
std::vector<TaintUse> FindTaintUses(const Program& program, const Function& function, TaintQuery query);

// A finding at the origin that points to the use. `advice` follows a semicolon.
Finding TaintFinding(Rule rule, const TaintUse& use, std::string message, const std::string& advice);

}  // namespace wavecnt::inline verifier
