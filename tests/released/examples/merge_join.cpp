// A sort-merge join of two streams of keys and values, each sorted within its own budget.
#include <algorithm>
#include <gpusort/gpusort.hpp>
#include <iostream>
#include <string>

/// Walks through a sorter's result one record at a time.
class Cursor {
 public:
  explicit Cursor(gpusort::Sorter& sorter) : sorter_(sorter) { refill(); }

  [[nodiscard]] bool at_end() const { return record_ == std::default_sentinel; }
  const gpusort::Record* operator->() const { return &*record_; }
  void advance() {
    if (++record_ == std::default_sentinel) refill();
  }

 private:
  void refill() {
    if (const auto batch = sorter_.pull()) record_ = batch->begin();
  }

  gpusort::Sorter& sorter_;
  gpusort::SortedBatch::Iterator record_;
};

int main() try {
  const auto options = gpusort::Options().set_memory(16 << 20);
  gpusort::Sorter customers(gpusort::Layout::key_value(), options);
  gpusort::Sorter orders(gpusort::Layout::key_value(), options);
  for (int i = 0; i < 75'000; ++i)
    customers.push("c" + std::to_string(i), "customer " + std::to_string(i));
  for (int i = 0; i < 400'000; ++i)
    orders.push("c" + std::to_string(i * 7 % 100'000), "order " + std::to_string(i));
  customers.finish();
  orders.finish();

  int matches = 0;
  for (Cursor customer(customers), order(orders); !customer.at_end() && !order.at_end();) {
    if (std::ranges::lexicographical_compare(customer->key, order->key)) {
      customer.advance();
      continue;
    }
    if (std::ranges::equal(customer->key, order->key)) ++matches;  // Here, emit both values.
    order.advance();
  }
  std::cout << matches << " orders found their customer\n";
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
