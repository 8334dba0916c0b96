// Experiments that test the verifier, the simulator and the fixer against each other on real code.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "kernel/read.h"
#include "sim/simulate.h"
#include "support/random.h"
#include "verifier/finding.h"
#include "verifier/fix/apply.h"

namespace wavecnt {

struct Tally {
  std::map<std::string, int64_t> counts;
  std::vector<std::string> details;
  std::vector<std::string> failures;  // Broken invariants.
};

// Drops or loosens counter waits, one at a time. Whatever the simulator sees the verifier must report, and the
// simulator is steered down each reported path to confirm it.
void MutateWaits(const Program& program, int mutants, Random& random, Tally& tally);

// Drops an s_nop, v_nop, ALU wait or delay, one at a time, and counts how many are missed. One that is missed must not
// also be called needless.
void MutatePadding(const Program& program, int mutants_of_each_kind, Random& random, Tally& tally);
// Compilers pad little that is needless, so a check that misses most of the mutants of a kind has stopped working.
void CheckPaddingIsMissed(Tally& tally);

// Removes a barrier, or loosens the wait before one, and counts how often that gives a race that was not there.
void MutateBarriers(const Program& program, int mutants_of_each_kind, Random& random, Tally& tally);

// For each kernel, a line with its name and then, for each thread, the bits that the lanes know of the dword that it
// stores, as KNOWN:VALUE. It says "lost" if a branch is not known.
std::string StoredValues(const Program& program);

// Counts the kernels of a file of any kind that the emulator can run, with their callees, and the opcodes that keep it
// from the others. `mcpu` may be "all".
void CountRunnable(const std::string& path, const std::string& mcpu, Tally& tally);

enum class Stripped : uint8_t { kCounterWaits, kPadding };

// Strips one kind of instruction and repairs the result, which must be clean, stable and, for counter waits, tight.
// Returns the repaired text.
std::string StripAndFix(const Program& program, Stripped kind, Tally& tally);

// Every counter wait in the program, loosened by one, must bring a finding back.
void CheckWaitsAreTight(const Program& program, Tally& tally);

// The stale accesses on one path, when nothing finishes until it must, over several orders of completion.
std::vector<StaleAccess> StaleOnPath(const Program& program, const Function& function,
                                     const std::vector<uint32_t>& path);

// A path through the instruction, of up to about `reach` instructions on each side of it.
std::vector<uint32_t> RandomPathThrough(const Function& function, uint32_t instruction, size_t reach, Random& random);

// The instructions that pass `wanted`, each with its function.
struct Candidate {
  uint32_t function;
  uint32_t instruction;
};
std::vector<Candidate> Candidates(const Program& program, bool (*wanted)(const Operation&));
std::vector<Candidate> Sample(std::vector<Candidate> candidates, int count, Random& random);
bool IsCounterWait(const Operation& op);

// The function with one threshold looser by one, or with no `counter` the whole instruction gone.
Edited Mutant(const Program& program, Candidate candidate, std::optional<Counter> counter);

}  // namespace wavecnt
