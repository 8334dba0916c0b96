// The user's text reaches the page only as JSON with no '<' in it, and the scripts only ever set it as text. Should
// that fail, the page's policy still runs no script but its own and loads nothing.
#include "reports/page/page.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "reports/page/page_data.h"

namespace wavecnt::inline reports {
namespace {

#include "page_files.inc"

}  // namespace

std::string SimulationPage(const SimulateReport& report, const DiffReport* diff) {
  // What is put in is not searched again, so the user's text cannot name a slot.
  return absl::StrReplaceAll(EmbeddedMarkup(),
                             {{"{{style-hash}}", absl::Base64Escape(kStyleHash)},
                              {"{{script-hash}}", absl::Base64Escape(kScriptHash)},
                              {"{{style}}", EmbeddedStyle()},
                              {"{{script}}", EmbeddedScript()},
                              {"{{data}}", absl::StrReplaceAll(PageData(report, diff), {{"<", "\\u003c"}})}});
}

std::string PlainPage(const std::string& body) {
  return absl::StrReplaceAll(EmbeddedPlainMarkup(), {{"{{style-hash}}", absl::Base64Escape(kPlainStyleHash)},
                                                     {"{{style}}", EmbeddedPlainStyle()},
                                                     {"{{body}}", body}});
}

}  // namespace wavecnt::inline reports
