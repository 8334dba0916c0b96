#include "driver/cache/stored_verdict.h"

#include <concepts>
#include <cstring>
#include <stdexcept>
#include <tuple>
#include <utility>

namespace wavecnt::inline driver {
namespace {

template <typename Value, typename Struct>
concept Is = std::same_as<std::remove_const_t<Value>, Struct>;

// Each struct is taken apart by a structured binding, so that a new field does not compile until it is listed here.
#define WAVECNT_STORED(Struct, ...)       \
  auto FieldsOf(Is<Struct> auto& whole) { \
    auto& [__VA_ARGS__] = whole;          \
    return std::tie(__VA_ARGS__);         \
  }

WAVECNT_STORED(SourceLine, path, line, column)
WAVECNT_STORED(Remark, path, line, column, message, address, instruction, is_decoded, origin)
WAVECNT_STORED(TextPosition, line, column)
WAVECNT_STORED(TextEdit, begin, end, text)
WAVECNT_STORED(RouteStretch, first_line, last_line, first_address, last_address)
WAVECNT_STORED(Cost, cycles, per_iteration)
WAVECNT_STORED(ShowingRun, options, workgroup, made_up)
WAVECNT_STORED(ReportedFinding, rule, severity, evidence, hazard, function, place, offset, source_line, highlight_begin,
               highlight_length, neighbours, expansions, producer, route, cycles_apart, margin_cycles, fix, help, edits,
               cost, shown_by, input, is_masked)
WAVECNT_STORED(LdsCoverage::Assumption, function, kind, reason, help)
WAVECNT_STORED(LdsCoverage, accesses, resolved, assumptions)
WAVECNT_STORED(ArgumentFits, fitted, errors)
WAVECNT_STORED(MemberVerdict, report, fits, has_functions)

#undef WAVECNT_STORED

auto FieldsOf(Is<Origin> auto& origin) { return std::tie(origin.path, origin.line, origin.column, origin.inlined_at); }

// The field `run` is not stored: only `wavecnt run` fills it in, and that uses no cache.
auto FieldsOf(Is<FileReport> auto& report) {
  auto& [path, object, target, is_binary, functions, instructions, unreached, lds, findings, baselined, disputed, notes,
         run] = report;
  return std::tie(path, object, target, is_binary, functions, instructions, unreached, lds, findings, baselined,
                  disputed, notes);
}

template <typename First, typename Second>
auto FieldsOf(const std::pair<First, Second>& entry) {
  return std::tie(entry.first, entry.second);
}

template <typename Value>
concept HasFields = requires(Value value) { FieldsOf(value); };
template <typename Value>
concept IsOptional = Is<Value, std::optional<typename Value::value_type>>;
template <typename Value>
concept IsPlain = std::is_scalar_v<Value> || Is<Value, GridPoint>;

// Numbers as the machine has them, and each container after its size.
template <typename Value>
void Put(const Value& value, std::string& bytes) {
  if constexpr (IsPlain<Value>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof(value));
  } else if constexpr (HasFields<Value>) {
    std::apply([&](const auto&... fields) { (Put(fields, bytes), ...); }, FieldsOf(value));
  } else if constexpr (IsOptional<Value>) {
    Put(value.has_value(), bytes);
    if (value) Put(*value, bytes);
  } else {
    Put(value.size(), bytes);
    for (const auto& element : value) Put(element, bytes);
  }
}

// Throws std::out_of_range.
std::string_view TakeBytes(size_t count, std::string_view& bytes) {
  return std::exchange(bytes, bytes.substr(count)).substr(0, count);
}

template <typename Value>
Value Taken(std::string_view& bytes);

template <typename Value>
void Take(Value& value, std::string_view& bytes) {
  if constexpr (IsPlain<Value>) {
    std::memcpy(&value, TakeBytes(sizeof(value), bytes).data(), sizeof(value));
  } else if constexpr (HasFields<Value>) {
    std::apply([&](auto&... fields) { (Take(fields, bytes), ...); }, FieldsOf(value));
  } else if constexpr (IsOptional<Value>) {
    if (Taken<bool>(bytes)) Take(value.emplace(), bytes);
  } else if constexpr (Is<Value, std::string>) {
    value = TakeBytes(Taken<size_t>(bytes), bytes);
  } else {
    for (auto left = Taken<size_t>(bytes); left > 0; --left) {
      if constexpr (requires { typename Value::mapped_type; }) {
        Take(value[Taken<std::string>(bytes)], bytes);
      } else {
        value.insert(value.end(), Taken<typename Value::value_type>(bytes));
      }
    }
  }
}

template <typename Value>
Value Taken(std::string_view& bytes) {
  Value value = {};
  Take(value, bytes);
  return value;
}

}  // namespace

std::string EncodeVerdict(const MemberVerdict& verdict) {
  std::string bytes;
  Put(verdict, bytes);
  return bytes;
}

std::optional<MemberVerdict> DecodeVerdict(std::string_view bytes) {
  try {
    return Taken<MemberVerdict>(bytes);
  } catch (const std::out_of_range&) {
    return std::nullopt;
  }
}

}  // namespace wavecnt::inline driver
