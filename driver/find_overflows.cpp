#include "driver/find_overflows.h"

#include <fmt/format.h>

#include "analysis/launch_shape.h"
#include "driver/input.h"
#include "driver/run/trial_data.h"
#include "emulator/overflow/find_overflows.h"
#include "kernel/argument_values.h"
#include "kernel/metadata.h"

namespace wavecnt::inline driver {
namespace {

class OverflowTrial {
 public:
  OverflowTrial(const Program& program, uint32_t kernel, const LaunchSettings& stated, const Selection& rules)
      : program_(program), index_(kernel), kernel_(program.functions[kernel]), rules_(rules) {
    KernelLaunch& launch = request_.launch;
    const ChosenShape chosen = ChooseShape(program, kernel_, MetadataOf(program, kernel_), {stated.shape});
    launch.shape = chosen.shape;
    launch.grid = stated.grid.value_or(launch.grid);
    launch.dynamic_lds_bytes = static_cast<uint32_t>(stated.dynamic_lds_bytes.value_or(0));
    const std::string shape = fmt::format("{}", fmt::join(launch.shape, ","));
    options_ = {"--kernel",         kernel_.name, "--grid", fmt::format("{}", fmt::join(launch.grid, ",")),
                "--workgroup-size", shape};
    if (stated.dynamic_lds_bytes) options_.insert(options_.end(), {"--lds", std::to_string(launch.dynamic_lds_bytes)});
    if (chosen.source != ShapeSource::kStated) made_up_shape_ = "--workgroup-size " + shape;
    BindArguments(stated.arguments);
  }

  std::vector<Finding> Run() const {
    const OverflowOutcome outcome = SearchForOverflows(program_, kernel_, request_);
    std::vector<Finding> findings;
    findings.reserve(outcome.overflows.size());
    for (const FoundOverflow& overflow : outcome.overflows) findings.push_back(FindingOf(overflow));
    if (findings.empty() && outcome.unfinished_at != kNowhere) {
      findings.push_back(At(outcome.unfinished_at));
      findings.back().severity = Severity::kNote;
      findings.back().message = "the search for offsets that overflow could not follow a wave any further than this";
    }
    std::erase_if(findings, [&](const Finding& finding) {
      return program_.annotation(finding.instruction).ignored.rules.Has(Rule::kAddressOverflow);
    });
    return findings;
  }

 private:
  // Settings that are meant for other kernels are left out.
  void BindArguments(std::vector<ArgumentSetting> scalars) {
    const KernelSignature signature(program_, kernel_);
    scalars = signature.Fitting(std::move(scalars));
    for (const ArgumentSetting& scalar : scalars) {
      const bool is_bits = scalar.form == ArgumentSetting::Form::kBits && scalar.size == 0;
      options_.insert(
          options_.end(),
          {"--arg", scalar.name + "=" + (is_bits ? fmt::format("{:#x}", scalar.value) : ArgumentValueText(scalar))});
    }
    const GivenArguments given = signature.Bind(scalars, {});
    const TrialData data(signature.parameters(), given, 0);
    request_.launch.arguments = data.arguments();
    request_.launch.positive_words = given.positive_words;
    for (const auto& [offset, pointer] : data.pointers()) request_.pointers.push_back(offset);
    for (const KernelParameter& parameter : given.missing) {
      for (uint32_t byte = 0; !parameter.is_pointer() && byte < parameter.size; ++byte)
        request_.missing_words.insert((parameter.offset + byte) & ~3U);
    }
    std::ranges::copy_if(data.made_up(), std::back_inserter(made_up_arguments_),
                         [](const std::string& part) { return part.starts_with(kArgumentOption); });
  }

  Finding At(uint32_t instruction) const {
    const Function* owner = kernel_.Contains(instruction) ? nullptr : program_.FunctionAround(instruction);
    return {.rule = Rule::kAddressOverflow,
            .function = owner == nullptr ? index_ : static_cast<uint32_t>(owner - program_.functions.data()),
            .instruction = instruction};
  }

  Finding FindingOf(const FoundOverflow& overflow) const {
    const RunFault& fault = overflow.fault;
    const GridPoint& grid = request_.launch.grid;
    Finding finding = At(fault.instruction);
    finding.producer = fault.producer;
    finding.producer_note = fault.producer_note;
    finding.message = fault.message;
    const size_t dimensions = grid[2] > 1 ? 3 : grid[1] > 1 ? 2 : 1;
    finding.message.insert(
        std::min(fault.message.find("; "), fault.message.size()),
        fmt::format(", in workgroup {}", fmt::join(std::span(fault.workgroup).first(dimensions), ",")));
    ShowingRun& run = finding.shown_by.emplace(ShowingRun{options_, fault.workgroup});
    for (const std::string& argument : made_up_arguments_)
      run.options.insert(run.options.end(), {"--arg", argument.substr(kArgumentOption.size())});
    std::vector<std::string> made_up = overflow.rests_on_missing ? made_up_arguments_ : std::vector<std::string>();
    for (const std::string& part : {made_up_shape_, overflow.made_up}) {
      if (!part.empty()) made_up.push_back(part);
    }
    if (made_up.empty()) return finding;
    run.made_up = fmt::format("{}", fmt::join(made_up, ", "));
    finding.evidence = Evidence::kConditional;
    if (!rules_.Promotes(finding.evidence, {})) finding.severity = Severity::kWarning;
    return finding;
  }

  static constexpr std::string_view kArgumentOption = "--arg ";

  const Program& program_;
  uint32_t index_;
  const Function& kernel_;
  const Selection& rules_;
  OverflowRequest request_;
  std::vector<std::string> options_;
  std::string made_up_shape_;
  std::vector<std::string> made_up_arguments_;
};

}  // namespace

std::vector<Finding> FindOverflows(const Program& program, const std::vector<uint32_t>& functions,
                                   const Selection& rules, Workers& workers) {
  const LaunchSettings& launches = program.link->launch;
  if (!rules.Has(Rule::kAddressOverflow) || (!launches.grid && launches.by_pattern.empty())) return {};
  if (!program.is_binary() && program.link->plain_text.empty()) return {};
  std::vector<std::vector<Finding>> by_kernel(functions.size());
  workers.ForEach(functions.size(), [&](size_t index) {
    const Function& kernel = program.functions[functions[index]];
    const LaunchSettings stated = launches.For(kernel.name);
    if (kernel.callable || !stated.grid) return;
    // A launch that the hardware would refuse has no addresses.
    by_kernel[index] = AsStatus(program.path(), [&] {
                         return OverflowTrial(program, functions[index], stated, rules).Run();
                       }).value_or(std::vector<Finding>());
  });
  std::vector<Finding> findings;
  for (std::vector<Finding>& some : by_kernel) std::ranges::move(some, std::back_inserter(findings));
  return findings;
}

}  // namespace wavecnt::inline driver
