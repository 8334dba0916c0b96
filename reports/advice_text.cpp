#include "reports/advice_text.h"

#include <fmt/format.h>

#include <cmath>
#include <ranges>

#include "support/colour.h"
#include "support/printable.h"
#include "support/scan.h"

namespace wavecnt::inline reports {
namespace {

constexpr size_t kAdvicePlacesShown = 4;
constexpr size_t kAdviceSourcesShown = 3;
constexpr size_t kAdviceIndent = 24;
constexpr size_t kAdviceColumns = 120;

// Every line but the first is indented.
std::string WrappedAdvice(std::string_view text) {
  std::string wrapped;
  size_t column = kAdviceIndent;
  while (!text.empty()) {
    const std::string_view word = TakeUntil(text, ' ');
    if (!wrapped.empty()) {
      const bool fits = column + 1 + word.size() <= kAdviceColumns;
      wrapped += fits ? " " : "\n" + std::string(kAdviceIndent, ' ');
      column = fits ? column + 1 : kAdviceIndent;
    }
    wrapped += word;
    column += word.size();
  }
  return wrapped;
}

// "gemm.hip:12, 19; lines 40, 52 and others"
std::string AdvicePlaces(const AdviceReport& advice) {
  std::vector<std::string> sources;
  for (const SourceLine& source : advice.sources | std::views::take(kAdviceSourcesShown))
    sources.push_back(!sources.empty() && source.path == advice.sources[sources.size() - 1].path
                          ? std::to_string(source.line)
                          : fmt::format("{}:{}", source.path, source.line));
  std::vector<std::string> places;
  for (const Place& place : advice.places | std::views::take(kAdvicePlacesShown))
    places.push_back(place.address || place.path.empty() ? place.Number() : place.Number() + " of " + place.path);
  const char* noun = advice.places.front().address ? "" : places.size() == 1 ? "line " : "lines ";
  return fmt::format("{}{}{}{}{}", fmt::join(sources, ", "), sources.empty() ? "" : "; ", noun, fmt::join(places, ", "),
                     advice.places.size() > places.size() ? " and others" : "");
}

std::string AdviceRow(const AdviceReport& advice, bool colour) {
  std::string row =
      fmt::format("  {}  {} {}\n", Paint(colour, Ink::kBold, fmt::format("{:>4}%", std::lround(advice.gain_percent))),
                  Paint(colour, Ink::kCyan, fmt::format("{:<14}", AdviceKindName(advice.kind))),
                  WrappedAdvice(Printable(advice.message)));
  if (!advice.places.empty())
    row += std::string(kAdviceIndent, ' ') + Paint(colour, Ink::kFaint, Printable("at " + AdvicePlaces(advice))) + "\n";
  return row;
}

}  // namespace

std::string AdviceText(const KernelReport& kernel, bool colour) {
  std::string text;
  if (!kernel.advice.empty()) text += "\nWhat to change, with the time that each saves in the simulator:\n";
  for (const AdviceReport& advice : kernel.advice) text += AdviceRow(advice, colour);
  std::string futile;
  for (const AdviceReport& change : kernel.futile_changes) {
    // Nothing else in the report suggests these two changes, so there is no need to warn against them.
    if (change.kind != AdviceKind::kTail && change.kind != AdviceKind::kWaits) futile += AdviceRow(change, colour);
  }
  if (!futile.empty()) text += "\nWhat would not help:\n" + futile;
  return text;
}

}  // namespace wavecnt::inline reports
