// The budgets of a sort that was given no caps. These are pure functions.
//
// Sorts that run at once under one limit each hold a numbered slot (see MemoryClaim). The shares of
// all slots add up to less than the whole, so no sort needs to know how many others will come.
#pragma once

#include "plan/plan.hpp"

namespace gpusort {

/// A slot's share of `available` host memory: 1/2, 1/6, 1/12 and so on, and `kMinBudget` at least.
[[nodiscard]] u64 host_share(u64 available, u64 slot);

/// The part of a GPU's `free` memory that one sort can count on. Not all of it can be allocated.
[[nodiscard]] u64 usable_gpu_bytes(u64 free);

/// A slot's share of a GPU's `free` memory, `kMinBudget` at least. Slot 0 gets all that is usable,
/// and the others together get half of the rest.
[[nodiscard]] u64 gpu_share(u64 free, u64 slot);

/// The most that is worth allocating for `workload` on a GPU without virtual memory.
[[nodiscard]] u64 plain_gpu_bytes(const Workload& workload);

/// An integrated GPU's default cap when the host has an explicit `host_cap`: the rest of
/// `host_default`, and `kMinBudget` at least.
[[nodiscard]] u64 integrated_gpu_share(u64 host_default, u64 host_cap);

/// Takes an integrated GPU's cap out of a default host budget, and returns the cap. An explicit
/// `gpu_bytes` is honoured, and a default one is lowered to half of the budget at most. Each side
/// keeps `kMinBudget`, and the host keeps room for what it holds and for `read_ahead` bytes of
/// input.
[[nodiscard]] u64 cede_to_integrated_gpu(Budget& budget, u64 gpu_bytes, bool is_explicit,
                                         u64 read_ahead);

}  // namespace gpusort
