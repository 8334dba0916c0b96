// Edits to a program's main file. A statement in a macro or a repeat is one site however often it is expanded, so an
// edit there is made once and acts on every expansion.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernel/program.h"

namespace wavecnt {

class Sites {
 public:
  explicit Sites(const Program& program);

  // A site is named by its first instruction.
  uint32_t Of(uint32_t instruction) const;
  std::vector<uint32_t> Members(uint32_t site) const;

  // Why nothing can be inserted before the instruction; empty if something can.
  std::string_view Obstacle(uint32_t instruction) const;

  // Whether the statement uses no symbol or parameter, so that spelling it anew loses nothing.
  bool IsLiteral(uint32_t instruction) const;

  // ... and it gives this one instruction only.
  bool CanRewrite(uint32_t instruction) const { return IsLiteral(instruction) && Members(Of(instruction)).size() == 1; }

 private:
  const Program& program_;
  absl::flat_hash_map<uint32_t, std::vector<uint32_t>> members_by_offset_;
};

// By site.
struct Patch {
  std::map<uint32_t, std::vector<std::string>> insertions;
  std::map<uint32_t, std::vector<std::string>>
      appendages;                                // After the statement, and so before any label that follows.
  std::map<uint32_t, std::string> replacements;  // An empty one deletes the statement.

  bool empty() const { return insertions.empty() && appendages.empty() && replacements.empty(); }
  int InsertedAt(uint32_t site) const;
  int AppendedTo(uint32_t site) const;
  bool Deletes(uint32_t site) const;
};

struct EditCounts {
  int inserted = 0;
  int changed = 0;
  int removed = 0;

  void Add(const EditCounts& other) {
    inserted += other.inserted;
    changed += other.changed;
    removed += other.removed;
  }
};

EditCounts CountEdits(const Patch& patch);

// Text to put in place of some bytes of the main file.
struct Splice {
  size_t begin;
  size_t end;
  std::string text;
};

// In the order of the text.
std::vector<Splice> SplicesOf(const Program& program, const Patch& patch);

// The main file's text with the patch made. New lines take the indentation and line end of their neighbour.
std::string ApplyPatch(const Program& program, const Patch& patch);

}  // namespace wavecnt
