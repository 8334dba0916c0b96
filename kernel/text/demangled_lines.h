// Assembly as Compiler Explorer shows it: with C++ names demangled, and with what its filter leaves of the metadata.
//
//   scale(float*, int):
//     s_add_u32 s4, s4, helper(float)@rel32@lo+4
//
// Each such name is spelt as one identifier for the assembler, and spelt back afterwards.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>

#include "kernel/program.h"
#include "kernel/text/line_reader.h"

namespace wavecnt::inline kernel {

// A quick look, which may say yes to other text too.
bool MayBeDemangled(std::string_view text);

class DemangledLines final : public LineSource {
 public:
  // Of the main file. Throws InputError.
  explicit DemangledLines(const Sources& sources);

  bool Next(Line& line) override;
  bool NextVerbatim(Line& line) override { return lines_.NextVerbatim(line); }

 private:
  std::string_view NameAtStartOf(std::string_view text) const;
  std::string Respelt(std::string_view directive) const;

  LineReader lines_;
  std::set<std::string, std::less<>> names_;
  std::string code_;
  bool in_metadata_ = false;
};

void RestoreDemangledNames(Program& program);

}  // namespace wavecnt::inline kernel
