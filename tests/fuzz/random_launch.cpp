#include "random_launch.h"

#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <map>

#include "emulator/setup.h"
#include "kernel/mc/object_assembler.h"
#include "opcode_samples.h"
#include "support/little_endian.h"

namespace wavecnt {
namespace {

constexpr size_t kHeaderBytes = 6;
constexpr size_t kStepBytes = 4;
constexpr size_t kMostSteps = 128;
constexpr auto kEmulatedGpus =
    std::to_array<std::string_view>({"gfx803", "gfx900", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1010", "gfx1030",
                                     "gfx1100", "gfx1201", "gfx1250"});
// Each is allocated by itself, so that ASan sees a byte past its end. The first is a page, and the others are awkward.
constexpr std::array<uint32_t, 4> kBufferBytes = {4096, 1021, 6, 0};

template <typename Value>
Value OneOf(Random& random, std::initializer_list<Value> values) {
  return values.begin()[random.Below(values.size())];
}

OpcodeSamples& SamplesOf(const Target& target) {
  static std::map<std::pair<std::string_view, int>, OpcodeSamples> samples;
  return samples.try_emplace({target.gpu->name, target.wave_size}, target).first->second;
}

uint32_t RandomWord(Random& random) {
  if (random.Below(2) == 0)
    return static_cast<uint32_t>(random.Below(OneOf<uint64_t>(random, {4, 70, 1100, 1ULL << 32})));
  const auto edge = OneOf<uint32_t>(random, {0, 0, 0, 512, 1021, 4096, 0x10000, 0x3f800000, 0x7f800000, 0x80000000});
  return edge - OneOf<uint32_t>(random, {0, 0, 0, 1, 2, 4, 8, 16, 256});
}

// Mostly near an end of something that a kernel can reach.
uint64_t RandomAddress(Random& random) {
  const uint64_t buffer = random.Below(kBufferBytes.size());
  const uint64_t start = GlobalMemory::AddressOfRegion(LaunchSetup::kFirstBufferRegion + buffer);
  const auto base = OneOf<uint64_t>(
      random, {GlobalMemory::AddressOfRegion(LaunchSetup::kFirstBufferRegion), start, start,
               start + kBufferBytes[buffer], GlobalMemory::AddressOfRegion(random.Below(10)),
               uint64_t{kLdsAperture} << 32, uint64_t{kScratchAperture} << 32, uint64_t{RandomWord(random)} << 32});
  return base + static_cast<uint64_t>(random.Below(2) == 0 ? 0 : static_cast<int32_t>(RandomWord(random)));
}

class KernelWriter {
 public:
  explicit KernelWriter(const Target& target) : target_(target), samples_(SamplesOf(target)) {
    Line(".text\n.globl k\n.type k,@function\nk:\nv_and_b32 v40, 1023, v0");
  }

  void SetRegisters(Random& random) {
    for (uint64_t first = 0; first < 12; first += 4) SetScalars(first, random);
    for (uint64_t first = 0; first < 10; first += 2) SetVectors(first, random);
    Line("s_mov_b32 m0, {}", OneOf<uint32_t>(random, {0, UINT32_MAX, RandomWord(random)}));
  }

  // The first byte says what kind of step it is.
  void AddStep(size_t number, size_t count, std::string_view bytes) {
    using enum OpcodeSamples::Kind;
    Random random(FromLittleEndian(bytes));
    Line(".L{}:", number);
    const unsigned kind = static_cast<uint8_t>(bytes.front()) % 32;
    if (kind < 23) return AddInstruction(kind < 12 ? kMemory : kind < 22 ? kAlu : kMatrix, random);
    if (kind == 23) return AddInstruction(random.Below(8) == 0 ? kLast : kControl, random);
    if (kind < 26) return SetScalars(OneOf<uint64_t>(random, {0, 0, 4, 8, 16}), random);
    if (kind < 28) return SetVectors(OneOf<uint64_t>(random, {0, 0, 2, 4, 8}), random);
    if (kind == 28) return SetExec(random);
    if (kind == 29) return Synchronise(random);
    if (kind == 30) return Line("s_mov_b32 m0, {}", RandomWord(random));
    Line("s_cbranch_{} .L{}", OneOf(random, {"scc0", "scc1", "vccz", "vccnz", "execz"}), random.Below(count));
  }

  std::string Finish(Random& random) && {
    const uint64_t wave32 = target_.wave_size == 32 ? 1U << 10 : 0;
    const bool is_wild = random.Below(2) == 0;
    const auto usual_or_wild = [&](uint64_t usual) { return is_wild ? random.Below(1ULL << 32) : usual; };
    Line("s_endpgm\n.rodata\n.p2align 6\n.globl k.kd\n.type k.kd,@object\n.size k.kd, 64\nk.kd:");
    Line(".long {}", OneOf<uint32_t>(random, {0, 510, 1024, 4096, 4096, 4096, 0x10000}));  // LDS
    Line(".long {}", OneOf<uint32_t>(random, {0, 6, 64, 64, 512}));                        // Scratch
    Line(".long {}, 0\n.quad k - k.kd\n.zero 20", OneOf<uint32_t>(random, {0, 32, 33}));
    Line(".long {}, {}, {}", usual_or_wild(0x3f), usual_or_wild(0x40af03ff), usual_or_wild(0x84));
    Line(".long {}, 0", (usual_or_wild(8) & ~uint64_t{3U << 10}) | wave32);
    return std::move(text_);
  }

 private:
  template <typename... Values>
  void Line(fmt::format_string<Values...> format, Values&&... values) {
    text_.append(fmt::format(format, std::forward<Values>(values)...)).push_back('\n');
  }

  void AddInstruction(OpcodeSamples::Kind kind, Random& random) {
    const std::string code = samples_.Draw(kind, OneOf<uint64_t>(random, {0, 2, 4, 8, 16, 64}), random);
    for (size_t at = 0; at < code.size(); at += 4) Line(".long {}", FromLittleEndian(code.substr(at, 4)));
  }

  // They serve as a pointer, a buffer resource, or the first group of a tensor's descriptor.
  void SetScalars(uint64_t first, Random& random) {
    const uint64_t address = RandomAddress(random);
    std::array<uint64_t, 4> words = {address & UINT32_MAX, address >> 32, RandomWord(random),
                                     OneOf<uint64_t>(random, {0x20000, 0x31004000, RandomWord(random)})};
    if (random.Below(8) == 0) words[1] |= random.Below(64) << 16;  // A stride.
    if (random.Below(4) == 0) words = {1, RandomWord(random), words[0], words[1]};
    if (random.Below(4) == 0) std::ranges::generate(words, [&] { return random.Below(9) << 16 | random.Below(9); });
    for (size_t word = 0; word < words.size(); ++word) Line("s_mov_b32 s{}, {}", first + word, words[word]);
  }

  // An address or an offset for each lane, at some stride.
  void SetVectors(uint64_t first, Random& random) {
    const uint64_t value = random.Below(2) == 0 ? RandomAddress(random) : RandomWord(random);
    Line("v_mov_b32 v{}, {}\nv_mov_b32 v{}, {}", first, value & UINT32_MAX, first + 1, value >> 32);
    Line("v_mad_i32_i24 v{0}, v40, {1}, v{0}", first, OneOf(random, {0, 1, 4, 4, 4, 8, 16, 64, -4}));
  }

  void SetExec(Random& random) {
    const auto lanes = OneOf<uint32_t>(random, {UINT32_MAX, UINT32_MAX, 1, RandomWord(random)});
    Line("s_mov_b32 exec_lo, {}\ns_mov_b32 exec_hi, {}", lanes, random.Below(2) == 0 ? lanes : 0);
  }

  void Synchronise(Random& random) {
    for (const std::string& wait :
         SpellWaits(target_.family(), Waits::Zero(CountersOf(target_.family()) & kMemoryCounters)))
      Line("{}", wait);
    if (random.Below(2) == 0)
      Line("{}", target_.Has(Capability::kScopeField) ? "s_barrier_signal -1\ns_barrier_wait -1" : "s_barrier");
  }

  const Target& target_;
  OpcodeSamples& samples_;
  std::string text_;
};

Options RandomOptions(Job job, bool is_made_up, Random& random) {
  Options options;
  const auto set = [&](std::string_view name, std::string value) {
    if (const OptionRow* row = FindOption(job, name)) row->Set(options, {std::move(value)});
  };
  set("workgroup_size", OneOf(random, {"1", "33", "64", "64", "128", "128", "9,5,3"}));
  set("grid", OneOf(random, {"1", "1", "2", "3", "1,2"}));
  set("max_instructions", "1000");
  set("no_advice", "1");
  set("quick", "1");
  for (size_t index = 0; index < kBufferBytes.size(); ++index) {
    const std::string source = is_made_up ? "made-up:mixed" : fmt::format("random:u8:{}", kBufferBytes[index]);
    set("buffers", fmt::format("{}={}", 1024 + 8 * index, source));
  }
  if (job != Job::kRun) return options;
  const uint64_t schedule = random.Below(4);
  if (schedule == 0) set("worst_case", "1");
  if (schedule == 1) set("seed", std::to_string(random.Below(100)));
  if (random.Below(8) == 0) set("no_checks", "1");
  if (random.Below(8) == 0) set("threads", "2");
  return options;
}

}  // namespace

Buffer AssembledFor(const Target& target, std::string_view text) {
  AssembledObject object =
      AssembleObject(*MakeSubtarget(target, fmt::format("+wavefrontsize{}", target.wave_size)), text);
  if (object.errors.empty()) return {"k.o", std::move(object.bytes)};
  fmt::print(stderr, "line {}: {}\n{}", object.errors.front().line, object.errors.front().message, text);
  std::abort();
}

std::optional<RandomLaunch> MakeRandomLaunch(std::string_view bytes) {
  if (bytes.size() < kHeaderBytes + kStepBytes) return std::nullopt;
  const auto byte = [&](size_t index) -> unsigned { return static_cast<uint8_t>(bytes[index]); };
  Target target = DefaultTarget(*FindGpu(kEmulatedGpus[byte(0) % kEmulatedGpus.size()]));
  if (target.HasBothWaveSizes() && byte(0) >= 128) target.wave_size = 64;
  const unsigned use = byte(1) % 16;
  const Job job = use == 0 ? Job::kVerify : use == 1 ? Job::kSimulate : Job::kRun;
  Random for_launch(byte(2));
  Random for_descriptor(byte(3));
  Random for_registers(FromLittleEndian(bytes.substr(4, 2)));

  KernelWriter writer(target);
  writer.SetRegisters(for_registers);
  const size_t steps = std::min((bytes.size() - kHeaderBytes) / kStepBytes, kMostSteps);
  for (size_t step = 0; step < steps; ++step)
    writer.AddStep(step, steps, bytes.substr(kHeaderBytes + step * kStepBytes, kStepBytes));
  return RandomLaunch{job, AssembledFor(target, std::move(writer).Finish(for_descriptor)),
                      RandomOptions(job, /*is_made_up=*/use == 2, for_launch)};
}

}  // namespace wavecnt
