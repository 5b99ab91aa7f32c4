//! The Reckon client.

/// Reuses freed pages, where the system's allocator would fault them in for every batch.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    reckon::cli::main()
}
