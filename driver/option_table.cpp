#include "driver/option_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "analysis/arguments.h"
#include "driver/device_file.h"
#include "driver/launches_file.h"
#include "driver/run/buffer_data.h"
#include "kernel/digest.h"
#include "support/scan.h"

namespace wavecnt::inline driver {
namespace {

bool IsOn(const OptionValue& value) {
  if (value.text == "true" || value.text == "1") return true;
  if (value.text == "false" || value.text == "0") return false;
  throw StatementError(fmt::format("is true or false, not '{}'", value.text));
}

template <typename Integer>
Integer IntegerFrom(Integer least, Integer most, const OptionValue& value) {
  const std::optional<int64_t> number = ParseInteger(value.text);
  // ParseInteger wraps what does not fit.
  const bool has_wrapped = number && *number != 0 && (*number < 0) != value.text.starts_with('-');
  if (!number || has_wrapped || std::cmp_less(*number, least) || std::cmp_greater(*number, most))
    throw StatementError(fmt::format("takes a whole number from {} to {}, not '{}'", least, most, value.text));
  return static_cast<Integer>(*number);
}

double Percentage(const OptionValue& value) {
  std::string_view number = value.text;
  if (number.ends_with('%')) number.remove_suffix(1);
  double percent = -1;
  const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), percent);
  if (error != std::errc() || end != number.data() + number.size() || !std::isfinite(percent) || percent < 0)
    throw StatementError(fmt::format("takes a percentage of 0 or more, as 2.5, not '{}'", value.text));
  return percent;
}

Buffer FileOf(const OptionValue& value) { return {value.text, value.content}; }

void RequireChoice(std::string_view choices, std::string_view word) {
  for (std::string_view rest = choices; !rest.empty();) {
    if (TakeUntil(rest, '|') == word) return;
  }
  throw StatementError(fmt::format("takes {}, not '{}'", choices, word));
}

void AddNamed(const OptionValue& value, Named& named) {
  if (!named.Add(value.text))
    throw StatementError(fmt::format(
        "no rule or hazard is named '{}'; `wavecnt explain` lists the rules, and with a rule its hazards", value.text));
}

void StoreFormat(Options& options, const OptionValue& value) { options.format = value.text; }

void StoreFailOn(Options& options, const OptionValue& value) {
  if (value.text == "unproven") options.fails_if_unproven = true;
  for (const Severity severity : {Severity::kPerf, Severity::kWarning, Severity::kError}) {
    if (SeverityName(severity) == value.text) options.fail_on = severity;
  }
}

void StoreAllow(Options& options, const OptionValue& value) {
  RequireChoice("barriers|fences", value.text);
  (value.text == "fences" ? options.allows_fences : options.allows_barriers) = true;
}

void StoreOrder(Options& options, const OptionValue& value) {
  options.order = value.text == "risk" ? Order::kRisk : value.text == "line" ? Order::kLine : Order::kCost;
}

void StoreWorkgroupSize(Options& options, const OptionValue& value) {
  const WorkgroupShape shape = ParseWorkgroupShape(value.text);
  options.read.launch.shape = options.run.shape = shape;
  options.run.workgroup_size = shape[0] * shape[1] * shape[2];
}

void StoreArgument(Options& options, const OptionValue& value) {
  options.run.arguments.push_back(ParseArgumentSetting(value.text));
  MarkFollowingWords(options.run.arguments);
  options.read.launch.arguments = options.run.arguments;
}

void StoreGrid(Options& options, const OptionValue& value) {
  options.read.launch.grid = options.run.grid = ParseGrid(value.text);
}

void StoreDynamicLds(Options& options, const OptionValue& value) {
  options.read.launch.dynamic_lds_bytes = options.run.dynamic_lds_bytes = IntegerFrom(0, 1 << 24, value);
}

void StoreWorstCase(Options& options, const OptionValue& value) { options.run.worst_case = IsOn(value); }

void StoreMaxInstructions(Options& options, const OptionValue& value) {
  options.run.max_instructions = IntegerFrom<uint64_t>(1, INT64_MAX, value);
  options.max_workgroup_instructions = options.run.max_instructions;
}

void StoreBuffer(Options& options, const OptionValue& value) {
  options.data.buffers.push_back(value.array ? BufferSetting{value.text, "", value.array}
                                             : ParseBufferSetting(value.text));
}

void StoreMaxMemory(Options& options, const OptionValue& value) {
  const size_t unit = value.text.empty() ? std::string::npos : std::string_view("KMGT").find(value.text.back());
  const int shift = unit == std::string::npos ? 0 : 10 * (static_cast<int>(unit) + 1);
  const int64_t number = ParseInteger(value.text.substr(0, value.text.size() - (shift == 0 ? 0 : 1))).value_or(0);
  if (number < 1 || number > INT64_MAX >> shift || value.text.starts_with('-'))
    throw StatementError(fmt::format("takes a number of bytes, as 1000000, 512M or 8G, not '{}'", value.text));
  options.max_memory = static_cast<uint64_t>(number) << shift;
}

void StoreDevice(Options& options, const OptionValue& value) {
  options.run.device = FindDevice(value.text);
  if (options.run.device == nullptr)
    throw StatementError(fmt::format("no device is named '{}'; `wavecnt devices` lists them", value.text));
}

void StoreDeviceFile(Options& options, const OptionValue& value) {
  const bool names_another = options.run.device != options.described_device.get();
  options.described_device = ReadDeviceFile(FileOf(value));
  if (!names_another) options.run.device = options.described_device.get();
}

void StoreQuick(Options& options, const OptionValue& value) {
  constexpr double kQuickShare = 0.1;
  options.run.sample_share = IsOn(value) ? kQuickShare : 1;
  options.run.seeks_rare_workgroups = !IsOn(value);
}

void StoreTrip(Options& options, const OptionValue& value) {
  const size_t equals = value.text.rfind('=');
  const std::string count = equals == std::string::npos ? "" : value.text.substr(equals + 1);
  const int64_t trips = count.starts_with('-') ? 0 : ParseInteger(count).value_or(0);
  if (trips < 1)
    throw StatementError(fmt::format("takes a label and a count of 1 or more, as .Lloop=64, not '{}'", value.text));
  options.run.trips.push_back({value.text.substr(0, equals), static_cast<uint64_t>(trips)});
}

// These act on a verdict once it is made, so one in the cache serves for any value of theirs.
constexpr auto kOutsideVerdicts =
    std::to_array<std::string_view>({"format", "sort", "all", "baseline", "threads", "cache"});

namespace rows {

using enum Job;
using enum OptionType;
using Given = const OptionValue&;

constexpr EnumSet<Job> Only(Job job) { return {job}; }

constexpr EnumSet<Job> kEveryJob = EnumSet<Job>::Range(kVerify, kListKernels);
constexpr EnumSet<Job> kChecking = {kVerify, kFix, kDiff};
constexpr EnumSet<Job> kReportingFindings = {kVerify, kDiff};
constexpr EnumSet<Job> kTiming = {kSimulate, kDiff};
constexpr EnumSet<Job> kRunning = kTiming | Only(kRun);
constexpr EnumSet<Job> kLaunching = kChecking | kRunning;
constexpr EnumSet<Job> kListingFindings = {kVerify, kRun};
constexpr EnumSet<Job> kUsingData = {kRun, kSimulate, kDiff, kFix};

// A name has more than one row where its jobs differ in what it takes or means. The order is that of the help.
constexpr auto kAll = std::to_array<OptionRow>({
    // Reading
    {"mcpu", kEveryJob, kText, "GPU", "The GPU, if not the file's own; in a binary, the GPUs to select",
     [](Options& job, Given value) { job.read.mcpu = value.text; }},
    {"mattr", kEveryJob, kNames, "+A,-B", "Target features, such as +wavefrontsize64 or -xnack",
     [](Options& job, Given value) { job.read.mattr += value.text + ","; }},
    {"include", kEveryJob, kPaths, "DIR", "Search here for included files",
     [](Options& job, Given value) { job.read.include_directories.push_back(value.text); }, "-I"},
    {"define", kEveryJob, kMacros, "NAME[=VALUE]", "Define a macro for the C preprocessor",
     [](Options& job, Given value) { job.read.macros.push_back(value.text); }, "-D"},
    {"defsym", kEveryJob, kSettings, "NAME=VALUE", "Define a symbol",
     [](Options& job, Given value) { job.read.definitions.push_back(value.text); }},
    {"flat_is_global", kEveryJob, kFlag, "", "No flat_* address is in LDS or scratch (default before gfx9)",
     [](Options& job, Given value) { job.read.flat_is_global = IsOn(value); }},
    {"no_flat_is_global", kEveryJob, kFlag, "", "A flat_* address may be anywhere (default from gfx9)",
     [](Options& job, Given value) { job.read.flat_is_global = !IsOn(value); }},
    {"kernel", kEveryJob, kText, "GLOB", "Only functions whose names match",
     [](Options& job, Given value) { job.kernels = value.text; }},

    // Reporting
    {"format", kListingFindings, kChoice, "text|json|sarif", "The report's format", StoreFormat},
    {"format", Only(kSimulate), kChoice, "text|json|html|perfetto", "The report's format", StoreFormat},
    {"format", Only(kDiff), kChoice, "text|json|html", "The report's format", StoreFormat},
    {"sort", Only(kVerify), kChoice, "risk|line|cost",
     "Order findings by risk (default in text), by line, or by severity and then cost", StoreOrder},
    {"all", kListingFindings, kFlag, "", "Print every finding, not one for each group of like ones",
     [](Options& job, Given value) { job.lists_all = IsOn(value); }},
    {"all", kTiming, kFlag, "", "List everything in the text report",
     [](Options& job, Given value) { job.all_lines = IsOn(value); }},
    {"all_lines", kTiming, kFlag, "", "The same as --all",
     [](Options& job, Given value) { job.all_lines = IsOn(value); }},
    {"summary", Only(kSimulate), kFlag, "", "Only the time, its cause and the advice, with nothing for each line",
     [](Options& job, Given value) { job.is_summary = IsOn(value); }},
    {"quick", Only(kSimulate), kFlag, "", "Time a launch from a smaller sample, which is less exact", StoreQuick},
    {"no_advice", Only(kSimulate), kFlag, "", "Try no changes, which is faster",
     [](Options& job, Given value) { job.gives_advice = !IsOn(value); }},

    // Gates
    {"fail_on", Only(kVerify), kNames, "error|warning|perf|unproven",
     "The least severity that exits with 1; with unproven, so does a search for races that is not complete",
     StoreFailOn},
    {"fail_on", Only(kDiff), kNames, "error|warning|perf|unproven",
     "The least severity of a new finding that exits with 1; with unproven, so does a proof that is lost", StoreFailOn},
    {"baseline", Only(kVerify), kFile, "FILE", "Leave out the findings that this file records",
     [](Options& job, Given value) { job.baseline = FileOf(value); }},
    {"max_cycles", kTiming, kInteger, "N", "Exit with 1 if a kernel takes longer",
     [](Options& job, Given value) { job.limits.max_cycles = IntegerFrom<int64_t>(0, INT64_MAX, value); }},
    {"max_slowdown", Only(kDiff), kNumber, "PERCENT",
     "Exit with 1 if a kernel takes more than this much longer in the second version",
     [](Options& job, Given value) { job.limits.max_slowdown = Percentage(value); }},

    // Rules
    {"strict", kReportingFindings, kFlag, "", "Make conditional and disputed findings errors",
     [](Options& job, Given value) { job.strict = IsOn(value); }},
    {"perf", kReportingFindings, kFlag, "", "Turn the perf rules on",
     [](Options& job, Given value) { job.perf = IsOn(value); }},
    {"optimize", Only(kFix), kFlag, "", "Also remove and loosen what costs time, where the simulator says it pays",
     [](Options& job, Given value) { job.perf = IsOn(value); }},
    {"allow", Only(kFix), kNames, "barriers,fences", "Also insert these, where the result can be checked", StoreAllow},
    {"assume_plain", kChecking | Only(kSimulate), kFlag, "",
     "For perf rules: no access without coherence bits is atomic or volatile, so waits may move further",
     [](Options& job, Given value) { job.assumes_plain = IsOn(value); }},
    {"enable", kChecking | Only(kRun), kNames, "NAME,...", "Turn rules or hazards on",
     [](Options& job, Given value) { AddNamed(value, job.enabled); }},
    {"disable", kChecking | Only(kRun), kNames, "NAME,...", "Turn rules or hazards off",
     [](Options& job, Given value) { AddNamed(value, job.disabled); }},
    {"only", kChecking | Only(kRun), kNames, "NAME,...", "Turn all other rules and hazards off",
     [](Options& job, Given value) { AddNamed(value, job.only); }},
    {"no_checks", Only(kRun), kFlag, "", "Only compute, which is faster",
     [](Options& job, Given value) { job.checks_runs = !IsOn(value); }},
    {"threads", kListingFindings, kInteger, "N", "Threads; 0 for one on each core, which is the program's default",
     [](Options& job, Given value) { job.threads = IntegerFrom(0U, 1024U, value); }, "-j"},
    {"cache", Only(kVerify), kPath, "DIR", "Keep results in this folder, and do not check unchanged code again",
     [](Options& job, Given value) { job.cache = value.text; }},

    // The launch
    {"workgroup_size", kLaunching | Only(kCalibrate), kSizes, "X[,Y,Z]",
     "The workgroup's shape, where the metadata requires none. One number means X,1,1", StoreWorkgroupSize},
    {"args", kLaunching, kArguments, "NAME=VALUE", "A kernel argument, by name or byte offset. 1.5 is a float",
     StoreArgument, "--arg"},
    {"buffers", kUsingData, kBuffers, "NAME=SOURCE",
     "A pointer argument's memory: a .npy file, a file of raw bytes, zeros:BYTES or random:TYPE:COUNT", StoreBuffer,
     "--buffer"},
    {"grid", kTiming, kSizes, "X[,Y,Z]", "Time a whole launch of this many workgroups", StoreGrid},
    {"grid", Only(kRun), kSizes, "X[,Y,Z]", "How many workgroups to run (default: 1)", StoreGrid},
    {"grid", {kVerify, kFix}, kSizes, "X[,Y,Z]", "How many workgroups are launched (default: any number)", StoreGrid},
    {"launches", kLaunching, kFile, "FILE", "JSON that gives each kernel its own launch",
     [](Options& job, Given value) { ReadLaunchesFile(FileOf(value), job); }},
    {"device", kTiming | Only(kCalibrate), kText, "NAME", "The product that it runs on; `wavecnt devices` lists them",
     StoreDevice},
    {"device_file", kTiming | Only(kCalibrate), kFile, "FILE", "JSON that describes a product which is not listed",
     StoreDeviceFile},
    {"lds", kLaunching, kInteger, "N", "Bytes of dynamic LDS for each workgroup", StoreDynamicLds},
    {"clock", kTiming, kInteger, "N",
     "The shader clock in MHz (default: the device's, less what heavy matrix work costs)",
     [](Options& job, Given value) { job.run.clock_mhz = IntegerFrom(1, 100'000, value); }},
    {"warm", kTiming, kFlag, "", "The launch has just run on the same buffers, as in a benchmark",
     [](Options& job, Given value) { job.run.is_warm = IsOn(value); }},

    // The simulator
    {"waves", kTiming, kInteger, "N", "Waves on each SIMD (default: what the descriptor allows)",
     [](Options& job, Given value) { job.run.waves = IntegerFrom(1, 64, value); }},
    {"simds", kTiming, kInteger, "N", "SIMDs to use (default: all of the compute unit's)",
     [](Options& job, Given value) { job.run.simds = IntegerFrom(1, 64, value); }},
    {"trips", kTiming, kSettings, "LABEL=N", "A loop's trip count; in a binary, LABEL may be its address", StoreTrip,
     "--trip"},
    {"sgpr", kTiming, kSettings, "sN=VALUE", "An SGPR's value on entry",
     [](Options& job, Given value) { job.run.registers.push_back(ParseRegisterSetting(value.text)); }},
    {"model", kTiming | Only(kCalibrate), kFile, "FILE", "JSON that overrides timing parameters",
     [](Options& job, Given value) { job.model = FileOf(value); }},
    {"seed", kRunning, kInteger, "N", "Try another legal order of completion",
     [](Options& job, Given value) { job.run.seed = IntegerFrom<uint64_t>(0, INT64_MAX, value); }},
    {"worst_case", kTiming, kFlag, "", "Let nothing finish until a wait forces it, to expose stale reads",
     StoreWorstCase},
    {"worst_case", Only(kRun), kFlag, "", "Land each load as late, and hold waves as far apart, as the code allows",
     StoreWorstCase},
    {"max_instructions", kTiming, kInteger, "N", "Stop a run here (default: 100 million)", StoreMaxInstructions},
    {"max_instructions", Only(kRun), kInteger, "N", "Stop when one workgroup has run this many (default: 10 million)",
     StoreMaxInstructions},
    {"engine", Only(kSimulate), kInteger, "N", "The shader engine of a trace (default: the first with waves)",
     [](Options& job, Given value) { job.engine = IntegerFrom(0, INT32_MAX, value); }},
    {"replay", Only(kSimulate), kFile, "FILE", "CSV of the paths that waves take",
     [](Options& job, Given value) { job.replay = FileOf(value); }},

    // Data
    {"max_memory", kUsingData, kInteger, "BYTES", "The most that a launch's buffers may hold (default: 4G)",
     StoreMaxMemory},
    {"tolerance", Only(kDiff), kNumber, "PERCENT",
     "How far two floats may differ and be the same (default: by their type)",
     [](Options& job, Given value) { job.tolerance = Percentage(value); }},
    {"no_results", Only(kDiff), kFlag, "", "Do not run the versions to compare what they store",
     [](Options& job, Given value) { job.compares_results = !IsOn(value); }},
});

}  // namespace rows
}  // namespace

std::string OptionRow::Flag() const {
  if (!own_flag.empty()) return std::string(own_flag);
  std::string flag = "--" + std::string(name);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

void OptionRow::Set(Options& options, const OptionValue& value) const {
  if (std::ranges::count(kOutsideVerdicts, name) == 0)
    options.digest = DigestOf({options.digest, name, value.text, value.content.view()});
  if (type == OptionType::kChoice) RequireChoice(form, value.text);
  if (type != OptionType::kNames) return store(options, value);
  const bool has_choices = form.find('|') != std::string_view::npos;
  std::string_view rest = value.text;
  do {
    const std::string_view word = TakeUntil(rest, ',');
    if (has_choices) RequireChoice(form, word);
    if (!word.empty()) store(options, {std::string(word)});
  } while (!rest.empty());
}

std::span<const OptionRow> OptionTable() { return rows::kAll; }

const OptionRow* FindOption(Job job, std::string_view name) {
  for (const OptionRow& row : OptionTable()) {
    if (row.jobs.Has(job) && row.name == name) return &row;
  }
  return nullptr;
}

SaveSetting ParseSaveSetting(std::string_view text) {
  std::string_view path = text;
  const std::string_view name = TakeUntil(path, '=');
  if (name.empty() || path.empty())
    throw StatementError(fmt::format("'{}' does not name a buffer and a file, as c=c.npy does", text));
  return {std::string(name), std::string(path)};
}

void CheckOptions(Job job, const Options& options) {
  if (job == Job::kRun && options.run.worst_case && options.run.seed)
    throw StatementError("--worst-case and --seed each choose a schedule; give one of them");
  if (!options.checks_runs && !(options.enabled.empty() && options.only.empty()))
    throw StatementError("--no-checks excludes --enable and --only");
  if (options.is_summary && (options.all_lines || (options.format != "text" && options.format != "json")))
    throw StatementError("--summary is for text and JSON, and excludes --all");
  if (options.described_device != nullptr && options.run.device != options.described_device.get())
    throw StatementError("--device excludes --device-file");
  if (options.run.grid && options.run.simds) throw StatementError("--grid excludes --simds");
  if (options.replay && !options.data.buffers.empty()) throw StatementError("--buffer excludes --replay");
  if (options.run.grid && options.replay) throw StatementError("--grid excludes --replay");
  if (options.fails_if_unproven && !options.RulesToVerify().Has(Rule::kLdsRace))
    throw StatementError("--fail-on unproven needs the rule lds-race, which is turned off");
}

}  // namespace wavecnt::inline driver
