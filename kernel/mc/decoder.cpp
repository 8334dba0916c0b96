#include "kernel/mc/decoder.h"

#include <cstring>

#include "kernel/mc/encoding_patterns.h"

namespace wavecnt::inline kernel {

class Decoder::State {
 public:
  State(Program& program, std::string_view features)
      : program_(program), patterns_(EncodingPatterns::For(program.target, features)) {}

  const Operation* Decode(std::string_view bytes, uint64_t& size) {
    if (bytes.size() < 4) return nullptr;
    CodeWords code = {{}, static_cast<uint32_t>(std::min<size_t>(bytes.size() / 4, 3))};
    if (code.count == 3) {
      std::memcpy(code.words.data(), bytes.data(), sizeof(Words));
    } else {
      std::memcpy(code.words.data(), bytes.data(), size_t{4} * code.count);
    }
    const Operation* op = nullptr;
    const auto find = [&](const auto& known, const auto& key, uint32_t words) {
      const auto found = code.count < words ? known.end() : known.find(key);
      if (found == known.end()) return false;
      op = found->second;
      size = uint64_t{4} * words;
      return true;
    };
    // Few formats whose top bits are both set take one word only.
    const bool likely_long = code.words[0] >> 30 == 3;
    if ((!likely_long && find(one_word_, code.words[0], 1)) || find(two_words_, code.FirstTwo(), 2) ||
        (likely_long && find(one_word_, code.words[0], 1)) || find(three_words_, code, 3))
      return op;

    op = IsControlFormat(code.words[0]) ? AddControl(bytes, code) : Add(bytes, code);
    if (op == nullptr) return nullptr;
    size = op->size;
    if (size == 4) one_word_.emplace(code.words[0], op);
    if (size == 8) two_words_.emplace(code.FirstTwo(), op);
    if (size == 12) three_words_.emplace(code, op);
    return op;
  }

 private:
  const Operation* Add(std::string_view bytes, const CodeWords& code) {
    std::optional<EncodingPatterns::Decoded> decoded = patterns_->Decode(bytes, code);
    if (!decoded) return nullptr;
    if (decoded->pattern == EncodingPatterns::kNoPattern) return program_.Add(std::move(decoded->op));
    if (decoded->pattern >= forms_.size()) forms_.resize(decoded->pattern + 1, kNowhere);
    uint32_t& form = forms_[decoded->pattern];
    decoded->op.form = form;
    const Operation* op =
        form == kNowhere ? program_.Add(std::move(decoded->op)) : program_.AddOfSameForm(std::move(decoded->op));
    form = op->form;
    return op;
  }

  // Only its offset sets a branch apart from an earlier one.
  const Operation* AddControl(std::string_view bytes, const CodeWords& code) {
    const Operation*& model = controls_[code.words[0] >> 16 & 127];
    if (model == nullptr || !model->HasBranchOffset()) {
      model = Add(bytes, code);
      return model;
    }
    Operation op = *model;
    op.immediate = static_cast<int32_t>(code.words[0] & 0xffff);
    return program_.AddOfSameForm(std::move(op));
  }

  Program& program_;
  std::shared_ptr<EncodingPatterns> patterns_;
  std::vector<uint32_t> forms_;  // By pattern.
  absl::flat_hash_map<uint32_t, const Operation*> one_word_;
  absl::flat_hash_map<uint64_t, const Operation*> two_words_;
  absl::flat_hash_map<CodeWords, const Operation*> three_words_;
  std::array<const Operation*, 128> controls_ = {};  // By opcode.
};

Decoder::Decoder(Program& program, std::string_view features) : state_(std::make_unique<State>(program, features)) {}
Decoder::~Decoder() = default;

const Operation* Decoder::Decode(std::string_view bytes, uint64_t& size) { return state_->Decode(bytes, size); }

}  // namespace wavecnt::inline kernel
