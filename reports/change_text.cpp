#include "reports/change_text.h"

#include <fmt/core.h>

#include <ranges>

#include "support/colour.h"
#include "support/printable.h"

namespace wavecnt::inline reports {

std::string PlacesText(const std::optional<Place>& before, const std::optional<Place>& after) {
  const auto number = [](const std::optional<Place>& place) { return place ? place->Number() : "-"; };
  return fmt::format("{}{} -> {}", (before ? before : after)->address ? "" : "line ", number(before), number(after));
}

std::string ChangesText(const Comparison& comparison, size_t most, bool colour) {
  std::string text;
  const auto add = [&](std::string_view prefix, const Change& change, int digits) {
    // What only one version has is neither faster nor slower.
    const bool is_alone = change.is_gone() || change.is_new() || !comparison.is_sound();
    const Ink ink = is_alone || change.after == change.before ? Ink::kFaint
                    : change.after > change.before            ? Ink::kRed
                                                              : Ink::kGreen;
    const std::string places = change.before_place || change.after_place
                                   ? fmt::format(" ({})", PlacesText(change.before_place, change.after_place))
                                   : "";
    text += fmt::format("  {:>12.{}f} -> {:<12.{}f} {}  {}{}{}\n", change.before, digits, change.after, digits,
                        Paint(colour, ink, fmt::format("{:>8}", RelativeChange(change))), prefix,
                        Printable(change.name), Paint(colour, Ink::kFaint, places));
  };
  if (comparison.microseconds) add("", *comparison.microseconds, 2);
  if (comparison.cycles_for_equal_waves) add("", *comparison.cycles_for_equal_waves, 0);
  add("", comparison.cycles, 0);
  add("", comparison.instructions, 0);
  for (const Change& change : comparison.loops | std::views::take(most)) add("cycles per iteration of ", change, 0);
  for (const Change& change : comparison.stalls | std::views::take(most)) add("stalls on ", change, 0);
  for (const Change& change : comparison.lines | std::views::take(most)) add("stalls at ", change, 0);
  for (const Caveat& caveat : comparison.caveats)
    text += "  " + Paint(colour, Ink::kYellow, Printable(caveat.text)) + "\n";
  return text;
}

std::string AssumptionText(const std::string& assumption, bool is_whole, bool colour) {
  constexpr size_t kLongest = 210;
  const size_t places = assumption.rfind(" (");
  const size_t cut = assumption.rfind(',', kLongest);
  const bool is_cut = !is_whole && assumption.size() > kLongest && cut != std::string::npos && places < cut;
  return "  " + Paint(colour, Ink::kFaint, Printable(is_cut ? assumption.substr(0, cut) + ", ...)" : assumption)) +
         "\n";
}

}  // namespace wavecnt::inline reports
