#include "verifier/fix/patch.h"

#include <algorithm>

#include "support/scan.h"

namespace wavecnt::inline verifier {
namespace {

std::string_view LineEndAt(std::string_view text, size_t at) {
  if (at >= text.size()) at = text.find_first_of("\r\n");
  if (at == std::string_view::npos) return "\n";
  return text.substr(at, text.substr(at).starts_with("\r\n") ? 2 : 1);
}

std::string_view Indentation(std::string_view text, const StatementExtent& place) {
  return text.substr(place.line_begin, place.begin - place.line_begin);
}

Splice Insertion(std::string_view text, const StatementExtent& place, const std::vector<std::string>& lines) {
  const std::string_view before = Indentation(text, place);
  // After a label on the same line, the new text takes the statement's place and the statement moves down.
  const bool alone = TrimLeft(before).empty();
  const size_t at = alone ? place.line_begin : place.begin;
  Splice splice = {Splice::Kind::kBefore, at, at, ""};
  for (const std::string& line : lines) {
    splice.text.append(alone ? before : "")
        .append(line)
        .append(LineEndAt(text, place.line_end))
        .append(alone ? "" : "\t");
  }
  return splice;
}

// It starts with a line end, so that it also suits a last line that has none.
Splice Appendage(std::string_view text, const StatementExtent& place, const std::vector<std::string>& lines) {
  const std::string_view before = Indentation(text, place);
  Splice splice = {Splice::Kind::kAfter, place.line_end, place.line_end, ""};
  for (const std::string& line : lines) {
    splice.text.append(LineEndAt(text, place.line_end)).append(TrimLeft(before).empty() ? before : "\t").append(line);
  }
  return splice;
}

// A deleted statement takes its line with it, unless a label or a comment is left there.
Splice Replacement(std::string_view text, const StatementExtent& place, const std::string& statement) {
  const bool alone = TrimLeft(Indentation(text, place)).empty() && place.comments.empty() &&
                     TrimLeft(text.substr(place.end, place.line_end - place.end)).empty();
  if (!statement.empty() || !alone)
    return {Splice::Kind::kInstead, place.begin, place.end, std::string(TrimLeft(statement + place.comments))};
  return {Splice::Kind::kInstead, place.line_begin,
          std::min(text.size(), place.line_end + LineEndAt(text, place.line_end).size()), ""};
}

}  // namespace

const SiteChange& Patch::At(uint32_t instruction) const {
  static const SiteChange kNone;
  const auto found = changes.find(sites->Of(instruction));
  return found == changes.end() ? kNone : found->second;
}

void EditCounts::Add(const Patch& patch) {
  for (const auto& [site, change] : patch.changes) {
    inserted += static_cast<int>(change.before.size() + change.after.size());
    if (change.instead) ++(change.Deletes() ? removed : changed);
  }
}

std::vector<Splice> SplicesOf(const Patch& patch) {
  const Sources& sources = *patch.program().sources;
  const std::string_view text = sources.files.front().text;
  std::vector<Splice> splices;
  for (const auto& [site, change] : patch.changes) {
    const StatementExtent place = sources.Extent(patch.program().instructions[site].location);
    if (!change.before.empty()) splices.push_back(Insertion(text, place, change.before));
    if (change.instead) splices.push_back(Replacement(text, place, *change.instead));
    if (!change.after.empty()) splices.push_back(Appendage(text, place, change.after));
  }
  std::ranges::stable_sort(splices, {}, &Splice::begin);
  return splices;
}

SourceFile PatchedFile(const Patch& patch) {
  const SourceFile& file = patch.program().sources->files.front();
  std::string text;
  size_t copied = 0;
  for (const Splice& splice : SplicesOf(patch)) {
    text.append(file.text, copied, splice.begin - copied).append(splice.text);
    copied = splice.end;
  }
  return {file.path, text.append(file.text, copied), file.encoding};
}

}  // namespace wavecnt::inline verifier
