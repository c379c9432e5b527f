// The numbers that plans are made of, each with its reason. A "share" is a divisor: a share of 20
// means one twentieth.
#pragma once

#include "base/types.hpp"

namespace gpusort::tuning {

/// PCIe reaches its full rate in copies of this size.
inline constexpr u64 kGpuPieceBytes = 4 * kMiB;
/// Where runs pass through the host too, its memory is the limit, and rings of smaller pieces stay
/// in its cache.
inline constexpr u64 kGpuSpillPieceBytes = 2 * kMiB;
/// A disk gains a few percent more by requests of this size.
inline constexpr u64 kGpuDiskPieceBytes = 8 * kMiB;
/// Small enough that a piece is still in the CPU cache when it is written.
inline constexpr u64 kCpuPieceBytes = kMiB;
inline constexpr u64 kMinPieceBytes = 32 * kKiB;

/// The smallest piece when runs outlive the sort. The smallest budget has room for such pieces, and
/// each stored extent fits in one. This is part of the format of runs.
inline constexpr u64 kResumablePieceBytes = 64 * kKiB;
/// A ring has a buffer for each thread, and this many more to keep a disk's queue deep.
inline constexpr u64 kSpareBuffers = 12;
/// Pinning is slow, and so large rings delay the start.
inline constexpr u64 kMaxBuffers = 48;
inline constexpr u64 kMinBuffers = 8;

/// The shares of the host budget for each ring, for all threads' stacks, and for the index. They
/// leave the backend room for three of the longest records, with keys as long.
inline constexpr u64 kRingShare = 20;
inline constexpr u64 kThreadShare = 32;
inline constexpr u64 kIndexShare = 32;
/// The share of the host budget for a header, and for what is read ahead of a pipe.
inline constexpr u64 kHeaderShare = 16;
/// The shares of the host budget for the pages of a mapped output, for the codecs of runs, and for
/// what is read while CUDA starts.
inline constexpr u64 kMappedShare = 16;
inline constexpr u64 kCodecShare = 48;
inline constexpr u64 kHeadStartShare = 2;
/// The shares of the host budget for the decoders of compressed inputs, unless a decompression
/// window needs more, and for the output's encoders.
inline constexpr u64 kDecoderShare = 8;
inline constexpr u64 kMaxDecoderBytes = 4 * kGiB;
inline constexpr u64 kEncoderShare = 10;
/// The share of the host budget for what decoders that run at once have ready for the sort. Inputs
/// whose order does not matter need only enough to keep decoding while a batch is sorted, or while
/// CUDA starts.
inline constexpr u64 kBacklogShare = 4;
inline constexpr u64 kInterleavedBacklogShare = 16;
inline constexpr u64 kMaxInterleavedBytes = 2 * kGiB;
/// Each of those decoders has room for this many pieces at least, of this size at most.
inline constexpr u64 kBacklogPieces = 8;
inline constexpr u64 kBacklogPieceBytes = 2 * kMiB;
/// A larger zstd frame would outgrow the usual level's window, and a smaller one compresses badly.
inline constexpr u64 kMaxFrameBytes = 2 * kMiB;
inline constexpr u64 kMinFrameBytes = 64 * kKiB;
/// How much larger than its file a compressed input is taken to be, until that is known.
inline constexpr u64 kAssumedCompressionRatio = 4;
/// RSS may exceed the budget by 16 MiB. This much of that is for the pages of a mapped output.
inline constexpr u64 kMappedAllowanceBytes = 6 * kMiB;
/// This much of the 16 MiB RSS allowance is for the list of inputs. More counts against the budget.
inline constexpr u64 kListAllowanceBytes = 8 * kMiB;
/// The memory that a merge of sorted inputs keeps for each input that waits for its pass.
inline constexpr u64 kMergeBytesPerInput = 36;
/// Resume and work folders identify each input by a FileStamp. Both the current and the recorded
/// stamp are in memory.
inline constexpr u64 kStampBytesPerInput = 64;
/// A smaller budget has pieces so small that they are written without a mapping. Huge pages would
/// then only add the time to clear them.
inline constexpr u64 kMinBudgetForHugePages = 48 * kMiB;
/// Each request for huge pages interrupts every processor, so it should cover this much.
inline constexpr u64 kHugePageStepBytes = 8 * kMiB;
/// A pipe or a Sorter's input that ends within this size is sorted as a file of that size would be.
inline constexpr u64 kMaxPeekBytes = 32 * kMiB;
/// An index budget of this size holds the cursors of 200,000 runs.
inline constexpr u64 kMaxIndexBytes = 256 * kMiB;
/// The size of a merge task's cache of index packets. It holds the longest key packets of 100 runs,
/// and the entries of any slice that is small enough for index reads to matter.
inline constexpr u64 kMaxIndexCacheBytes = 4 * kMiB;
/// A record may take one part in this many of the smaller budget.
inline constexpr u64 kRecordShare = 8;

/// A GPU without virtual memory allocates its whole budget at once, so its default budget is no
/// more than the input could need. These are the lower bounds. The one for an input of known size
/// leaves room for long keys. The one for any other input keeps the runs of a long pipe few.
inline constexpr u64 kPlainGpuBytesForFile = 256 * kMiB;
inline constexpr u64 kPlainGpuBytesForStream = kGiB;
/// Where a GPU takes memory from the host's budget, the host keeps this many times what the caller
/// holds there, so that the rings and the longest record still fit beside it.
inline constexpr u64 kHeldShare = 8;

/// The part of its stack that a thread uses.
inline constexpr u64 kThreadBytes = 128 * kKiB;
/// The memory of an index cursor with its entry, and of a block in a window's list.
inline constexpr u64 kCursorBytes = 640;
inline constexpr u64 kListedBlockBytes = 128;

/// Blocks are large to keep the index small, and small so that many runs merge at once.
inline constexpr u64 kMaxBlockBytes = 256 * kKiB;
inline constexpr u64 kMinBlockBytes = 4 * kKiB;
/// Below this size, the index entry of a block costs more time than a larger edge would.
inline constexpr u64 kWorthwhileBlockBytes = 32 * kKiB;
/// The runs to plan for where the input's size is unknown.
inline constexpr u64 kAssumedRuns = 64;

/// A window's edges are the blocks that it shares with the window before, one of each run. They may
/// fill 1/kMaxEdgeShare of the window at most, and ideally no more than 1/kBestEdgeShare.
inline constexpr u64 kMaxEdgeShare = 4;
inline constexpr u64 kBestEdgeShare = 128;
/// Where runs are on disk, a window holds at most one part in this many of them.
inline constexpr u64 kWindowShare = 16;
/// Unless its edges call for more, a window larger than this only delays the first write.
inline constexpr u64 kGpuWindowBytes = 256 * kMiB;
inline constexpr u64 kCpuWindowBytesPerThread = 8 * kMiB;

/// On the CPU, batches and runs share one budget. Batches take 1/kCpuBatchShare of it and leave the
/// rest to runs. If the input is over kMaxTieredBudgets times the budget, runs in memory would save
/// little, so batches take it all.
inline constexpr u64 kCpuBatchShare = 4;
inline constexpr u64 kMaxTieredBudgets = 8;

/// The batch of a check, a verification or a merge of sorted inputs. On the CPU it stays in the
/// cache, and on a GPU it is large enough to hide the launches of its kernels.
inline constexpr u64 kCpuScanBytesPerThread = 512 * kKiB;
inline constexpr u64 kGpuScanBytes = 128 * kMiB;
/// Such a batch takes at most this share of a budget. Its workspace suits records of this size.
inline constexpr u64 kScanShare = 16;
inline constexpr u64 kScannedRecordBytes = 16;
/// A check starts with batches of this size, so that it reports an early fault soon.
inline constexpr u64 kFirstScanBytes = 256 * kKiB;
/// What a check and a merge of sorted inputs cost the CPU, as fractions of a sort.
inline constexpr double kCheckEffort = 0.25;
inline constexpr double kMergeEffort = 0.6;
/// A merge of sorted inputs reads kStreamReadBytes or more of each at a time if it has the memory,
/// and would rather make another pass than read less than kMinStreamReadBytes.
inline constexpr u64 kStreamReadBytes = 64 * kKiB;
inline constexpr u64 kMinStreamReadBytes = 4 * kKiB;
/// Each open input of such a merge has a mapping, and Linux allows a process 65,530.
inline constexpr u64 kMaxStreams = 16384;
/// With more inputs, an offer's copy to a GPU is too short to pay.
inline constexpr u64 kMaxGpuStreams = 256;
/// The verifier and the output's compressor may each take this share of a GPU's cap.
inline constexpr u64 kGpuHelperShare = 4;
/// nvCOMP needs about this many times the memory of what it compresses at a time, and gains little
/// from more than the most.
inline constexpr u64 kGpuEncoderBytesPerByte = 16;
inline constexpr u64 kMaxGpuEncoderBytes = 4 * kGiB;

/// Below this level zstd skips entropy coding, and text of digits does not shrink.
inline constexpr int kSpillZstdLevel = 1;
/// Sorted records match their neighbours, so a table of 256 long matches is both faster and better
/// than the level's own: on BED rows, 1.8 times the speed and 18% fewer bytes.
inline constexpr int kSpillZstdHashBits = 8;
inline constexpr int kSpillZstdMinMatch = 7;
/// The largest extent, which is the unit of compression, and zstd's memory at kSpillZstdLevel.
inline constexpr u64 kMaxExtentBytes = 512 * kKiB;
inline constexpr u64 kZstdContextBytes = 768 * kKiB;
/// While compressing does not pay, one block in this many is tried, in case the data has changed.
inline constexpr u64 kBlocksPerProbe = 256;
/// The weight that older blocks keep in the measured rates each time that one is added.
inline constexpr double kRateMemory = 0.75;
/// What compressing and then decompressing costs, as a multiple of compressing.
inline constexpr double kRoundTripCost = 1.4;
/// The write rates, in bytes a second, that are assumed before any is measured: of a disk, and of a
/// tmpfs for each thread. The guess weighs as much as kAssumedBytes of measured writes.
inline constexpr double kAssumedDiskRate = 2e9;
inline constexpr double kAssumedMemoryRate = 2e9;
inline constexpr double kAssumedBytes = 64e6;

/// This many files on a tmpfs are enough for all threads to write at once.
inline constexpr u64 kMaxFilesInMemory = 16;
/// With several temporary folders, each keeps this share of its space free until the others are
/// full too. Indexes and other programs also need space.
inline constexpr u64 kFolderMarginShare = 16;
/// Reserving waits for the writes in flight, so it goes far ahead of them.
inline constexpr u64 kMaxReserveBytes = 256 * kMiB;
/// Space is given back once one part in this many of all that is stored is unused.
inline constexpr u64 kDiscardShare = 16;
/// Punching a hole drains a disk's queue, which was measured at a fifth of the time of an 8 GB
/// sort. So while all runs total less than this, they keep their space to the end, as long as the
/// disk has room for the result twice over.
inline constexpr u64 kMinDiscardedBytes = 64 * kGiB;

/// Memory that runs no longer need is freed in steps of this size.
inline constexpr u64 kMinFreedBytes = 256 * kMiB;

/// The share of the budget for Parquet and Arrow files, unless their pages need more.
inline constexpr u64 kTableShare = 3;
inline constexpr u64 kMaxTableBytes = 4 * kGiB;
/// So much of Arrow's buffers counts as a cost of loading its library, and not against the budget.
inline constexpr u64 kModuleAllowanceBytes = 16 * kMiB;
/// A thread turns this much of a table from columns to rows at a time, and this much back.
/// Parquet's writer gains by long arrays, for which each column's dictionary stays in the cache.
inline constexpr u64 kTableBytesPerThread = kMiB;
inline constexpr u64 kTableChunkBytesPerThread = 4 * kMiB;
/// An Arrow stream's result is made this many pieces at a time for each thread, which evens out
/// their work.
inline constexpr u64 kDecodedPiecesPerThread = 4;
/// What an array and its builder take for each column, beside the values.
inline constexpr u64 kArrayBytesPerLeaf = kKiB;
/// The size of the records of an Arrow file over its own, for a plan.
inline constexpr u64 kAssumedArrowGrowth = 2;
/// What Parquet's writer holds for each column, and how often it may hold a long value.
inline constexpr u64 kWriterBytesPerLeaf = 160 * kKiB;
inline constexpr u64 kWriterCopiesOfValue = 8;
inline constexpr u64 kMinTableWriterBytes = 64 * kMiB;
inline constexpr u64 kMaxRowGroupBytes = 128 * kMiB;
inline constexpr u64 kMaxRowGroupRows = 1 << 20;

/// The files of a split output that are written at once, and the least size at which they get their
/// pages ahead.
inline constexpr u64 kMaxFilesAtOnce = 8;
inline constexpr u64 kMinSpareDraftBytes = 16 * kMiB;

/// Under a smaller cap, a GPU needs all its memory for the longest records, and the host packs
/// runs.
inline constexpr u64 kMinPackingBytes = 96 * kMiB;
/// A tray takes this share of a GPU's cap. It gains nothing beyond kMaxTrayBytes.
inline constexpr u64 kTrayShare = 32;
inline constexpr u64 kMaxTrayBytes = 160 * kMiB;
/// nvCOMP gets this share of a GPU's cap for its work on runs, or nothing if the share is below
/// kMinCoderBytes.
inline constexpr u64 kCoderShare = 10;
inline constexpr u64 kMinCoderBytes = 64 * kMiB;
inline constexpr u64 kMaxCoderBytes = 1536 * kMiB;
/// nvCOMP needs many small extents to fill a GPU. With fewer in a call, the host is as fast.
inline constexpr u64 kGpuExtentBytes = 64 * kKiB;
inline constexpr u64 kMinCodedExtents = 256;
/// The host compresses a sample of a GPU's runs once in so many bytes.
inline constexpr u64 kBytesPerSample = 128 * kMiB;
/// A codec must bring both the size and the time down to this fraction.
inline constexpr double kWorthwhileFraction = 0.92;
/// nvCOMP's rates in bytes a second before any is measured, and the size that ANS leaves over that
/// of zstd.
inline constexpr double kAssumedGpuZstdRate = 6e9;
inline constexpr double kAssumedAnsRate = 100e9;
inline constexpr double kAssumedAnsExcess = 1.5;
/// The rate at which runs pass between a GPU and host memory, while the input does too.
inline constexpr double kPcieRate = 25e9;

/// A GPU fills one load, sorts another and writes a third, each with its own workspace, unless that
/// makes batches smaller than this, or blocks smaller than kWorthwhileBlockBytes.
inline constexpr unsigned kDeepLoads = 3;
inline constexpr u64 kMinDeepBatchBytes = 32 * kMiB;
/// Where a GPU has memory to spare for runs, batches are only so large that a window still takes
/// this much of each run.
inline constexpr u64 kBytesPerRunInWindow = 8 * kMiB;
/// Batches take only this share of that size where the GPU's memory then keeps a notable part of
/// the runs off a disk.
inline constexpr u64 kDiskBatchShare = 3;
/// For an input of unknown size, batches keep this share of a GPU's memory.
inline constexpr u64 kUnknownInputShare = 4;
/// A load's keys are encoded in this many steps while it fills, or in more of the largest size.
inline constexpr u64 kKeyingSteps = 4;
inline constexpr u64 kMaxKeyingStepBytes = 256 * kMiB;
/// An output is reserved ahead of the window that is written, by at most this share of its size.
inline constexpr u64 kOutputAheadShare = 64;
/// Write-combined memory is slower to pin, which goes unnoticed from this size of input on.
inline constexpr u64 kMinWriteCombinedBytes = 16 * kGiB;

/// With this much memory, a GPU's batches are never so small that the CPU could overtake it.
inline constexpr u64 kAmpleGpuBytes = kGiB;
/// The backends are compared for an input of this size, if its real size is unknown.
inline constexpr u64 kAssumedStreamBytes = 8 * kGiB;
/// What a GPU takes for each batch or window beside its bytes, and for each block.
inline constexpr double kGpuSecondsPerBatch = 1.5e-3;
inline constexpr double kSecondsPerBlock = 2e-6;
/// What a CUDA context costs to create and destroy, against what one host thread takes to sort.
inline constexpr double kGpuStartSeconds = 0.5;
inline constexpr double kCpuSecondsPerRecord = 100e-9;
inline constexpr double kCpuSecondsPerParsedRecord = 350e-9;
inline constexpr double kCpuSecondsPerByte = 1.5e-9;
/// Threads share the memory's bandwidth, so their speed grows with this power of their number.
inline constexpr double kThreadScaling = 0.75;

}  // namespace gpusort::tuning
