//! The binary: the library's command line, with an allocator that explains a lack of memory.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    io::{self, Write},
    process::{self, ExitCode},
};

/// The system's allocator, except that a refusal ends the process with a message and status 1.
/// Rust's own reaction is to abort, and cannot be changed in any other way on stable Rust.
struct ExitingAllocator;

#[global_allocator]
static ALLOCATOR: ExitingAllocator = ExitingAllocator;

// SAFETY: each method passes its arguments on to `System`, and returns that result or does not
// return. None of them unwinds.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for ExitingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: here and below, the caller keeps the contract of the method of the same name.
        exit_if_null(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        exit_if_null(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        exit_if_null(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

/// Returns `block`, which was asked for with `size` bytes, unless it is null. It allocates nothing.
#[inline]
fn exit_if_null(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        let _ = writeln!(
            io::stderr(),
            "error: out of memory: the system refused another {} MB; close other programs, or \
             raise any limit on this one's memory",
            size.div_ceil(1 << 20)
        );
        process::exit(1);
    }
    block
}

fn main() -> ExitCode {
    bot2048::run()
}
