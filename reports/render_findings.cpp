#include "reports/render_findings.h"

#include <utility>

namespace wavecnt::inline reports {

std::unique_ptr<FindingsWriter> WriterFor(const ReportStyle& style, TextSink sink) {
  if (style.format == "json") return JsonWriter(std::move(sink));
  return style.format == "sarif" ? SarifWriter(std::move(sink)) : TextWriter(style, std::move(sink));
}

std::string RenderFindings(const ReportStyle& style, const std::vector<FileReport>& files,
                           const std::vector<std::string>& errors) {
  std::string text;
  const std::unique_ptr<FindingsWriter> writer = WriterFor(style, [&](std::string_view part) { text += part; });
  for (const FileReport& file : files) writer->Add(file);
  writer->Finish(errors);
  return text;
}

}  // namespace wavecnt::inline reports
