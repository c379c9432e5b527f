// The numbers that plans are made of, each with its reason.
#pragma once

#include "base/types.hpp"

namespace gpusort::tuning {

/// PCIe reaches its full rate in copies of this size.
inline constexpr u64 kGpuPieceBytes = 4 * kMiB;
/// A disk gains a few percent more by requests of this size.
inline constexpr u64 kGpuDiskPieceBytes = 8 * kMiB;
/// A piece is written from the cache that it was gathered in.
inline constexpr u64 kCpuPieceBytes = kMiB;
inline constexpr u64 kMinPieceBytes = 32 * kKiB;

/// The least budget has room for such pieces, and each stored extent fits in one. This is part of
/// the format of runs.
inline constexpr u64 kResumablePieceBytes = 64 * kKiB;
/// A ring has a buffer for each thread, and this many more to keep a disk's queue deep.
inline constexpr u64 kSpareBuffers = 12;
/// Pinning is slow, and so large rings delay the start.
inline constexpr u64 kMaxBuffers = 48;
inline constexpr u64 kMinBuffers = 8;

/// Each ring, all threads' stacks, and the index may take one part in this many of the host budget.
/// That leaves the backend room for three of the longest records, with keys as long.
inline constexpr u64 kRingShare = 20;
inline constexpr u64 kThreadShare = 32;
inline constexpr u64 kIndexShare = 32;
/// So may a header, and what is read ahead of a pipe.
inline constexpr u64 kHeaderShare = 16;
/// So may the buffers of inputs that are only merged. Below the second size, reads get slow.
inline constexpr u64 kStreamReadShare = 3;
inline constexpr u64 kMinStreamReadBytes = 8 * kKiB;
/// So may the pages of a mapped output, the codecs, and what is read while CUDA starts.
inline constexpr u64 kMappedShare = 16;
inline constexpr u64 kCodecShare = 48;
inline constexpr u64 kHeadStartShare = 2;
/// So may the decoders of compressed inputs, unless a window needs more, and the output's encoders.
inline constexpr u64 kDecoderShare = 8;
inline constexpr u64 kMaxDecoderBytes = 4 * kGiB;
inline constexpr u64 kEncoderShare = 10;
/// A larger zstd frame would outgrow the usual level's window, and a smaller one compresses badly.
inline constexpr u64 kMaxFrameBytes = 2 * kMiB;
inline constexpr u64 kMinFrameBytes = 64 * kKiB;
/// How much larger than its file a compressed input is taken to be, until that is known.
inline constexpr u64 kAssumedCompressionRatio = 4;
/// Of the 16 MiB that RSS may exceed the budget by, the program leaves this much for those pages.
inline constexpr u64 kMappedAllowanceBytes = 6 * kMiB;
/// Of the same 16 MiB, the list of inputs may take this much before it counts against the budget.
inline constexpr u64 kListAllowanceBytes = 8 * kMiB;
/// What -m keeps for each input that waits for its pass.
inline constexpr u64 kMergeBytesPerInput = 36;
/// Resume and work folders identify each input by a stamp, held as it is and as it was recorded.
inline constexpr u64 kStampBytesPerInput = 64;
/// Each request for huge pages interrupts every processor, so it should cover this much.
inline constexpr u64 kHugePageStepBytes = 8 * kMiB;
/// A pipe or a Sorter's input that ends within this size is sorted as a file of that size would be.
inline constexpr u64 kMaxPeekBytes = 32 * kMiB;
/// So large an index budget holds the cursors of 200,000 runs.
inline constexpr u64 kMaxIndexBytes = 256 * kMiB;
/// A merge task keeps so much of the indexes that it has read. That holds the longest parts of keys
/// for 100 runs, and the entries of a slice that is small enough for them to matter.
inline constexpr u64 kMaxIndexCacheBytes = 4 * kMiB;
/// A record may take one part in this many of the smaller budget.
inline constexpr u64 kRecordShare = 8;

/// A GPU without virtual memory allocates its whole budget at once, so by default that is no more
/// than the input could need. These are the least for an input of certain size, which leaves room
/// for long keys, and for any other input, which keeps the runs of a long pipe few.
inline constexpr u64 kPlainGpuBytesForFile = 256 * kMiB;
inline constexpr u64 kPlainGpuBytesForStream = kGiB;
/// Where a GPU takes memory from the host's budget, the host keeps this many times what the caller
/// holds there, so that the rings and the longest record still fit beside it.
inline constexpr u64 kHeldShare = 8;

/// The part of its stack that a thread uses.
inline constexpr u64 kThreadBytes = 128 * kKiB;
/// An index cursor, with its entry; and a block in a window's list.
inline constexpr u64 kCursorBytes = 640;
inline constexpr u64 kListedBlockBytes = 128;

/// Blocks are large to keep the index small, and small so that many runs merge at once.
inline constexpr u64 kMaxBlockBytes = 256 * kKiB;
inline constexpr u64 kMinBlockBytes = 4 * kKiB;
/// The runs to plan for where the input's size is unknown.
inline constexpr u64 kAssumedRuns = 64;

/// Each window holds one block of each run again. Those may fill this part of it at most, and
/// would best fill no more than the second.
inline constexpr u64 kMaxEdgeShare = 4;
inline constexpr u64 kBestEdgeShare = 128;
/// Where runs are on disk, a window holds at most one part in this many of them.
inline constexpr u64 kWindowShare = 16;
/// Beyond that, a larger window only delays the first write.
inline constexpr u64 kGpuWindowBytes = 256 * kMiB;
inline constexpr u64 kCpuWindowBytesPerThread = 8 * kMiB;

/// On the CPU, batches and runs share one budget. Batches take one part in this many of it, to
/// leave the rest to runs, unless the input is so many budgets large that those would be no great
/// saving.
inline constexpr u64 kCpuBatchShare = 4;
inline constexpr u64 kMaxTieredBudgets = 8;

/// Below this level zstd skips entropy coding, and text of digits does not shrink.
inline constexpr int kSpillZstdLevel = 1;
/// Sorted records match their neighbours, so a table of 256 long matches is both faster and better
/// than the level's own: on BED rows, 1.8 times the speed and 18% fewer bytes.
inline constexpr int kSpillZstdHashBits = 8;
inline constexpr int kSpillZstdMinMatch = 7;
/// The most that is compressed as one, and the memory that zstd takes for it at that level.
inline constexpr u64 kMaxExtentBytes = 512 * kKiB;
inline constexpr u64 kZstdContextBytes = 768 * kKiB;
/// While compressing does not pay, one block in this many is tried, in case the data has changed.
inline constexpr u64 kBlocksPerProbe = 256;
/// The weight that older blocks keep in the measured rates each time that one is added.
inline constexpr double kRateMemory = 0.75;
/// What compressing and then decompressing costs, as a multiple of compressing.
inline constexpr double kRoundTripCost = 1.4;
/// Bytes a second that storage is taken to write before it is measured, on a tmpfs for each thread,
/// and how many bytes of measurement that guess weighs as much as.
inline constexpr double kAssumedDiskRate = 2e9;
inline constexpr double kAssumedMemoryRate = 2e9;
inline constexpr double kAssumedBytes = 64e6;

/// So many tmpfs files are enough for all threads to write at once.
inline constexpr u64 kMaxFilesInMemory = 16;
/// Of several temporary folders, each keeps one part in this many of its space to the last. Indexes
/// and other programs need some too.
inline constexpr u64 kFolderMarginShare = 16;
/// Reserving waits for the writes in flight, so it goes far ahead of them.
inline constexpr u64 kMaxReserveBytes = 256 * kMiB;
/// Space is given back once one part in this many of all that is stored is unused.
inline constexpr u64 kDiscardShare = 16;
/// Each hole drains a disk's queue, which cost a fifth of the time of a sort of 8 GB. So runs below
/// this size keep their space to the end, as long as the disk has room for the result twice over.
inline constexpr u64 kMinDiscardedBytes = 64 * kGiB;

/// What a CUDA context costs to create and destroy, against what one host thread takes to sort.
inline constexpr double kGpuStartSeconds = 0.5;
inline constexpr double kCpuSecondsPerRecord = 100e-9;
inline constexpr double kCpuSecondsPerParsedRecord = 350e-9;
inline constexpr double kCpuSecondsPerByte = 1.5e-9;
/// Threads share the memory's bandwidth, so their speed grows with this power of their number.
inline constexpr double kThreadScaling = 0.75;

}  // namespace gpusort::tuning
