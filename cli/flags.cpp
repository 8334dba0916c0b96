#include "cli/flags.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "cli/output.h"
#include "driver/list_functions.h"
#include "models/gpu_names.h"
#include "reports/explain.h"
#include "support/scan.h"

namespace wavecnt::inline cli {
namespace {

using Strings = std::vector<std::string>;

constexpr const char* kExamples = R"(Examples:
  wavecnt verify-waits --perf build/kernels/
  wavecnt fix-waits --mcpu=gfx942 --in-place gemm.s
  wavecnt simulate --trip .Lloop=64 --waves 2 gemm.s
  wavecnt simulate --device mi300x --grid 32,32 --arg K=8192 gemm.co
  wavecnt explain missing-wait

Exit codes: 0 clean, 1 a fault, 2 bad usage or input, 3 some code could not be checked.)";

constexpr const char* kVerifyExamples = R"(Examples:
  wavecnt verify-waits --mcpu=gfx942 -I include gemm.s
  wavecnt verify-waits --mcpu=gfx90a,gfx942 --kernel '*csrmv*' librocsparse.so
  wavecnt verify-waits --baseline wavecnt-baseline.json --format sarif -o wavecnt.sarif kernels/)";

constexpr const char* kFixExamples = R"(Examples:
  wavecnt fix-waits --diff gemm.s
  wavecnt fix-waits --optimize --assume-plain --in-place gemm.s
  wavecnt fix-waits gemm.co -o gemm.s)";

constexpr const char* kDiffExamples = R"(Examples:
  git show main:gemm.s | wavecnt diff - gemm.s
  wavecnt diff --mcpu=gfx942 --kernel '*csrmv*' old/librocsparse.so new/librocsparse.so)";

// llvm-mc takes its long options with one dash too.
void AcceptSingleDashes(Strings& arguments) {
  for (std::string& argument : arguments) {
    if (argument == "--") break;
    const std::string_view name = std::string_view(argument).substr(0, argument.find('='));
    if (name == "-mcpu" || name == "-mattr" || name == "-defsym") argument.insert(0, "-");
    if (name == "--I") argument.erase(0, 1);
    if (argument.starts_with("-I=")) argument.erase(2, 1);
  }
}

// An option that may be repeated, with one value each time.
template <typename Handle>
CLI::Option* AddRepeated(CLI::App& command, const std::string& name, const std::string& type, const std::string& help,
                         const Handle& handle) {
  const auto each = [name, handle](const Strings& values) {
    try {
      for (const std::string& value : values) handle(value);
    } catch (const StatementError& error) {
      throw CLI::ValidationError(name, error.what());
    }
  };
  return command.add_option_function<Strings>(name, each, help)->type_name(type)->allow_extra_args(false);
}

template <typename Number>
void AddNumber(CLI::App& command, const std::string& name, int64_t least, int64_t most, Number& target,
               const std::string& help) {
  AddRepeated(command, name, "N", help, [=, &target](const std::string& text) {
    const std::optional<int64_t> value = ParseInteger(text);
    if (!value || *value < least || *value > most) {
      throw StatementError(fmt::format("takes a whole number from {} to {}, not '{}'", least, most, text));
    }
    target = value.value_or(0);
  });
}

class CommandLine {
 public:
  CommandLine() {
    app_.require_subcommand(1)->footer(kExamples)->set_version_flag("--version", "wavecnt " WAVECNT_VERSION);
    options_.threads = 0;
    AddCommand("verify-waits", "Find missing waits, nops and delays on every path", &CommandLine::AddVerify);
    AddCommand("fix-waits", "Write the assembly with its faults repaired", &CommandLine::AddFix);
    AddCommand("simulate", "Run a kernel and report where it stalls", &CommandLine::AddSimulate);
    AddCommand("diff", "Show which waits, findings and cycles changed between two versions", &CommandLine::AddDiff);
    AddCommand("disassemble", "Write a code object as assembly that assembles again", &CommandLine::AddDisassemble);
    AddCommand("calibrate", "Fit a --model file to rocprofv3 traces of one GPU", &CommandLine::AddCalibrate);
    AddLookups();
  }

  Exit Run(Strings arguments) {
    AcceptSingleDashes(arguments);
    std::ranges::reverse(arguments);
    try {
      app_.parse(arguments);
    } catch (const CLI::Success& request) {
      app_.exit(request);
    } catch (const CLI::ParseError& error) {
      Say(fmt::format("wavecnt: error: {}; see wavecnt --help", error.what()));
      return Exit::kBadInput;
    }
    return exit_;
  }

 private:
  // Only the command that is used gets its options: to set up all would take a twentieth of a small file's check.
  void AddCommand(const std::string& name, const std::string& help, void (CommandLine::*add_own)(CLI::App&)) {
    CLI::App* command = app_.add_subcommand(name, help);
    command->preparse_callback([this, command, add_own](size_t /*arguments*/) {
      AddReading(*command);
      (this->*add_own)(*command);
    });
  }

  void AddReading(CLI::App& command) {
    ReadOptions& read = options_.read;
    command.add_option("--mcpu", read.mcpu, "The GPU, if not the file's own; in a binary, the GPUs to select")
        ->type_name("GPU")
        ->take_last();
    AddRepeated(command, "--mattr", "+A,-B", "Target features, such as +wavefrontsize64 or -xnack",
                [&](const std::string& text) { read.mattr += text + ","; });
    AddRepeated(command, "-I", "DIR", "Search here for included files",
                [&](const std::string& text) { read.include_directories.push_back(text); });
    AddRepeated(command, "-D", "NAME[=VALUE]", "Define a macro for the C preprocessor",
                [&](const std::string& text) { read.macros.push_back(text); });
    AddRepeated(command, "--defsym", "NAME=VALUE", "Define a symbol",
                [&](const std::string& text) { read.definitions.push_back(text); });
    command.add_flag_callback(
        "--flat-is-global", [&] { read.flat_is_global = true; },
        "No flat_* address is in LDS or scratch (default before gfx9)");
    command.add_flag_callback(
        "--no-flat-is-global", [&] { read.flat_is_global = false; },
        "A flat_* address may be anywhere (default from gfx9)");
    command
        .add_option_function<std::string>(
            "--kernel", [&](const std::string& glob) { options_.kernels = glob; }, "Only functions whose names match")
        ->type_name("GLOB");
    command.add_option("-o", files_.output, "Write here, not to standard output")->type_name("FILE");
  }

  void AddRules(CLI::App& command) {
    const auto add = [&](const std::string& name, const std::string& help, Named& named) {
      AddRepeated(command, name, "NAME,...", help, [&named](const std::string& text) {
        AddNamed(text, named);
      })->delimiter(',');
    };
    add("--enable", "Turn rules or hazards on", options_.enabled);
    add("--disable", "Turn rules or hazards off", options_.disabled);
    add("--only", "Turn all other rules and hazards off", options_.only);
  }

  void AddTuning(CLI::App& command) {
    AddLaunch(command);
    command.add_flag(
        "--assume-plain", options_.assumes_plain,
        "For perf rules: no access without coherence bits is atomic or volatile, so waits may move further");
  }

  void AddLaunch(CLI::App& command) {
    LaunchSettings& launch = options_.read.launch;
    AddRepeated(command, "--workgroup-size", "X[,Y,Z]",
                "The workgroup's shape, for kernels whose metadata does not require one",
                [&](const std::string& text) { launch.shape = ParseWorkgroupShape(text); });
    AddRepeated(command, "--arg", "NAME=VALUE",
                "A kernel argument, by name or byte offset, for the search for LDS races",
                [&](const std::string& text) { launch.arguments.push_back(ParseArgumentSetting(text)); });
  }

  void AddFormat(CLI::App& command, const Strings& formats) {
    command.add_option("--format", options_.format, "The report's format")->check(CLI::IsMember(formats));
    command
        .add_option("--color", colour_, "Colour in the text report (default: on a terminal, unless NO_COLOR is set)")
        ->check(CLI::IsMember({"auto", "always", "never"}));
    command.parse_complete_callback(
        [this] { options_.colour = colour_ == "auto" ? WantsColour(files_.output) : colour_ == "always"; });
  }

  void AddVerify(CLI::App& command) {
    command.add_option("PATH", files_.inputs, "Assembly, listings, binaries or directories; - is standard input")
        ->required();
    command.footer(kVerifyExamples);
    AddFormat(command, {"text", "json", "sarif"});
    command.add_option("--baseline", files_.baseline, "Leave out the findings that this file records")
        ->type_name("FILE");
    command.add_option("--write-baseline", options_.new_baseline, "Record all the findings, and do not fail on them")
        ->type_name("FILE");
    command.add_option("--fail-on", fail_on_, "The least severity that exits with 1")
        ->check(CLI::IsMember({"error", "warning", "perf"}));
    command
        .add_option("--sort", sort_, "Order findings by risk (default in text), by line, or by severity and then cost")
        ->check(CLI::IsMember({"risk", "line", "cost"}));
    command.add_flag("--all", options_.lists_all, "Print every finding, not one for each group of like ones");
    command.add_flag("--strict", options_.strict, "Make conditional and disputed findings errors");
    command.add_flag("--perf", options_.perf, "Turn the perf rules on");
    AddRules(command);
    AddTuning(command);
    AddNumber(command, "-j", 1, 1024, options_.threads, "Threads (default: one for each core)");
    command.callback([this] {
      options_.fail_on = FailingSeverityNamed(fail_on_);
      if (!sort_.empty())
        options_.order = sort_ == "risk" ? Order::kRisk : sort_ == "line" ? Order::kLine : Order::kCost;
      exit_ = RunVerify(files_, options_);
    });
  }

  void AddFix(CLI::App& command) {
    command.add_option("FILE", name_, "Assembly, or a code object, which comes out as assembly; - is standard input")
        ->required();
    command.footer(kFixExamples);
    command.add_flag("--in-place", files_.in_place, "Replace the file");
    command.add_flag("--optimize", options_.perf,
                     "Also remove and loosen what costs time, where the simulator says it pays");
    command.add_flag("--diff", files_.diff, "Write a patch, not the whole text");
    AddRules(command);
    AddTuning(command);
    command.callback([this] {
      if (files_.in_place && name_ == "-") throw CLI::ValidationError("--in-place needs a file");
      if (files_.in_place && !files_.diff && files_.output != "-")
        throw CLI::ValidationError("--in-place and -o both say where to write");
      files_.inputs = {name_};
      exit_ = RunFix(files_, options_);
    });
  }

  void AddWorkgroupSize(CLI::App& command) {
    AddRepeated(command, "--workgroup-size", "X[,Y,Z]", "A workgroup's threads, or its shape",
                [this](const std::string& text) {
                  const WorkgroupShape shape = ParseWorkgroupShape(text);
                  options_.run.workgroup_size = shape[0] * shape[1] * shape[2];
                  options_.run.shape = text.find(',') == std::string::npos ? std::nullopt : std::optional(shape);
                });
  }

  void AddDeviceName(CLI::App& command) {
    AddRepeated(command, "--device", "NAME", "The product that it runs on; `wavecnt devices` lists them",
                [this](const std::string& text) { options_.run.device = &DeviceNamed(text); });
  }

  void AddDevice(CLI::App& command) {
    SimulationOptions& options = options_.run;
    AddWorkgroupSize(command);
    AddRepeated(command, "--grid", "X[,Y,Z]", "Time a whole launch of this many workgroups",
                [&](const std::string& text) { options.grid = ParseGrid(text); })
        ->excludes("--simds");
    AddDeviceName(command);
    AddNumber(command, "--lds", 0, 1 << 24, options.dynamic_lds_bytes, "Bytes of dynamic LDS for each workgroup");
    AddNumber(command, "--clock", 1, 100'000, options.clock_mhz,
              "The shader clock in MHz (default: the device's, less what heavy matrix work costs)");
  }

  // Returns --max-slowdown.
  CLI::Option* AddRun(CLI::App& command) {
    SimulationOptions& options = options_.run;
    AddNumber(command, "--waves", 1, 64, options.waves, "Waves on each SIMD (default: what the descriptor allows)");
    AddNumber(command, "--simds", 1, 64, options.simds, "SIMDs to use (default: all of the compute unit's)");
    AddDevice(command);
    AddRepeated(command, "--trip", "LABEL=N", "A loop's trip count; in a binary, LABEL may be its address",
                [&](const std::string& text) { options.trips.push_back(ParseTrip(text)); });
    AddRepeated(command, "--sgpr", "sN=VALUE", "An SGPR's value on entry",
                [&](const std::string& text) { options.registers.push_back(ParseRegisterSetting(text)); });
    AddRepeated(command, "--arg", "NAME=VALUE", "A kernel argument, by name or byte offset",
                [&](const std::string& text) { options.arguments.push_back(ParseArgumentSetting(text)); });
    command.add_option("--model", files_.model, "JSON that overrides timing parameters")->type_name("FILE");
    AddNumber(command, "--seed", 0, INT64_MAX, options.seed, "Try another legal order of completion");
    command.add_flag("--worst-case", options.worst_case,
                     "Let nothing finish until a wait forces it, to expose stale reads");
    AddNumber(command, "--max-cycles", 0, INT64_MAX, limits_.max_cycles, "Exit with 1 if a kernel takes longer");
    AddNumber(command, "--max-instructions", 1, INT64_MAX, options.max_instructions,
              "Stop a run here (default: 100 million)");
    return AddRepeated(command, "--max-slowdown", "PERCENT",
                       "Exit with 1 if a kernel takes more than this much longer in the second version",
                       [this](const std::string& text) {
                         double percent = -1;
                         const std::string number = text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0));
                         if (!CLI::detail::lexical_cast(number, percent) || !std::isfinite(percent) || percent < 0)
                           throw StatementError(fmt::format("takes a percentage of 0 or more, as 2.5, not '{}'", text));
                         limits_.max_slowdown = percent;
                       });
  }

  void AddDiff(CLI::App& command) {
    command.add_option("OLD", name_, "Assembly, a listing or a binary; - is standard input")->required();
    command.add_option("NEW", files_.compare, "The same. It exits with 1 if this has an error that OLD has not")
        ->required();
    command.footer(kDiffExamples);
    AddFormat(command, {"text", "json", "html"});
    command.add_flag("--all,--all-lines", options_.all_lines,
                     "List every function and every change in the text report");
    command.add_flag("--strict", options_.strict, "Make conditional and disputed findings errors");
    AddRules(command);
    AddRun(command);
    command.callback([this] {
      if (name_ == "-" && files_.compare == "-") throw CLI::ValidationError("only one version can be standard input");
      files_.inputs = {name_};
      exit_ = RunDiff(files_, limits_, options_);
    });
  }

  void AddDisassemble(CLI::App& command) {
    command.add_option("FILE", name_, "A code object, or a binary in which --mcpu and --kernel select one")->required();
    command.callback([this] {
      files_.inputs = {name_};
      exit_ = RunDisassemble(files_, options_);
    });
  }

  void AddSimulate(CLI::App& command) {
    command
        .add_option(
            "FILE", name_,
            "Assembly, a listing, a binary, Triton's cache, or a ui_output_* folder of rocprofv3; - is standard input")
        ->required();
    AddFormat(command, {"text", "json", "html", "perfetto"});
    AddNumber(command, "--engine", 0, INT32_MAX, options_.engine,
              "The shader engine of a trace (default: the first with waves)");
    command.add_flag("--all-lines", options_.all_lines, "List every line in the text report");
    CLI::Option* slowdown = AddRun(command);
    CLI::Option* replay = command.add_option("--replay", files_.replay, "CSV of the paths that waves take")
                              ->type_name("FILE")
                              ->excludes("--grid");
    command.add_option("--issue-log", files_.issue_log, "Write each instruction's issue cycle as CSV")
        ->type_name("FILE");
    CLI::Option* compare =
        command.add_option("--compare", files_.compare, "Show what changes from FILE to another version")
            ->type_name("OTHER")
            ->excludes(replay);
    slowdown->needs(compare);
    command.callback([this] {
      files_.inputs = {name_};
      exit_ = RunSimulate(files_, limits_, options_);
    });
  }

  void AddCalibrate(CLI::App& command) {
    command.add_option("TRACE", files_.inputs, "ui_output_* folders")->required();
    AddDeviceName(command);
    AddWorkgroupSize(command);
    command.add_option("--model", files_.model, "Start from this model")->type_name("FILE");
    command.callback([this] { exit_ = RunCalibrate(files_, options_); });
  }

  static TripCount ParseTrip(const std::string& text) {
    const size_t equals = text.rfind('=');
    const std::optional<int64_t> count =
        equals == std::string::npos ? std::nullopt : ParseInteger(text.substr(equals + 1));
    if (!count || *count < 1)
      throw StatementError(fmt::format("takes a label and a count of 1 or more, as .Lloop=64, not '{}'", text));
    return {text.substr(0, equals), static_cast<uint64_t>(*count)};
  }

  void AddKernels(CLI::App& command) {
    command.add_option("FILE", name_, "Assembly, a listing or a binary")->required();
    command.callback([this] {
      OutputGuard guard({files_.output}, {name_}, options_.read);
      const absl::StatusOr<Buffer> input = LoadBuffer(name_);
      const absl::StatusOr<std::string> list = input.ok() ? ListFunctions(*input, options_) : input.status();
      exit_ = Succeeded(list.status()) && guard.Allows() && Succeeded(WriteOutput(files_.output, *list))
                  ? Exit::kClean
                  : Exit::kBadInput;
    });
  }

  void AddLookups() {
    CLI::App& explain = *app_.add_subcommand("explain", "Say what a rule or a hazard means");
    explain.add_option("RULE", name_, "A rule or a hazard; with none, lists the rules");
    explain.callback([this] {
      const std::optional<std::string> text = name_.empty() ? RuleList() : Explain(name_);
      if (!text) throw CLI::ValidationError(fmt::format("no rule or hazard is named '{}'", name_));
      Print(*text);
    });
    AddCommand("kernels", "List a file's functions: target, kind, instructions and name", &CommandLine::AddKernels);
    app_.add_subcommand("targets", "List the GPUs")->callback([this] { Print(TargetList()); });
    app_.add_subcommand("devices", "List the products that simulate --device takes")->callback([this] {
      Print(DeviceList());
    });
    CLI::App& model = *app_.add_subcommand("model", "Print a GPU's timing parameters, as --model takes them");
    model.add_option("GPU", name_, "A name that `wavecnt targets` lists")->required();
    model.callback([this] {
      const Gpu* gpu = FindGpu(PresentName(name_));
      if (gpu == nullptr) throw CLI::ValidationError(fmt::format("unknown target '{}'", name_));
      Print(DumpTiming(*gpu));
    });
  }

  static std::string RuleList() {
    std::string list;
    for (const Rule rule : kAllRules) list += std::string(RuleName(rule)) + "\n";
    return list;
  }

  void Print(std::string_view text) { exit_ = Succeeded(WriteOutput("-", text)) ? Exit::kClean : Exit::kBadInput; }

  CLI::App app_{"Checks, repairs and times the waits in AMD GPU assembly.", "wavecnt"};
  Options options_;
  Files files_;
  Limits limits_;
  std::string sort_;
  std::string fail_on_ = "error";
  std::string colour_ = "auto";

  std::string name_;
  Exit exit_ = Exit::kClean;
};

}  // namespace

Exit RunCommandLine(std::vector<std::string> arguments) {
  // A closed pipe or a full quota is then an error from write(), and the temporary file is removed.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  return CommandLine().Run(std::move(arguments));
}

}  // namespace wavecnt::inline cli
