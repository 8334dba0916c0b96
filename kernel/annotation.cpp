#include "kernel/annotation.h"

#include <fmt/core.h>

#include <array>
#include <charconv>

#include "kernel/input_error.h"
#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

constexpr std::array<std::string_view, kMemoryLevelCount> kLevelNames = {"l0", "l1", "l2", "mall", "dram"};

uint64_t Count(std::string_view key, std::string_view text, int64_t least, int64_t most) {
  const std::optional<int64_t> value = ParseInteger(text);
  if (!value || *value < least || *value > most) {
    throw StatementError(fmt::format("{}= takes a whole number from {} to {}, not '{}'", key, least, most, text));
  }
  return static_cast<uint64_t>(*value);
}

double Probability(std::string_view text) {
  double value = -1;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  const bool in_range = value >= 0 && value <= 1;
  if (error != std::errc() || end != text.end() || !in_range) {
    throw StatementError(fmt::format("taken= takes a share from 0 to 1, not '{}'", text));
  }
  return value;
}

void AddIgnored(std::string_view names, Annotation& annotation) {
  do {
    const std::string_view name = TakeUntil(names, ',');
    if (!annotation.ignored.Add(name)) throw StatementError(fmt::format("ignore= names no rule or hazard: '{}'", name));
  } while (!names.empty());
}

Fact ParseFact(std::string_view text) {
  using enum ScalarFunction;
  constexpr auto kRelations = std::to_array<std::pair<std::string_view, ScalarFunction>>(
      {{"==", kEqual}, {"!=", kNotEqual}, {"<=", kLessEqual}, {">=", kGreaterEqual}, {"<", kLess}, {">", kGreater}});
  const std::string_view name = text.substr(0, text.find_first_of("=!<>"));
  const std::string_view rest = text.substr(name.size());
  const auto* relation =
      std::ranges::find_if(kRelations, [&](const auto& known) { return rest.starts_with(known.first); });
  const std::optional<int64_t> value =
      relation == kRelations.end() ? std::nullopt : ParseInteger(rest.substr(relation->first.size()));
  const int64_t sgpr = name.starts_with('s') ? ParseInteger(name.substr(1)).value_or(-1) : -1;
  const bool is_argument = name.starts_with("arg.") && name.size() > 4;
  const bool is_sgpr = sgpr >= 0 && sgpr < kSgprCount;
  if (!value || *value < INT32_MIN || *value > UINT32_MAX || (!is_argument && !is_sgpr)) {
    throw StatementError(fmt::format(
        "assume= compares an SGPR or an argument with a 32-bit number, as s4>=2 or arg.K!=0 does, not '{}'", text));
  }
  return {.registers = is_argument ? RegisterRange() : Registers(static_cast<int>(sgpr)),
          .argument = std::string(is_argument ? name.substr(4) : ""),
          .relation = relation->second,
          .value = static_cast<uint32_t>(*value)};
}

void AddItem(std::string_view item, Annotation& annotation) {
  std::string_view value = item;
  const std::string_view key = TakeUntil(value, '=');
  if (item == "keep") {
    annotation.keep = true;
  } else if (item == "kernel") {
    annotation.kernel = true;
  } else if (item == "callable") {
    annotation.callable = true;
  } else if (item == "same-die") {
    annotation.same_die = true;
  } else if (item == "uncached") {
    annotation.uncached = true;
  } else if (key == "trip") {
    annotation.trip = Count(key, value, 1, int64_t{1} << 40);
  } else if (key == "taken") {
    annotation.taken = Probability(value);
  } else if (key == "latency") {
    annotation.latency = Count(key, value, 1, 1'000'000);
  } else if (key == "conflicts") {
    annotation.conflicts = Count(key, value, 1, 64);
  } else if (key == "hit") {
    annotation.hit = FindMemoryLevel(value);
    if (!annotation.hit) throw StatementError(fmt::format("hit= takes l0, l1, l2, mall or dram, not '{}'", value));
  } else if (key == "ignore") {
    AddIgnored(value, annotation);
  } else if (key == "assume") {
    annotation.facts.push_back(ParseFact(value));
  } else if (key.starts_with("arg.")) {
    annotation.arguments.push_back(ParseArgumentSetting(item.substr(4)));
  } else if (key.size() > 1 && key[0] == 's' && (key[1] == '[' || IsDigit(key[1]))) {
    annotation.registers.push_back(ParseRegisterSetting(item));
  } else {
    throw StatementError(
        fmt::format("unknown annotation '{}'; the keys are trip, taken, hit, latency, conflicts, ignore, assume, keep, "
                    "kernel, callable, same-die, uncached, arg.NAME and a scalar register",
                    item));
  }
}

}  // namespace

std::string_view MemoryLevelName(MemoryLevel level) { return kLevelNames[Index(level)]; }

std::optional<MemoryLevel> FindMemoryLevel(std::string_view name) {
  const auto* found = std::ranges::find(kLevelNames, Lowercase(name));
  if (found == kLevelNames.end()) return std::nullopt;
  return static_cast<MemoryLevel>(found - kLevelNames.begin());
}

bool ParseAnnotation(std::string_view comment, Annotation& annotation) {
  // The marker opens a comment, so that prose may mention it. A compiler's own comment may stand before.
  size_t marker = comment.find(kAnnotationMarker);
  for (; marker != std::string_view::npos; marker = comment.find(kAnnotationMarker, marker + 1)) {
    const std::string_view before = TrimRight(comment.substr(0, marker));
    if (before.empty() || std::string_view(";/*#").find(before.back()) != std::string_view::npos) break;
  }
  if (marker == std::string_view::npos) return false;

  std::string_view items = comment.substr(marker + kAnnotationMarker.size());
  items = Trim(items.substr(0, std::min({items.find_first_of(";(\n"), items.find("//"), items.find("*/")})));
  if (items.empty()) throw StatementError("the annotation is empty");
  while (!items.empty()) {
    std::string_view item = items.substr(0, items.find_first_of(" \t"));
    items = TrimLeft(items.substr(item.size()));
    if (item.ends_with(',')) item.remove_suffix(1);
    AddItem(item, annotation);
  }
  if (annotation.kernel && annotation.callable) throw StatementError("a function is a kernel or callable, not both");
  return true;
}

RegisterSetting ParseRegisterSetting(std::string_view text) {
  std::string_view rest = text;
  std::string_view name = TakeUntil(rest, '=');
  std::optional<int64_t> first;
  std::optional<int64_t> last;
  if (name.starts_with("s[") && name.ends_with(']')) {
    name = name.substr(2, name.size() - 3);
    first = ParseInteger(TakeUntil(name, ':'));
    last = ParseInteger(name);
  } else if (name.starts_with('s')) {
    first = last = ParseInteger(name.substr(1));
  }
  const std::optional<int64_t> value = ParseInteger(rest);
  if (!first || !last || !value || *first < 0 || *last < *first || *last >= kSgprCount || *last > *first + 1) {
    throw StatementError(fmt::format("'{}' does not set a scalar register or pair, as s4=64 or s[4:5]=0 does", text));
  }
  if (*first == *last && (*value < INT32_MIN || *value > UINT32_MAX))
    throw StatementError(fmt::format("'{}' gives one register more than 32 bits; name a pair, as s[4:5]", text));
  return {Registers(static_cast<int>(*first), static_cast<int>(*last - *first) + 1), static_cast<uint64_t>(*value)};
}

std::optional<Annotation> TakeOperationKeys(Annotation& annotation) {
  Annotation taken;
  std::swap(taken.taken, annotation.taken);
  std::swap(taken.hit, annotation.hit);
  std::swap(taken.latency, annotation.latency);
  std::swap(taken.conflicts, annotation.conflicts);
  std::swap(taken.facts, annotation.facts);
  taken.ignored = annotation.ignored;
  const bool any =
      !taken.facts.empty() || taken.taken || taken.hit || taken.latency || taken.conflicts || !taken.ignored.empty();
  return any ? std::optional(taken) : std::nullopt;
}

void CheckAnnotationFits(const Annotation& annotation, const Operation& op) {
  if (annotation.taken && op.flow != Flow::kConditionalBranch) {
    throw StatementError("taken= belongs on a conditional branch");
  }
  if (annotation.hit && !op.IsVmem() && !op.IsSmem()) {
    throw StatementError("hit= belongs on a vector or scalar memory instruction");
  }
  if (annotation.latency && !op.IsVmem() && !op.IsSmem() && !op.IsLds()) {
    throw StatementError("latency= belongs on a memory instruction");
  }
  if (annotation.conflicts && !op.IsLds()) throw StatementError("conflicts= belongs on an LDS instruction");
}

}  // namespace wavecnt::inline kernel
