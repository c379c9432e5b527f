// Faults in the calls on files, and in the same transfers through io_uring.
#include <fcntl.h>
#include <liburing.h>
#include <sys/stat.h>

#include <bit>
#include <cerrno>
#include <map>

#include "faults/disk.hpp"
#include "faults/injector.hpp"

namespace gpusort::test {
namespace {

/// What a call does, which decides the faults that can strike it.
enum Traits : unsigned { kChanges = 1, kTakesSpace = 2, kWaits = 4 };
constexpr unsigned kWrites = kChanges | kTakesSpace | kWaits;

/// Sets `errno` if it returns true. To stop before a call that changes nothing is to stop before
/// the next that does, so only those count.
bool fails(unsigned traits) {
  const bool stops = (traits & kChanges) != 0 && strikes(Fault::kStop);
  const int number = stops || strikes(Fault::kIoError)                         ? EIO
                     : (traits & kTakesSpace) != 0 && strikes(Fault::kNoSpace) ? ENOSPC
                     : (traits & kWaits) != 0 && strikes(Fault::kInterrupt)    ? EINTR
                                                                               : 0;
  if (number != 0) errno = number;
  return number != 0;
}

/// The same for a read or a write of `file`.
bool transfer_fails(int file, unsigned traits) {
  if (fails(traits)) return true;
  if ((::fcntl(file, F_GETFL) & O_DIRECT) == 0 || !strikes(Fault::kDirectRefused)) return false;
  errno = EINVAL;
  return true;
}

/// O_DIRECT moves whole pages, even when it falls short.
size_t perhaps_fewer(int file, size_t bytes) {
  const u64 unit = (::fcntl(file, F_GETFL) & O_DIRECT) != 0 ? kPageBytes : 1;
  return bytes >= 2 * unit && strikes(Fault::kShortTransfer) ? round_down(bytes / 2, unit) : bytes;
}

/// Spares the inputs, which have no checksums, and which alone are opened only to read.
ssize_t perhaps_flip_read(int file, void* buffer, ssize_t count) {
  if (count > 0 && (::fcntl(file, F_GETFL) & O_ACCMODE) == O_RDWR)
    perhaps_flip(Fault::kFlippedBit, {static_cast<u8*>(buffer), static_cast<size_t>(count)});
  return count;
}

struct RingTransfer {
  int file = -1;
  void* read_into = nullptr;
  int error = 0;
};

/// Shortens the transfers about to be submitted, to nothing if they are to fail.
std::map<u64, RingTransfer> tamper_with(io_uring_sq& queue) {
  std::map<u64, RingTransfer> transfers;
  for (unsigned i = queue.sqe_head; i != queue.sqe_tail; ++i) {
    io_uring_sqe& entry = queue.sqes[i & *queue.kring_mask];
    const bool reads = entry.opcode == IORING_OP_READ;
    if (!reads && entry.opcode != IORING_OP_WRITE) continue;
    const int error = transfer_fails(entry.fd, reads ? kWaits : kWrites) ? errno : 0;
    entry.len = error != 0 ? 0 : static_cast<u32>(perhaps_fewer(entry.fd, entry.len));
    const Exemption exemption;
    transfers[entry.user_data] = {entry.fd, reads ? std::bit_cast<void*>(entry.addr) : nullptr,
                                  error};
  }
  return transfers;
}

}  // namespace

GPUSORT_WRAP(int, open, const char* path, int flags, mode_t mode) {
  const bool creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  return fails(creates ? kWrites : kWaits) ? -1 : real_open(path, flags, mode);
}

/// The descriptor is gone even if it fails.
GPUSORT_WRAP(int, close, int file) {
  const int result = real_close(file);
  return fails(kTakesSpace | kWaits) ? -1 : result;
}

GPUSORT_WRAP(ssize_t, read, int file, void* buffer, size_t bytes) {
  return fails(kWaits) ? -1 : real_read(file, buffer, perhaps_fewer(file, bytes));
}

GPUSORT_WRAP(ssize_t, pread, int file, void* buffer, size_t bytes, off_t offset) {
  if (transfer_fails(file, kWaits)) return -1;
  return perhaps_flip_read(file, buffer,
                           real_pread(file, buffer, perhaps_fewer(file, bytes), offset));
}

GPUSORT_WRAP(ssize_t, write, int file, const void* data, size_t bytes) {
  return fails(kWrites) ? -1 : real_write(file, data, perhaps_fewer(file, bytes));
}

GPUSORT_WRAP(ssize_t, pwrite, int file, const void* data, size_t bytes, off_t offset) {
  return transfer_fails(file, kWrites)
             ? -1
             : real_pwrite(file, data, perhaps_fewer(file, bytes), offset);
}

GPUSORT_WRAP(int, fallocate, int file, int mode, off_t offset, off_t bytes) {
  if (fails(kWrites)) return -1;
  if ((mode & FALLOC_FL_PUNCH_HOLE) != 0) Disk::on_hole(file, offset, bytes);
  return real_fallocate(file, mode, offset, bytes);
}

GPUSORT_WRAP(int, ftruncate, int file, off_t bytes) {
  return fails(kWrites) ? -1 : real_ftruncate(file, bytes);
}

// Only the played disk is synced, since waiting for the real one would take most of the time.
GPUSORT_WRAP(int, fsync, int file) {
  if (fails(kChanges | kTakesSpace)) return -1;
  Disk::on_sync(file);
  return 0;
}

GPUSORT_WRAP(int, sync_file_range, int, off_t, off_t, unsigned) { return fails(0) ? -1 : 0; }

GPUSORT_WRAP(int, rename, const char* from, const char* to) {
  return fails(kChanges | kTakesSpace) ? -1 : real_rename(from, to);
}

GPUSORT_WRAP(int, linkat, int from_folder, const char* from, int folder, const char* to,
             int flags) {
  return fails(kChanges | kTakesSpace) ? -1 : real_linkat(from_folder, from, folder, to, flags);
}

GPUSORT_WRAP(int, unlink, const char* path) { return fails(kChanges) ? -1 : real_unlink(path); }

GPUSORT_WRAP(int, fchmod, int file, mode_t mode) {
  return fails(kChanges) ? -1 : real_fchmod(file, mode);
}

GPUSORT_WRAP(int, flock, int file, int how) { return fails(kWaits) ? -1 : real_flock(file, how); }

GPUSORT_WRAP(int, stat, const char* path, struct stat* status) {
  return fails(0) ? -1 : real_stat(path, status);
}

GPUSORT_WRAP(int, fstat, int file, struct stat* status) {
  return fails(0) ? -1 : real_fstat(file, status);
}

/// Waits for all the transfers that it submits, so that no completion gets by unseen.
GPUSORT_WRAP(int, io_uring_submit_and_wait, io_uring* ring, unsigned wanted) {
  if (strikes(Fault::kInterrupt)) return -EINTR;
  std::map<u64, RingTransfer> transfers = tamper_with(ring->sq);
  const int result = real_io_uring_submit_and_wait(ring, wanted);
  for (unsigned seen = 0; !transfers.empty();) {
    if (seen == ::io_uring_cq_ready(ring)) {
      real_io_uring_submit_and_wait(ring, seen + 1);
      continue;
    }
    io_uring_cqe& event = ring->cq.cqes[(*ring->cq.khead + seen++) & *ring->cq.kring_mask];
    const auto node = transfers.extract(event.user_data);
    if (!node) continue;
    const auto& [file, read_into, error] = node.mapped();
    if (error != 0) event.res = -error;
    if (read_into != nullptr) perhaps_flip_read(file, read_into, event.res);
  }
  return result;
}

}  // namespace gpusort::test
