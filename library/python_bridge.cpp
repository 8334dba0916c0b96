// The entry that the Python package calls, through ctypes. It is no part of the public interface: the two are
// installed together. A request is JSON, with any code beside it as bytes.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "driver/diff_buffers.h"
#include "driver/disassemble_buffer.h"
#include "driver/find_inputs.h"
#include "driver/fix_buffer.h"
#include "driver/simulate_buffer.h"
#include "driver/simulate_path.h"
#include "driver/triton_cache.h"
#include "driver/verify_inputs.h"
#include "job.h"
#include "support/json_error.h"

namespace wavecnt {
namespace v1::revision2 {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Options, mcpu, mattr, include_directories, definitions, kernel, enable,
                                                disable, perf, fail_on, format, threads, strict, assume_plain, all,
                                                baseline, workgroup_size, arguments)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Launch, waves, trips, model, device, grid, lds, clock, max_instructions)

}  // namespace v1::revision2

namespace {

using Json = nlohmann::json;
using Replies = std::array<std::string, 2>;

struct Answer {
  Json result;
  std::string text = {};  // As bytes, since assembly need not be UTF-8.
};

class Request {
 public:
  Request(std::string_view json, std::span<const std::string_view> code)
      : json_(Json::parse(json)),
        code_(code),
        options_(json_.at("options")),
        job_(JobOf(options_, json_.at("options"))) {}

  Answer Run() {
    const std::string command = json_.at("command");
    if (command == "verify") return Verify();
    if (command == "fix") return Fix();
    if (command == "simulate") return Simulate();
    if (command == "diff") return Diff();
    return {{{"version", WAVECNT_VERSION}}, command == "disassemble" ? DisassembleBuffer(Input(0), job_) : ""};
  }

 private:
  // An input has a name, which is its path if it has no code.
  std::string NameOf(size_t index) const { return std::string(code_[2 * index]); }
  bool IsPath(size_t index) const { return json_.at("inputs").at(index).value("is_path", false); }

  Buffer Input(size_t index) const {
    if (IsPath(index)) return ValueOf(LoadKernel(NameOf(index)));
    Buffer buffer = {NameOf(index), Bytes(nullptr, code_[2 * index + 1])};
    const Json& input = json_.at("inputs").at(index);
    if (input.contains("triton"))
      buffer.stored = ParseTritonLaunch(input.at("triton").dump(), input.at("ir").get<std::string>());
    return buffer;
  }

  static Json FindingsJson(const std::vector<FileReport>& files) {
    return Json::parse(RenderFindings({"json"}, files, {}));
  }

  Answer Verify() {
    job_.fail_on = FailingSeverityNamed(options_.fail_on);
    CheckFormatOfFindings(job_.format);
    std::vector<std::string> errors;
    std::vector<VerifyInput> inputs;
    if (IsPath(0)) {
      for (const FoundInput& found : FindInputs({NameOf(0)}, errors))
        inputs.push_back({found.path, {}, found.directory});
    } else {
      const Buffer buffer = Input(0);
      job_.read.launch.stored = buffer.stored;
      inputs.push_back({buffer.path, buffer.bytes});
    }
    const VerifyReport report = ValueOf(VerifyInputs(inputs, job_));
    errors.insert(errors.end(), report.errors.begin(), report.errors.end());
    if (!errors.empty()) throw InputError(fmt::format("{}", fmt::join(errors, "\n")));
    Json result = FindingsJson(report.files);
    result.update({{"status", report.exit}, {"notes", report.notes}});
    return {result, RenderFindings(job_.Style(), report.files, {})};
  }

  Answer Fix() const {
    FixReport report = ValueOf(FixBuffer(Input(0), job_));
    Json result = {{"status", report.exit},
                   {"inserted", report.edits.inserted},
                   {"changed", report.edits.changed},
                   {"removed", report.edits.removed},
                   {"remaining", FindingsJson({report.remaining}).at("files").at(0).at("findings")},
                   {"refusals", report.refusals},
                   {"notes", report.remaining.notes}};
    if (report.gain)
      result["cycles"] = {
          {"name", "cycles"}, {"before", report.gain->before.full()}, {"after", report.gain->after.full()}};
    return {result, std::move(report.bytes)};
  }

  Answer Simulate() const {
    const SimulateReport report = ValueOf(IsPath(0) ? SimulatePath(NameOf(0), job_) : SimulateBuffer(Input(0), job_));
    Json result = Json::parse(ValueOf(RenderSimulation(report, {}, {"json"})));
    result.update({{"status", ExitFor(report.kernels)}, {"notes", report.notes}});
    return {result, ValueOf(RenderSimulation(report, {}, {job_.format, job_.all_lines}))};
  }

  Answer Diff() const {
    const DiffReport report = ValueOf(DiffBuffers(Input(0), Input(1), job_));
    Json result = Json::parse(DiffJson(report));
    result.update({{"status", ExitFor(report)}, {"notes", report.notes}});
    return {result, RenderDiff(report, {job_.format, job_.all_lines})};
  }

  Json json_;
  std::span<const std::string_view> code_;
  v1::Options options_;
  Options job_;
};

// Nothing may be thrown into Python.
Answer Answered(std::span<const std::string_view> parts) {
  try {
    absl::StatusOr<Answer> answer = AsStatus("wavecnt", [&] { return Request(parts.front(), parts.subspan(1)).Run(); });
    return answer.ok() ? *std::move(answer) : Answer{{{"error", std::string(answer.status().message())}}};
  } catch (const Json::exception& error) {
    return {{{"error", fmt::format("wavecnt: error: an option is wrong: {}", JsonErrorText(error))}}};
  } catch (const std::exception& error) {
    return {{{"error", fmt::format("wavecnt: error: {}", error.what())}}};
  }
}

}  // namespace
}  // namespace wavecnt

// NOLINTBEGIN(readability-identifier-naming): C names.

// `parts` are the request, and then the name and the code of each input. The two replies are the JSON and the text.
// They last until what this returns is freed.
extern "C" WAVECNT_API void* wavecnt_python_call(const char* const* parts, const size_t* sizes, size_t count,
                                                 const char** replies, size_t* reply_sizes) {
  std::vector<std::string_view> views;
  views.reserve(count);
  for (size_t index = 0; index < count; ++index) views.emplace_back(parts[index], sizes[index]);
  wavecnt::Answer answer = wavecnt::Answered(views);
  auto* owner = new wavecnt::Replies{answer.result.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace),
                                     std::move(answer.text)};
  std::ranges::transform(*owner, replies, [](const std::string& reply) { return reply.data(); });
  std::ranges::transform(*owner, reply_sizes, [](const std::string& reply) { return reply.size(); });
  return owner;
}

extern "C" WAVECNT_API void wavecnt_python_free(void* owner) { delete static_cast<wavecnt::Replies*>(owner); }

// NOLINTEND(readability-identifier-naming)
