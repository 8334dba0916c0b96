// Edits once they have been placed: the lines to write at each site.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "verifier/fix/sites.h"

namespace wavecnt::inline verifier {

struct SiteChange {
  std::vector<std::string> before;
  std::optional<std::string> instead;  // An empty one deletes the statement.
  std::vector<std::string> after;

  bool Deletes() const { return instead && instead->empty(); }
  bool Resizes() const { return !before.empty() || !after.empty() || Deletes(); }
};

struct Patch {
  const Sites* sites = nullptr;  // They must outlive it.
  std::map<uint32_t, SiteChange> changes = {};

  const Program& program() const { return sites->program(); }
  bool empty() const { return changes.empty(); }
  // What happens to an instruction, which may be nothing.
  const SiteChange& At(uint32_t instruction) const;
  SiteChange& ToChange(uint32_t instruction) { return changes[sites->Of(instruction)]; }
};

// Those that would not have been made with the disputed hazards turned off.
struct DisputedEdits {
  int count = 0;
  std::set<std::string_view> hazards = {};
  int covered_by_pipe = 0;  // Apart from `count`: their hazards are sure elsewhere, so none can be turned off.
};

struct EditCounts {
  int inserted = 0;
  int changed = 0;
  int removed = 0;
  DisputedEdits disputed = {};

  void Add(const Patch& patch);
};

// Text to put in place of some bytes of the main file.
struct Splice {
  enum class Kind : uint8_t { kBefore, kInstead, kAfter };

  Kind kind;
  size_t begin;
  size_t end;
  std::string text;
};

// In the order of the text. New lines take the indentation and line end of their neighbour.
std::vector<Splice> SplicesOf(const Patch& patch);
// The main file with the patch made.
SourceFile PatchedFile(const Patch& patch);

}  // namespace wavecnt::inline verifier
