// The cure of one finding by itself, as a report offers it: placed as fix-waits would place it.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "verifier/finding.h"
#include "verifier/fix/distances.h"
#include "verifier/fix/patch.h"

namespace wavecnt::inline verifier {

struct Suggestion {
  Patch patch;
  bool is_safe = false;            // It can be made in the main file just as it is.
  std::optional<Blocker> blocker;  // Why not, where there is more to say than that the input is no such file.
};

class Suggester {
 public:
  explicit Suggester(const Program& program) : program_(program), sites_(program) {}

  // The result lasts until the next call.
  const Suggestion& Suggest(const Finding& finding);

 private:
  Suggestion Make(const Finding& finding);
  const Distance* CrossedBy(const Patch& patch);

  const Program& program_;
  Sites sites_;
  std::optional<Constraints> constraints_;
  absl::flat_hash_map<uint32_t, const Distance*> crossed_;                      // By site.
  std::map<std::pair<uint32_t, std::vector<std::string>>, Suggestion> shared_;  // By site and lines.
  Suggestion last_;
};

}  // namespace wavecnt::inline verifier
