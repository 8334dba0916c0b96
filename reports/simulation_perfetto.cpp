// The trace-event format. A kernel is a process and a wave is a thread; a cycle is written as a microsecond.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "kernel/wording.h"
#include "reports/simulation_formats.h"

namespace wavecnt::inline reports {
namespace {

// Each slice repeats its instruction, so a very long one would multiply the size of the trace.
constexpr size_t kLongestText = 100;

std::string Quoted(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// The events are written as they come: a tree of them would take ten times the memory.
class TraceWriter {
 public:
  void AddKernel(const KernelReport& kernel) {
    ++process_;
    Add(R"("ph":"M","name":"process_name","args":{{"name":{}}})",
        Quoted(fmt::format("{} ({})", Demangled(kernel.name), kernel.target)));
    for (const std::string& note : kernel.timeline.notes)
      Add(R"("ph":"i","s":"p","tid":1,"ts":0,"name":{})", Quoted(note));
    places_.clear();
    texts_.clear();
    sources_.clear();
    for (const LineReport& line : kernel.lines) {
      places_.push_back(Quoted(line.place.Name()));
      texts_.push_back(Quoted(line.text.substr(0, kLongestText)));
      const std::string source = line.origin ? fmt::format("{}:{}", line.origin->path, line.origin->line) : "";
      sources_.push_back(line.origin ? Quoted(source.substr(source.size() - std::min(source.size(), kLongestText)))
                                     : "");
    }
    for (const WaveTrack& track : kernel.timeline.tracks) {
      AddSlices(kernel, track);
      AddCounters(kernel.timeline, track);
    }
  }

  std::string Take() { return std::move(text_) + "\n]}\n"; }

 private:
  template <typename... Arguments>
  void Add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::format_to(std::back_inserter(text_), "{}\n{{\"pid\":{},", text_.ends_with('[') ? "" : ",", process_);
    fmt::format_to(std::back_inserter(text_), format, std::forward<Arguments>(arguments)...);
    text_ += '}';
  }

  void AddSlices(const KernelReport& kernel, const WaveTrack& track) {
    ++thread_;
    Add(R"("tid":{},"ph":"M","name":"thread_name","args":{{"name":"wave {}"}})", thread_, track.wave);
    int64_t now = track.start;
    for (size_t index = 0; index < track.slices.size(); ++index) {
      const Slice& slice = track.slices[index];
      const bool is_sum = index >= track.exact;
      const bool is_issue = !is_sum && slice.activity == Timeline::kIssue;
      std::string details = R"("at":)" + places_[slice.line];
      if (!is_issue) details += R"(,"instruction":)" + texts_[slice.line];
      if (!is_issue && !sources_[slice.line].empty()) details += R"(,"source":)" + sources_[slice.line];
      if (slice.awaited != kNowhere) details += R"(,"waited_for":)" + places_[slice.awaited];
      Add(R"("tid":{},"ph":"X","ts":{},"dur":{},"cat":"{}","name":{},"args":{{{}}})", thread_, now, slice.cycles,
          is_sum     ? "sum"
          : is_issue ? "issue"
                     : "stall",
          is_issue ? texts_[slice.line] : '"' + kernel.timeline.activities[slice.activity] + '"', details);
      now += slice.cycles;
    }
  }

  void AddCounters(const Timeline& timeline, const WaveTrack& track) {
    std::map<std::string_view, std::map<int64_t, int>> steps;
    for (const Flight& flight : track.flights) {
      std::map<int64_t, int>& counter = steps[timeline.activities[flight.activity]];
      ++counter[flight.begin];
      --counter[flight.end];
    }
    for (const auto& [name, counter] : steps) {
      int in_flight = 0;
      for (const auto& [cycle, step] : counter) {
        in_flight += step;
        if (step == 0) continue;
        Add(R"("tid":{},"ph":"C","ts":{},"name":"wave {} {}","args":{{"in flight":{}}})", thread_, cycle, track.wave,
            name, in_flight);
      }
    }
  }

  std::string text_ = R"({"otherData":{"time_unit":"one microsecond stands for one shader clock"},"traceEvents":[)";
  int process_ = 0;
  int thread_ = 0;
  std::vector<std::string> places_;  // These three are of the present kernel's lines, and quoted.
  std::vector<std::string> texts_;
  std::vector<std::string> sources_;
};

}  // namespace

std::string SimulationPerfetto(const std::vector<KernelReport>& kernels) {
  TraceWriter writer;
  for (const KernelReport& kernel : kernels) writer.AddKernel(kernel);
  return writer.Take();
}

}  // namespace wavecnt::inline reports
