#include "traces/rocprof.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>
#include <tuple>

#include "support/json_error.h"
#include "support/scan.h"

namespace wavecnt::inline traces {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr int64_t kLatest = int64_t{1} << 48;
constexpr int64_t kImmediate = 9;  // The kind of a wait, a nop or a barrier.
constexpr Cycle kMostJitter = 64;
constexpr size_t kMostTracedWaves = 1 << 16;

int64_t Number(const Json& value, std::string_view what, int64_t most = kLatest) {
  if (!value.is_number_integer() || value.get<int64_t>() < 0 || value.get<int64_t>() > most)
    throw StatementError(fmt::format("{} is not a whole number from 0 to {}", what, most));
  return value.get<int64_t>();
}

std::vector<fs::path> Entries(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    // macOS puts a file's attributes in a twin of this name, when it copies it to another kind of disk or an archive.
    if (!entry->path().filename().string().starts_with("._")) entries.push_back(entry->path());
  }
  std::ranges::sort(entries);
  return entries;
}

fs::path TraceFolder(const std::string& path) {
  if (std::error_code error; !fs::is_directory(path, error))
    throw InputError(path, 0, "is not a folder; give a ui_output_* folder of rocprofv3");
  std::vector<fs::path> inner;
  for (const fs::path& entry : Entries(path)) {
    if (entry.filename() == "code.json" || entry.filename() == "filenames.json") return path;
    if (entry.filename().string().starts_with("ui_output_")) inner.push_back(entry);
  }
  if (inner.size() == 1) return inner.front();
  throw InputError(path, 0,
                   inner.empty() ? "is a folder, but not a ui_output_* folder of rocprofv3: it has no code.json"
                                 : fmt::format("holds {} traces; name one, such as {}", inner.size(),
                                               inner.front().filename().string()));
}

// The text becomes a line of assembly, so it may be nothing but an instruction.
bool IsInstruction(std::string_view text) {
  const std::string_view name = LeadingName(text);
  return !name.empty() && name.front() != '.' && (name.size() == text.size() || IsSpace(text[name.size()])) &&
         std::ranges::none_of(text, [](char letter) {
           return EndsLine(letter) || letter == '#' || letter == ';' || letter == '/' || letter == '=';
         });
}

TraceRow ReadRow(const Json& fields, size_t index) {
  if (index == 0 && fields.at(0) == "; Begin ATT ASM")
    throw StatementError("is from rocprofv2, whose traces have no addresses; use rocprofv3");
  std::string_view text = Trim(fields.at(0).get_ref<const std::string&>());
  if (!text.starts_with(';')) text = Trim(text.substr(0, text.find("//")));
  TraceRow row = {std::string(text), fields.at(3).is_string() ? fields.at(3).get<std::string>() : "",
                  Number(fields.at(4), "a code object's id"),
                  static_cast<uint64_t>(Number(fields.at(5), "an address", INT64_MAX))};
  if (!row.is_heading() && !IsInstruction(row.text))
    throw StatementError(fmt::format("row {} is not an instruction", index));
  return row;
}

std::vector<TraceRecord> ReadRecords(const Json& instructions, const std::vector<TraceRow>& rows, Cycle slot) {
  std::vector<TraceRecord> records;
  Cycle ended = 0;
  for (const Json& fields : instructions) {
    const Cycle time = Number(fields.at(0), "a time");
    const Cycle duration = Number(fields.at(3), "a duration");
    // The stall of a wait includes its own issue slot.
    const Cycle stall = std::max<Cycle>(0, Number(fields.at(2), "a stall") - (fields.at(1) == kImmediate ? slot : 0));
    const auto row = static_cast<size_t>(Number(fields.at(4), "a row of code.json"));
    if (row >= rows.size() || rows[row].is_heading())
      throw StatementError(
          fmt::format("record {} names row {}, and code.json has no instruction there", records.size(), row));
    if (!records.empty() && time + kMostJitter < records.back().issue - records.back().stalled)
      throw StatementError(fmt::format("is damaged: time runs backwards at record {}", records.size()));
    Cycle idle = records.empty() ? 0 : std::max<Cycle>(0, time - ended);
    // The simulator charges a jump's delay to the jump, and the wait for the last stores to s_endpgm.
    if (idle > 0 && rows[records.back().row].text.find("branch") != std::string::npos)
      records.back().stalled += std::exchange(idle, 0);
    const bool ends = rows[row].text.starts_with("s_endpgm");
    records.push_back(
        {time + stall, idle + (ends ? std::max(stall, duration - slot) : stall), static_cast<uint32_t>(row)});
    // On RDNA a duration runs on to the end of execution.
    ended = time + (slot > 1 ? duration : stall + slot);
  }
  return records;
}

// Whether the decoder followed the wave through the code. It gives a record whose address it lost the row 0, which is a
// kernel's heading.
bool IsMatched(const Json& file, const std::vector<TraceRow>& rows) {
  if (Number(file.at("num_insts"), "num_insts") != Number(file.at("num_stitched"), "num_stitched")) return false;
  const Json& records = file.at("wave").at("instructions");
  return rows.empty() || !rows.front().is_heading() ||
         std::none_of(records.begin(), records.end(), [](const Json& fields) { return fields.at(4) == 0; });
}

// Before any is read. One large file, listed again and again, could stand for any amount of work.
void CheckWaveFiles(std::vector<std::string> names) {
  if (names.size() > kMostTracedWaves)
    throw StatementError(fmt::format("lists more than {} waves on one unit", kMostTracedWaves));
  std::ranges::sort(names);
  if (const auto twice = std::ranges::adjacent_find(names); twice != names.end())
    throw StatementError(fmt::format("is damaged: it lists {} twice", *twice));
}

struct SlotEvent {
  Cycle time;
  int64_t unit;
  int simd;
  int slot;
  bool starts;
};

// Early builds pack an event into one number, with its time in units of 8 cycles.
SlotEvent ReadSlotEvent(const Json& event) {
  if (event.is_number()) {
    const int64_t bits = Number(event, "an event", INT64_MAX);
    return {bits >> 23 << 3, bits >> 19 & 15, static_cast<int>(bits >> 12 & 3), static_cast<int>(bits >> 14 & 15),
            (bits >> 18 & 1) != 0};
  }
  return {Number(event.at(0), "a time"), Number(event.at(1), "a unit"),
          static_cast<int>(Number(event.at(2), "a SIMD", 63)), static_cast<int>(Number(event.at(3), "a slot", 63)),
          event.at(4) != 0};
}

std::optional<double> ClockOf(const Json& realtime, int engine) {
  const auto samples = realtime.find(fmt::format("SE{}", engine));
  if (samples == realtime.end() || samples->size() < 2) return std::nullopt;
  const auto span = [&](size_t field) {
    return samples->back().at(field).get<double>() - samples->front().at(field).get<double>();
  };
  const double mhz = span(0) / span(1) * realtime.at("metadata").at("frequency").get<double>() / 1e6;
  return mhz >= 1 && mhz < 100'000 ? std::optional(mhz) : std::nullopt;
}

}  // namespace

template <typename Use>
void ThreadTrace::WithFile(const std::string& name, const Use& use) const {
  const std::string path = (folder_ / name).string();
  if (std::error_code error; !fs::is_regular_file(path, error))
    throw InputError(folder_.string(), 0, fmt::format("the trace is incomplete: it has no file {}", name));
  if (on_read_) on_read_(path);
  const std::string text = DecodeSource(path, ReadFileBytes(path)).text;
  try {
    use(Json::parse(text));
  } catch (const Json::parse_error& error) {
    throw InputError(path, CountLineEnds(std::string_view(text).substr(0, error.byte)) + 1,
                     fmt::format("is damaged or cut short: {}", JsonErrorText(error)));
  } catch (const Json::exception& error) {
    throw InputError(path, 0, fmt::format("is not as rocprofv3 writes it: {}", JsonErrorText(error)));
  } catch (const StatementError& error) {
    throw InputError(path, 0, error.what());
  }
}

ThreadTrace::ThreadTrace(const std::string& path, OnRead on_read)
    : folder_(TraceFolder(path)), on_read_(std::move(on_read)) {
  WithFile("code.json", [&](const Json& file) {
    for (const Json& fields : file.at("code")) rows_.push_back(ReadRow(fields, rows_.size()));
  });
  WithFile("filenames.json", [&](const Json& file) {
    generation_ = static_cast<int>(Number(file.at("gfxip"), "gfxip", 99));
    for (const auto& [key, simds] : file.at("wave_filenames").items()) {
      const std::optional<int64_t> engine = ParseInteger(key);
      if (!engine || *engine < 0 || *engine > INT32_MAX) throw StatementError("an engine's key is not a number");
      for (const Json& slots : simds) {
        for (const Json& waves : slots) {
          for (const Json& wave : waves)
            wave_files_[static_cast<int>(*engine)].push_back(
                fs::path(wave.at(0).get<std::string>()).filename().string());
        }
      }
    }
    if (wave_files_.empty()) throw StatementError("lists no wave: the traced compute units were given none");
    for (const auto& [engine, names] : wave_files_) CheckWaveFiles(names);
  });
}

std::vector<int> ThreadTrace::engines() const {
  std::vector<int> engines;
  engines.reserve(wave_files_.size());
  for (const auto& [engine, files] : wave_files_) engines.push_back(engine);
  return engines;
}

EngineTrace ThreadTrace::Read(int engine) const {
  if (!wave_files_.contains(engine))
    throw InputError(folder_.string(), 0,
                     fmt::format("shader engine {} has no waves; these have: {}", engine, fmt::join(engines(), ", ")));
  EngineTrace trace = {engine, {}, {}};
  int64_t unit = 0;
  for (const std::string& name : wave_files_.at(engine)) {
    WithFile(name, [&](const Json& file) {
      const Json& wave = file.at("wave");
      unit = Number(wave.at("cu"), "cu");
      // One that the decoder could not match to the code is as one that was not traced.
      const bool is_matched = IsMatched(file, rows_);
      if (!is_matched) ++trace.unmatched;
      if (!is_matched || file.at("num_insts") == 0) return;
      if (file.at("num_insts") != wave.at("instructions").size())
        throw StatementError(fmt::format("is incomplete: it has {} of its {} instructions",
                                         wave.at("instructions").size(), file.at("num_insts").get<int64_t>()));
      trace.waves.push_back({Number(wave.at("begin"), "begin"), Number(wave.at("end"), "end"),
                             static_cast<int>(Number(wave.at("simd"), "simd", 63)),
                             static_cast<int>(Number(wave.at("slot"), "slot", 63)),
                             ReadRecords(wave.at("instructions"), rows_, generation_ < 10 ? 4 : 1)});
      const TracedWave& read = trace.waves.back();
      if (read.begin > read.records.front().issue || read.end < read.records.front().issue)
        throw StatementError("its first instruction is not between its begin and its end");
    });
  }
  if (trace.waves.empty())
    throw InputError(folder_.string(), 0, fmt::format("no wave of shader engine {} was matched to the code", engine));
  AddUntraced(unit, trace);
  if (trace.waves.size() > kMostTracedWaves)
    throw InputError(folder_.string(), 0, fmt::format("has more than {} waves on one unit", kMostTracedWaves));
  std::ranges::stable_sort(trace.waves, {}, &TracedWave::begin);
  if (std::error_code error; fs::exists(folder_ / "realtime.json", error))
    WithFile("realtime.json", [&](const Json& file) { trace.clock_mhz = ClockOf(file, engine); });
  return trace;
}

void ThreadTrace::AddUntraced(int64_t unit, EngineTrace& trace) const {
  const Cycle first = std::ranges::min_element(trace.waves, {}, &TracedWave::begin)->begin;
  const Cycle last = std::ranges::max_element(trace.waves, {}, &TracedWave::end)->end;
  std::set<std::tuple<Cycle, int, int>> traced;
  for (const TracedWave& wave : trace.waves) traced.emplace(wave.begin / 8, wave.simd, wave.slot);
  WithFile("occupancy.json", [&](const Json& file) {
    std::map<std::pair<int, int>, Cycle> begun;
    for (const Json& fields : file.at(std::to_string(trace.engine))) {
      const SlotEvent event = ReadSlotEvent(fields);
      if (event.unit != unit) continue;
      if (event.starts) begun[{event.simd, event.slot}] = event.time;
      const auto stay = event.starts ? decltype(begun)::node_type() : begun.extract({event.simd, event.slot});
      // One that was there first is in a part of its path that is not known.
      if (stay && stay.mapped() / 8 >= first / 8 - 8 && stay.mapped() < last &&
          !traced.contains({stay.mapped() / 8, event.simd, event.slot}))
        trace.waves.push_back({stay.mapped(), event.time, event.simd, event.slot});
    }
  });
}

std::optional<fs::path> ThreadTrace::FileBeside(std::string_view ending) const {
  for (const fs::path& folder : {folder_, folder_ / ".."}) {
    for (const fs::path& entry : Entries(folder)) {
      if (!entry.filename().string().ends_with(ending)) continue;
      if (on_read_) on_read_(entry.string());
      return entry.lexically_normal();
    }
  }
  return std::nullopt;
}

}  // namespace wavecnt::inline traces
