// The algebra of values that are not known, and are the same in every lane. Equal words hold equal values.
//
//   s_load_dword s4, ...         an input
//   s_lshr_b32 s5, s4, 6         a term of that input, which a later branch can be matched with
//
// The paths that the checks drop, and those that the lanes follow, are both decided in it.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <optional>
#include <vector>

#include "analysis/algebra/known_bits.h"
#include "models/word.h"
#include "support/random.h"

namespace wavecnt::inline analysis {

enum class Source : uint8_t {
  kArgument,  // By its byte offset.
  kLaunch,    // Such as the workgroup's id.
  kMemory,
  kLanes,     // Made from lanes that are not known. It is a guess that the waves agree on it.
  kDisputed,  // Sources differ on what the hardware gives, so it is not for a search to choose.
  kMerged,    // Stands for what one path or another has in a register.
};

// Whether a uniform word is one value in all the waves that hold it. A term takes the last of its operands'.
enum class Agreement : uint8_t {
  kSure,
  kLoaded,   // Only if the memory did not change between their loads.
  kGuessed,  // Only by chance.
};

struct Node {
  // Those after kTerm differ from lane to lane, and only lanes/values.h makes them.
  enum class Kind : uint8_t { kInput, kTerm, kVector, kGuarded, kOffset, kMasked, kChoice, kLoaded };

  // What `parts` holds, for each kind. These are copies, so they stay valid when a node is added.
  struct Choice {
    Word test;
    Word set;
    Word clear;

    Word Arm(bool is_set) const { return is_set ? set : clear; }
  };
  struct Guarded {
    Wide mask;
    Word inside;
    Word outside;
  };
  struct Offset {
    Word uniform;
    Word vector;
  };
  struct Masked {
    Word number;  // In some lanes.
    Word vector;  // In the others.
  };

  // Of a term with two operands.
  Word left() const { return parts[0]; }
  Word right() const { return parts[1]; }
  // Of a kChoice, or a term of kSelect or kBlend.
  Choice choice() const { return {parts[0], parts[1], parts[2]}; }
  Guarded guarded() const { return {{parts[0], parts[1]}, parts[2], parts[3]}; }
  Offset offset() const { return {parts[0], parts[1]}; }
  Masked masked() const { return {parts[0], parts[1]}; }
  // Of a kLoaded, or an input from memory: the low word of the address.
  Word address() const { return parts[0]; }
  // Of a kMasked or a kLoaded: a plain word with the same known bits.
  Word flat() const { return parts[2]; }
  // Of an input that is an argument.
  uint32_t argument_offset() const { return parts[0].bits; }

  Kind kind = Kind::kInput;
  Source source = Source::kLaunch;
  Primitive primitive = Primitive::kAdd;
  uint8_t depth = 0;  // Of the choices and blends that it is made of.
  Agreement agreement = Agreement::kSure;
  KnownBits bits = {};  // Of an input or a term. A vector has only the `known` bits that all its lanes have.
  uint32_t lanes = 0;   // Of a vector, its place among them.
  // An input's name, a term's operands, or the fields above. One array serves all kinds, so that hashing, merging and
  // renumbering need not tell them apart.
  std::array<Word, 4> parts = {};
};

class UniformValues : public Algebra {
 public:
  UniformValues() = default;
  virtual ~UniformValues() = default;

  size_t size() const { return nodes_.size(); }
  const Node& operator[](Word word) const { return nodes_[word.bits]; }

  Word Apply(Primitive primitive, Word a, Word b, Word c) override;

  // The same name gives the same word.
  Word Input(Source source, const std::array<Word, 4>& name);
  Word NewInput(Source source, KnownBits bits, Agreement agreement);

  bool IsUniform(Word word) const { return word.is_number() || (*this)[word].kind <= Node::Kind::kTerm; }
  bool IsTerm(Word word, Primitive primitive) const {
    return !word.is_number() && (*this)[word].kind == Node::Kind::kTerm && (*this)[word].primitive == primitive;
  }
  // Whether it is `x + 8`, or the like. A sum always has its number on the right.
  bool IsSumWithNumber(Word word) const { return IsTerm(word, Primitive::kAdd) && (*this)[word].right().is_number(); }
  bool Is(Word word, Node::Kind kind) const { return !word.is_number() && (*this)[word].kind == kind; }
  Agreement AgreementOn(Word word) const { return word.is_number() ? Agreement::kSure : (*this)[word].agreement; }
  bool IsGuess(Word word) const { return AgreementOn(word) == Agreement::kGuessed; }
  KnownBits BitsOf(Word uniform) const {
    return uniform.is_number() ? KnownBits::Of(uniform.bits) : (*this)[uniform].bits;
  }

 protected:
  struct Key {
    uint64_t first;
    uint64_t second;
    uint32_t tag;

    Key(Node::Kind kind, uint8_t what, const std::array<Word, 4>& parts);
    bool operator==(const Key& other) const {
      return ((first ^ other.first) | (second ^ other.second) | (tag ^ other.tag)) == 0;
    }
  };
  struct KeyHash {
    size_t operator()(const Key& key) const {
      return Mix(key.first * 0x9e3779b97f4a7c15 + key.second * 0xc2b2ae3d27d4eb4f + key.tag);
    }
  };

  // What holds of any word, a vector too, where one operand is a number.
  static std::optional<Word> Trivial(Primitive primitive, Word a, Word b, Word c);
  Word Add(const Node& node);
  Word OnTerms(Primitive primitive, Word a, Word b, Word c);

  std::vector<Node> nodes_;
  absl::flat_hash_map<Key, Word, KeyHash> made_;

 private:
  Word Term(Primitive primitive, Word a, Word b, Word c);
  std::optional<Word> OnChoices(Primitive primitive, const std::array<Word, 3>& operands) const;
  Word Blend(const std::array<Word, 3>& operands);
};

// These two are inline since every operation of every wave passes through them.
inline UniformValues::Key::Key(Node::Kind kind, uint8_t what, const std::array<Word, 4>& parts)
    : first(uint64_t{parts[0].bits} << 32 | parts[1].bits),
      second(uint64_t{parts[2].bits} << 32 | parts[3].bits),
      tag(static_cast<uint32_t>(kind) << 8 | what) {
  for (const Word part : parts) tag = tag << 1 | (part.is_number() ? 0 : 1);
}

inline std::optional<Word> UniformValues::Trivial(Primitive primitive, Word a, Word b, Word c) {
  using enum Primitive;
  const auto unless = [&](Word neutral) {
    return a == neutral ? std::optional(b) : b == neutral ? std::optional(a) : std::nullopt;
  };
  switch (primitive) {
    case kAdd:
    case kOr:
    case kXor:
      return unless(0);
    case kAnd:
      return a == 0 || b == 0 ? Word(0) : unless(UINT32_MAX);
    case kMultiply:
      return a == 0 || b == 0 ? Word(0) : unless(1);
    case kSubtract:
    case kShiftLeft:
    case kShiftRight:
    case kShiftSigned:
      return b == 0 ? std::optional(a) : std::nullopt;
    case kSelect:
      return a.is_number() ? std::optional(a == 0 ? c : b) : b == c ? std::optional(b) : std::nullopt;
    default:
      return std::nullopt;
  }
}

}  // namespace wavecnt::inline analysis
