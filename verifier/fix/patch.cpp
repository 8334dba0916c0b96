#include "verifier/fix/patch.h"

#include <algorithm>

#include "support/scan.h"

namespace wavecnt {
namespace {

// A statement within its line.
struct Place {
  size_t line_begin;
  size_t begin;
  size_t end;
  size_t line_end;
};

Place PlaceOf(const Program& program, uint32_t instruction) {
  const SourceLocation location = program.instructions[instruction].location;
  const char* text = program.sources->files.front().text.data();
  const std::string_view line = program.sources->Line(location);
  const std::string_view statement = program.sources->Statement(location);
  const auto line_begin = static_cast<size_t>(line.data() - text);
  const auto begin = static_cast<size_t>(statement.data() - text);
  return {line_begin, begin, begin + statement.size(), line_begin + line.size()};
}

std::string_view LineEndAt(std::string_view text, size_t at) {
  if (at >= text.size()) at = text.find_first_of("\r\n");
  if (at == std::string_view::npos) return "\n";
  return text.substr(at, text.substr(at).starts_with("\r\n") ? 2 : 1);
}

Splice Insertion(std::string_view text, const Place& place, const std::vector<std::string>& lines) {
  const std::string_view before = text.substr(place.line_begin, place.begin - place.line_begin);
  const std::string_view line_end = LineEndAt(text, place.line_end);
  // After a label on the same line, the new text takes the statement's place and the statement moves down.
  const bool alone = TrimLeft(before).empty();
  Splice splice = {alone ? place.line_begin : place.begin, alone ? place.line_begin : place.begin, ""};
  for (const std::string& line : lines) {
    splice.text.append(alone ? before : "").append(line).append(line_end).append(alone ? "" : "\t");
  }
  return splice;
}

// It starts with a line end, so that it also suits a last line that has none.
Splice Appendage(std::string_view text, const Place& place, const std::vector<std::string>& lines) {
  const std::string_view before = text.substr(place.line_begin, place.begin - place.line_begin);
  Splice splice = {place.line_end, place.line_end, ""};
  for (const std::string& line : lines) {
    splice.text.append(LineEndAt(text, place.line_end)).append(TrimLeft(before).empty() ? before : "\t").append(line);
  }
  return splice;
}

int LinesAt(const std::map<uint32_t, std::vector<std::string>>& lines, uint32_t site) {
  const auto found = lines.find(site);
  return found == lines.end() ? 0 : static_cast<int>(found->second.size());
}

// A deleted statement takes its line with it, unless a label or a comment is left there.
Splice Replacement(std::string_view text, const Place& place, const std::string& statement) {
  const bool alone = TrimLeft(text.substr(place.line_begin, place.begin - place.line_begin)).empty() &&
                     TrimLeft(text.substr(place.end, place.line_end - place.end)).empty();
  if (!statement.empty() || !alone) return {place.begin, place.end, statement};
  return {place.line_begin, std::min(text.size(), place.line_end + LineEndAt(text, place.line_end).size()), ""};
}

}  // namespace

Sites::Sites(const Program& program) : program_(program) {
  for (uint32_t at = 0; at < program.instructions.size(); ++at) {
    const SourceLocation location = program.instructions[at].location;
    if (location.expansion != 0 && Obstacle(at).empty()) members_by_offset_[location.offset].push_back(at);
  }
}

uint32_t Sites::Of(uint32_t instruction) const {
  const SourceLocation location = program_.instructions[instruction].location;
  if (location.expansion == 0 || !Obstacle(instruction).empty()) return instruction;
  return members_by_offset_.at(location.offset).front();
}

std::vector<uint32_t> Sites::Members(uint32_t site) const {
  const SourceLocation location = program_.instructions[site].location;
  if (location.expansion == 0 || !Obstacle(site).empty()) return {site};
  return members_by_offset_.at(location.offset);
}

std::string_view Sites::Obstacle(uint32_t instruction) const {
  const Instruction& found = program_.instructions[instruction];
  if (found.location.file != 0) return "it is in an included file";
  return found.inside_data ? "it is in the middle of a data directive" : "";
}

bool Sites::IsLiteral(uint32_t instruction) const {
  if (!Obstacle(instruction).empty() || program_.instructions[instruction].is_data) return false;
  std::string_view rest = program_.sources->Statement(program_.instructions[instruction].location);
  if (rest.find_first_of("\\/") != std::string_view::npos || !Lowercase(rest.substr(0, 2)).ends_with('_')) return false;
  for (rest.remove_prefix(LeadingName(rest).size()); !rest.empty();) {
    const std::string_view name = LeadingName(rest);
    rest = TrimLeft(rest.substr(std::max<size_t>(1, name.size())));
    const bool is_word = name.empty() || IsDigit(name.front()) || name == "null" || rest.starts_with('(');
    if (!is_word && !program_.op(instruction).Is(Special::kDelay)) return false;
  }
  return true;
}

int Patch::InsertedAt(uint32_t site) const { return LinesAt(insertions, site); }
int Patch::AppendedTo(uint32_t site) const { return LinesAt(appendages, site); }

bool Patch::Deletes(uint32_t site) const {
  const auto found = replacements.find(site);
  return found != replacements.end() && found->second.empty();
}

EditCounts CountEdits(const Patch& patch) {
  EditCounts edits;
  for (const auto* added : {&patch.insertions, &patch.appendages}) {
    for (const auto& [site, lines] : *added) edits.inserted += static_cast<int>(lines.size());
  }
  for (const auto& [site, text] : patch.replacements) ++(text.empty() ? edits.removed : edits.changed);
  return edits;
}

std::vector<Splice> SplicesOf(const Program& program, const Patch& patch) {
  const std::string_view text = program.sources->files.front().text;
  std::vector<Splice> splices;
  splices.reserve(patch.insertions.size() + patch.replacements.size());
  for (const auto& [site, lines] : patch.insertions) splices.push_back(Insertion(text, PlaceOf(program, site), lines));
  for (const auto& [site, statement] : patch.replacements) {
    splices.push_back(Replacement(text, PlaceOf(program, site), statement));
  }
  for (const auto& [site, lines] : patch.appendages) splices.push_back(Appendage(text, PlaceOf(program, site), lines));
  std::ranges::stable_sort(splices, {}, &Splice::begin);
  return splices;
}

std::string ApplyPatch(const Program& program, const Patch& patch) {
  const std::string_view text = program.sources->files.front().text;
  std::string result;
  size_t copied = 0;
  for (const Splice& splice : SplicesOf(program, patch)) {
    result.append(text.substr(copied, splice.begin - copied)).append(splice.text);
    copied = splice.end;
  }
  return result.append(text.substr(copied));
}

}  // namespace wavecnt
