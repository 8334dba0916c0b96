#include "reports/calibration_formats.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include "reports/json_pieces.h"
#include "support/printable.h"

namespace wavecnt::inline reports {

std::string CalibrationModel(const CalibrationReport& report, std::string_view earlier) {
  Json parameters = Json::parse(earlier).value("parameters", Json::object());
  for (const Change& change : report.parameters) {
    const bool is_whole = change.after == std::round(change.after);
    parameters[change.name] = {{"value", is_whole ? Json(std::llround(change.after)) : Json(change.after)},
                               {"source", "measured"}};
  }
  Json errors = Json::object();
  for (const Change& error : report.errors)
    errors[error.name] = {{"before", std::round(1000 * error.before) / 1000},
                          {"after", std::round(1000 * error.after) / 1000}};
  const Json model = {{"format_version", 1},
                      {"calibration", {{"gpu", report.gpu}, {"errors_not_fitted", errors}}},
                      {"parameters", parameters}};
  return model.dump(2) + "\n";
}

std::string CalibrationText(const CalibrationReport& report) {
  std::string text = report.parameters.empty() ? fmt::format("No parameter of {} is worth changing.\n", report.gpu)
                                               : fmt::format("Fitted for {}:\n", report.gpu);
  for (const Change& change : report.parameters)
    text += change.before == change.after
                ? ""
                : fmt::format("  {:<22} {:>7g} -> {:g}\n", change.name, change.before, change.after);
  if (!report.has_clock) text += "The clock is unchanged: the fitted traces have no realtime.json.\n";
  text += fmt::format("\nError on {}, which the fit did not see:\n  {:<8} {:>7} {:>7}\n", Printable(report.checked_on),
                      "", "before", "after");
  double gain = 0;
  for (const Change& error : report.errors) {
    text += fmt::format("  {:<8} {:>6.1f}% {:>6.1f}%\n", error.name, 100 * error.before, 100 * error.after);
    gain += error.before - error.after;
  }
  if (gain < 0) text += "The fit does worse there. Use it only for the fitted kernels, or give more traces.\n";
  return text;
}

}  // namespace wavecnt::inline reports
