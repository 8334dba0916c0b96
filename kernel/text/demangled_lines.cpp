#include "kernel/text/demangled_lines.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <iterator>
#include <optional>

#include "support/name_pattern.h"
#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

constexpr std::string_view kPrefix = "_D$";
constexpr size_t kLongestName = size_t{1} << 16;

// Not a quoted name, nor one that a macro makes.
bool IsDemangled(std::string_view name) {
  if (name.empty() || name.size() > kLongestName || name.find_first_of("\\\"") != std::string_view::npos) return false;
  if (name.front() == '.' || name.front() == '-' || IsDigit(name.front()) ||
      LabelLength(name.substr(0, name.find("::"))) > 0)
    return false;
  return name.find_first_of("(<") != std::string_view::npos || name.find("::") != std::string_view::npos ||
         name.find(" for ") != std::string_view::npos;
}

std::string_view DemangledLabel(std::string_view code) {
  const std::string_view name = code.substr(0, code.size() - 1);
  return code.ends_with(':') && IsDemangled(name) ? name : std::string_view();
}

std::string Spelt(std::string_view name) {
  std::string spelt(kPrefix);
  for (const char c : name)
    spelt += IsNameCharacter(c) && c != '$' ? std::string(1, c) : fmt::format("${:02x}", static_cast<unsigned char>(c));
  return spelt;
}

void Restore(std::string& name) {
  if (!name.starts_with(kPrefix)) return;
  std::string restored;
  for (size_t at = kPrefix.size(); at < name.size(); ++at) {
    const std::optional<int64_t> code = name[at] == '$' ? ParseInteger("0x" + name.substr(at + 1, 2)) : std::nullopt;
    restored += code ? static_cast<char>(*code) : name[at];
    at += code ? 2 : 0;
  }
  name = restored;
}

// In "s_add_u32 s4, s4, f(int, int)@rel32@lo+4" the name is all of the last operand up to its @.
std::string_view RelocatedName(std::string_view code) {
  const size_t end = code.rfind('@', std::min({code.find("@rel"), code.find("@gotpcrel"), code.find("@abs")}));
  if (end == std::string_view::npos) return {};
  size_t begin = LeadingName(code).size();
  for (size_t comma = code.find(',');
       comma < end && code.substr(begin, comma - begin).find_first_of("(<") == std::string_view::npos;
       comma = code.find(',', begin))
    begin = comma + 1;
  const std::string_view name = begin < end ? TrimLeft(code.substr(begin, end - begin)) : "";
  // An expression may stand in brackets too.
  const bool is_balanced = std::ranges::count(name, '(') == std::ranges::count(name, ')');
  return IsDemangled(name) && is_balanced && (name.front() != '(' || name.starts_with("(anonymous")) ? name : "";
}

// A demangler writes the ".kd" of "_Z1fv.kd" as " (.kd)" or " [clone .kd]".
std::string_view TakeSuffix(std::string_view& text) {
  if (!text.starts_with(" (.") && !text.starts_with(" [clone .")) return {};
  const size_t dot = text.find('.');
  const std::string_view suffix = LeadingName(text.substr(dot));
  text.remove_prefix(std::min(text.size(), dot + suffix.size() + 1));
  return suffix;
}

}  // namespace

bool MayBeDemangled(std::string_view text) {
  // string_view's search stops at each first letter.
  const auto contains = [&](std::string_view part) {
    return memmem(text.data(), text.size(), part.data(), part.size()) != nullptr;
  };
  if (!contains(".amdgpu_metadata") && contains("amdhsa.")) return true;
  for (size_t at = text.find('@'); at != std::string_view::npos; at = text.find('@', at + 1)) {
    if (text.substr(0, at).ends_with(')') || text.substr(0, at).ends_with("const")) return true;
  }
  for (size_t at = text.find(':'); at != std::string_view::npos; at = text.find(':', at + 1)) {
    if (at + 1 < text.size() && !IsSpace(text[at + 1]) && !EndsLine(text[at + 1])) continue;
    const size_t begin = text.find_last_of("\r\n", at) + 1;
    if (CodeEnd(text, begin) > at && !DemangledLabel(TrimLeft(text.substr(begin, at + 1 - begin))).empty()) return true;
    at = LineEnd(text, at) - 1;
  }
  return false;
}

DemangledLines::DemangledLines(const Sources& sources) : lines_(sources, 0) {
  LineReader lines(sources, 0);
  for (Line line; lines.Next(line) && line.code != ".amdgpu_metadata";) {
    const std::string_view directive = LeadingName(line.code);
    const std::string_view operand = TrimLeft(line.code.substr(directive.size()));
    const bool declares =
        NameMatches(directive, ".globl .weak .hidden .protected .addrsig_sym") && IsDemangled(operand);
    for (const std::string_view name :
         {declares ? operand : DemangledLabel(line.code), line.code.starts_with('.') ? "" : RelocatedName(line.code)}) {
      if (!name.empty()) names_.emplace(name);
    }
  }
}

bool DemangledLines::Next(Line& line) {
  if (!lines_.Next(line)) return false;
  const std::string_view code = line.code;
  if (code.empty()) return true;
  in_metadata_ = code == "---" || NameMatches(code, "amdhsa.*:*") || (in_metadata_ && NameMatches(code, "-* ... .*:*"));
  if (in_metadata_) {
    code_.clear();
  } else if (const std::string_view label = DemangledLabel(code); !label.empty()) {
    code_ = Spelt(label) + ":";
  } else if (code.starts_with('.')) {
    code_ = Respelt(code);
  } else if (const std::string_view name = RelocatedName(code); !name.empty()) {
    code_ = std::string(code).replace(static_cast<size_t>(name.data() - code.data()), name.size(), Spelt(name));
  } else {
    return true;
  }
  line.code = code_;
  return true;
}

// The longest known name that opens the text, or none.
std::string_view DemangledLines::NameAtStartOf(std::string_view text) const {
  for (auto after = names_.upper_bound(text); after != names_.begin(); after = names_.upper_bound(text)) {
    const std::string& name = *std::prev(after);
    if (text.starts_with(name)) return name;
    text = text.substr(0, static_cast<size_t>(std::ranges::mismatch(text, name).in1 - text.begin()));
  }
  return {};
}

std::string DemangledLines::Respelt(std::string_view directive) const {
  std::string respelt;
  while (!directive.empty()) {
    const bool may_start =
        respelt.empty() || !IsNameCharacter(respelt.back()) || respelt.back() == '.' || respelt.ends_with(".L");
    const std::string_view name = may_start ? NameAtStartOf(directive) : "";
    respelt += name.empty() ? std::string(1, directive.front()) : Spelt(name);
    directive.remove_prefix(std::max<size_t>(1, name.size()));
    if (!name.empty()) respelt += TakeSuffix(directive);
  }
  return respelt;
}

void RestoreDemangledNames(Program& program) {
  for (Descriptor& descriptor : program.link->descriptors) Restore(descriptor.name);
  for (Label& label : program.labels) {
    if (!label.name.starts_with(kPrefix)) continue;
    Restore(label.name);
    // The filter takes .type away, but only a function has parameters.
    label.is_function = label.is_function || (label.name.find('(') != std::string_view::npos &&
                                              !program.instructions[label.instruction].is_data);
  }
}

}  // namespace wavecnt::inline kernel
