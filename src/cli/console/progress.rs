//! A spinner for slow calls and a bar for long files. Both show only on a terminal.

use std::pin::pin;
use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(500);

/// A smaller file is read before a bar could be seen.
const LONG_FILE_BYTES: u64 = 4 << 20;

static DISPLAY: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Clears the display while something else is written.
pub(super) fn suspended(write: impl FnOnce()) {
    DISPLAY.suspend(write);
}

fn show(bar: ProgressBar, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    DISPLAY.add(bar.with_style(style).with_finish(ProgressFinish::AndClear))
}

pub(in crate::cli) async fn with_spinner<T>(call: impl Future<Output = T>) -> T {
    let mut call = pin!(call);
    if let Ok(answer) = tokio::time::timeout(PATIENCE, &mut call).await {
        return answer;
    }
    let spinner = show(
        ProgressBar::new_spinner().with_elapsed(PATIENCE),
        "{spinner} waiting for the answer, {elapsed}",
    );
    spinner.enable_steady_tick(Duration::from_millis(100));
    call.await
}

/// Counts the bytes read of a file of this size, or of a pipe.
pub(in crate::cli) fn bar(size: Option<u64>) -> ProgressBar {
    match size {
        Some(..LONG_FILE_BYTES) => ProgressBar::hidden(),
        Some(size) => {
            show(ProgressBar::new(size), "{wide_bar} {bytes} of {total_bytes}, {eta} left")
        }
        None => show(ProgressBar::no_length(), "{spinner} {bytes} read, {elapsed}"),
    }
}
