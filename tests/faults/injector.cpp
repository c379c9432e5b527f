#include "faults/injector.hpp"

#include <atomic>

namespace gpusort::test {
namespace {

std::atomic<Fault> armed = Fault::kNone;
std::atomic<u64> victim = 0;
std::atomic<u64> seen = 0;
thread_local unsigned exemptions = 0;

}  // namespace

Injection::Injection(Fault fault, u64 number) {
  victim = number;
  seen = 0;
  armed = fault;
}

Injection::~Injection() { armed = Fault::kNone; }

bool strikes(Fault fault) {
  if (fault != armed || exemptions > 0) return false;
  const u64 number = seen++;
  const bool lasts =
      fault == Fault::kGpuError || fault == Fault::kStop || fault == Fault::kDirectRefused;
  return lasts ? number >= victim : number == victim;
}

u64 operations_seen() { return seen; }

Exemption::Exemption() { ++exemptions; }
Exemption::~Exemption() { --exemptions; }

}  // namespace gpusort::test
