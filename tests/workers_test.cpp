#include "support/workers.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>
#include <thread>

namespace wavecnt {
namespace {

TEST(WorkersTest, NestedLoopsDoEachItemOnceWithinTheThreadsGiven) {
  Workers workers(3);
  std::vector<int> done(size_t{20} * 30);
  std::atomic<int> busy = 0;
  workers.ForEach(20, [&](size_t outer) {
    workers.ForEach(30, [&](size_t inner) {
      EXPECT_LE(++busy, 3);
      ++done[30 * outer + inner];
      std::this_thread::yield();
      --busy;
    });
  });
  EXPECT_THAT(done, testing::Each(1));
}

TEST(WorkersTest, TheFirstFailureIsTheOneThrown) {
  Workers workers(4);
  const auto fail_late = [](size_t index) {
    if (index >= 7) throw std::runtime_error(std::to_string(index));
  };
  EXPECT_THAT([&] { workers.ForEach(100, fail_late); }, testing::ThrowsMessage<std::runtime_error>("7"));
}

}  // namespace
}  // namespace wavecnt
