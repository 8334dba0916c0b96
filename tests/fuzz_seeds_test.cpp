// Each fuzz target takes its seeds, and survives a few seeded changes to them.
#include <gtest/gtest.h>

#include "fuzz/readers.h"
#include "support.h"
#include "support/random.h"

namespace wavecnt {
namespace {

TEST(FuzzTest, SeedsAreAcceptedAndTheirMutantsSurvived) {
  Random random(1);
  for (const FuzzTarget& target : FuzzTargets()) {
    // Their seeds are built, and bad_input_test.py damages such files.
    if (target.name == "binary" || target.name == "disassembly") continue;
    int refused = 0;
    for (const auto& entry :
         std::filesystem::directory_iterator(WAVECNT_SOURCE_DIR "/tests/fuzz/seeds/" + std::string(target.name))) {
      const std::string seed = ReadFileBytes(entry.path());
      EXPECT_TRUE(target.accepts(seed)) << entry.path();
      for (int round = 0; round < 100; ++round) {
        std::string mutant = seed;
        mutant.replace(random.Below(seed.size()), random.Below(4),
                       seed.substr(random.Below(seed.size()), random.Below(4)));
        refused += target.accepts(mutant) ? 0 : 1;
      }
    }
    EXPECT_GT(refused, 0) << target.name;
  }
}

}  // namespace
}  // namespace wavecnt
