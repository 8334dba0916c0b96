// What a register of a wave holds, as a Word. Equal words hold equal values, unless they are vectors.
//
//   s_lshr_b32 s5, s4, 6         uniform: an input, or a term of some
//   v_lshlrev_b32 v1, 2, v0      a vector: the known bits of each lane
//   v_add_u32 v2, s5, v1         that vector with an offset, which may be taken off again
//   v_cndmask_b32 v3, -1, v1     masked: a number in some lanes, as an address is that is to be dropped
//   v_lshrrev_b32 v4, v0, s6     a choice between two vectors, if s6 is one of two numbers by a uniform test
//   s_and_saveexec_b64 ...
//   v_mov_b32 v1, 0              guarded: 0 on the lanes of that mask, though which they are is not known
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "analysis/algebra/uniform_values.h"
#include "support/random.h"
#include "support/stable_vector.h"

namespace wavecnt::inline lanes {

inline constexpr size_t kMostLanes = 64;
using Lanes = std::array<KnownBits, kMostLanes>;

// Whether every lane of the first mask is in the second, as far as their terms show.
bool IsWithin(Wide inner, Wide outer);

class WaveValues final : public UniformValues {
 public:
  explicit WaveValues(int wave_size);

  size_t wave_size() const { return wave_size_; }
  Wide all_lanes() const { return {UINT32_MAX, wave_size_ == 64 ? UINT32_MAX : 0}; }

  Word Apply(Primitive primitive, Word a, Word b, Word c) override;

  // How much it holds. That grows with each new value, until Keep drops all that these words do not need. They are
  // given their new numbers, and any other word becomes meaningless.
  size_t weight() const { return made_.size() + nodes_.size() + 4 * vectors_.size(); }
  void Keep(std::span<Word* const> words);

  // From now on, a factor that is not known is taken to be this, where it scales lanes that are known. So rows lie
  // apart, as they do at any real stride. Nothing may then be concluded from a value.
  void GuessStrides(uint32_t stride) { guessed_stride_ = stride; }

  // A vector of which nothing is known.
  Word unknown() const { return unknown_; }
  Word lane_numbers() const { return lane_numbers_; }
  Word Vector(const Lanes& lanes);
  // Not known either, but for the low word of the address that each lane has loaded it from.
  Word Loaded(Word address) {
    return address == unknown_ ? unknown_ : Add({.kind = Node::Kind::kLoaded, .parts = {address, 0, unknown_}});
  }

  bool IsGuarded(Word word) const { return Is(word, Node::Kind::kGuarded); }
  Lanes LanesOf(Word word) const;
  // Of a Kind::kVector. Two have the same shape, a hash, if they differ by one number in every lane.
  const Lanes& LanesOfVector(Word word) const { return vectors_[(*this)[word].lanes].lanes; }
  uint64_t ShapeOf(Word word) const { return vectors_[(*this)[word].lanes].shape; }
  bool IsExactVector(Word word) const { return Is(word, Node::Kind::kVector) && (*this)[word].bits.is_exact(); }
  // A uniform word or a vector, with the same known bits.
  Word Flat(Word word) { return IsUniform(word) || Is(word, Node::Kind::kVector) ? word : FlatOf(word); }
  // Equal for words of which the same bits are known.
  uint64_t Outline(Word word) const;

  // `inside` on the lanes of the mask, and `outside` on the others.
  Word Guarded(Wide mask, Word inside, Word outside);
  // As far as the lanes of `exec` can tell. The result is not guarded.
  Word Under(Wide exec, Word word);
  // What was last written, on the lanes that it was written on.
  Word LastWritten(Word word) const { return IsGuarded(word) ? (*this)[word].guarded().inside : word; }
  // What the word comes to if `mask` has no lanes.
  Word WithoutWritesUnder(Wide mask, Word word) const;
  // 0 or 1 in each lane, of which only those of `exec` matter.
  Word LaneBits(Wide mask, Wide exec);
  // The lanes of `exec` whose flag is set. `unknown` gives the bits of those whose flag is not known.
  template <typename Unknown>
  Wide Ballot(Word flag, Wide exec, const Unknown& unknown) {
    if (IsUniform(flag)) return Select(flag, exec, Wide());
    if (Is(flag, Node::Kind::kChoice)) {
      const Node::Choice choice = (*this)[flag].choice();
      const Wide set = Ballot(choice.set, exec, unknown);
      return Select(choice.test, set, Ballot(choice.clear, exec, unknown));
    }
    const std::array<KnownBits, 2> halves = Gathered(flag);
    const auto half = [&](uint32_t index) {
      return halves[index].is_exact() ? halves[index].value : With(halves[index], unknown(index));
    };
    return {half(0) & exec.low, half(1) & exec.high};
  }
  static Word With(KnownBits bits, Word rest) { return (rest & ~bits.known) | bits.value; }

 private:
  struct StoredVector {
    Lanes lanes;
    uint64_t shape;
  };
  struct VectorHash {
    size_t operator()(const StoredVector* vector) const { return Mix(vector->shape + vector->lanes[0].value); }
  };
  struct VectorEqual {
    bool operator()(const StoredVector* a, const StoredVector* b) const {
      return std::memcmp(a, b, sizeof(StoredVector)) == 0;
    }
  };

  Word FlatOf(Word word);
  Word WithOffset(Word uniform, Word vector);
  std::optional<Word> OnVectorChoices(Primitive primitive, const std::array<Word, 3>& operands);
  std::optional<Word> OnOffsets(Primitive primitive, Word a, Word b);
  std::array<KnownBits, 2> Gathered(Word flag);
  Word OnLanes(Primitive primitive, Word a, Word b, Word c);

  Word Stepped(Word exact_vector, uint32_t step);
  Word InternLatestVector(uint32_t known);
  Word OnExactLanes(Primitive primitive, const std::array<Word, 3>& operands);
  void Register(Word word);

  size_t wave_size_;
  StableVector<StoredVector> vectors_;
  absl::flat_hash_map<const StoredVector*, Word, VectorHash, VectorEqual> by_lanes_;
  absl::flat_hash_map<uint32_t, std::array<KnownBits, 2>> gathered_;
  Word unknown_;
  Word lane_numbers_;
  uint32_t guessed_stride_ = 0;
};

}  // namespace wavecnt::inline lanes
