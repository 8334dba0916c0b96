#include "cli/flags.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "cli/output.h"
#include "driver/input.h"
#include "driver/option_table.h"
#include "models/gpu_names.h"
#include "reports/explain.h"

namespace wavecnt::inline cli {
namespace {

using Strings = std::vector<std::string>;

constexpr const char* kExamples = R"(Examples:
  wavecnt verify-waits --perf build/kernels/
  wavecnt fix-waits --mcpu=gfx942 --in-place gemm.s
  wavecnt run --grid 4 --buffer x=x.npy --buffer y=zeros:4096 --save y=y.npy scale.s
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

constexpr const char* kRunExamples = R"(Examples:
  wavecnt run --grid 4 --arg n=1024 --buffer x=x.npy --buffer y=zeros:f32:1024 --save y=y.npy scale.s
  wavecnt run --worst-case --workgroup-size 256 --buffer 0=random:f16:4096 --buffer 8=zeros:16384 sum.co
  wavecnt run --launches launches.json kernels.co)";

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

class CommandLine {
 public:
  CommandLine() {
    app_.require_subcommand(1)->footer(kExamples)->set_version_flag("--version", "wavecnt " WAVECNT_VERSION);
    options_.threads = 0;
    AddCommand("verify-waits", "Find missing waits, nops and delays on every path", Job::kVerify,
               &CommandLine::AddVerify);
    AddCommand("fix-waits", "Write the assembly with its faults repaired", Job::kFix, &CommandLine::AddFix);
    AddCommand("run", "Run a kernel on data, save what it computes, and report what goes wrong", Job::kRun,
               &CommandLine::AddRun);
    AddCommand("simulate", "Time a kernel and report where it stalls", Job::kSimulate, &CommandLine::AddSimulate);
    AddCommand("diff", "Show which results, waits, findings and cycles changed between two versions", Job::kDiff,
               &CommandLine::AddDiff);
    AddCommand("disassemble", "Write a code object as assembly that assembles again", Job::kDisassemble,
               &CommandLine::AddDisassemble);
    AddCommand("calibrate", "Fit a --model file to rocprofv3 traces of one GPU", Job::kCalibrate,
               &CommandLine::AddCalibrate);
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
  // The driver's table has the job's options. `add_own` adds those that only the program has, which name its files.
  // Only the command that is used gets any: to set up all would take a twentieth of a small file's check.
  void AddCommand(const std::string& name, const std::string& help, Job job, void (CommandLine::*add_own)(CLI::App&)) {
    CLI::App* command = app_.add_subcommand(name, help);
    command->preparse_callback([this, command, job, add_own](size_t /*arguments*/) {
      job_ = job;
      for (const OptionRow& row : OptionTable()) {
        if (row.jobs.Has(job)) AddRow(*command, row);
      }
      command->add_option("-o", files_.output, "Write here, not to standard output")->type_name("FILE");
      (this->*add_own)(*command);
    });
  }

  CLI::Option* AddRow(CLI::App& command, const OptionRow& row) {
    const std::string help(row.help);
    if (row.type == OptionType::kFlag) {
      return command.add_flag_function(
          row.Flag(), [this, &row](int64_t count) { Set(row, count > 0 ? "true" : "false"); }, help);
    }
    const auto set_each = [this, &row](const Strings& values) {
      for (const std::string& value : values) Set(row, value);
    };
    return command.add_option_function<Strings>(row.Flag(), set_each, help)
        ->type_name(std::string(row.form))
        ->allow_extra_args(false);
  }

  void Set(const OptionRow& row, const std::string& text) {
    try {
      if (row.type != OptionType::kFile) {
        row.Set(options_, {text});
      } else if (!text.empty()) {
        option_files_.emplace_back(&row, text);
      }
    } catch (const StatementError& error) {
      throw CLI::ValidationError(row.Flag(), error.what());
    }
  }

  bool ReadOptionFiles() {
    for (const auto& [row, path] : option_files_) {
      ReadOptions unused;
      if (!OutputGuard({files_.output, files_.issue_log}, {path}, unused).Allows()) return false;
      const absl::StatusOr<Buffer> file = LoadBuffer(path);
      if (!Succeeded(file.status())) return false;
      files_.option_inputs.push_back(path);
      try {
        row->Set(options_, {file->path, file->bytes});
      } catch (const InputError& error) {
        Say(error.what());
        return false;
      }
    }
    return true;
  }

  // Once all the flags are read.
  void Start(Exit (*run)(const Files&, Options)) {
    if (files_.inputs.empty()) files_.inputs = {name_};
    options_.colour = colour_ == "auto" ? WantsColour(files_.output) : colour_ == "always";
    exit_ = Exit::kBadInput;
    ReadOptions unused;
    if (!ReadOptionFiles() ||
        !OutputGuard({files_.output, files_.issue_log}, BufferSourcesOf(options_), unused).Allows())
      return;
    try {
      CheckOptions(job_, options_);
    } catch (const StatementError& error) {
      throw CLI::ValidationError(error.what());
    }
    exit_ = run(files_, options_);
  }

  void AddColour(CLI::App& command) {
    command
        .add_option("--color", colour_, "Colour in the text report (default: on a terminal, unless NO_COLOR is set)")
        ->check(CLI::IsMember({"auto", "always", "never"}));
  }

  void AddVerify(CLI::App& command) {
    command.add_option("PATH", files_.inputs, "Assembly, listings, binaries or directories; - is standard input")
        ->required();
    command.footer(kVerifyExamples);
    AddColour(command);
    command.add_option("--write-baseline", options_.new_baseline, "Record all the findings, and do not fail on them")
        ->type_name("FILE");
    command.callback([this] { Start(RunVerify); });
  }

  void AddFix(CLI::App& command) {
    command.add_option("FILE", name_, "Assembly, or a code object, which comes out as assembly; - is standard input")
        ->required();
    command.footer(kFixExamples);
    command.add_flag("--in-place", files_.in_place, "Replace the file");
    command.add_flag("--diff", files_.diff, "Write a patch, not the whole text");
    command.callback([this] {
      if (files_.in_place && name_ == "-") throw CLI::ValidationError("--in-place needs a file");
      if (files_.in_place && !files_.diff && files_.output != "-")
        throw CLI::ValidationError("--in-place and -o both say where to write");
      Start(RunFix);
    });
  }

  void AddRun(CLI::App& command) {
    command
        .add_option("FILE", name_, "Assembly, a binary, or a kernel's folder in Triton's cache; - is standard input")
        ->required();
    command.footer(kRunExamples);
    AddColour(command);
    const auto add_saves = [this](const Strings& values) {
      try {
        for (const std::string& value : values) options_.data.saves.push_back(ParseSaveSetting(value));
      } catch (const StatementError& error) {
        throw CLI::ValidationError("--save", error.what());
      }
    };
    command
        .add_option_function<Strings>("--save", add_saves, "Write a buffer afterwards, as .npy or else as raw bytes")
        ->type_name("NAME=FILE")
        ->allow_extra_args(false);
    command.callback([this] { Start(RunOnData); });
  }

  void AddDiff(CLI::App& command) {
    command.add_option("OLD", name_, "Assembly, a listing or a binary; - is standard input")->required();
    command.add_option("NEW", files_.compare, "The same. It exits with 1 if this has an error that OLD has not")
        ->required();
    command.footer(kDiffExamples);
    AddColour(command);
    command.callback([this] {
      if (name_ == "-" && files_.compare == "-") throw CLI::ValidationError("only one version can be standard input");
      Start(RunDiff);
    });
  }

  void AddDisassemble(CLI::App& command) {
    command.add_option("FILE", name_, "A code object, or a binary in which --mcpu and --kernel select one")->required();
    command.callback([this] { Start(RunDisassemble); });
  }

  void AddSimulate(CLI::App& command) {
    command
        .add_option(
            "FILE", name_,
            "Assembly, a listing, a binary, Triton's cache, or a ui_output_* folder of rocprofv3; - is standard input")
        ->required();
    AddColour(command);
    command.add_option("--issue-log", files_.issue_log, "Write each instruction's issue cycle as CSV")
        ->type_name("FILE");
    CLI::Option* compare =
        command.add_option("--compare", files_.compare, "Show what changes from FILE to another version")
            ->type_name("OTHER")
            ->excludes("--replay");
    for (const char* name : {"max_slowdown", "tolerance", "no_results"})
      AddRow(command, *FindOption(Job::kDiff, name))->needs(compare);
    command.callback([this] { Start(RunSimulate); });
  }

  void AddCalibrate(CLI::App& command) {
    command.add_option("TRACE", files_.inputs, "ui_output_* folders")->required();
    command.callback([this] { Start(RunCalibrate); });
  }

  void AddKernels(CLI::App& command) {
    command.add_option("FILE", name_, "Assembly, a listing or a binary")->required();
    command.callback([this] { Start(RunListKernels); });
  }

  void AddLookups() {
    CLI::App& explain =
        *app_.add_subcommand("explain", "Show a rule's example, cause and cure, or say what a hazard is");
    explain.add_option("RULE", name_, "A rule or a hazard; with none, lists the rules");
    explain.callback([this] {
      const std::optional<std::string> text = name_.empty() ? RuleList() : Explain(name_);
      if (!text) throw CLI::ValidationError(fmt::format("no rule or hazard is named '{}'", name_));
      Print(*text);
    });
    AddCommand("kernels", "List a file's functions: target, kind, instructions and name", Job::kListKernels,
               &CommandLine::AddKernels);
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
  Job job_ = Job::kVerify;
  Options options_;
  Files files_;
  std::vector<std::pair<const OptionRow*, std::string>> option_files_;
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
