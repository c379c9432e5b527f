// SELECT * FROM orders ORDER BY customer, amount DESC, within 16 MiB, fed by four threads.
#include <cstddef>
#include <cstring>
#include <future>
#include <gpusort/gpusort.hpp>
#include <iostream>
#include <random>

struct Order {
  std::uint64_t id;
  std::uint32_t customer;
  float amount;
};

/// Stands for a table scan.
void scan(unsigned part, gpusort::Sorter& sorter) {
  std::mt19937 random(part);
  std::vector<Order> page(1000);
  for (std::uint64_t id = part * 500'000ULL; id < (part + 1) * 500'000ULL;) {
    for (Order& order : page)
      order = {id++, static_cast<std::uint32_t>(random() % 9999),
               static_cast<float>(random() % 500)};
    sorter.push(std::as_bytes(std::span(page)));  // Waits while the sort catches up.
  }
}

int main() try {
  const auto layout = gpusort::Layout::fixed(sizeof(Order))
                          .by(gpusort::Key::u32(offsetof(Order, customer)))
                          .by(gpusort::Key::f32(offsetof(Order, amount)).descending());
  gpusort::Sorter sorter(layout, gpusort::Options().set_memory(16 << 20).set_gpu_memory(16 << 20));

  std::vector<std::future<void>> scans(4);
  for (unsigned part = 0; part < scans.size(); ++part)
    scans[part] = std::async(std::launch::async, scan, part, std::ref(sorter));
  for (std::future<void>& done : scans) done.get();
  sorter.finish();

  std::uint64_t in_order = 0;
  Order last{0, 0, 500};
  while (const auto batch = sorter.pull()) {
    for (const gpusort::Record& record : *batch) {
      Order order{};
      std::memcpy(&order, record.bytes.data(), sizeof order);
      if (std::tie(last.customer, order.amount) <= std::tie(order.customer, last.amount))
        ++in_order;
      last = order;
    }
  }
  std::cout << in_order << " orders in order, spilled: "
            << (sorter.stats().spill_bytes_written > 0 ? "yes" : "no") << '\n';
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
