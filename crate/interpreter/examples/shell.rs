//! The engine as a native program, for trying SQL and for profiling: `shell [--threads N] [--format F] [FILE…]`.
//!
//! Each line of input is a script, with `\x01` for a line break inside it. The files can be read with `file()` under
//! their own names. An answer is its rows, or `! NAME message`, and then a line `\x04` with the milliseconds it took.

#[path = "../tests/support/mod.rs"]
mod support;

use std::io::{BufRead, Write};
use std::path::Path;
use std::time::Instant;

use headrace_pipeline::memory::{CountingAllocator, set_limit};

#[global_allocator]
static ALLOCATOR: CountingAllocator<std::alloc::System> = CountingAllocator(std::alloc::System);

fn serve() -> std::io::Result<()> {
    set_limit(Some(4 << 30));
    let args: Vec<String> = std::env::args().skip(1).collect();
    let (threads, files) = match &args[..] {
        [flag, threads, files @ ..] if flag == "--threads" => (threads.parse().map_err(std::io::Error::other)?, files),
        files => (1, files),
    };
    let (format, files) = match files {
        [flag, format, files @ ..] if flag == "--format" => (format.as_str(), files),
        files => ("TSV", files),
    };
    let database = support::Database::standard(threads);
    for path in files.iter().map(Path::new) {
        database.register_file(&path.file_name().unwrap_or_default().to_string_lossy(), std::fs::read(path)?);
    }
    let mut out = std::io::stdout().lock();
    for line in std::io::stdin().lock().lines() {
        let start = Instant::now();
        let answer = support::block_on(support::collect_as(&mut database.call(&line?.replace('\x01', "\n")), format));
        let elapsed = start.elapsed().as_secs_f64() * 1000.0;
        match answer {
            Ok(output) => out.write_all(&output.bytes)?,
            Err(error) => writeln!(out, "! {} {}", error.code().name, error.message())?,
        }
        writeln!(out, "\x04{elapsed:.2}")?;
        out.flush()?;
    }
    Ok(())
}

fn main() -> std::io::Result<()> {
    std::thread::Builder::new().stack_size(64 << 20).spawn(serve)?.join().expect("calls catch their panics")
}
