//! Chooses how bytes cross the bus. The host's memory is pageable, and only pinned memory moves at full speed.

use std::ptr;

use cudarc::driver::sys::{CUDA_MEMCPY2D, CUmemorytype, CUstream};

use super::Cuda;
use super::stream::{LARGEST_PINNED, Stream};
use crate::device::Rows;
use crate::raw;
use crate::trace::{self, Direction};

impl Cuda {
    pub(super) fn upload_on(&self, stream: &mut Stream, device: usize, host: usize, rows: Rows) {
        if rows.bytes > LARGEST_PINNED {
            return rows.offsets().for_each(|row| {
                self.move_large(stream, Direction::Upload, device + row, host + row, rows.bytes);
            });
        }
        for (offset, rows) in batches(rows) {
            let packed = self.pinned(stream, rows.bytes * rows.count);
            for (index, row) in rows.offsets().enumerate() {
                raw::copy(packed + index * rows.bytes, host + offset + row, rows.bytes);
            }
            enqueue(stream.handle, Direction::Upload, device + offset, packed, rows);
        }
    }

    pub(super) fn download_on(&self, stream: &mut Stream, host: usize, device: usize, rows: Rows) {
        if rows.bytes > LARGEST_PINNED {
            rows.offsets().for_each(|row| {
                self.move_large(stream, Direction::Download, device + row, host + row, rows.bytes)
            });
        } else {
            for (offset, rows) in batches(rows) {
                let packed = self.pinned(stream, rows.bytes * rows.count);
                enqueue(stream.handle, Direction::Download, device + offset, packed, rows);
                self.drain(stream);
                for (index, row) in rows.offsets().enumerate() {
                    raw::copy(host + offset + row, packed + index * rows.bytes, rows.bytes);
                }
            }
        }
    }

    /// It is complete on return.
    fn move_large(
        &self,
        stream: &mut Stream,
        direction: Direction,
        device: usize,
        host: usize,
        bytes: usize,
    ) {
        if bytes < SMALLEST_STAGED {
            enqueue(stream.handle, direction, device, host, Rows::single(bytes));
            self.drain(stream);
        } else {
            self.drain(stream);
            trace::remark(trace::origin(), "several threads stage the transfer through pinned buffers");
            self.stage(direction, device, host, bytes);
        }
    }
}

/// Copies between rows on the device and the same bytes, packed together, on the host.
pub fn enqueue(stream: CUstream, direction: Direction, device: usize, host: usize, rows: Rows) {
    let is_upload = direction == Direction::Upload;
    match (rows.count, is_upload) {
        (1, true) => call!(cuMemcpyHtoDAsync_v2(device as _, host as _, rows.bytes, stream)),
        (1, false) => call!(cuMemcpyDtoHAsync_v2(host as _, device as _, rows.bytes, stream)),
        _ => {
            let on_host = (CUmemorytype::CU_MEMORYTYPE_HOST, rows.bytes);
            let on_device = (CUmemorytype::CU_MEMORYTYPE_DEVICE, rows.pitch);
            let (from, to) = if is_upload { (on_host, on_device) } else { (on_device, on_host) };
            // Each side's memory type says which of its addresses counts.
            let copy = CUDA_MEMCPY2D {
                srcMemoryType: from.0,
                srcHost: host as _,
                srcDevice: device as _,
                srcPitch: from.1,
                dstMemoryType: to.0,
                dstHost: host as _,
                dstDevice: device as _,
                dstPitch: to.1,
                WidthInBytes: rows.bytes,
                Height: rows.count,
                ..EMPTY_COPY
            };
            call!(cuMemcpy2DAsync_v2(&copy, stream));
        }
    }
}

pub const EMPTY_COPY: CUDA_MEMCPY2D = CUDA_MEMCPY2D {
    srcXInBytes: 0,
    srcY: 0,
    srcMemoryType: CUmemorytype::CU_MEMORYTYPE_HOST,
    srcHost: ptr::null(),
    srcDevice: 0,
    srcArray: ptr::null_mut(),
    srcPitch: 0,
    dstXInBytes: 0,
    dstY: 0,
    dstMemoryType: CUmemorytype::CU_MEMORYTYPE_HOST,
    dstHost: ptr::null_mut(),
    dstDevice: 0,
    dstArray: ptr::null_mut(),
    dstPitch: 0,
    WidthInBytes: 0,
    Height: 0,
};

/// Below this, waking a team costs more than it saves over the driver's own staging.
const SMALLEST_STAGED: usize = 2 << 20;
/// `CU_DEVICE_ATTRIBUTE_MAX_PITCH`.
const LARGEST_PITCH: usize = i32::MAX as usize;

/// Groups of rows that each fit the stream's pinned memory, with their offsets.
fn batches(rows: Rows) -> impl Iterator<Item = (usize, Rows)> {
    let has_legal_pitch = (rows.bytes..=LARGEST_PITCH).contains(&rows.pitch);
    let most = if has_legal_pitch { LARGEST_PINNED / rows.bytes.max(1) } else { 1 };
    let count = if rows.bytes == 0 { 0 } else { rows.count };
    (0..count)
        .step_by(most)
        .map(move |first| (first * rows.pitch, Rows { count: most.min(count - first), ..rows }))
}
