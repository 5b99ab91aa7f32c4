//! The Reckon gRPC server.

/// Reuses freed pages, where the system's allocator would fault them in for every large call.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    reckon::server::main()
}
