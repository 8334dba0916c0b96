// Findings as text, JSON and SARIF. A writer takes one input after another, and keeps no more than its format needs.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "reports/file_report.h"
#include "reports/groups.h"

namespace wavecnt::inline reports {

struct ReportStyle {
  std::string format = "text";  // Or "json" or "sarif".
  bool colour = false;
  Order order = Order::kDefault;
  bool lists_all = false;     // In text, every finding and not one for each group.
  bool summary_only = false;  // In text.
};

using TextSink = std::function<void(std::string_view)>;

class FindingsWriter {
 public:
  virtual ~FindingsWriter() = default;

  virtual void Add(const FileReport& file) = 0;
  // `errors` are the messages of the inputs that could not be read. Returns what the report had to leave out, if
  // anything.
  virtual std::string Finish(const std::vector<std::string>& errors) = 0;
};

std::unique_ptr<FindingsWriter> TextWriter(const ReportStyle& style, TextSink sink);
std::unique_ptr<FindingsWriter> JsonWriter(TextSink sink);
std::unique_ptr<FindingsWriter> SarifWriter(TextSink sink);
std::unique_ptr<FindingsWriter> WriterFor(const ReportStyle& style, TextSink sink);

std::string RenderFindings(const ReportStyle& style, const std::vector<FileReport>& files,
                           const std::vector<std::string>& errors);

}  // namespace wavecnt::inline reports
