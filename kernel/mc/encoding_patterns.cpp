#include "kernel/mc/encoding_patterns.h"

#include <algorithm>
#include <map>
#include <string>
#include <tuple>

namespace wavecnt::inline kernel {
namespace {

// LLVM rounds a scalar tuple down to its alignment.
bool IsPlain(RegisterRange registers) {
  if (registers.IsVector()) return registers.first % 256 + registers.count <= 256;
  return registers.end() <= kSgprsEverywhere && registers.first % (registers.count > 2 ? 4 : registers.count) == 0;
}

}  // namespace

std::shared_ptr<EncodingPatterns> EncodingPatterns::For(const Target& target, std::string_view features) {
  constexpr size_t kMostPatterns = 200'000;
  thread_local std::map<std::tuple<const Gpu*, int, bool, std::string>, std::shared_ptr<EncodingPatterns>> kept;
  size_t total = 0;
  for (const auto& [key, patterns] : kept) total += patterns->patterns_.size();
  if (total > kMostPatterns) kept.clear();
  const auto key = std::tuple(target.gpu, target.wave_size, target.flat_is_global, std::string(features));
  if (!kept.contains(key)) kept.emplace(key, std::make_shared<EncodingPatterns>(target, features));
  return kept.at(key);
}

EncodingPatterns::EncodingPatterns(const Target& target, std::string_view features)
    : target_(target), disassembler_(target, features), classifier_(target) {}

std::optional<EncodingPatterns::Decoded> EncodingPatterns::Decode(std::string_view bytes, const CodeWords& code) {
  const EncodingFields found = FindRegisterFields(code.words, target_);
  if (found.fields.empty()) return DecodeExactly(bytes, code);
  CodeWords blank = code;
  for (const RegisterField field : found.fields) field.Set(blank.words, 1);
  const uint32_t number = Find(blanked_, blank, found.fewest_words);
  if (number == kNoPattern) return Add(blanked_, blank, bytes, code.words, found.fewest_words);
  Pattern& pattern = patterns_[number];
  if (pattern.field_of.empty() && !pattern.is_refused) pattern.is_refused = !Learn(pattern, found);
  if (!pattern.is_refused && Fill(pattern, found, code.words)) return Decoded{latest_, number};
  return DecodeExactly(bytes, code);
}

std::optional<EncodingPatterns::Decoded> EncodingPatterns::DecodeExactly(std::string_view bytes,
                                                                         const CodeWords& code) {
  const uint32_t number = Find(exact_, code, 1);
  if (number == kNoPattern) return Add(exact_, code, bytes, code.words, 1);
  latest_ = patterns_[number].model;
  return Decoded{latest_, number};
}

uint32_t EncodingPatterns::Find(const Index& index, const CodeWords& code, size_t fewest_words) {
  for (size_t count = fewest_words; count <= code.count; ++count) {
    if (const auto found = index.find(code.First(count)); found != index.end()) return found->second;
  }
  return kNoPattern;
}

std::optional<EncodingPatterns::Decoded> EncodingPatterns::Add(Index& index, const CodeWords& key,
                                                               std::string_view bytes, const Words& words,
                                                               size_t fewest_words) {
  std::optional<Operation> op = Disassemble(bytes, words);
  if (!op) return std::nullopt;
  latest_ = *op;
  if (op->size < 4 * fewest_words || op->size > sizeof(Words)) return Decoded{latest_};
  const auto number = static_cast<uint32_t>(patterns_.size());
  index.emplace(key.First(op->size / 4), number);
  patterns_.Add({*std::move(op), words, {}});
  return Decoded{latest_, number};
}

std::optional<Operation> EncodingPatterns::Disassemble(std::string_view bytes, const Words& words) {
  const size_t likely = LikelySize(words, target_);
  llvm::MCInst inst;
  size_t size = likely == 0 ? 0 : disassembler_.DecodeWithoutLiteral(bytes.substr(0, likely), inst);
  if (size == 0) {
    inst = llvm::MCInst();
    size = disassembler_.Decode(bytes, inst);
  }
  if (size == 0) return std::nullopt;
  Operation op = classifier_.Classify(inst, static_cast<int>(size));
  return op.unit == Unit::kUnknown ? std::nullopt : std::optional(std::move(op));
}

// Decodes a twin with another number in each field. Nothing may change with them but the registers.
bool EncodingPatterns::Learn(Pattern& pattern, const EncodingFields& found) {
  const Operation& op = pattern.model;
  const Words& words = pattern.words;
  Words changed = words;
  for (size_t index = 0; index < found.fields.size(); ++index) {
    const int number = 8 + 16 * static_cast<int>(index);
    found.fields[index].Set(changed, found.fields[index].In(words) == number ? number + 8 : number);
  }
  std::optional<Operation> twin = Disassemble({reinterpret_cast<const char*>(changed.data()), op.size}, changed);
  if (!twin || twin->operands.size() != op.operands.size()) return false;
  for (size_t index = 0; index < op.operands.size(); ++index) {
    RegisterRange& moved = twin->operands[index].registers;
    const RegisterRange own = op.operands[index].registers;
    const auto* field = std::ranges::find_if(found.fields, [&](RegisterField f) {
      return IsPlain(own) && own.first % 128 == f.In(words) && moved.first - own.first == f.In(changed) - f.In(words);
    });
    if (field == found.fields.end() && moved != own) return false;
    pattern.field_of.push_back(moved == own ? Pattern::kFixed : static_cast<int8_t>(field - found.fields.begin()));
    moved.first = own.first;
  }
  // A field that moved no operand may hold something else, for which these two numbers happen to mean the same.
  for (size_t index = 0; index < found.fields.size(); ++index) {
    if (std::ranges::count(pattern.field_of, static_cast<int8_t>(index)) == 0) return false;
  }
  return *twin == op;
}

bool EncodingPatterns::Fill(const Pattern& pattern, const EncodingFields& found, const Words& words) {
  latest_ = pattern.model;
  for (size_t index = 0; index < latest_.operands.size(); ++index) {
    if (pattern.field_of[index] == Pattern::kFixed) continue;
    RegisterRange& registers = latest_.operands[index].registers;
    const RegisterField field = found.fields[static_cast<size_t>(pattern.field_of[index])];
    registers.first = static_cast<uint16_t>(registers.first / 128 * 128 + field.In(words));
    if (!IsPlain(registers)) return false;
  }
  return true;
}

}  // namespace wavecnt::inline kernel
