// LLVM's disassembler would take most of a run. So an encoding is looked up first as it is, then with its vector
// registers, or a branch's offset, left out.
#include "kernel/mc/decoder.h"

#include <absl/container/flat_hash_map.h>

#include <cstring>

#include "kernel/mc/classifier.h"
#include "kernel/mc/disassembler.h"
#include "kernel/mc/register_fields.h"

namespace wavecnt {
namespace {

struct CodeWords {
  Words words = {};
  uint32_t count = 0;

  CodeWords First(size_t kept) const {
    return {{words[0], kept > 1 ? words[1] : 0, kept > 2 ? words[2] : 0}, static_cast<uint32_t>(kept)};
  }
  bool operator==(const CodeWords&) const = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const CodeWords& e) {
    return Hash::combine(std::move(hash),
                         (uint64_t{e.words[1]} << 32 | e.words[0]) + e.words[2] * uint64_t{0x9e3779b97f4a7c15});
  }
};

// The encodings that differ only in their register fields.
struct Pattern {
  static constexpr int8_t kFixed = -1;

  const Operation* model = nullptr;  // Null until it has been met twice and checked.
  bool is_refused = false;
  absl::InlinedVector<int8_t, 16> field_of;  // For each operand.
};

bool IsBranchFormat(uint32_t word) { return word >> 23 == 0x17f; }

}  // namespace

class Decoder::State {
 public:
  State(Program& program, std::string_view features)
      : program_(program), disassembler_(program.target, features), classifier_(program.target) {}

  const Operation* Decode(std::string_view bytes) {
    if (bytes.size() < 4) return nullptr;
    CodeWords encoding = {{}, static_cast<uint32_t>(std::min<size_t>(bytes.size() / 4, 3))};
    if (encoding.count == 3) {
      std::memcpy(encoding.words.data(), bytes.data(), sizeof(Words));
    } else {
      std::memcpy(encoding.words.data(), bytes.data(), size_t{4} * encoding.count);
    }
    // Few formats whose top bits are both set take one word only.
    const bool likely_long = encoding.words[0] >> 30 == 3;
    if (const Operation* op = likely_long ? nullptr : Find(one_word_, encoding.words[0])) return op;
    if (const Operation* op = encoding.count < 2 ? nullptr : Find(two_words_, TwoWords(encoding))) return op;
    if (const Operation* op = likely_long ? Find(one_word_, encoding.words[0]) : nullptr) return op;
    if (const Operation* op = Find(three_words_, encoding)) return op;

    const Operation* op =
        IsBranchFormat(encoding.words[0]) ? DecodeBranch(bytes, encoding.words[0]) : DecodeNew(bytes, encoding);
    if (op != nullptr && op->size == 4) one_word_.emplace(encoding.words[0], op);
    if (op != nullptr && op->size == 8) two_words_.emplace(TwoWords(encoding), op);
    if (op != nullptr && op->size == 12) three_words_.emplace(encoding, op);
    return op;
  }

 private:
  static uint64_t TwoWords(const CodeWords& encoding) { return uint64_t{encoding.words[1]} << 32 | encoding.words[0]; }

  template <typename Map, typename Key>
  static const Operation* Find(const Map& map, const Key& key) {
    const auto found = map.find(key);
    return found == map.end() ? nullptr : found->second;
  }

  std::optional<Operation> Disassemble(std::string_view bytes) {
    llvm::MCInst inst;
    // LLVM searches the tables of every size that fits in what it is given, the longest first.
    Words words = {};
    std::memcpy(words.data(), bytes.data(), std::min(bytes.size(), sizeof words));
    const size_t likely = LikelySize(words, program_.target.family());
    size_t size = likely == 0 ? 0 : disassembler_.Decode(bytes.substr(0, likely), inst);
    if (size == 0) size = disassembler_.Decode(bytes, inst = llvm::MCInst());
    if (size == 0) return std::nullopt;
    Operation op = classifier_.Classify(inst, static_cast<int>(size));
    return op.unit == Unit::kUnknown ? std::nullopt : std::optional(std::move(op));
  }

  const Operation* AddDisassembled(std::string_view bytes) {
    std::optional<Operation> op = Disassemble(bytes);
    return op ? program_.Add(*std::move(op)) : nullptr;
  }

  const Operation* DecodeBranch(std::string_view bytes, uint32_t word) {
    const Operation*& model = branches_[word >> 16 & 127];
    if (model == nullptr || !model->HasBranchOffset()) return model = AddDisassembled(bytes);
    Operation op = *model;
    op.immediate = static_cast<int32_t>(word & 0xffff);
    return program_.AddOfSameForm(std::move(op));
  }

  const Operation* DecodeNew(std::string_view bytes, const CodeWords& encoding) {
    const EncodingFields found = FindRegisterFields(encoding.words, program_.target.family());
    if (found.fields.empty()) return AddDisassembled(bytes);
    CodeWords blank = encoding;
    for (const RegisterField field : found.fields) field.Set(blank.words, 1);
    for (size_t count = found.fewest_words; count <= encoding.count; ++count) {
      const auto known = patterns_.find(blank.First(count));
      if (known == patterns_.end()) continue;
      Pattern& pattern = known->second;
      if (const Operation* op = pattern.model == nullptr ? nullptr : Fill(pattern, found, encoding.words)) return op;
      const Operation* op = AddDisassembled(bytes);
      if (op != nullptr && pattern.model == nullptr && !pattern.is_refused) pattern = Learn(*op, found, encoding.words);
      return op;
    }
    const Operation* op = AddDisassembled(bytes);
    if (op != nullptr && op->size >= 4 * found.fewest_words && op->size <= sizeof(Words))
      patterns_[blank.First(op->size / 4)];
    return op;
  }

  // Decodes a twin with another number in each field. Nothing may change with them but the vector registers.
  Pattern Learn(const Operation& op, const EncodingFields& found, const Words& words) {
    Words changed = words;
    for (size_t index = 0; index < found.fields.size(); ++index) {
      const int number = 8 + 16 * static_cast<int>(index);
      found.fields[index].Set(changed, found.fields[index].In(words) == number ? number + 8 : number);
    }
    std::optional<Operation> twin = Disassemble({reinterpret_cast<const char*>(changed.data()), op.size});
    Pattern refused = {.is_refused = true, .field_of = {}};
    if (!twin || twin->operands.size() != op.operands.size()) return refused;
    Pattern pattern = {.model = &op, .field_of = {}};
    for (size_t index = 0; index < op.operands.size(); ++index) {
      RegisterRange& moved = twin->operands[index].registers;
      const RegisterRange own = op.operands[index].registers;
      const auto* field = std::ranges::find_if(found.fields, [&](RegisterField f) {
        return own.IsVector() && own.first % 128 == f.In(words) &&
               moved.first - own.first == f.In(changed) - f.In(words);
      });
      if (field == found.fields.end() && moved != own) return refused;
      pattern.field_of.push_back(moved == own ? Pattern::kFixed : static_cast<int8_t>(field - found.fields.begin()));
      moved.first = own.first;
    }
    // A field that moved no operand may hold something else, for which these two numbers happen to mean the same.
    for (size_t index = 0; index < found.fields.size(); ++index) {
      if (std::ranges::count(pattern.field_of, static_cast<int8_t>(index)) == 0) return refused;
    }
    twin->id = op.id;
    twin->form = op.form;
    twin->touched = op.touched;
    return *twin == op ? pattern : refused;
  }

  const Operation* Fill(const Pattern& pattern, const EncodingFields& found, const Words& words) {
    Operation op = *pattern.model;
    for (size_t index = 0; index < op.operands.size(); ++index) {
      if (pattern.field_of[index] == Pattern::kFixed) continue;
      RegisterRange& registers = op.operands[index].registers;
      registers.first = static_cast<uint16_t>(registers.first / 128 * 128 +
                                              found.fields[static_cast<size_t>(pattern.field_of[index])].In(words));
      if (registers.first % 256 + registers.count > 256) return nullptr;
    }
    return program_.AddOfSameForm(std::move(op));
  }

  Program& program_;
  Disassembler disassembler_;
  Classifier classifier_;
  absl::flat_hash_map<uint32_t, const Operation*> one_word_;
  absl::flat_hash_map<uint64_t, const Operation*> two_words_;
  absl::flat_hash_map<CodeWords, const Operation*> three_words_;
  absl::flat_hash_map<CodeWords, Pattern> patterns_;
  std::array<const Operation*, 128> branches_ = {};  // By opcode.
};

Decoder::Decoder(Program& program, std::string_view features) : state_(std::make_unique<State>(program, features)) {}
Decoder::~Decoder() = default;

const Operation* Decoder::Decode(std::string_view bytes) { return state_->Decode(bytes); }

}  // namespace wavecnt
