#include <algorithm>
#include <array>
#include <utility>

#include "reports/finding_text.h"
#include "reports/render_findings.h"
#include "reports/totals.h"

namespace wavecnt::inline reports {
namespace {

class Text : public FindingsWriter {
 public:
  Text(ReportStyle style, TextSink sink) : style_(std::move(style)), sink_(std::move(sink)) {}

  void Add(const FileReport& file) override {
    if (!file.run) totals_.Add(file);
    if (style_.summary_only) return;
    const auto add = [&](std::span<const ReportedFinding* const> group) {
      const ReportedFinding& first = *group.front();
      held_.push_back({UrgencyOf(first), HeadingOf(file, first, style_.colour),
                       FindingText(first, style_.colour) + OthersText(file, group, style_.colour)});
    };
    if (style_.lists_all) {
      for (const ReportedFinding& finding : file.findings) add(std::array{&finding});
    } else {
      for (const std::vector<const ReportedFinding*>& group : Groups(file)) add(group);
    }
    // Groups are few, so those of all the files can wait to be put in one order.
    if (style_.lists_all || !IsByRisk() || file.run) Flush();
    if (!file.run) return;
    const auto count = [&](Severity severity) {
      return static_cast<size_t>(std::ranges::count(file.findings, severity, &ReportedFinding::severity));
    };
    sink_(ExecutionText(*file.run, file.target,
                        {count(Severity::kError), count(Severity::kWarning), count(Severity::kNote)}));
  }

  std::string Finish(const std::vector<std::string>& /*errors*/) override {
    Flush();
    if (!totals_.empty()) sink_((style_.summary_only ? "" : totals_.Unproven() + totals_.Table()) + totals_.Summary());
    return "";
  }

 private:
  struct Held {
    Urgency urgency;
    std::string heading;
    std::string text;
  };

  bool IsByRisk() const { return style_.order == Order::kDefault || style_.order == Order::kRisk; }

  void Flush() {
    if (IsByRisk()) std::ranges::stable_sort(held_, {}, &Held::urgency);
    std::string heading;
    for (const Held& held : std::exchange(held_, {})) {
      if (std::exchange(heading, held.heading) != held.heading) sink_(held.heading);
      sink_(held.text);
    }
  }

  ReportStyle style_;
  TextSink sink_;
  Totals totals_;
  std::vector<Held> held_;
};

}  // namespace

std::unique_ptr<FindingsWriter> TextWriter(const ReportStyle& style, TextSink sink) {
  return std::make_unique<Text>(style, std::move(sink));
}

}  // namespace wavecnt::inline reports
