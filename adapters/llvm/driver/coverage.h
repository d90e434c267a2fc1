// Coverage feedback: which points of LLVM's code a request was the first to reach.

#ifndef LLCONFORM_COVERAGE_H
#define LLCONFORM_COVERAGE_H

#include <cstdint>
#include <string>
#include <vector>

namespace llconform {

using Points = std::vector<uint32_t>;

class Coverage {
public:
  // Changes whenever the points get other meanings.
  virtual std::string numbering() const = 0;
  // Before a request that asks for coverage. The points in Again count as not yet reached.
  virtual void begin(const Points &Again) = 0;
  // After that request.
  virtual Points end() = 0;
  // A request that does not ask for coverage is about to be answered.
  virtual void passOver() {}

protected:
  ~Coverage() = default;
};

// Null outside a campaign, and if LLVM cannot be observed.
Coverage *coverage();

// Set by coverage_breakpoints.cpp, if that is linked. It is given the descriptor of a file with a
// bit for each point that the kit already knows.
extern Coverage *(*MakeBreakpoints)(int Known);

} // namespace llconform

#endif
