
/* ---- Moving neighbouring elements together ---- */

OX_INLINE int ox_is_aligned(const void *address, int bytes) { return (unsigned long)address % bytes == 0; }

/* One access for all of the local array `items`. The address is a multiple of its size. */
#define OX_LOAD_WIDE(items, address) __builtin_memcpy(items, __builtin_assume_aligned(address, sizeof items), sizeof items)
#define OX_STORE_WIDE(items, address) __builtin_memcpy(__builtin_assume_aligned(address, sizeof items), items, sizeof items)

/* The widest access that suits records of this size. A fast form runs only if its arrays of them are so aligned. */
#define OX_RECORD_ALIGNMENT(bytes) (__builtin_constant_p(bytes) ? ((bytes) | 16) & -((bytes) | 16) : 1)
#define OX_ASSUME_RECORDS(array, elements) \
  (void)__builtin_assume_aligned(array, OX_RECORD_ALIGNMENT((long)sizeof *(array) * elements))

/* The calling thread's `pitch` bytes of shared memory, in a block of at most `threads`. */
#define OX_OWN_TILES(threads, pitch) ((signed char *)OX_SHARED_MEMORY(tiles, threads * pitch) + ox_thread_in_block() * pitch)

/* The unbroken run of lanes around the calling one that have come here with it. */
#define OX_NEIGHBOURING_LANES() ox_run_of_lanes(ox_active_lanes(__LINE__))

OX_INLINE OxLanes ox_run_of_lanes(unsigned active) {
  int lane = ox_thread_in_block() & 31;
  unsigned long gaps = ~((unsigned long)active << 1);
  int first = 63 - __builtin_clzl(gaps & ((2UL << lane) - 1));
  return ox_lanes(lane - first, __builtin_ctzl(gaps >> (first + 1)));
}

OX_INLINE void ox_sync_lanes(OxLanes lanes) { ox_sync_warp(lanes.mask); }

/* The lanes deal out the elements of all their tiles, so that neighbours touch neighbouring memory. A tile has
   `used` elements, the same in all, of the constant `width`. */
#define OX_EACH_TURN(lanes, width) \
  _Pragma("unroll") for (unsigned ox_turn = 0, ox_number = lanes.own; ox_turn < width; ox_turn++, ox_number += lanes.count)
#define OX_COLUMN(width) (ox_number % width)
/* LLVM's strength reduction would compare each of these addresses with all the others, slowly and in vain. */
#define OX_IN_TILES(lanes, tile, pitch, width) *(__typeof__(tile))((char *)(tile) + \
  ox_opaque((ox_number / width - lanes.own) * pitch + OX_COLUMN(width) * (unsigned)sizeof *(tile)))
#define OX_ROW_IN_ARRAY(lanes, offset, width) (int)ox_shuffle_word(lanes.mask, offset, lanes.first + ox_number / width)

/* Fills each lane's `tile` with the elements of `array` from its own `offset` on. The last is repeated as far as the
   tile has `room`, so that no load needs a branch. */
#define OX_LOAD_TILES(lanes, tile, pitch, array, offset, used, width, room) do { \
  OX_UNQUALIFIED(*(tile)) ox_loaded[width] = {}; \
  OX_EACH_TURN(lanes, width) \
    ox_loaded[ox_turn] = (array)[OX_ROW_IN_ARRAY(lanes, offset, width) + ox_min((int)OX_COLUMN(width), (int)(used) - 1)]; \
  OX_EACH_TURN(lanes, width) \
    if (OX_COLUMN(width) < (unsigned)(room)) OX_IN_TILES(lanes, tile, pitch, width) = ox_loaded[ox_turn]; \
} while (0)

/* The reverse, for the used elements alone. */
#define OX_STORE_TILES(lanes, tile, pitch, array, offset, used, width) \
  OX_EACH_TURN(lanes, width) { \
    int ox_at = OX_ROW_IN_ARRAY(lanes, offset, width) + (int)OX_COLUMN(width); \
    if (OX_COLUMN(width) < (unsigned)(used)) (array)[ox_at] = OX_IN_TILES(lanes, tile, pitch, width); \
  }
