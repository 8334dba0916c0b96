#include "reports/rule_text.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "support/scan.h"

namespace wavecnt::inline reports {
namespace {

#include "checks_page.inc"

// Empty if the text lacks `opening`.
std::string_view TextAfter(std::string_view text, std::string_view opening) {
  const size_t at = text.find(opening);
  return at == std::string_view::npos ? "" : text.substr(at + opening.size());
}

std::string_view MarkdownOfRule(Rule rule) {
  const std::string_view rest = TextAfter(kChecksPage, fmt::format("\n### {}\n\n", RuleName(rule)));
  return rest.substr(0, rest.find("\n##"));
}

// A link keeps only its words.
std::string WithoutMarkup(std::string_view prose) {
  std::string line = absl::StrReplaceAll(std::string(prose), {{"**", ""}, {"`", ""}});
  for (size_t middle = line.find("]("); middle != std::string::npos; middle = line.find("](")) {
    const size_t start = line.rfind('[', middle);
    line.erase(middle, line.find(')', middle) + 1 - middle);
    if (start != std::string::npos) line.erase(start, 1);
  }
  return line;
}

// Fenced blocks are indented instead.
std::string PlainTextOf(std::string_view markdown) {
  std::string text;
  bool is_fenced = false;
  while (!markdown.empty()) {
    const std::string_view line = TakeUntil(markdown, '\n');
    if (line.starts_with("```")) {
      is_fenced = !is_fenced;
    } else {
      text += (is_fenced ? fmt::format("    {}", line) : WithoutMarkup(line)) + "\n";
    }
  }
  return text;
}

std::string FirstParagraphOf(std::string_view text) {
  std::string paragraph(text.substr(0, text.find("\n\n")));
  std::ranges::replace(paragraph, '\n', ' ');
  return std::string(Trim(paragraph));
}

}  // namespace

RuleText TextOfRule(Rule rule) {
  const std::string section = PlainTextOf(MarkdownOfRule(rule));
  return {.title = FirstParagraphOf(section),
          .severity = FirstParagraphOf(TextAfter(section, "\nSeverity: ")),
          .cause = FirstParagraphOf(TextAfter(section, "\nCause: ")),
          .cure = FirstParagraphOf(TextAfter(section, "\nCure: ")),
          .section = section};
}

}  // namespace wavecnt::inline reports
