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

void perhaps_flip(Fault fault, MutableBytes bytes) {
  if (bytes.empty() || !strikes(fault)) return;
  const u64 bit = (victim + 1) * 7919 % (8 * bytes.size());
  bytes[bit / 8] ^= static_cast<u8>(1U << bit % 8);
}

u64 operations_seen() { return seen; }

Exemption::Exemption() { ++exemptions; }
Exemption::~Exemption() { --exemptions; }

}  // namespace gpusort::test
