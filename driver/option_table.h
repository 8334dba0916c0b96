// Every option of a job, once. The command line makes its flags from these rows, the library reads its JSON by them,
// and Python asks the library for them. So a new option is a field of Options and a row in option_table.cpp.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "driver/options.h"
#include "support/enum_set.h"

namespace wavecnt::inline driver {

enum class Job : uint8_t { kVerify, kFix, kSimulate, kRun, kDiff, kDisassemble, kCalibrate, kListKernels };

// Each front turns what it is given into values as the command line writes them. The type says what else it may take.
enum class OptionType : uint8_t {
  kFlag,       // "true" or "false".
  kInteger,    // A whole number.
  kNumber,     // One that may have a fraction.
  kText,       // Any text.
  kChoice,     // One of the words of the row's `form`.
  kSizes,      // Up to three whole numbers, with commas between them.
  kNames,      // Many values, which may also come with commas between them.
  kPath,       // Of a folder.
  kPaths,      // Many values.
  kSettings,   // Many values, each NAME=VALUE with a whole number or an expression.
  kArguments,  // As settings, but a number may have a fraction.
  kBuffers,    // As settings, but a value is a path, another source, or an array of the library's caller.
  kMacros,     // As settings, but a value may be anything, or be left out.
  kFile,       // The front reads it. The value's text is its path.
};

struct OptionValue {
  std::string text;
  Bytes content = {};                     // Of a file.
  std::optional<CallerArray> array = {};  // The text is then the name of its argument.
};

struct OptionRow {
  std::string_view name;  // In JSON and Python.
  EnumSet<Job> jobs;
  OptionType type;
  std::string_view form;  // Of a value, for the help.
  std::string_view help;
  void (*store)(Options&, const OptionValue&);
  std::string_view own_flag = {};  // If it is not the name with dashes.

  std::string Flag() const;

  // Call it for each value. Throws StatementError, with a message that is to follow the option's name.
  void Set(Options& options, const OptionValue& value) const;
};

std::span<const OptionRow> OptionTable();

// Null if the job has no such option.
const OptionRow* FindOption(Job job, std::string_view name);

// Throws StatementError if some contradict others.
void CheckOptions(Job job, const Options& options);

// Throws StatementError.
SaveSetting ParseSaveSetting(std::string_view text);

}  // namespace wavecnt::inline driver
