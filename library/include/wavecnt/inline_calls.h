// The bodies of wavecnt.h's functions. Include that, and not this.
//
// They need no JSON library: every string travels beside the request, and the reply is read one value at a time.
#pragma once

#include <algorithm>
#include <charconv>
#include <deque>
#include <locale>
#include <memory>
#include <sstream>

#include "call.h"
#include "wavecnt.h"

namespace wavecnt::v1 {
namespace detail {

// One value of a reply. One that is absent reads as empty, or as 0.
class Value {
 public:
  Value(std::shared_ptr<wavecnt_reply> reply, std::string pointer)
      : reply_(std::move(reply)), pointer_(std::move(pointer)) {}

  Value operator[](const std::string& key) const { return {reply_, pointer_ + "/" + key}; }

  std::string Text() const { return std::string(View()); }

  template <typename Number>
  Number Integer() const {
    const std::string_view text = View();
    Number number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
  }

  double Real() const {
    std::istringstream text(Text());
    text.imbue(std::locale::classic());
    double number = 0;
    text >> number;
    return number;
  }

  // `read` makes an item from each value of a list.
  template <typename Read>
  auto List(const Read& read) const {
    std::vector<decltype(read(*this))> items;
    while (true) {
      const Value item = (*this)[std::to_string(items.size())];
      if (item.View().data() == nullptr) return items;
      items.push_back(read(item));
    }
  }

  std::vector<std::string> Texts() const {
    return List([](const Value& item) { return item.Text(); });
  }

 private:
  std::string_view View() const {
    const wavecnt_bytes bytes = wavecnt_get(reply_.get(), pointer_.c_str());
    return {bytes.data, bytes.size};
  }

  std::shared_ptr<wavecnt_reply> reply_;
  std::string pointer_;
};

class Call {
 public:
  // The code must outlive the call.
  void AddInput(const std::string& name, std::string_view code) { Append(inputs_, Input(name, Attach(code))); }

  void Add(const Options& options) {
    for (const std::string& definition : options.definitions) {
      // NOLINTNEXTLINE(modernize-use-starts-ends-with): this header is C++17.
      const bool is_macro = definition.compare(0, 2, "-D") == 0;
      Set(is_macro ? "define" : "defsym", definition.substr(is_macro ? 2 : 0));
    }
    for (const std::string& directory : options.include_directories) Set("include", directory);
    for (const std::string& name : options.enable) Set("enable", name);
    for (const std::string& name : options.disable) Set("disable", name);
    for (const std::string& name : options.allow) Set("allow", name);
    for (const auto& [name, value] : options.more) Append(own_, "[" + Copy(name) + "," + Copy(value) + "]");
    Set("mcpu", options.mcpu);
    Set("mattr", options.mattr);
    Set("kernel", options.kernel);
    Set("fail_on", options.fail_on);
    Set("format", options.format);
    Set("threads", std::to_string(std::min(options.threads, 1024U)));
    SetFlag("perf", options.perf);
    SetFlag("optimize", options.perf);
    SetFlag("strict", options.strict);
    SetFlag("assume_plain", options.assume_plain);
    SetFlag("all", options.all);
    SetFile("baseline", options.baseline);
    SetSizes("workgroup_size", options.workgroup_size);
  }

  void Add(const Options& options, const Launch& launch) {
    Add(options);
    std::map<std::string, uint64_t> arguments = launch.arguments;
    arguments.insert(options.arguments.begin(), options.arguments.end());
    SetEach("args", arguments);
    for (const auto& [name, value] : launch.floats) Set("args", name + "=" + Digits(value, std::ios::showpoint));
    for (const auto& [name, array] : launch.arrays) SetArray(name, array);
    if (launch.worst_case) SetFlag("worst_case", true);
    if (launch.warm) SetFlag("warm", true);
    SetEach("trips", launch.trips);
    Set("device", launch.device);
    SetFile("model", launch.model);
    SetSizes("grid", launch.grid);
    if (launch.waves != 0) Set("waves", std::to_string(launch.waves));
    if (launch.workgroup_size != 0) Set("workgroup_size", std::to_string(launch.workgroup_size));
    if (launch.lds != -1) Set("lds", std::to_string(launch.lds));
    if (launch.clock != 0) Set("clock", std::to_string(launch.clock));
    if (launch.max_instructions != 0)
      Set("max_instructions", std::to_string(std::min<uint64_t>(launch.max_instructions, INT64_MAX)));
    if (launch.max_cycles) Set("max_cycles", std::to_string(*launch.max_cycles));
    if (launch.max_slowdown) Set("max_slowdown", Digits(*launch.max_slowdown));
  }

  Value Run(const std::string& command) const {
    const std::string request = R"({"brief":true,"command":")" + command + R"(","inputs":[)" + inputs_ +
                                R"(],"shared_options":[)" + shared_ + R"(],"options":[)" + own_ + "]}";
    return {{wavecnt_call(request.c_str(), attached_.data(), attached_.size(), nullptr), wavecnt_free}, ""};
  }

 private:
  static void Append(std::string& list, const std::string& item) { list += (list.empty() ? "" : ",") + item; }

  static std::string Digits(double number, std::ios::fmtflags flags = std::ios::dec) {
    std::ostringstream text;
    text.setf(flags);
    text.imbue(std::locale::classic());
    text.precision(17);
    text << number;
    return text.str();
  }

  // These three give JSON.
  std::string Attach(std::string_view bytes) {
    attached_.push_back({bytes.data(), bytes.size()});
    return R"({"@bytes":)" + std::to_string(attached_.size() - 1) + "}";
  }
  std::string Copy(const std::string& text) { return Attach(copies_.emplace_back(text)); }
  std::string Input(const std::string& name, const std::string& bytes) {
    return R"({"name":)" + Copy(name) + R"(,"content":)" + bytes + "}";
  }

  void SetJson(const std::string& name, const std::string& json) { Append(shared_, "[\"" + name + "\"," + json + "]"); }
  void Set(const std::string& name, const std::string& value) { SetJson(name, Copy(value)); }
  void SetFlag(const std::string& name, bool is_on) { SetJson(name, is_on ? "true" : "false"); }

  void SetFile(const std::string& name, const std::string& text) {
    if (!text.empty()) SetJson(name, Input("<" + name + ">", Copy(text)));
  }

  void SetArray(const std::string& name, const Array& array) {
    const std::string bytes = Attach({static_cast<const char*>(array.data), array.bytes});
    SetJson("buffers", "[[" + Copy(name) + R"(,{"array":)" + bytes + R"(,"type":)" + Copy(array.type) +
                           R"(,"writable":)" + (array.is_writable ? "true" : "false") + "}]]");
  }

  void SetSizes(const std::string& name, const std::vector<uint32_t>& sizes) {
    std::string list;
    for (const uint32_t size : sizes) Append(list, std::to_string(size));
    if (!sizes.empty()) Set(name, list);
  }

  // A negative argument has been converted to uint64_t, and is converted back so that it fits a narrower one.
  void SetEach(const std::string& name, const std::map<std::string, uint64_t>& values) {
    for (const auto& [key, value] : values) Set(name, key + "=" + std::to_string(static_cast<int64_t>(value)));
  }

  std::string inputs_;  // These three are lists of JSON.
  std::string shared_;
  std::string own_;
  std::deque<std::string> copies_;
  std::vector<wavecnt_bytes> attached_;
};

inline Edit EditOf(const Value& edit) {
  return {edit["line"].Integer<uint32_t>(), edit["column"].Integer<uint32_t>(), edit["end_line"].Integer<uint32_t>(),
          edit["end_column"].Integer<uint32_t>(), edit["text"].Text()};
}

inline Finding FindingOf(const Value& finding) {
  const Value margin = finding["margin_cycles"];
  return {finding["rule"].Text(),
          finding["severity"].Text(),
          finding["function"].Text(),
          finding["line"].Integer<uint32_t>(),
          finding["address"].Integer<uint64_t>(),
          finding["producer_line"].Integer<uint32_t>(),
          finding["message"].Text(),
          finding["fix"].Text(),
          finding["hazard"].Text(),
          finding["evidence"].Text(),
          finding["path"].Text(),
          finding["column"].Integer<uint32_t>(),
          finding["edits"].List(EditOf),
          margin.Text().empty() ? std::nullopt : std::optional<int64_t>(margin.Integer<int64_t>())};
}

inline Kernel KernelOf(const Value& kernel) {
  const auto stalls = kernel["stalls"].List(
      [](const Value& stall) { return std::make_pair(stall["0"].Text(), stall["1"].Integer<int64_t>()); });
  return {kernel["name"].Text(),
          kernel["target"].Text(),
          kernel["cycles"].Integer<int64_t>(),
          kernel["instructions"].Integer<int64_t>(),
          {stalls.begin(), stalls.end()},
          kernel["microseconds"].Real(),
          kernel["bottleneck"].Text()};
}

// With no memory for a reply, there is no status in it.
inline Status StatusOf(const Value& reply) {
  return reply["status"].Text().empty() ? Status::kBadInput : static_cast<Status>(reply["status"].Integer<int>());
}

}  // namespace detail

inline Verified Verify(std::string_view code, const Options& options) {
  detail::Call call;
  call.AddInput(options.name, code);
  call.Add(options, {});
  const detail::Value reply = call.Run("verify");
  return {detail::StatusOf(reply), reply["error"].Text(), reply["result"]["findings"].List(detail::FindingOf),
          reply["text"].Text(), reply["notes"].Texts()};
}

inline Fixed Fix(std::string_view code, const Options& options) {
  detail::Call call;
  call.AddInput(options.name, code);
  call.Add(options, {});
  const detail::Value reply = call.Run("fix");
  const detail::Value result = reply["result"];
  return {detail::StatusOf(reply),
          reply["error"].Text(),
          reply["text"].Text(),
          result["inserted"].Integer<int>(),
          result["changed"].Integer<int>(),
          result["removed"].Integer<int>(),
          result["remaining"].List(detail::FindingOf),
          reply["notes"].Texts()};
}

inline Simulated Simulate(std::string_view code, const Options& options, const Launch& launch) {
  detail::Call call;
  call.AddInput(options.name, code);
  call.Add(options, launch);
  const detail::Value reply = call.Run("simulate");
  return {detail::StatusOf(reply), reply["error"].Text(), reply["result"]["kernels"].List(detail::KernelOf),
          reply["text"].Text(), reply["notes"].Texts()};
}

inline Ran Run(std::string_view code, const Options& options, const Launch& launch) {
  detail::Call call;
  call.AddInput(options.name, code);
  call.Add(options, launch);
  const detail::Value reply = call.Run("run");
  const detail::Value run = reply["result"]["run"];
  return {detail::StatusOf(reply),
          reply["error"].Text(),
          reply["result"]["findings"].List(detail::FindingOf),
          run["finished"].Text() == "true",
          run["instructions"].Integer<uint64_t>(),
          run["inexact"].Texts(),
          run["corruptions"].List([](const detail::Value& corruption) { return corruption["buffer"].Text(); }),
          reply["text"].Text(),
          reply["notes"].Texts()};
}

inline Diffed Diff(std::string_view before, std::string_view after, const Options& options, const Launch& launch) {
  detail::Call call;
  call.AddInput(options.name + " (old)", before);
  call.AddInput(options.name, after);
  call.Add(options, launch);
  const detail::Value reply = call.Run("diff");
  const detail::Value result = reply["result"];
  return {detail::StatusOf(reply),
          reply["error"].Text(),
          result["verdict"].Text(),
          result["new_findings"].List(detail::FindingOf),
          result["cured_findings"].List(detail::FindingOf),
          reply["text"].Text(),
          reply["notes"].Texts(),
          result["different_results"].Texts()};
}

inline Disassembled Disassemble(std::string_view code, const Options& options) {
  detail::Call call;
  call.AddInput(options.name, code);
  call.Add(options);
  const detail::Value reply = call.Run("disassemble");
  return {detail::StatusOf(reply), reply["error"].Text(), reply["text"].Text()};
}

inline std::string_view Version() {
  static const std::string version = detail::Call().Run("describe")["result"]["version"].Text();
  return version;
}

}  // namespace wavecnt::v1
