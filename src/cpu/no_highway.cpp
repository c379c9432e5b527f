// Stands in for bitonic.cpp where Highway is missing. Without vectors a network gains nothing.
#include <algorithm>

#include "cpu/bitonic.hpp"

namespace gpusort {

void bitonic_sort(u64* elements, u32 size) { std::sort(elements, elements + size); }

std::vector<VectorNetwork> vector_networks() { return {&bitonic_sort}; }

}  // namespace gpusort
