// Solves a forward dataflow problem over a function, on any graph, irreducible ones too.
//
// A problem supplies:
//   State                                              default-constructible and copyable
//   State Entry()
//   void Transfer(const Block&, State&)
//   bool Join(State& into, const State& from)          returns whether `into` grew
//   void Follow(Edge, State&)                          optional: what taking one edge does
//   bool EdgesMatter()                                 with Follow: whether it need be called
//
// A block's state only ever grows, so the solver ends if the states form a finite lattice.
#pragma once

#include <functional>
#include <queue>
#include <vector>

#include "kernel/program.h"
#include "support/stop_request.h"

namespace wavecnt::inline analysis {

// The state on entry to each block.
template <typename Problem>
std::vector<typename Problem::State> Solve(const std::vector<Block>& blocks, Problem& problem) {
  using State = Problem::State;
  std::vector<State> states(blocks.size());
  std::vector<bool> reached(states.size());
  std::vector<bool> queued(states.size());
  std::priority_queue<uint32_t, std::vector<uint32_t>, std::greater<>> work;
  const auto flow_into = [&](uint32_t block, const State& state) {
    if (!reached[block]) {
      reached[block] = true;
      states[block] = state;
    } else if (!problem.Join(states[block], state) || queued[block]) {
      return;
    }
    queued[block] = true;
    work.push(block);
  };

  flow_into(0, problem.Entry());
  for (State state; !work.empty();) {
    ThrowIfStopped();
    const uint32_t index = work.top();
    const Block& block = blocks[index];
    work.pop();
    queued[index] = false;
    state = states[index];
    problem.Transfer(block, state);
    for (const Edge edge : block.successors) {
      if constexpr (requires { problem.EdgesMatter(); }) {
        if (problem.EdgesMatter()) {
          State along = state;
          problem.Follow(edge, along);
          flow_into(edge.block, along);
          continue;
        }
      }
      flow_into(edge.block, state);
    }
  }
  return states;
}

}  // namespace wavecnt::inline analysis
