#include "kernel/mc/decoder.h"

#include <absl/container/flat_hash_map.h>

#include <cstring>

#include "kernel/mc/classifier.h"
#include "kernel/mc/disassembler.h"

namespace wavecnt {

class Decoder::State {
 public:
  State(Program& program, std::string_view features)
      : program_(program), disassembler_(program.target, features), classifier_(program.target) {}

  const Operation* Decode(std::string_view bytes) {
    if (bytes.size() < 4) return nullptr;
    uint64_t words = 0;
    std::memcpy(&words, bytes.data(), bytes.size() < 8 ? 4 : 8);
    const auto first = static_cast<uint32_t>(words);
    // Few formats whose top bits are both set take one word only.
    const bool likely_long = first >> 30 == 3;
    if (const Operation* op = likely_long ? nullptr : Find(one_word_, first)) return op;
    if (const Operation* op = bytes.size() < 8 ? nullptr : Find(two_words_, words)) return op;
    if (const Operation* op = likely_long ? Find(one_word_, first) : nullptr) return op;
    for (size_t size = 12; size <= std::min(bytes.size(), longest_); size += 4) {
      if (const Operation* op = Find(longer_, absl::string_view(bytes.data(), size))) return op;
    }
    const Operation* op = DecodeNew(bytes);
    if (op == nullptr) return nullptr;
    longest_ = std::max<size_t>(longest_, op->size);
    if (op->size == 4) return one_word_[first] = op;
    return (op->size == 8 ? two_words_[words] : longer_[std::string(bytes.substr(0, op->size))]) = op;
  }

 private:
  template <typename Map, typename Key>
  static const Operation* Find(const Map& map, const Key& key) {
    const auto found = map.find(key);
    return found == map.end() ? nullptr : found->second;
  }

  const Operation* DecodeNew(std::string_view bytes) {
    llvm::MCInst inst;
    const size_t size = disassembler_.Decode(bytes, inst);
    if (size == 0) return nullptr;
    Operation op = classifier_.Classify(inst, static_cast<int>(size));
    return op.unit == Unit::kUnknown ? nullptr : program_.Add(std::move(op));
  }

  Program& program_;
  Disassembler disassembler_;
  Classifier classifier_;
  absl::flat_hash_map<uint32_t, const Operation*> one_word_;
  absl::flat_hash_map<uint64_t, const Operation*> two_words_;
  absl::flat_hash_map<std::string, const Operation*> longer_;
  size_t longest_ = 0;
};

Decoder::Decoder(Program& program, std::string_view features) : state_(std::make_unique<State>(program, features)) {}
Decoder::~Decoder() = default;

const Operation* Decoder::Decode(std::string_view bytes) { return state_->Decode(bytes); }

}  // namespace wavecnt
