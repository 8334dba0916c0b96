// Turns text into a Program.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kernel/input_error.h"
#include "kernel/launch_settings.h"
#include "kernel/program.h"

namespace wavecnt::inline kernel {

struct ReadOptions {
  std::string mcpu;   // Empty for the file's own target.
  std::string mattr;  // "+wavefrontsize64,-xnack"
  std::vector<std::string> include_directories;
  std::vector<std::string> definitions;  // "NAME=VALUE"
  std::vector<std::string> macros = {};  // For the C preprocessor: "NAME" or "NAME=VALUE".
  // Told of each further file that a text names, even if it then fails. It may be called from any thread.
  std::function<void(const std::string&)> on_include = {};
  std::optional<bool> flat_is_global;  // By default, only before gfx9.
  LaunchSettings launch = {};
  std::string default_mcpu = {};  // For text that names none.
  bool is_to_run = false;         // A text then keeps what code_image.h needs.
};

// Thrown for a text that is well formed and has nothing to check.
struct NoInstructions : InputError {
  using InputError::InputError;
};

// Assembly text or a disassembly listing. It has no functions yet. Throws InputError.
Program ReadInstructions(const SourceFile& file, const ReadOptions& options);

}  // namespace wavecnt::inline kernel
