// Macro parameters and their substitution, as LLVM's assembler does it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace wavecnt::inline kernel {

// What expansion needs from the assembler. Both may throw StatementError.
class Symbols {
 public:
  virtual ~Symbols() = default;
  virtual int64_t Evaluate(std::string_view expression) = 0;
  virtual bool IsDefined(std::string_view name) = 0;
};

struct MacroParameter {
  std::string name;
  std::string default_value;
  bool required = false;
  bool takes_rest = false;
};

struct Binding {
  std::string name;
  std::string value;
};

struct Substitution {
  std::vector<Binding> bindings;
  uint64_t macros_expanded = 0;  // The value of \@.
  uint64_t repetition = 0;       // The value of \+.
  bool alternate = false;        // Under .altmacro a parameter needs no backslash.

  void Apply(std::string_view text, std::string& result) const;
};

// These throw StatementError.

// What follows the name in a .macro directive.
std::vector<MacroParameter> ParseMacroParameters(std::string_view text);

// `alternate` evaluates %expression and strips <brackets>; it is null unless .altmacro is on.
std::vector<Binding> BindMacroArguments(const std::vector<MacroParameter>& parameters, std::string_view text,
                                        Symbols* alternate);

// The values of an .irp.
std::vector<std::string> SplitMacroArguments(std::string_view text, Symbols* alternate);

}  // namespace wavecnt::inline kernel
