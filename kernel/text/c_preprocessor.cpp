#include "kernel/text/c_preprocessor.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <vector>

#include "kernel/input_error.h"
#include "models/gpu_names.h"
#include "support/name_pattern.h"
#include "support/process.h"
#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

// The limits are on memory (KiB), output (blocks of 512 bytes) and seconds, since macros can grow without end.
constexpr const char* kCommand = R"(ulimit -v 4194304; ulimit -f 2097152; ulimit -t 60; exec ${CPP:-cpp} "$@")";
constexpr int kNotRunnable = 126;
constexpr int kNotFound = 127;

// To the assembler a line that opens with # is a comment, and "# include the offset" is one.
bool IsSurelyDirective(std::string_view line) {
  const bool is_spaced = TrimLeft(line).size() > 1 && IsSpace(TrimLeft(line)[1]);
  const std::string_view directive = TakeHashDirective(line);
  const std::string_view name = LeadingName(line);
  const std::string_view operands = TrimRight(line.substr(0, CodeEnd(line, 0)));
  if (directive == "include") return line.starts_with('"') || line.starts_with('<');
  if (directive == "define") return !name.empty() && (!is_spaced || name != Lowercase(name));
  if (directive == "endif") return operands.empty() || !is_spaced;
  if (directive == "if" || directive == "error") return !is_spaced;
  return NameMatches(directive, "ifdef ifndef undef") && !name.empty() && operands == name;
}

// Findings name the lines of the file itself, so nothing may renumber them.
std::string WithoutLineMarkers(std::string text) {
  for (size_t at = 0; at < text.size(); at = LineEnd(text, at) + 1) {
    std::string_view line = std::string_view(text).substr(at, LineEnd(text, at) - at);
    const size_t length = line.size();
    const std::string_view directive = TakeHashDirective(line);
    if (directive == "line" || (!directive.empty() && IsDigit(directive.front())))
      text.replace(at, length, length, ' ');
  }
  return text;
}

// Those of clang's for this target that assembly has a use for.
std::vector<std::string> Predefined(std::string_view target_id) {
  std::vector<std::string> macros = {
      "__AMDGCN__",           "__AMDGPU__",   "__AMD__",        "__ELF__",     "__clang__",
      "__clang_major__=22",   "__llvm__",     "__GNUC__=4",     "__LP64__",    "__LITTLE_ENDIAN__",
      "__SIZEOF_POINTER__=8", "__HAS_FMAF__", "__HAS_LDEXPF__", "__HAS_FP64__"};
  std::string_view features = target_id;
  const Gpu* gpu = FindGpu(PresentName(TakeUntil(features, ':')));
  if (gpu == nullptr) return macros;
  macros.push_back(fmt::format("__AMDGCN_CUMODE__={:d}", !DefaultTarget(*gpu).Has(Capability::kWorkgroupProcessor)));
  std::string name(gpu->name);
  macros.push_back(fmt::format("__amdgcn_processor__=\"{}\"", name));
  macros.push_back(fmt::format("__amdgcn_target_id__=\"{}\"", target_id));
  macros.push_back(fmt::format("__GFX{}__", name.substr(3, name[3] == '1' ? 2 : 1)));
  std::ranges::replace(name, '-', '_');
  macros.push_back(fmt::format("__{}__", name));
  while (!features.empty()) {
    const std::string_view feature = TakeUntil(features, ':');
    if (feature.size() > 1)
      macros.push_back(
          fmt::format("__amdgcn_feature_{}__={:d}", feature.substr(0, feature.size() - 1), feature.ends_with('+')));
  }
  return macros;
}

// From "path:line:column: error: message".
InputError FirstError(const SourceFile& file, std::string_view diagnostics) {
  constexpr std::string_view kMark = "error: ";
  for (std::string_view rest = diagnostics; !rest.empty();) {
    std::string_view line = TakeUntil(rest, '\n');
    const size_t mark = line.find(kMark);
    if (mark == std::string_view::npos) continue;
    const std::string message = fmt::format("the C preprocessor says: {}", line.substr(mark + kMark.size()));
    const std::string_view path = TakeUntil(line, ':');
    const auto number = static_cast<uint32_t>(ParseInteger(TakeUntil(line, ':')).value_or(0));
    return {number == 0 || path == kPreprocessedName ? std::string_view(file.path) : path, number, message};
  }
  diagnostics.remove_prefix(std::min(diagnostics.size(), diagnostics.find_first_not_of('\n')));
  return {file.path, 0, fmt::format("the C preprocessor failed: {}", TakeUntil(diagnostics, '\n'))};
}

}  // namespace

std::string_view TakeHashDirective(std::string_view& line) {
  line = TrimLeft(line);
  if (!line.starts_with('#')) return {};
  line = TrimLeft(line.substr(1));
  const std::string_view name = LeadingName(line);
  line = TrimLeft(line.substr(name.size()));
  return name;
}

bool NeedsCPreprocessor(const SourceFile& file) {
  if (file.path.ends_with(".S")) return true;
  const std::string_view text = file.text;
  for (size_t at = text.find('#'); at != std::string_view::npos; at = text.find('#', LineEnd(text, at))) {
    const std::string_view before = TrimRight(text.substr(0, at));
    if ((before.empty() || EndsLine(before.back())) && IsSurelyDirective(text.substr(at, LineEnd(text, at) - at)))
      return true;
  }
  return false;
}

std::string RunCPreprocessor(const SourceFile& file, const ReadOptions& options, std::string_view target_id) {
  std::vector<std::string> arguments = {"/bin/sh", "-c",     kCommand,   "sh", "-x", "assembler-with-cpp",
                                        "-w",      "-undef", "-nostdinc"};
  for (const std::string& macro : Predefined(target_id)) arguments.push_back("-D" + macro);
  for (const std::string& macro : options.macros) arguments.insert(arguments.end(), {"-D", macro});
  const std::filesystem::path folder = std::filesystem::path(file.path).parent_path();
  arguments.insert(arguments.end(), {"-iquote", folder.empty() ? "." : folder.string()});
  for (const std::string& directory : options.include_directories) arguments.insert(arguments.end(), {"-I", directory});
  // The compiler driver reads an argument that opens with @ as a file of further options.
  for (size_t index = 1; index < arguments.size(); ++index) {
    if (arguments[index].starts_with('@')) arguments[index].insert(0, "./");
  }
  arguments.emplace_back(kPreprocessedName);
  try {
    ProcessResult result = RunProcess(arguments, WithoutLineMarkers(file.text));
    if (result.status == 0) return std::move(result.output);
    if (result.status != kNotFound && result.status != kNotRunnable) throw FirstError(file, result.errors);
    throw InputError(file.path, 0, "needs the C preprocessor, and none was found; install cpp, or name one in $CPP");
  } catch (const std::system_error& error) {
    throw InputError(file.path, 0, "needs the C preprocessor, which cannot be started: " + error.code().message());
  }
}

}  // namespace wavecnt::inline kernel
