#include "verifier/fix/correspondence.h"

#include <algorithm>
#include <numeric>

namespace wavecnt::inline verifier {
namespace {

// Where the patch's text lies in the new file.
class NewText {
 public:
  explicit NewText(const Patch& patch) : splices_(SplicesOf(patch)) {
    size_t added = 0;
    size_t removed = 0;
    for (Splice& splice : splices_) {
      const size_t old_size = splice.end - splice.begin;
      splice.begin = splice.begin + added - removed;
      splice.end = splice.begin + splice.text.size();
      added += splice.text.size();
      removed += old_size;
    }
  }

  std::optional<Splice::Kind> KindAt(const Sources& sources, SourceLocation location) const {
    if (location.file != 0) return std::nullopt;
    const auto offset = static_cast<size_t>(sources.Statement(location).data() - sources.files.front().text.data());
    const auto splice = std::ranges::upper_bound(splices_, offset, {}, &Splice::end);
    return splice != splices_.end() && splice->begin <= offset ? std::optional(splice->kind) : std::nullopt;
  }

 private:
  std::vector<Splice> splices_;
};

}  // namespace

Correspondence Correspondence::Identity(size_t instructions) {
  std::vector<uint32_t> same(instructions);
  std::iota(same.begin(), same.end(), 0);
  return {same, same, same};
}

Correspondence Correspondence::Then(const Correspondence& next) const {
  Correspondence both = {moved, landing, next.origin};
  for (uint32_t& at : both.moved) at = at == kNowhere ? kNowhere : next.moved[at];
  for (uint32_t& at : both.landing)
    at = at < next.landing.size() ? next.landing[at] : static_cast<uint32_t>(next.origin.size());
  for (uint32_t& at : both.origin) at = origin[at];
  return both;
}

std::optional<Correspondence> Correspond(const Patch& patch, const Program& after) {
  const Program& before = patch.program();
  const auto count = static_cast<uint32_t>(before.instructions.size());
  const auto end = static_cast<uint32_t>(after.instructions.size());
  const NewText text(patch);
  Correspondence found = {std::vector(count, kNowhere), std::vector(count, end), {}};
  uint32_t old = 0;
  const auto pass_what_is_gone = [&](uint32_t landing) {
    for (; old < count && (before.instructions[old].is_fill || patch.At(old).Deletes()); ++old)
      found.landing[old] = std::min(found.landing[old], landing);
  };
  for (uint32_t at = 0; at < end; ++at) {
    const Instruction& now = after.instructions[at];
    const std::optional<Splice::Kind> kind = now.is_fill ? std::nullopt : text.KindAt(*after.sources, now.location);
    if (now.is_fill || kind == Splice::Kind::kAfter) {
      found.origin.push_back(now.is_fill ? std::min(old, count - 1) : std::max(old, 1U) - 1);
      continue;
    }
    pass_what_is_gone(at);
    if (old == count) return std::nullopt;
    found.landing[old] = std::min(found.landing[old], at);
    found.origin.push_back(old);
    if (kind == Splice::Kind::kBefore) continue;
    if (kind.has_value() != patch.At(old).instead.has_value() || now.is_data != before.instructions[old].is_data)
      return std::nullopt;
    found.moved[old++] = at;
  }
  pass_what_is_gone(end);
  return old == count ? std::optional(std::move(found)) : std::nullopt;
}

}  // namespace wavecnt::inline verifier
